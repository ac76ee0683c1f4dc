"""What a search asks, read once."""

import re
from dataclasses import dataclass
from zoneinfo import ZoneInfo

from ...model.errors import BadInput, LimitExceeded
from ...model.query import Keyword
from ...model.rows import Vector
from ...model.terms import query_terms
from ...stores.calibration import Relevance
from ..access.locale import display_of
from ..access.views import preferences_of
from ..core.context import RequestContext
from ..core.query_meaning import query_meaning
from .dates import DateRange, days_named

MAX_QUERY_LENGTH = 16_384
MAX_TERMS = 256
MAX_DATES = 24

_ASKS_WHEN = re.compile(r"\s*(when|how long|(in |on )?(what|which) (day|date|month|year))\b", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Question:
    """`vector` is the direction to search in. It is absent at alpha 0, and when no model answers."""

    keyword: Keyword
    vector: Vector | None
    alpha: float
    relevance: Relevance
    days: list[DateRange]
    asks_when: bool
    zone: ZoneInfo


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


async def read_question(ctx: RequestContext, text: str, alpha: float | None) -> Question:
    require_text("query", text)
    preferences = await preferences_of(ctx, ctx.actor.user_id)
    alpha = preferences.search.default_alpha if alpha is None else alpha
    meaning = await query_meaning(ctx, text) if alpha > 0 else None
    zone = ZoneInfo((await display_of(ctx)).timezone)
    return Question(
        keyword=Keyword(dict.fromkeys(query_terms(text)[:MAX_TERMS], 1.0), {"terms": 1.0}),
        vector=meaning.relevance.direction(meaning.vector) if meaning else None,
        alpha=alpha if meaning else 0.0,
        relevance=meaning.relevance if meaning else Relevance(),
        days=days_named(text, ctx.now.astimezone(zone).date())[:MAX_DATES],
        asks_when=bool(_ASKS_WHEN.match(text)),
        zone=zone,
    )
