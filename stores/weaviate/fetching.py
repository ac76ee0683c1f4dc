"""Whole rows by id, a page at a time, so that no read holds more of them than an answer may have."""

from collections.abc import AsyncIterator, Container, Iterable, Sequence
from dataclasses import dataclass, replace

import orjson

from ...model.errors import LimitExceeded
from ...policy.fields import redact
from ...policy.scope import Scope
from ..hits import Hit
from ..index import PAGE
from ..journal.journal import Journal
from .fetched import rechecked
from .selection import Selection, to_hit

LOOKS = 6


def _with_only(hit: Hit, names: Container[str]) -> Hit:
    return replace(hit, row_json=orjson.dumps({name: value for name, value in hit.row().items() if name in names}))


@dataclass(frozen=True, slots=True)
class Fetcher:
    """`rows` are those that pass the scope's filter."""

    scope: Scope
    rows: Selection
    journal: Journal
    max_bytes: int

    async def pages(self, ids: Sequence[str], vectors: bool) -> AsyncIterator[list[Hit]]:
        """In the order of the ids, without those that are not in scope."""
        for start in range(0, len(ids), PAGE):
            yield rechecked(self.scope, await self._page(ids[start : start + PAGE], vectors))

    async def _page(self, ids: Sequence[str], vectors: bool) -> list[Hit]:
        """Weaviate's filters miss a row while it is being replaced, so a miss during a write gets another look."""
        found = await self.rows.among(ids, vectors=vectors)
        if len(found) < len(ids):
            async for _ in self.journal.looks(self.scope.tenant, LOOKS):
                rows = await replace(self.rows, where=True).matching(self.scope.filter)
                found |= await rows.among([id for id in ids if id not in found], vectors=vectors)
                if len(found) == len(ids):
                    break
        return [to_hit(found[id]) for id in ids if id in found]

    async def fetch(self, ids: Iterable[str], vectors: bool = False, only: Container[str] = ()) -> dict[str, Hit]:
        """With `only`, a row keeps just those fields."""
        found: dict[str, Hit] = {}
        wanted, size = list(dict.fromkeys(ids)), 0
        async for page in self.pages(wanted, vectors):
            page = [_with_only(hit, only) for hit in page] if only else page
            found |= {hit.id: hit for hit in page}
            if len(wanted) > PAGE:
                size += sum(map(self._size, page))
            if len(found) > PAGE and size > self.max_bytes:
                message = f"A request may read and return {self.max_bytes:,} bytes. Ask for fewer rows or fields."
                raise LimitExceeded(message, limit="max_answer_bytes")
        return found

    def _size(self, hit: Hit) -> int:
        """The size of what is hidden may decide nothing."""
        view = self.scope.view
        return len(hit.row_json if view.is_owner else orjson.dumps(redact(view, self.scope.collection, hit.row())))

    async def completed(self, hits: Sequence[Hit], vectors: bool) -> list[Hit]:
        """The hits as an index answers with them: checked again, and with the rows and vectors that they lack."""
        whole = {hit.id for hit in rechecked(self.scope, [hit for hit in hits if hit.row_json])}
        found = await self.fetch((hit.id for hit in hits if not hit.row_json), vectors)
        return [
            replace(hit, row_json=found[hit.id].row_json, vector=found[hit.id].vector) if hit.id in found else hit
            for hit in hits
            if hit.id in whole or hit.id in found
        ]
