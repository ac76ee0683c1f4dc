"""A search's result as text for a prompt: what is pinned, then the best memories that fit a token budget."""

from collections.abc import Iterable, Sequence

from ...model.built_in import MEMORY, bare
from ...model.filters import all_of, any_value, is_null
from ...model.query import Sort
from ...model.rows import Row
from ...model.times import parse_time
from ..access.views import redact_and_audit
from ..core.context import RequestContext
from ..query.succession import begun_by, current_of
from .search import SearchResult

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


def _line(row: Row, mark: str = "") -> str:
    return f"- [{row['valid_from'][:10]}] {mark}{_text(row)}\n"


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


async def _pinned(ctx: RequestContext, result: SearchResult) -> list[Row]:
    """Those that hold, among the memories that were searched. The weightiest come first."""
    scope = result.scope.narrowed(all_of(any_value("pin", [1]), begun_by(result.at), is_null("deleted_at")))
    order = [Sort("weight", descending=True), Sort("valid_from", descending=True)]
    hits = await ctx.services.index.select(scope, limit=MAX_PINNED, sort=order)
    replaced = await current_of(ctx, scope.view, [hit.row() for hit in hits], result.at)
    return redact_and_audit(ctx, scope.view, MEMORY, [hit for hit in hits if hit.id not in replaced])


async def prompt_text(ctx: RequestContext, result: SearchResult, budget: int) -> str:
    """A dated line for each. What has been replaced comes last, and says so."""
    pinned, hits = await _pinned(ctx, result), [hit for hit in result.hits if not hit.is_noise]
    current = _once([*pinned, *(hit.memory for hit in hits if not hit.is_replaced)])
    replaced = _once(hit.memory for hit in hits if hit.is_replaced)
    lines = [*map(_line, current.values())]
    lines += [_line(row, "(replaced) ") for key, row in replaced.items() if key not in current]
    return _within(lines, budget, best=len(_once(pinned)))
