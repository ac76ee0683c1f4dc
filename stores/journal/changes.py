"""One caller's change to a user's rows, and which of those that wait can share a commit."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field

import orjson

from ..index import RowWrite, Write, row_after
from ..records import Path, RecordWrite
from .lease import Key, RowImage

Plan = Callable[[Mapping[Key, RowImage]], list[RowImage]]

MAX_GROUP_BYTES = 2**20
BYTES_BESIDE = 2000  # a row's vector, or a record's path and index entries


@dataclass(frozen=True, slots=True, eq=False)
class Change:
    """`plan` says how its rows are to be, given how they are. One of unknown size has a commit to itself."""

    keys: Sequence[Key]
    plan: Plan
    along: Sequence[RecordWrite] = ()
    size: int = MAX_GROUP_BYTES
    is_access: bool = False
    """Whether it only notes that rows were read."""
    outcome: asyncio.Future[Awaitable[None]] = field(default_factory=asyncio.Future)
    """Set once it is stored, to the wait until searches find it."""


def change_of(rows: Sequence[Write], along: Sequence[RecordWrite]) -> Change:
    keys = [(write.collection.name, write.id) for write in rows]

    def plan(stored: Mapping[Key, RowImage]) -> list[RowImage]:
        after = dict(stored)
        for key, write in zip(keys, rows, strict=True):
            vector = write.vector if isinstance(write, RowWrite) else None
            after[key] = RowImage(*key, row_after(write, after[key].row), vector)
        return list(after.values())

    data = [*(write.row for write in rows if isinstance(write, RowWrite)), *(write.data for write in along)]
    return Change(keys, plan, along, len(orjson.dumps(data)) + BYTES_BESIDE * (len(rows) + len(along)))


def first_group(waiting: Sequence[Change]) -> list[Change]:
    """The first changes, as far as no two touch one row or record. Together they then do what they would in turn."""
    group, touched, size = list[Change](), set[Key | Path](), 0
    for change in waiting:
        own = {*change.keys, *(write.path for write in change.along)}
        size += change.size
        if group and (size > MAX_GROUP_BYTES or own & touched):
            break
        group.append(change)
        touched |= own
    return group


def pending(group: Sequence[Change]) -> list[Change]:
    return [change for change in group if not change.outcome.done()]
