"""A search's result as text for a prompt: what is pinned, then the best memories that fit a token budget."""

from collections.abc import Iterable, Sequence
from datetime import datetime

from ...model.built_in import MEMORY, bare
from ...model.filters import all_of, any_value, is_null
from ...model.query import Sort
from ...model.rows import Row
from ...model.times import parse_time
from ...policy.scope import Scope
from ..access.views import redact_and_audit
from ..core.context import RequestContext
from ..query.succession import begun_by, current_of
from .search import SearchResult
from .tenants import whose

MIN_EXCERPT_TOKENS = 24
MAX_PINNED = 100


def estimated_tokens(text: str) -> int:
    """Tokenizers differ, so this errs high: three letters or spaces to a token, and one for any other byte."""
    data = text.encode()
    others = len(data.translate(None, b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ "))
    return others + (len(data) - others + 2) // 3


def _text(row: Row) -> str:
    """On one line, so that no memory can pass for two."""
    labels = (row.get("speaker") or row.get("role"), row.get("title"))
    return " ".join(": ".join([*filter(None, labels), row["content"]]).split())


def _once(rows: Iterable[Row]) -> dict[str, Row]:
    """By what they say: each thing in the place of its first row, and with its latest."""
    said: dict[str, Row] = {}
    for row in rows:
        key = bare(f"{row.get('topic', '')}: {_text(row)}").rstrip(".!")
        said[key] = max(said.get(key, row), row, key=lambda each: parse_time(each["valid_from"]))
    return said


async def _line(ctx: RequestContext, result: SearchResult, row: Row, state: str | None = None) -> str:
    # A backend's search of one user is that user's own.
    is_own = len(result.scopes) == 1 and result.scopes[0].view.is_owner
    marks = ", ".join(filter(None, [None if is_own else await whose(ctx, row), state]))
    return f"- [{row['valid_from'][:10]}] {marks and f'({marks}) '}{_text(row)}\n"


def _excerpt(line: str, budget: int) -> str:
    line = line[: 3 * budget]
    while estimated_tokens(excerpt := f"{line.rstrip()}…\n") > budget:
        line = line[: len(line) * 9 // 10]
    return excerpt


def _within(lines: Sequence[str], budget: int, best: int) -> str:
    """Only the first line and the best hit's are cut short rather than passed over."""
    kept: list[str] = []
    for place, line in enumerate(lines):
        if (not kept or place == best) and MIN_EXCERPT_TOKENS <= budget < estimated_tokens(line):
            line = _excerpt(line, budget)
        if (cost := estimated_tokens(line)) <= budget:
            kept.append(line)
            budget -= cost
    return "".join(kept)


async def _pinned(ctx: RequestContext, searched: Scope, at: datetime) -> list[Row]:
    """Those that hold, among the memories that were searched. The weightiest come first."""
    scope = searched.narrowed(all_of(any_value("pinned", [True]), begun_by(at), is_null("deleted_at")))
    order = [Sort("weight", descending=True), Sort("valid_from", descending=True)]
    hits = await ctx.services.index.select(scope, limit=MAX_PINNED, sort=order)
    replaced = await current_of(ctx, scope.view, [hit.row() for hit in hits], at)
    return redact_and_audit(ctx, scope.view, MEMORY, [hit for hit in hits if hit.id not in replaced])


async def prompt_text(ctx: RequestContext, result: SearchResult, budget: int) -> str:
    """A dated line for each. What has been replaced comes last, and says so, as does what is someone else's."""
    pinned = [row for scope in result.scopes for row in await _pinned(ctx, scope, result.at)]
    hits = [hit for hit in result.hits if not hit.is_noise]
    current = _once([*pinned, *(hit.memory for hit in hits if not hit.is_replaced)])
    replaced = _once(hit.memory for hit in hits if hit.is_replaced)
    lines = [await _line(ctx, result, row) for row in current.values()]
    lines += [await _line(ctx, result, row, "replaced") for key, row in replaced.items() if key not in current]
    return _within(lines, budget, best=len(_once(pinned)))
