"""The phrases that name tags and places."""

import re
from collections.abc import AsyncIterator, Callable

from ....model.errors import BadInput
from ....model.filters import Condition, Filter, GeoRange, Not, Operator, Or, all_of, any_value, is_null
from ....model.terms import FUNCTION_WORDS
from ...access.location import here
from ...core.context import RequestContext
from ..filters import DEFAULT_RADIUS_METRES
from .sentence import QUOTED, Sentence
from .vocabulary import Vocabulary, any_of, mentioning

SAVED = (
    r"(?:saved?|stored?|noted?|recorded|record|remember(?:ed)?|logged|log|add(?:ed)?|created?|captured?|made"
    r"|bookmark(?:ed)?|wr(?:ote|ite|itten)|jot(?:ted)?)(?: down)?"
)
NEGATION = "(?:but )?not|except|outside"
METRES = {"m": 1, "km": 1000, "kilo": 1000, "mi": 1609.344}
MAX_NAME_LENGTH = 4

_NAME = rf"{QUOTED}+|#?[^\W_](?:[\w:/+.-]*[\w+])?"
_TAGGING = re.compile(
    r"\b(?:(?P<no>(?:but )?not |without )?(?:tagged|label+ed)(?: with| as)?"
    r"|(?:with|having|(?P<without>without))(?: the| a)? tags?) "
    r"|(?<!\S)(?:tag:|(?=#\w))"
)
_TAG = re.compile(rf"(?P<joint>,? (?:and|or) |, ?)?(?P<name>{_NAME})")
_OF_TYPE = re.compile(rf"\b(?:of (?:the )?type |type: ?)(?P<name>{_NAME})")
_AT = re.compile(r"\b(?:while )?(?:in|from|at|near|around) (?=[^\W\d_])")
_WORD = re.compile(r" ?[^\W_][\w.'-]*(?<![.'-])")
_NEAR = re.compile(
    r"\b(?:within (?P<far>[0-9]{1,5}(?:\.[0-9]+)?) ?(?P<unit>km|kilo|mi|m)(?:les?|met(?:er|re)s?|et(?:er|re)s?)?"
    r"(?: (?:of|from) (?:here|me))?|(?:near|around|close to) (?:here|me|my location)|(?P<loose>nearby|here))\b"
)


def _name(sentence: Sentence, match: re.Match[str]) -> str:
    text = sentence.text[match.start("name") : match.end("name")]
    return (text[1:-1] if match["name"].startswith(QUOTED) else text.removeprefix("#")).strip() or text


async def take_tags(sentence: Sentence, vocabulary: Vocabulary, is_request: bool) -> list[Filter]:
    """In a request, a tag that nothing has gives no results. Elsewhere it is just a word, as in "who tagged me?"."""
    filters: list[Filter] = []
    start = 0
    while opening := _TAGGING.search(sentence.open, start):
        tags, either, end = [], False, opening.end()
        while (tag := _TAG.match(sentence.open, end)) and bool(tag["joint"]) == bool(tags):
            known = await vocabulary.spellings("tags", _name(sentence, tag))
            if not known and (not is_request or (tags and (tag["name"] in FUNCTION_WORDS or tag["name"] == "not"))):
                break
            if not known and tags and re.fullmatch(SAVED, tag["name"]):
                break
            tags.append(any_value("tags", known or [_name(sentence, tag)]))
            either, end = either or "or" in (tag["joint"] or ""), tag.end()
        if tags:
            wanted = Or(tuple(tags)) if either else all_of(*tags)
            filters.append(Not(wanted) if opening["no"] or opening["without"] else wanted)
            sentence.take(opening.start(), end)
        start = end + 1
    if is_request and (typed := _OF_TYPE.search(sentence.open)):
        name = _name(sentence, typed)
        filters.append(any_value("type", await vocabulary.spellings("type", name) or [name]))
        sentence.take(*typed.span())
    return filters


async def _known_place(sentence: Sentence, vocabulary: Vocabulary, start: int) -> tuple[int, Filter] | None:
    """The longest name from there on at which a memory was made, and where that name ends."""
    ends = [start]
    while len(ends) <= MAX_NAME_LENGTH and (word := _WORD.match(sentence.open, ends[-1])):
        ends.append(word.end())
    for end in reversed(ends[1:]):
        name = sentence.open[start:end]
        if place := await vocabulary.place(name) or await vocabulary.place(name.removeprefix("the ")):
            return end, place
    return None


async def _places(sentence: Sentence, vocabulary: Vocabulary) -> AsyncIterator[tuple[re.Match[str], int, Filter]]:
    for at in _AT.finditer(sentence.open):
        end, places = at.end(), []
        joint = at
        while joint and (found := await _known_place(sentence, vocabulary, joint.end())):
            end = found[0]
            places.append(found[1])
            joint = re.compile(r",? (?:or|and) |, ").match(sentence.open, end)
        if place := any_of(places):
            yield at, end, place


async def take_places(sentence: Sentence, vocabulary: Vocabulary, about: re.Match[str] | None) -> list[Filter]:
    """Where a request says that the memories were made. A place in what they are about is left for the topic."""
    filters: list[Filter] = []
    async for at, end, place in _places(sentence, vocabulary):
        if not about or at.start() < about.start() or sentence.follows(SAVED, at.start()):
            negation = sentence.follows(NEGATION, at.start())
            filters.append(Not(place) if negation else place)
            sentence.take((negation or at).start(), end)
    unknown = re.search(rf"\b{SAVED} (in )[^\W\d_]", sentence.open)
    if unknown and (name := re.compile(r"(?: ?[A-ZÀ-Þ][\w-]*)+").match(sentence.text, unknown.end(1))):
        filters.append(Or(tuple(any_value(path, [name[0]]) for path in ("city", "country"))))
        sentence.take(unknown.start(1), name.end())
    return filters


def take_nearness(sentence: Sentence, loosely: bool = True) -> Callable[[RequestContext], Filter] | None:
    """The filter is made later, because it fails if the request has no position."""
    match = _NEAR.search(sentence.open)
    if not match or (not loosely and (match["loose"] or not match[0].endswith(("here", " me", "location")))):
        return None
    sentence.take(*match.span())
    metres = float(match["far"] or 0) * METRES[match["unit"] or "m"] or DEFAULT_RADIUS_METRES

    def near(ctx: RequestContext) -> Filter:
        centre = here(ctx)
        return Condition("coordinates", Operator.WITHIN_GEO_RANGE, GeoRange(centre.latitude, centre.longitude, metres))

    return near


async def unless_elsewhere(ctx: RequestContext, sentence: Sentence, vocabulary: Vocabulary) -> list[Filter]:
    """For a question that names a place: leaves out only what was made at another one and does not mention it."""
    filters: list[Filter] = []
    async for at, end, place in _places(sentence, vocabulary):
        if not sentence.follows(NEGATION, at.start()):
            unplaced = all_of(is_null("city"), is_null("country"))
            filters.append(Or((place, unplaced, *mentioning(sentence.text[at.end() : end]))))
    untouched = sentence.open
    if near := take_nearness(sentence, loosely=False):
        try:
            filters.append(near(ctx))
        except BadInput as error:
            sentence.open = untouched
            ctx.warn(f"The search was not narrowed to a place. {error.message}")
    return filters
