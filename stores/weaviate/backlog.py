"""A tenant's rows that some replica may lack, because they were written while a node was down.

One small record names them, for every read to consult. Each row has a record of its own, to be stored again from.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import astuple, dataclass

from ...model.filters import Operator
from ...model.times import parse_time
from .. import paths
from ..journal.lease import Key, RowImage, decode_images, encode_images
from ..records import Expect, Path, RecordStore, RecordWrite, unchanged_since
from .filters import Where, compared, every, having, negated, some


@dataclass(frozen=True, slots=True)
class Entry:
    """Without a version, the row is gone. `torn` means that a node may have crashed while it stored the row."""

    version: int | None
    updated_at: str | None
    torn: bool


@dataclass(frozen=True, slots=True)
class Backlog:
    """Only the holder of the tenant's lease changes it."""

    records: RecordStore
    tenant: str
    entries: Mapping[Key, Entry]
    expect: str | Expect

    @classmethod
    async def read(cls, records: RecordStore, tenant: str) -> "Backlog":
        record = await records.get(paths.BACKLOG(tenant))
        rows = record.data["rows"] if record else ()
        return cls(records, tenant, {(name, id): Entry(*rest) for name, id, *rest in rows}, unchanged_since(record))

    def live_ids(self, collection: str) -> list[str]:
        return [id for (name, id), entry in self.entries.items() if name == collection and entry.version is not None]

    def up_to_date(self, collection: str) -> Where:
        """Passes no copy of a row that is older than the backlog's. A newer one may be written during the read."""
        ids = [id for name, id in self.entries if name == collection]
        by_version = defaultdict[int, dict[str, str]](dict)
        for id in ids:
            if (entry := self.entries[collection, id]).version is not None and entry.updated_at:
                by_version[entry.version][id] = entry.updated_at
        return some([negated(having("id", ids)), *(_as_new_as(*each) for each in by_version.items())])

    async def images(self, keys: Iterable[Key]) -> dict[Key, RowImage]:
        """Of those keys that it has."""
        wanted = [key for key in keys if key in self.entries]
        images = {key: RowImage(*key) for key in wanted if self.entries[key].version is None}
        for record in await self.records.get_many([self._path(key) for key in wanted if key not in images]):
            images |= {each.key: each for each in decode_images(record.data["images"])} if record else {}
        return images

    async def add(self, changes: Sequence[RowImage], torn: bool) -> None:
        entries, writes = dict(self.entries), []
        for each in changes:
            row, earlier = each.row or {}, entries.get(each.key)
            entries[each.key] = Entry(row.get("version"), row.get("updated_at"), torn or bool(earlier and earlier.torn))
            writes.append(RecordWrite(self._path(each.key), {"images": encode_images([each])} if row else None))
        await self._save(entries, writes)

    async def remove(self, keys: Iterable[Key]) -> None:
        if done := self.entries.keys() & keys:
            left = {key: entry for key, entry in self.entries.items() if key not in done}
            await self._save(left, [RecordWrite(self._path(key), None) for key in done])

    async def _save(self, entries: Mapping[Key, Entry], along: Sequence[RecordWrite]) -> None:
        """With `until` in the past, the journal finds it among the writes that are still to be finished."""
        data = {"until": 0.0, "rows": [[*key, *astuple(entry)] for key, entry in entries.items()]} if entries else None
        await self.records.commit([RecordWrite(paths.BACKLOG(self.tenant), data, self.expect), *along])

    def _path(self, key: Key) -> Path:
        return paths.BACKLOG_ROWS(self.tenant, " ".join(key))


def _as_new_as(version: int, updated_at: Mapping[str, str]) -> Where:
    """The version alone would not do: a write that was taken back, or a row that was purged, leaves it for another."""
    times = set(map(parse_time, updated_at.values()))
    same = [
        compared("version", Operator.EQUAL, version),
        some(compared("updated_at", Operator.EQUAL, t) for t in times),
    ]
    later = [
        compared("version", Operator.GREATER_THAN, version),
        compared("updated_at", Operator.GREATER_THAN, max(times)),
    ]
    return every([having("id", updated_at), some([every(same), every(later)])])
