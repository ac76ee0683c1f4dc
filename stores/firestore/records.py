"""`RecordStore` on Firestore. It caches nothing, so every process sees a revoked key or grant at once."""

import operator
from collections.abc import AsyncIterator, Callable, Sequence
from typing import Any

import orjson

from ...model.base import Json
from ...model.errors import Unavailable
from ..records import Comparison, Findable, Path, Record, RecordStore, RecordWrite
from . import writing
from .connection import DOWN, Connection, Document, Timestamp
from .documents import (
    COPIED_CHARACTERS,
    DATA,
    KEY,
    KEY_BYTES,
    PART_BYTES,
    PART_FIELD,
    PARTS,
    PATH,
    SHARD,
    SHARDS,
    TIMES,
    WRITE,
    Revision,
    copied_value,
    key_value,
    name_of,
    path_of,
    segment,
    utf8,
)

PAGE = 300
PARTS_A_READ = 8
NAME = "__name__"
FIRST_NAME = "__id-9223372036854775808__"  # sorts before every other id
COMPARISONS = {"==": ("EQUAL", operator.eq), "<=": ("LESS_THAN_OR_EQUAL", operator.le)}

Read = tuple[Document, Timestamp]


class FirestoreRecords(RecordStore):
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    async def get_many(self, paths: Sequence[Path]) -> list[Record | None]:
        names = [self._name(path) for path in paths]
        if len(names) == 1:
            if (document := await self._connection.get_one(names[0])) is None:
                return [None]
            if PARTS not in document.fields:
                return [await self._record(document, None)]
        found = await self._connection.get(names)
        return [await self._record(*found[name]) if name in found else None for name in names]

    async def commit(self, writes: Sequence[RecordWrite]) -> None:
        if writes:
            await writing.commit(self._connection, writes)

    async def children(
        self,
        parent: Path,
        *,
        prefix: str = "",
        after: str | None = None,
        descending: bool = False,
        limit: int | None = None,
    ) -> list[Record]:
        if not (query := children_query(parent, prefix, after, descending)):
            return []
        low, high = _bounds(prefix, after, descending)

        def wanted(record: Record) -> bool:
            return low <= utf8(record.id) <= high and record.id != after

        pages = self._pages(parent[:-1], query, [KEY, NAME], descending, _page_for(limit))
        records = await self._first(pages, KEY, limit, wanted)
        return sorted(records, key=lambda record: record.id, reverse=descending)[:limit]

    async def find(
        self,
        kind: str,
        field: Findable,
        comparison: Comparison,
        value: str | float,
        limit: int | None = None,
    ) -> list[Record]:
        name, holds = COMPARISONS[comparison]
        found: dict[Path, Record] = {}
        for copy in copies_of(field):
            # Firestore refuses to order by a field that is tested for equality, although its emulator does not.
            order = [NAME] if comparison == "==" else [copy, NAME]
            pages = self._pages((), kind_query(kind, copy, name, value), order, False, _page_for(limit))
            records = await self._first(pages, copy, limit, lambda record: holds(record.data[field], value))
            found |= {record.path: record for record in records}
        return sorted(found.values(), key=lambda record: record.data[field])[:limit]

    async def walk(self, under: Path = ()) -> AsyncIterator[Record]:
        async for document, read_time in self._tree(under, [PATH, DATA, WRITE, PARTS]):
            if PATH in document.fields:
                yield await self._record(document, read_time)

    async def delete_tree(self, path: Path) -> None:
        records, parts = [], []
        async for document, _ in self._tree(path, [PATH, DATA]):
            if PATH in document.fields:
                records.append(({"delete": document.name}, document.ByteSize()))
            elif document.name.split("/")[-2] == PARTS:
                parts.append(({"delete": document.name}, PART_BYTES))
        # Parts go last, so that no record is ever left without its own.
        await writing.send(self._connection, records + parts)

    async def check(self) -> None:
        await self._connection.get([self._name(("system", "check"))], fields=[WRITE])

    async def close(self) -> None:
        await self._connection.close()

    def _name(self, path: Path) -> str:
        return name_of(self._connection.root, path)

    async def _record(self, document: Document, read_time: Timestamp) -> Record:
        revision = Revision.of(writing.ours(document))
        if revision.parts:
            body = await self._joined(revision.part_names(document.name), read_time)
        else:
            body = document.fields[DATA].string_value
        return Record(path_of(document), orjson.loads(body), str(revision))

    async def _joined(self, names: list[str], read_time: Timestamp) -> bytes:
        """Reads the parts as they were when their record was read: a writer may have removed them since."""
        found: dict[str, Read] = {}
        for start in range(0, len(names), PARTS_A_READ):
            found |= await self._connection.get(names[start : start + PARTS_A_READ], at=read_time)
        if len(found) < len(names):
            raise Unavailable(DOWN)
        return b"".join(found[name][0].fields[PART_FIELD].bytes_value for name in names)

    async def _first(
        self, reads: AsyncIterator[Read], field: str, limit: int | None, wanted: Callable[[Record], bool]
    ) -> list[Record]:
        """`limit` records, and all that tie with the last in a field that holds only the start of a long value."""
        records: list[Record] = []
        previous = None
        async for document, read_time in reads:
            value = document.fields[field]
            if limit is not None and len(records) >= limit and (value != previous or not _may_be_cut(value)):
                break
            previous = value
            if wanted(record := await self._record(document, read_time)):
                records.append(record)
        return records

    async def _tree(self, path: Path, fields: list[str]) -> AsyncIterator[Read]:
        """The document at a path, if it names one, and all below it."""
        name, parent = self._name(path), path[: len(path) // 2 * 2]
        query: Json = {"from_": [{"all_descendants": True}], "select": {"fields": [{"field_path": f} for f in fields]}}
        if parent != path:
            query["start_at"] = {"values": [{"reference_value": f"{name}/{FIRST_NAME}"}], "before": True}
        elif path:
            for read in (await self._connection.get([name], fields=fields)).values():
                yield read
        async for document, read_time in self._pages(parent, query, [NAME], False, PAGE):
            if document.name.startswith(f"{name}/"):
                yield document, read_time
            elif document.name != name:
                return

    async def _pages(
        self, parent: Path, query: Json, order: list[str], descending: bool, size: int
    ) -> AsyncIterator[Read]:
        direction = "DESCENDING" if descending else "ASCENDING"
        query = query | {
            "order_by": [{"field": {"field_path": field}, "direction": direction} for field in order],
            "limit": {"value": size},
        }
        while True:
            page = await self._connection.query(self._name(parent), query)
            for read in page:
                yield read
            if len(page) < size:
                return
            last = page[-1][0]
            values = [{"reference_value": last.name} if field == NAME else last.fields[field] for field in order]
            query["start_at"] = {"values": values, "before": False}


def _bounds(prefix: str, after: str | None, descending: bool) -> tuple[bytes, bytes]:
    low, high = utf8(prefix), utf8(prefix) + b"\xff"
    if after is None:
        return low, high
    return (low, min(high, utf8(after))) if descending else (max(low, utf8(after)), high)


def children_query(parent: Path, prefix: str, after: str | None, descending: bool) -> Json | None:
    """None if no id can be in the range."""
    low, high = _bounds(prefix, after, descending)
    if low[:KEY_BYTES] > high[:KEY_BYTES]:
        return None
    bounds = [
        compare(KEY, "GREATER_THAN_OR_EQUAL", key_value(low)),
        compare(KEY, "LESS_THAN_OR_EQUAL", key_value(high)),
    ]
    return {
        "from_": [{"collection_id": segment(parent[-1])}],
        "where": {"composite_filter": {"op": "AND", "filters": bounds}},
    }


def copies_of(field: Findable) -> list[str]:
    """Release 0.1.0 copied a time under its own name, without a shard. Its records stay so until they are written."""
    return [field, TIMES[field]] if field in TIMES else [field]


def kind_query(kind: str, copy: str, comparison: str, value: str | float) -> Json:
    where = compare(copy, comparison, copied_value(value))
    if copy in TIMES.values():
        shards = compare(SHARD, "IN", {"array_value": {"values": [{"integer_value": n} for n in range(SHARDS)]}})
        where = {"composite_filter": {"op": "AND", "filters": [shards, where]}}
    return {"from_": [{"collection_id": segment(kind), "all_descendants": True}], "where": where}


def _page_for(limit: int | None) -> int:
    """One more for the record at `after`, and one to see that the next differs from the last."""
    return PAGE if limit is None else min(PAGE, limit + 2)


def compare(field: str, comparison: str, value: Json | None) -> Json:
    return {"field_filter": {"field": {"field_path": field}, "op": comparison, "value": value}}


def _may_be_cut(value: Any) -> bool:
    return len(value.bytes_value) == KEY_BYTES or len(value.string_value) == COPIED_CHARACTERS
