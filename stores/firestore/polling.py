"""The record store on Firestore, with the reads of polling loops answered through listeners."""

import asyncio
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import partial

from ...model.base import Json
from ..records import Comparison, Findable, Path, Record
from .connection import Connection
from .listeners import Listeners
from .records import FirestoreRecords, children_query, copies_of, kind_query


@dataclass
class _Poll:
    """A task that is started during a poll inherits it, and must not go on reading what may be stale."""

    is_open: bool


_poll: ContextVar[_Poll | None] = ContextVar("poll", default=None)


def _is_polling() -> bool:
    return bool((poll := _poll.get()) and poll.is_open)


class ListeningRecords(FirestoreRecords):
    def __init__(self, connection: Connection) -> None:
        super().__init__(connection)
        self._listeners = Listeners(connection)

    @contextmanager
    def polling(self, may_lag: bool = True) -> Iterator[None]:
        token = _poll.set(poll := _Poll(may_lag))
        try:
            yield
        finally:
            poll.is_open = False
            _poll.reset(token)

    async def get_many(self, paths: Sequence[Path]) -> list[Record | None]:
        read = super().get_many
        if not _is_polling():
            return await read(paths)
        targets = {path: {"documents": {"documents": [self._name(path)]}} for path in paths}
        found = (self._listeners.cached(path, targets[path], partial(read, [path])) for path in paths)
        return [record for [record] in await asyncio.gather(*found)]

    async def children(
        self,
        parent: Path,
        *,
        prefix: str = "",
        after: str | None = None,
        descending: bool = False,
        limit: int | None = None,
    ) -> list[Record]:
        read = partial(super().children, parent, prefix=prefix, after=after, descending=descending, limit=limit)
        if not _is_polling() or not (query := children_query(parent, prefix, after, descending)):
            return await read()
        key = "children", parent, prefix, after, descending, limit
        return list(await self._listeners.cached(key, self._target(parent[:-1], query), read))

    async def find(
        self, kind: str, field: Findable, comparison: Comparison, value: str | float, limit: int | None = None
    ) -> list[Record]:
        """The bound of `<=` is the time, which never repeats. So this listens for the earliest record instead."""
        listens = _is_polling() and comparison == "<="
        if listens and not any([await self._has_up_to(kind, copy, value) for copy in copies_of(field)]):
            return []
        return await super().find(kind, field, comparison, value, limit)

    async def _has_up_to(self, kind: str, copy: str, value: str | float) -> bool:
        query = kind_query(kind, copy, "GREATER_THAN_OR_EQUAL", type(value)()) | {
            "order_by": [{"field": {"field_path": copy}, "direction": "ASCENDING"}],
            "limit": {"value": 1},
        }
        read = partial(self._connection.query, self._name(()), query)
        earliest = await self._listeners.cached(("earliest", kind, copy), self._target((), query), read)
        values = (document.fields[copy] for document, _ in earliest)
        return any((each.string_value if isinstance(value, str) else each.double_value) <= value for each in values)

    async def check(self) -> None:
        """A listener does not notice at once that Firestore hangs. A commit of nothing does, and is not billed."""
        await (self._connection.commit([]) if _is_polling() else super().check())

    def _target(self, parent: Path, query: Json) -> Json:
        return {"query": {"parent": self._name(parent), "structured_query": query}}

    async def close(self) -> None:
        await self._listeners.close()
        await super().close()
