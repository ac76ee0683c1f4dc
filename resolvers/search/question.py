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
from ..core.context import Call
from ..core.embedding import query_vectors
from .dates import Days, days_named

LONGEST_QUERY = 16_384
MOST_TERMS = 256
MOST_DATES = 24

_ASKS_WHEN = re.compile(r"\s*(when|how long|(in |on )?(what|which) (day|date|month|year))\b", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Question:
    """`vector` is the direction to search in. It is absent at alpha 0, and with the model `none`."""

    keyword: Keyword
    vector: Vector | None
    alpha: float
    relevance: Relevance
    days: list[Days]
    asks_when: bool
    zone: ZoneInfo


def require_text(name: str, text: str) -> None:
    if not text.strip():
        raise BadInput(f"`{name}` is blank. Say what to search for.")
    if len(text) > LONGEST_QUERY:
        raise LimitExceeded(f"`{name}` may have {LONGEST_QUERY:,} characters. Shorten it.")


def require_page(call: Call, offset: int, limit: int) -> None:
    most = call.services.limits.max_results
    if offset < 0 or limit < 0:
        raise BadInput("`limit` and `offset` cannot be negative.")
    if offset + limit > most:
        raise LimitExceeded(f"`offset` + `limit` may be {most:,} at most. Narrow the search.", limit="max_results")


async def read_question(call: Call, text: str, alpha: float | None) -> Question:
    require_text("query", text)
    preferences, embedder = await preferences_of(call, call.user_id), call.services.embedder
    alpha = preferences.search.default_alpha if alpha is None else alpha
    by_meaning = alpha > 0 and embedder.reads_text
    zone = ZoneInfo((await display_of(call)).timezone)
    relevance = (await embedder.calibration()).relevance if by_meaning else Relevance()
    return Question(
        keyword=Keyword(dict.fromkeys(query_terms(text)[:MOST_TERMS], 1.0), {"terms": 1.0}),
        vector=relevance.direction((await query_vectors(call.services, [text]))[0]) if by_meaning else None,
        alpha=alpha if by_meaning else 0.0,
        relevance=relevance,
        days=days_named(text, call.now.astimezone(zone).date())[:MOST_DATES],
        asks_when=bool(_ASKS_WHEN.match(text)),
        zone=zone,
    )
