"""From a question to filters, an order and a topic.

A filter hides what it does not match, so one is made only for a request for stored things ("my recipes from March").
Any other question ("what did Noor cook in March?") goes whole to ranked search, where a date is evidence, not a wall.
"""

import re
from dataclasses import dataclass, field
from typing import Literal
from zoneinfo import ZoneInfo

from ....model.filters import Filter, Not, any_value
from ....model.preferences import DisplayPreferences
from ....model.terms import FUNCTION_WORDS
from ...core.context import RequestContext
from .periods import NUMBER, Period, made_in, number_of, periods_in, take_period
from .phrases import NEGATION, SAVED, take_nearness, take_places, take_tags, unless_elsewhere
from .sentence import TAKEN, Sentence
from .vocabulary import Vocabulary, any_of, singulars

MAX_REQUEST_LENGTH = 300
MAX_MODIFIERS = 3

COMMAND = r"(?:please )?(?:(?:can|could|would) you )?(?:please )?"
COMMAND += r"(?:show|list|find|get|give|tell|fetch|search(?: for)?|look up)(?: me)?"
COMMAND += "|do i have|are there"
ASKING = r"(?:what|which)(?:'s| is| are| was| were)?|did i(?= save)"
COUNTING = r"how many(?: of)?|count(?: of)?|(?:the )?(?:total )?number of"
OLDEST = "first|oldest|earliest"
ORDER = rf"last|latest|newest|most recent|recent|{OLDEST}"
EXTENT = (
    rf"(?P<before>{NUMBER}) (?P<then>{ORDER})|(?P<order>{ORDER})(?: (?P<after>{NUMBER}))?|(?:top )?(?P<only>{NUMBER})"
)
ANYTHING = re.compile(r"memor(?:y|ies)|things?|entr(?:y|ies)|items?|everything|anything|stuff")
# What may follow the noun of a request. "Project deadline" and "code review" are topics, whatever types there are.
AFTER_NOUN = re.compile(
    rf"\s*(?:$|[,.?!{TAKEN}]|(?:i|i've|we|that|which|who|about|on|of|for|from|in|at|near|around|with|without|not|and|or"
    r"|except|do|did|have|are|were|tagged|mention(?:s|ing)?|regarding|contain(?:s|ing)?|saved|stored|created|added|made|written)\b)"
)
KEPT = re.compile(r" (?:that |which )?(?:(?:did|have) i|i(?:'ve| have)?) (?:save|store|note|bookmark)(?:e?d)?\b")
WHAT_WAS_SAVED = re.compile(rf"[\s{TAKEN}]*(?:(?:did|have) i {SAVED}|(?:i(?:'ve| have)? )?(?:saved?|stored|noted))\b")
ABOUT = re.compile(r"\b(?:about|regarding|(?:mention|contain)(?:s|ing)?)\b")
ANOTHER_TYPE = re.compile(r"(?:,? (?:and|or)|,) ([\w-]+)")
THEIR_TYPE = re.compile(r" (?:that )?are ([\w-]+)")
NEXT_WORD = re.compile(rf"[\s,{TAKEN}]*([^\W_][\w'-]*)")


@dataclass(slots=True)
class ParsedQuestion:
    topic: str
    filters: list[Filter] = field(default_factory=list)
    counts: bool = False
    order: Literal["newest", "oldest"] | None = None
    limit: int | None = None
    wants_all: bool = False
    wants_deleted: bool = False


class _Reader:
    def __init__(self, ctx: RequestContext, text: str, vocabulary: Vocabulary, display: DisplayPreferences) -> None:
        self.ctx, self.vocabulary, self.display = ctx, vocabulary, display
        self.zone = ZoneInfo(display.timezone)
        self.sentence = Sentence(text)
        self.reading = ParsedQuestion("")

    def _take_periods(self) -> list[tuple[Period, bool]]:
        """Those that say when a memory was made, each with whether it is negated. Others stay in the topic."""
        sentence, today, taken = self.sentence, self.ctx.now.astimezone(self.zone).date(), []
        about = ABOUT.search(sentence.open)
        for period in periods_in(sentence, today, self.display.date_format):
            phrase = sentence.open[period.start : period.end]
            is_bound = period.relation in ("from", "since", "before", "after", "until") or phrase.startswith("between")
            is_told = about and about.start() < period.start and not is_bound
            is_ahead = period.choices and not period.days(today) and period.relation not in ("before", "until")
            is_number = re.fullmatch(r"(?:on |\w+ the )?\d+", phrase)  # As in "notes on the 2024 budget".
            if sentence.follows(SAVED, period.start) or not (is_told or is_ahead or is_number):
                if negation := sentence.follows(NEGATION, period.start):
                    sentence.take(*negation.span())
                take_period(sentence, period)
                taken.append((period, bool(negation)))
        return taken

    def _take_opening(self) -> bool:
        """Whether it opens as a question."""
        sentence, reading = self.sentence, self.reading
        sentence.take_match(COMMAND)
        asks = bool(sentence.take_match(ASKING))
        reading.counts = bool(sentence.take_match(COUNTING))
        reading.wants_all = bool(sentence.take_match("all(?: of)?|every"))
        sentence.take_match("the|my|our|any|some")
        if extent := sentence.take_match(EXTENT):
            if order := extent["then"] or extent["order"]:
                reading.order = "oldest" if re.fullmatch(OLDEST, order) else "newest"
            if number := extent["before"] or extent["after"] or extent["only"]:
                reading.limit = number_of(number)
        reading.wants_deleted = bool(sentence.take_match("deleted"))
        sentence.take_match("saved|stored")
        return asks

    async def _take_noun(self, is_sure: bool) -> bool:
        """Takes what is asked for, as in "travel notes". A singular needs other signs that this is a request."""
        sentence, position, modifiers = self.sentence, 0, []
        while len(modifiers) <= MAX_MODIFIERS and (word := NEXT_WORD.match(sentence.open, position)):
            name, position = word[1], word.end()
            if name in FUNCTION_WORDS:
                break
            is_plural, is_kept = bool(singulars(name)), bool(KEPT.match(sentence.open, position))
            is_generic = bool(ANYTHING.fullmatch(name))
            is_mass = is_generic and name.endswith(("ything", "stuff"))
            is_asked_for = is_plural or is_sure or is_kept or is_mass or sentence.open.startswith(" tagged ", position)
            if is_asked_for and AFTER_NOUN.match(sentence.open, position):
                types = [] if is_generic else await self.vocabulary.spellings("type", name)
                if is_generic or types or is_kept:
                    await self._take_named(word, types, modifiers, is_generic)
                    if self.reading.order and not (self.reading.limit or is_plural or is_mass):
                        self.reading.limit = 1
                    return True
            modifiers.append(word)
        return False

    async def _take_named(
        self, noun: re.Match[str], types: list[str], modifiers: list[re.Match[str]], is_generic: bool
    ) -> None:
        """A word that names no type, tag or place is left for the topic."""
        sentence, filters, position = self.sentence, self.reading.filters, noun.end()
        while other := (ANOTHER_TYPE if types else THEIR_TYPE).match(sentence.open, position):
            if not (more := await self.vocabulary.spellings("type", other[1])):
                break
            types, position = types + more, other.end()
        if types or is_generic:
            sentence.take(noun.start(), position)
        for word in modifiers if types or is_generic else [*modifiers, noun]:
            if not types and (types := await self.vocabulary.spellings("type", word[1])):  # As in "journal entries".
                sentence.take(*word.span())
            elif tags := await self.vocabulary.spellings("tags", word[1]):
                filters.append(any_value("tags", tags))
                sentence.take(*word.span())
        if types:
            filters.insert(0, any_value("type", types))

    def _made_in(self, periods: list[tuple[Period, bool]]) -> list[Filter]:
        """Bounds and exceptions must all hold, and of whole periods any one."""
        filters, spans = [], []
        for period, is_negated in periods:
            made = made_in(self.sentence, period, self.ctx.now, self.zone, self.display.date_format)
            is_span = period.relation not in ("since", "before", "after", "until", "till", "up to")
            (spans if is_span and not is_negated else filters).append(Not(made) if is_negated else made)
        return [*filters, *filter(None, [any_of(spans)])]

    async def request(self) -> ParsedQuestion | None:
        """None unless the text is a request for stored things."""
        sentence, reading = self.sentence, self.reading
        periods, near = self._take_periods(), take_nearness(sentence)
        asks = self._take_opening()
        is_bare = asks and bool(WHAT_WAS_SAVED.match(sentence.open))
        has_noun = not is_bare and await self._take_noun(bool(reading.order or reading.counts))
        reading.filters += await take_tags(sentence, self.vocabulary, has_noun or is_bare)
        reading.filters += await take_places(sentence, self.vocabulary, ABOUT.search(sentence.open))
        said_saved = (has_noun or is_bare) and self._take_saving()
        if recently := re.search(r"\b(?:most )?(?:recently|lately)\b", sentence.open):
            sentence.take(*recently.span())
            reading.order = reading.order or "newest"
        reading.topic = sentence.topic
        is_about = bool(ABOUT.search(sentence.open))
        if not (has_noun or is_bare):
            if reading.topic or not (reading.filters or periods or near):
                return None
        elif (asks or reading.counts) and reading.topic and not (said_saved or is_about):
            return None
        reading.filters += [*self._made_in(periods), *([near(self.ctx)] if near else [])]
        return reading

    def _take_saving(self) -> bool:
        pattern = rf"\b(?:(?:did|have|do) )?(?:(?:i|we)(?:'ve| have)? |(?:that )?(?:were|was) )?{SAVED}\b"
        if saving := re.search(pattern, self.sentence.open):
            self.sentence.take(*saving.span())
        return bool(saving)


async def read(ctx: RequestContext, text: str, vocabulary: Vocabulary, display: DisplayPreferences) -> ParsedQuestion:
    if len(text) > MAX_REQUEST_LENGTH:
        return ParsedQuestion(text)
    if reading := await _Reader(ctx, text, vocabulary, display).request():
        return reading
    sentence = Sentence(text)
    filters = await take_tags(sentence, vocabulary, is_request=False)
    filters += await unless_elsewhere(ctx, sentence, vocabulary)
    return ParsedQuestion((sentence.topic or text) if TAKEN in sentence.open else text, filters)
