"""Makes one pair of stores an exact copy of another.

Both are compared item by item before and after. So a run that was cut short continues with what is missing, and
nothing that the target holds is lost unless the operator says so.
"""

import hashlib
from collections import Counter
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from dataclasses import replace as changed
from typing import NamedTuple

import orjson

from ...model.errors import Conflict, quoted
from ...model.times import utc_now
from ...policy.rewrite import everything_of
from ...stores import paths
from ...stores.classes import current_catalog
from ...stores.index import MemoryIndex, RowWrite
from ...stores.records import Expect, Path, Record, RecordStore, RecordWrite

RECORD = "record"
OF_CLASSES = (paths.CLASSES(), paths.CLASS_CHANGES()[:1])
BATCH_ITEMS = 250
BATCH_BYTES = 2**21
BATCH_DELETIONS = 32  # Firestore counts the size of what is deleted toward a commit's limit.

Advance = Callable[[int], object]
Progress = Callable[[str, int | None], AbstractContextManager[Advance]]
"""Takes a step's name and, if known, how many items it has."""


@dataclass(frozen=True, slots=True)
class Stores:
    index: MemoryIndex
    records: RecordStore


class Key(NamedTuple):
    """A row's path is its owner and its id."""

    kind: str
    path: Path


class Item(NamedTuple):
    key: Key
    content: bytes
    write: RowWrite | RecordWrite


@dataclass(frozen=True, slots=True)
class Migration:
    """`verified` counts, by kind, the items that are now the same in both."""

    verified: Counter[str]
    copied: int
    removed: int


Inventory = dict[Key, bytes]


async def migrate(source: Stores, target: Stores, progress: Progress, *, replace: bool = False) -> Migration:
    wanted = await _inventory(source, progress("Reading the source", None))
    held = await _inventory(target, progress("Reading the target", None))
    if not wanted:
        raise Conflict("The source is empty, so nothing was changed. Check the direction and the settings.")
    if not replace:
        await _refuse_to_lose_anything(target, wanted, held)

    if wanted != held:
        await target.records.put(paths.FINISHED_MIGRATION(), None)
        removed = await _remove_extras(target, wanted, held)
        missing = {key for key, digest in wanted.items() if held.get(key) != digest}
        await _copy(source, target, missing, held, progress("Copying", len(missing)))
        # The source is read again, to notice what was written to it meanwhile.
        wanted = await _inventory(source, progress("Verifying the source", len(wanted)))
        held = await _inventory(target, progress("Verifying the target", len(wanted)))
    else:
        missing, removed = set(), 0
    if differing := _differences(wanted, held):
        raise Conflict(
            f"After the copy, source and target differ in {_described(differing)}. Something is writing to one of "
            "them: stop every Remember process, then run this again with --replace."
        )
    for end in (target, source):
        await end.records.put(paths.FINISHED_MIGRATION(), {})
    return Migration(Counter(key.kind for key in held), len(missing), removed)


async def _refuse_to_lose_anything(target: Stores, wanted: Inventory, held: Inventory) -> None:
    # What either end of a finished migration lacks may have been removed on purpose, like a revoked key.
    finished = await target.records.get(paths.FINISHED_MIGRATION())
    if at_stake := [key for key in _differences(wanted, held) if finished or key in held]:
        raise Conflict(
            f"The target has been in use, and differs from the source in {_described(at_stake)}. It may be the newer "
            "of the two, so nothing was changed. To make it an exact copy of the source all the same, add --replace."
        )


def _differences(wanted: Inventory, held: Inventory) -> list[Key]:
    return sorted({key for key, _ in wanted.items() ^ held.items()})


def _described(keys: list[Key]) -> str:
    examples = ", ".join(f"{key.kind} {quoted('/'.join(key.path), 100)}" for key in keys[:3])
    return f"{len(keys)} items, such as {examples}" if len(keys) > 1 else examples


def _record_item(record: Record) -> Item:
    return Item(Key(RECORD, record.path), orjson.dumps(record.data), RecordWrite(record.path, record.data))


async def _items(stores: Stores) -> AsyncIterator[Item]:
    """The declared classes come first, since a store must know a class to take its rows."""
    for tree in OF_CLASSES:
        async for record in stores.records.walk(tree):
            yield _record_item(record)
    for collection in await current_catalog(stores.index, stores.records):
        kind, place = ("object", (collection.name,)) if collection.is_declared else (collection.name, ())
        for tenant in await stores.index.tenants_of(collection):
            async for hit in stores.index.scan(everything_of(tenant, collection, utc_now()), vectors=True):
                row = hit.row()
                vector = b"" if hit.vector is None else hit.vector.astype("<f4").tobytes()
                content = orjson.dumps(row, option=orjson.OPT_SORT_KEYS) + vector
                yield Item(Key(kind, (tenant, *place, hit.id)), content, RowWrite(collection, row, hit.vector))
    async for record in stores.records.walk():
        kind = paths.kind_of(record.path)
        if record.path[:1] not in OF_CLASSES and (kind is None or kind.is_portable):
            yield _record_item(record)


async def _inventory(stores: Stores, step: AbstractContextManager[Advance]) -> Inventory:
    inventory: Inventory = {}
    with step as advance:
        async for item in _items(stores):
            inventory[item.key] = hashlib.blake2b(item.content, digest_size=16).digest()
            advance(1)
    return inventory


async def _remove_extras(target: Stores, wanted: Inventory, held: Inventory) -> int:
    """Also takes them out of `held`. An index removes only whole users, whose other rows are then copied again."""
    extras = held.keys() - wanted.keys()
    tenants = {key.path[0] for key in extras if key.kind != RECORD}
    for tenant in tenants:
        await target.index.erase(tenant)
    deletions = [RecordWrite(key.path, None) for key in extras if key.kind == RECORD]
    for start in range(0, len(deletions), BATCH_DELETIONS):
        await target.records.commit(deletions[start : start + BATCH_DELETIONS])
    for key in [key for key in held if key in extras or (key.kind != RECORD and key.path[0] in tenants)]:
        del held[key]
    return len(extras)


async def _copy(
    source: Stores, target: Stores, missing: set[Key], held: Inventory, step: AbstractContextManager[Advance]
) -> None:
    with step as advance:
        async for tenant, batch in _batches(source, missing):
            # What was absent must still be, or a write made since the comparison would be overwritten.
            writes = [each.write if each.key in held else changed(each.write, expect=Expect.ABSENT) for each in batch]
            if tenant is None:
                await target.records.commit([write for write in writes if isinstance(write, RecordWrite)])
            else:
                await current_catalog(target.index, target.records)
                await target.index.write(tenant, [write for write in writes if isinstance(write, RowWrite)])
            advance(len(batch))


async def _batches(source: Stores, keys: set[Key]) -> AsyncIterator[tuple[str | None, list[Item]]]:
    """Rows of one owner, or records, which have none."""
    batch_tenant, batch, size = None, [], 0
    async for item in _items(source):
        if item.key in keys:
            tenant = None if item.key.kind == RECORD else item.key.path[0]
            if batch and (tenant != batch_tenant or len(batch) == BATCH_ITEMS or size > BATCH_BYTES):
                yield batch_tenant, batch
                batch, size = [], 0
            batch_tenant, size = tenant, size + len(item.content)
            batch.append(item)
    if batch:
        yield batch_tenant, batch
