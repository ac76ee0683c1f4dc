"""What a request opens with and asks for: "how many work notes", "my last three recipes", "what did I save"."""

import re
from dataclasses import dataclass, field
from typing import Literal

from ....model.filters import Filter, Not, any_value, is_null
from ....model.terms import FUNCTION_WORDS
from .conditions import is_complete
from .periods import Calendar, Period
from .sentence import WORD, NotUnderstood, Sentence
from .vocabulary import Vocabulary, singulars
from .wording import ANYTHING, EVERYTHING, I_SAVED, NUMBER, SAVED, TAGGED, TIME, TURNING, number_of

Order = Literal["newest", "oldest"]

MAX_MODIFIERS = 3
COMMAND = (
    r"(?:please,? )?(?:(?:can|could|would|will) you (?:please )?|(?:can|could) i |i(?: want|'d like| would like) to )?"
    r"(?:show|list|find|get|give|tell|fetch|see|display|search(?: for)?|look (?:up|for)|(?:pull|bring) up)(?: me)?"
    r"(?: a list of)?|i (?:want|need)|(?:do i have|have i got|are there|is there)"
)
ASKING = r"(?:what|which)(?:'s| is| are| was| were| of)?"
WHAT_WAS_SAVED = (
    rf"what(?: all)?(?= (?:{I_SAVED}|(?:was|got|has been) {SAVED}|do i have (?:saved|stored|tagged|from))\b)"
    "|what(?:'s| is) new(?= since)"
)
COUNTING = r"how many(?: of)?|count(?: of)?|(?:the )?(?:total )?number of"
OLDEST = "first|oldest|earliest"
ORDER = rf"last|latest|newest|(?:most )?recent(?:ly (?:saved|added|created))?|{OLDEST}"
EXTENT = (
    rf"(?:top )?(?:(?:a )?(?P<before>{NUMBER})(?: of)?(?: my| the)? )?(?P<order>{ORDER})(?: (?P<after>{NUMBER}))?"
    rf"|(?:top |a )?(?P<only>{NUMBER})(?: of my)?"
)


@dataclass(slots=True)
class Subject:
    noun: str = ""
    types: list[str] = field(default_factory=list)
    filters: list[Filter] = field(default_factory=list)
    period: Period | None = None
    topic: str = ""
    """Words before the noun that name no tag, as in "tomato recipes"."""
    counts: bool = False
    order: Order | None = None
    limit: int | None = None
    wants_all: bool = False
    wants_deleted: bool = False


def order_of(word: str) -> Order:
    return "oldest" if re.match(OLDEST, word) else "newest"


def _opening(sentence: Sentence, calendar: Calendar) -> tuple[Subject, re.Match[str] | None]:
    sentence.take(COMMAND)
    sentence.take(ASKING)
    subject = Subject(counts=bool(sentence.take(COUNTING)))
    sentence.take("only|just")
    subject.wants_all = bool(sentence.take("all(?: of)?|every"))
    sentence.take("the|my|our|any|some(?: of my)?")
    start = sentence.position
    if (period := calendar.period(sentence)) and sentence.take("'s?"):
        subject.period = period
    else:
        sentence.position = start
    if extent := sentence.take(EXTENT):
        subject.order = order_of(extent["order"]) if extent["order"] else None
        if number := extent["before"] or extent["after"] or extent["only"]:
            subject.limit = number_of(number)
    subject.wants_deleted = bool(sentence.take("deleted|trashed"))
    sentence.take("saved|stored")
    return subject, extent


async def _types(sentence: Sentence, vocabulary: Vocabulary, first: list[str]) -> list[str]:
    """With the others of a list, as in "notes, todos and events"."""
    start = sentence.position
    other = sentence.take("(?:, )?(?:and|or|&)(?: my)?|,") and sentence.take(WORD)
    if other and (more := await vocabulary.spellings("type", sentence.as_typed(other))):
        return first + await _types(sentence, vocabulary, more)
    sentence.position = start
    return first


async def _modifying(vocabulary: Vocabulary, words: list[str], paths: tuple[str, ...]) -> list[Filter] | None:
    """None unless every word is understood: the "home" of "home office notes" is not the tag."""

    async def known(name: str) -> Filter | None:
        if name.lower() == "untagged":
            return is_null("tags")
        negation = re.match("(?i)non[- ]", name)
        for path in paths:
            if values := await vocabulary.spellings(path, name[negation.end() :] if negation else name):
                return Not(any_value(path, values)) if negation else any_value(path, values)
        return None

    filters = [joined] if (joined := await known(" ".join(words))) else [await known(word) for word in words]
    return [each for each in filters if each] if all(filters) else None


async def _noun(sentence: Sentence, vocabulary: Vocabulary, subject: Subject) -> list[str] | None:
    """Takes what is asked for, and gives the words before it. A singular needs other signs that this is a request."""
    modifiers: list[str] = []
    while len(modifiers) <= MAX_MODIFIERS and (word := sentence.take(rf"to[ -]dos?|#?(?:{WORD})")):
        name = word["phrase"]
        if name in FUNCTION_WORDS:
            return None
        is_kept = bool(sentence.sees(rf"(?:that |which )?{I_SAVED}"))
        is_sure = subject.order or subject.counts or subject.wants_all or subject.period or sentence.sees(TAGGED)
        is_asked_for = is_sure or is_kept or singulars(name) or re.fullmatch(EVERYTHING, name)
        if is_asked_for and is_complete(sentence):
            is_generic = re.fullmatch(f"{ANYTHING}|{EVERYTHING}", name)
            types = await vocabulary.spellings("type", name)
            if types or is_generic or is_kept:
                subject.noun, subject.types = name, types and await _types(sentence, vocabulary, types)
                return modifiers if types or is_generic else [*modifiers, sentence.as_typed(word)]
        modifiers.append(sentence.as_typed(word))
    return None


async def read_subject(sentence: Sentence, vocabulary: Vocabulary, calendar: Calendar) -> Subject | None:
    """None unless the text asks for stored things."""
    start = sentence.position
    sentence.take(COMMAND)
    if sentence.take(WHAT_WAS_SAVED):
        return Subject(noun="everything")
    sentence.position = start
    if sentence.take(rf"(?:did|have) i {SAVED} (?:anything|something)"):
        return Subject(noun="anything")
    sentence.take(rf"(?:did|have) i {SAVED}(?= any )")
    subject, extent = _opening(sentence, calendar)
    if (modifiers := await _noun(sentence, vocabulary, subject)) is None:
        return None
    filters = await _modifying(vocabulary, modifiers, ("tags",) if subject.types else ("type", "tags"))
    if filters is None:
        words = re.findall(r"[\w']+", " ".join(modifiers).lower())
        # The opening of "first aid notes" and "3 bean recipes" is part of their topic.
        is_doubtful = extent and (extent["only"] or extent["phrase"] in ("first", "last"))
        if is_doubtful or subject.counts or any(TURNING.fullmatch(each) or TIME.fullmatch(each) for each in words):
            raise NotUnderstood
        subject.topic = " ".join(modifiers)
    subject.filters = [*([any_value("type", subject.types)] if subject.types else []), *(filters or ())]
    if subject.order and not (subject.limit or singulars(subject.noun) or re.fullmatch(EVERYTHING, subject.noun)):
        subject.limit = 1
    return subject
