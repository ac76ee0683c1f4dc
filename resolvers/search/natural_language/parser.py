"""From a question to filters, an order and a topic.

A filter hides what it does not match, so a wrong one is worse than none. Filters are made only for a request for stored
things ("my recipes from March"), only from phrases that are understood whole, and only if the words that are left
cannot change their meaning. Any other question goes whole to ranked search, where a date is evidence, not a wall.
"""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from zoneinfo import ZoneInfo

from ....model.errors import BadInput, quoted
from ....model.filters import Filter
from ....model.preferences import DisplayPreferences
from ...core.context import RequestContext
from .conditions import Conditions, nearness
from .periods import Calendar
from .request import RequestReader
from .sentence import NotUnderstood, Sentence
from .subject import COMMAND, Order, Subject, read_subject
from .vocabulary import Vocabulary
from .wording import TAGGED, TURNING

MAX_REQUEST_LENGTH = 300
RANKED_WHOLE = "No filter was read from the question: it was ranked as a whole."
RANKS_ONLY = "names no time, and no place of a memory. It ranks the memories, and leaves none out."

_EXPLICIT = (
    rf"#\w+|tag:\S+|{TAGGED}|with (?:the )?tags?|(?:near|around|close to) (?:here|me|my location)|within \d+ ?\w+ of"
)


@dataclass(frozen=True, slots=True)
class ParsedQuestion:
    topic: str
    filters: list[Filter] = field(default_factory=list)
    counts: bool = False
    order: Order | None = None
    limit: int | None = None
    wants_all: bool = False
    wants_deleted: bool = False
    note: str | None = None


async def _request(
    ctx: RequestContext, sentence: Sentence, vocabulary: Vocabulary, calendar: Calendar, subject: Subject
) -> ParsedQuestion:
    reader = RequestReader(ctx, sentence, vocabulary, calendar, subject)
    await reader.read()
    subject, topic = reader.subject, reader.topic
    if topic and not topic.is_literal and (subject.counts or subject.order):
        raise NotUnderstood
    if not subject.noun and (topic or not reader.clauses or reader.clauses[0].is_negated):  # As in "no smoking".
        raise NotUnderstood
    return ParsedQuestion(
        topic=f"{subject.topic} {topic.text if topic else ''}".strip(),
        filters=[*subject.filters, *(each.filter for each in reader.clauses)],
        counts=subject.counts,
        order=subject.order,
        limit=subject.limit,
        wants_all=subject.wants_all,
        wants_deleted=subject.wants_deleted,
        note=f"{quoted(topic.unknown_place)} {RANKS_ONLY}" if topic and topic.unknown_place else None,
    )


async def _narrowed(ctx: RequestContext, sentence: Sentence, vocabulary: Vocabulary) -> ParsedQuestion:
    """Any question may be narrowed in so many words, as "budget #work" and "where can I eat near here" are."""
    filters, topic = [], ""
    while sentence.rest:
        start = sentence.position
        if sentence.sees(_EXPLICIT):
            found = await Conditions(sentence, vocabulary).tags(must_exist=True) or nearness(ctx, sentence)
            if found := found or (sentence.take("#") and await vocabulary.named(sentence, "tags")):
                filters.append(found)
                continue
            sentence.position = start
        sentence.take(r"\S+")
        topic += sentence.text[start : sentence.position]
    words = re.findall(r"[\w']+", topic.lower())
    if not filters or not words or any(word == "or" or TURNING.fullmatch(word) for word in words):
        raise NotUnderstood
    return ParsedQuestion(topic.strip(" ,"), filters)


async def _without_subject(
    ctx: RequestContext, text: str, vocabulary: Vocabulary, calendar: Calendar
) -> ParsedQuestion:
    """Nothing but conditions, as in "yesterday" and "#work", or else an ordinary question."""
    sentence = Sentence(text)
    sentence.take(COMMAND)
    try:
        with suppress(NotUnderstood):
            if not sentence.sees(r"(?!today|yesterday|nearby)\w+$"):  # "May" and "1984" are other things too.
                return await _request(ctx, sentence, vocabulary, calendar, Subject())
        with suppress(NotUnderstood):
            return await _narrowed(ctx, Sentence(text), vocabulary)
    except BadInput as error:
        ctx.warn(f"The search was not narrowed to a place. {error.message}")
    return ParsedQuestion(text, note=RANKED_WHOLE)


async def read(ctx: RequestContext, text: str, vocabulary: Vocabulary, display: DisplayPreferences) -> ParsedQuestion:
    if len(text) > MAX_REQUEST_LENGTH:
        return ParsedQuestion(text, note=RANKED_WHOLE)
    calendar, sentence = Calendar(ctx.now, ZoneInfo(display.timezone), display.date_format), Sentence(text)
    try:
        if subject := await read_subject(sentence, vocabulary, calendar):
            return await _request(ctx, sentence, vocabulary, calendar, subject)
    except NotUnderstood:
        part = f"{quoted(sentence.rest)} was" if sentence.rest else "It was"
        note = f"{RANKED_WHOLE} {part} not understood for sure, so the memories may not be those that it asks for."
        ctx.warn(note)
        return ParsedQuestion(text, note=note)
    return await _without_subject(ctx, text, vocabulary, calendar)
