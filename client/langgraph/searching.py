"""A store's `search`: by meaning if it has a query, and else oldest first."""

from langgraph.store.base import SearchItem, SearchOp

from ...model.errors import BadInput
from ..asynchronous import AsyncRemember
from ..options import Where
from ..queries import WHERE_TYPE
from ..results import MEMORY_FIELDS, Memory
from .filters import item_matches, narrowing
from .items import found_item, items_with, under

FIRST_PAGE_WITH_A_FILTER = 100
OLDEST_FIRST = [{"path": ["created_at"], "order": "asc"}]
_RANKED = f"""query($text: String!, $where: {WHERE_TYPE}, $limit: Int) {{
    Get {{ Memory(%s, where: $where, limit: $limit) {{ {MEMORY_FIELDS} _additional {{ distance score }} }} }} }}"""
BY_MEANING, BY_KEYWORDS = _RANKED % "nearText: {concepts: [$text]}", _RANKED % "bm25: {query: $text}"

Scored = tuple[Memory, float | None]


async def _ranked(memory: AsyncRemember, text: str, where: Where, limit: int) -> list[Scored]:
    """Not `searchMemories`, as LangGraph's callers expect a score to be the cosine."""
    variables = {"text": text, "where": where, "limit": limit}
    try:
        rows = (await memory.graphql(BY_MEANING, variables))["Get"]["Memory"]
        return [(Memory.from_json(row), 1 - row["_additional"]["distance"]) for row in rows]
    except BadInput:  # The server has no embedding model. Any other fault is raised again by this.
        rows = (await memory.graphql(BY_KEYWORDS, variables))["Get"]["Memory"]
        return [(Memory.from_json(row), float(row["_additional"]["score"])) for row in rows]


async def _first(memory: AsyncRemember, op: SearchOp, limit: int) -> list[Scored]:
    """Items that are not indexed come last, with no score."""
    wanted = under(op.namespace_prefix) | ({"value": sent} if (sent := narrowing(op.filter or {})) else {})
    ranked: list[Scored] = []
    if op.query and op.query.strip():
        ranked = await _ranked(memory, op.query, items_with(**wanted, indexed=True), limit)
        wanted["indexed"] = False
    if len(ranked) == limit:
        return ranked
    rest = await memory.memories(where=items_with(**wanted), sort=OLDEST_FIRST, limit=limit - len(ranked))
    return [*ranked, *((each, None) for each in rest)]


async def search(memory: AsyncRemember, op: SearchOp) -> list[SearchItem]:
    """It reads further until enough items have passed the filter."""
    end = op.offset + op.limit
    size = max(end, FIRST_PAGE_WITH_A_FILTER if op.filter else 1)
    while True:
        read = await _first(memory, op, size)
        passed = [found_item(*each) for each in read if item_matches(each[0].metadata["value"], op.filter or {})]
        if len(passed) >= end or len(read) < size:
            return passed[op.offset : end]
        size *= 10
