"""What a search asks, read once."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, datetime
from zoneinfo import ZoneInfo

import numpy as np

from ...model.errors import BadInput, LimitExceeded
from ...model.rows import Vector
from ...model.terms import query_words, text_terms
from ...stores.axes import Axes
from ...stores.calibration import Relevance, unit
from ..access.locale import display_of
from ..access.views import preferences_of
from ..core.context import RequestContext
from ..core.query_meaning import model_may_be_away, query_meaning
from .dates import DateRange, days_named
from .foreign_dates import dates_in_english

MAX_QUERY_LENGTH = 16_384
MAX_WORDS = 256
MAX_DATES = 24

Words = Mapping[str, frozenset[str]]
"""The words that say what a text is about, each with the terms that count as having it."""


@dataclass(frozen=True, slots=True, eq=False)
class Meaning:
    """`direction` is where to search, and `words` has the same for each word that the model gives a vector of."""

    direction: Vector
    words: Mapping[str, Vector]
    relevance: Relevance
    axes: Axes


@dataclass(frozen=True, slots=True)
class Question:
    text: str
    words: Words
    meaning: Meaning | None
    """Absent at alpha 0, and when no model can read the text."""
    alpha: float
    at: datetime
    """The time whose truth is asked for."""
    days: list[DateRange]
    zone: ZoneInfo
    language: str


def local_day(moment: datetime, zone: ZoneInfo) -> date:
    return (moment.astimezone(zone) if 1 < moment.year < 9999 else moment).date()


def require_text(name: str, text: str) -> None:
    if not text.strip():
        raise BadInput(f"`{name}` is blank. Say what to search for.")
    if len(text) > MAX_QUERY_LENGTH:
        raise LimitExceeded(f"`{name}` may have {MAX_QUERY_LENGTH:,} characters. Shorten it.")


def require_page(ctx: RequestContext, offset: int, limit: int) -> None:
    maximum = ctx.services.limits.max_results
    if offset < 0 or limit < 0:
        raise BadInput("`limit` and `offset` cannot be negative.")
    if offset + limit > maximum:
        raise LimitExceeded(f"`offset` + `limit` may be {maximum:,} at most. Narrow the search.", limit="max_results")


async def _meaning(ctx: RequestContext, text: str) -> Meaning | None:
    if found := await query_meaning(ctx, text):
        # Half of what a word shares with its question is taken away, and half of what all questions share.
        shared = (found.vector + found.relevance.query_centre) / 2
        words = {
            term: unit(np.subtract(vector, shared, dtype=np.float32))
            for word, vector in found.words.items()
            for term in text_terms(word)
        }
        with model_may_be_away(ctx):
            axes = await ctx.services.embedder.axes()
            return Meaning(found.relevance.direction(found.vector), words, found.relevance, axes)
    return None


async def read_question(ctx: RequestContext, text: str, alpha: float | None, at: datetime | None = None) -> Question:
    require_text("query", text)
    preferences, display = await preferences_of(ctx, ctx.actor.user_id), await display_of(ctx)
    alpha = preferences.search.default_alpha if alpha is None else alpha
    meaning = await _meaning(ctx, text) if alpha > 0 else None
    at, zone, language = at or ctx.now, ZoneInfo(display.timezone), re.split("[-_]", display.language.lower())[0]
    return Question(
        text=text,
        words=dict(list(query_words(text, language).items())[:MAX_WORDS]),
        meaning=meaning,
        alpha=alpha if meaning else 0.0,
        at=at,
        days=days_named(dates_in_english(text, language), local_day(at, zone))[:MAX_DATES],
        zone=zone,
        language=language,
    )
