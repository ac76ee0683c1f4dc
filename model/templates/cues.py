"""How far a text's words speak for a template. It needs no model."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from math import prod

from ..terms import FUNCTION_WORDS, text_terms
from .built_in import built_in_templates
from .models import Template
from .vocabulary import VERDICTS, VOCABULARY

TELLING = 0.7
SUGGESTIVE = 0.15
# With no meaning to go by, words count for more: two are enough.
SUGGESTIVE_ALONE = 0.4

_NAME = r"(?!(?-i:I)\b|(?:mon|tues|wednes|thurs|fri|satur|sun)day)(?-i:[A-ZÀ-ÖØ-Þ])\w+"
_DAY = r"(?:(?:mon|tues|wednes|thurs|fri|satur|sun)day|tomorrow|tonight|noon|eod|next week|the end of|the \d+\w\w)"
_KIN = (
    "colleague|coworker|co-worker|neighbou?r|friend|boss|manager|cousin|uncle|aunt|landlord|dentist|doctor|mentor|"
    "accountant|roommate|teacher|plumber|lawyer|client|sister|brother|contact"
)
_STORE = "garage|attic|basement|cellar|shed|closet|cupboard|cabinet|drawer|shelf|pantry|freezer|loft|toolbox|safe|bin"

# For each built-in template: the phrases that are enough by themselves.
_TELLING = {
    "person": (
        rf"(?:met|introduced (?:me )?to|ran into|bumped into|got to know) (?:with |up with )?{_NAME}|"
        r"met (?:a|an|this|my new|our new) \w+|(?:his|her|their) (?:name|birthday|e-?mail|number|phone) is|new contact|"
        rf"{_NAME} is (?:my|our|the new) (?:\w+ ){{0,2}}(?:{_KIN})|(?:my|our) new (?:{_KIN})|"
        rf"{_NAME} works (?:at|for|as|in)|{_NAME}'s (?:birthday|e-?mail|number|phone)"
    ),
    "meeting_notes": (
        r"meeting (?:notes|minutes|with|recap|summary)|(?:in|at|from|during) (?:the|today's|our) (?:\w+ )?meeting|"
        r"stand-?up (?:notes|today)|action items?|attendees|agenda|retro(?:spective)?|1:1|one-on-one|(?:sync|"
        r"call) with"
    ),
    "project_tracker": (
        r"project (?:status|update|plan)|milestones?|(?:on|behind|ahead of) (?:track|schedule)|phase (?:\d|one|two|"
        r"three)|"
        r"\d+(?:%| percent) (?:done|complete)|blocked (?:on|by)|blockers?"
    ),
    "task": (
        r"to-?do|remind me to|(?:remember|forget) to|reminder|^task|(?:^|i )(?:still )?(?:need to|have to|must)|"
        rf"due (?:by |on )?{_DAY}|^(?:call|send|pay|book|buy|renew|submit|fix|email|schedule|pick up|order|cancel|"
        r"file)"
    ),
    "journal_entry": (
        r"dear diary|journal entry|today (?:was|i felt|i feel)|(?:i'm|i am|feeling|felt|so) (?:grateful|thankful)|"
        r"(?:rough|long|good|great|hard|bad|tough|lovely|quiet) day|^feeling|woke up feeling"
    ),
    "goal": (
        r"(?:my|our|new) (?:\w+ )?(?:goal|aim|ambition|resolution|target)|^goal|(?:i aim|aiming|determined) to|"
        r"(?:want|hope|plan|intend) to [^.]{1,60} (?:by|before|within) (?:the end|next|i turn|\d|\w+ (?:years?|"
        r"months))"
    ),
    "habit": (
        r"habits?|streak|(?:days|weeks|nights|mornings) (?:in a row|straight)|(?:daily|morning|evening|"
        r"bedtime) routine|"
        r"(?:i|started|trying to) [^.]{1,50} (?:every|each) (?:day|morning|night|evening)|day \d+ of"
    ),
    "inventory_item": (
        rf"(?:is|are|stored|kept|keep|put|stashed) [^.]{{0,40}}(?:in|on|under) (?:the|my|our|"
        rf"a) (?:\w+ ){{0,2}}(?:{_STORE})|"
        r"inventory|in stock|serial number|storage (?:unit|box|room)"
    ),
    "restaurant_review": (
        rf"(?:ate|dined|dinner|lunch|brunch|breakfast) at (?:the |a |that )?(?:new|{_NAME})|"
        r"(?:restaurant|bistro|trattoria|pizzeria|diner|steakhouse|taqueria)|(?:food|service) was|"
        r"(?:thai|sushi|ramen|pizza|taco|burger|indian|italian|mexican|chinese|korean) (?:place|spot|joint|bar)"
    ),
    "book_review": (
        rf"(?:finished|started|been|just|currently) (?:re)?reading|(?:read|finished|reading) [^.]{{1,60}} by {_NAME}|"
        r"(?:this|the|that|great|good|her|his) (?:novel|memoir|audiobook)|book review|(?:this|great|good|best) book"
    ),
    "movie_review": (
        rf"(?:watched|rewatched|binged|binge-watched) (?:the movie|the film|{_NAME})|(?:movie|film|documentary)|"
        r"at the (?:cinema|movies)|season (?:\d|one|two|three|finale)"
    ),
    "recipe": (
        r"recipe|ingredients|preheat|(?:bake|simmer|roast|boil|fry|marinate|knead) [^.]{0,40}(?:for|at|until) \w+|"
        r"(?:tbsp|tsp|tablespoons?|teaspoons?|cups? of (?:flour|sugar|rice|milk))|serves \d"
    ),
    "idea": (
        r"^(?:\w+ )?idea|(?<!no )idea (?:for|is)|(?:an|new) idea|what if (?:we|i|there|you)|brainstorm\w*|"
        r"wouldn't it be|would be (?:cool|neat|fun) to|someone should|an app (?:that|which|where)"
    ),
    "learning_note": (
        r"(?-i:TIL)|(?:i|today|just) learn(?:ed|t)|^learn(?:ed|t)|(?:lecture|study|course|class) notes|"
        r"(?:finally|now) understand|key (?:concept|takeaway)s?|^(?:studying|studied)"
    ),
    "travel_destination": (
        rf"(?:trip|travel(?:l?ed|l?ing)?|flew|vacation|holiday|honeymoon|backpacking) (?:to|in|through|around) {_NAME}|"
        rf"(?:visit(?:ed|ing)?|back from|explored|(?:days|week|weeks|weekend) in) {_NAME}|bucket list|itinerary"
    ),
}
_TYPES = {"todo": "task", "meeting": "meeting_notes", "project": "project_tracker", "journal": "journal_entry"}


def either(chances: Iterable[float]) -> float:
    """The chance that at least one of several independent signs is right."""
    return 1 - prod(1 - chance for chance in chances)


class Phrases:
    """Words and phrases, found by their stems."""

    def __init__(self, phrases: Iterable[str]) -> None:
        self._by_first: dict[str, set[str]] = {}
        for terms in filter(None, map(text_terms, phrases)):
            self._by_first.setdefault(terms[0], set()).add(f" {' '.join(terms)} ")

    def count_in(self, wording: "Wording") -> int:
        starts = self._by_first.keys() & wording.terms
        return sum(phrase in wording.stems for first in starts for phrase in self._by_first[first])


class Wording:
    """A memory's text and type, in the forms in which cues are looked for."""

    def __init__(self, text: str, memory_type: str) -> None:
        terms = text_terms(text)
        self.text = "\n".join(" ".join(line.split()) for line in text.replace("’", "'").strip().splitlines())
        self.terms = frozenset(terms)
        self.stems = f" {' '.join(terms)} "
        self.type = _TYPES.get(memory_type.casefold(), memory_type)


@dataclass(frozen=True)
class Cues:
    """What speaks for one template."""

    template: Template
    telling: re.Pattern[str] | Phrases
    suggestive: Phrases
    verdicts: Phrases | None = None

    def chance(self, wording: Wording, alone: bool) -> float:
        """From 0 to 1. `alone` says that there is no embedding to go by as well."""
        if isinstance(self.telling, Phrases):
            telling = self.telling.count_in(wording)
        else:
            telling = bool(self.telling.search(wording.text))
        if (suggestive := self.suggestive.count_in(wording)) and self.verdicts:
            suggestive += bool(self.verdicts.count_in(wording))
        hints = [SUGGESTIVE_ALONE if alone else SUGGESTIVE] * min(suggestive, 4)
        return either([TELLING] * (telling + self.template.is_called(wording.type)) + hints)


@cache
def _built_in_cues(id: str) -> Cues:
    telling = re.compile(rf"\b(?:{_TELLING[id]})\b", re.IGNORECASE)
    verdicts = Phrases(VERDICTS.split()) if id.endswith("_review") else None
    return Cues(built_in_templates()[id], telling, Phrases(VOCABULARY[id].split()), verdicts)


def cues_of(template: Template) -> Cues:
    if template.built_in:
        return _built_in_cues(template.id)
    about = [template.template_name, template.description or "", *(each.name for each in template.own_fields)]
    words = set(re.findall(r"[^\W_]+", " ".join(about).casefold())) - FUNCTION_WORDS
    return Cues(template, Phrases([*template.trigger_keywords, template.template_name]), Phrases(words))
