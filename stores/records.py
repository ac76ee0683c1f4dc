"""The contract for everything that is not a row: keys, grants, preferences, tokens and logs.

Records are JSON objects at paths that alternate a kind's name and an id, as Firestore's do. Any text is safe as an id.
`paths.py` lists the kinds of record.
"""

import asyncio
import random
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from enum import Enum, auto
from typing import Literal, TypeVar

from ..model.base import Json
from ..model.errors import Conflict

Path = tuple[str, ...]
Comparison = Literal["==", "<="]
Findable = Literal["user_id", "accessor_user_id", "expires_at", "due_at", "next_run_at", "until"]
T = TypeVar("T")

MAX_WRITE_ATTEMPTS = 200


class Expect(Enum):
    ANYTHING = auto()
    ABSENT = auto()


class WriteConflict(Conflict):
    """A precondition failed because someone else wrote first. Nothing was written, so read again and retry."""

    def __init__(self) -> None:
        super().__init__("Someone else changed this at the same moment. Try again.")


@dataclass(frozen=True, slots=True)
class Record:
    """`revision` differs after every write, also after a delete and a new write of the same data."""

    path: Path
    data: Json
    revision: str

    @property
    def id(self) -> str:
        return self.path[-1]


@dataclass(frozen=True, slots=True)
class RecordWrite:
    """Replaces a record whole, or deletes it if `data` is None. `expect` may be the revision that was read."""

    path: Path
    data: Json | None
    expect: str | Expect = Expect.ANYTHING
    is_urgent: bool = False
    """Whether it takes access away, or signs in someone who may need to. Its commit succeeds on a full disk too."""


def unchanged_since(record: Record | None) -> str | Expect:
    return record.revision if record else Expect.ABSENT


async def retrying(attempt: Callable[[], Awaitable[T]]) -> T:
    """Runs a read followed by a conditional write, until it is not overtaken."""
    for number in range(1, MAX_WRITE_ATTEMPTS):
        try:
            return await attempt()
        except WriteConflict:
            await asyncio.sleep(random.uniform(0, 0.005 * min(number, 40)))
    return await attempt()


class RecordStore(ABC):
    """Every read sees every write that was acknowledged before it, in any process. Faults raise `Unavailable`."""

    @abstractmethod
    async def get_many(self, paths: Sequence[Path]) -> list[Record | None]: ...

    @abstractmethod
    async def commit(self, writes: Sequence[RecordWrite]) -> None:
        """Applies all of the writes or, raising `WriteConflict`, none. No path may occur twice."""

    @abstractmethod
    async def children(
        self,
        parent: Path,
        *,
        prefix: str = "",
        after: str | None = None,
        descending: bool = False,
        limit: int | None = None,
    ) -> list[Record]:
        """The records directly under `parent` whose id starts with `prefix`, ordered by the id's UTF-8 bytes."""

    @abstractmethod
    async def find(
        self,
        kind: str,
        field: Findable,
        comparison: Comparison,
        value: str | float,
        limit: int | None = None,
    ) -> list[Record]:
        """The records of a kind, under any parent, ordered by one top-level field, which `Findable` must name.

        Firestore needs an index for each such pair of kind and field: list it in `firestore.indexes.json`.
        """

    @abstractmethod
    def walk(self, under: Path = ()) -> AsyncIterator[Record]:
        """The record at a path and all below it, or every record."""

    @abstractmethod
    async def delete_tree(self, path: Path) -> None:
        """Removes the record at a path and all below it, for good."""

    def polling(self, may_lag: bool = True) -> AbstractContextManager[None]:
        """For a loop that asks the same again and again. Within it reads may lag a moment, so they must decide nothing
        but whether to look properly. In return, a store that bills its reads makes none while nothing changes.
        `polling(False)` leaves it for a while.
        """
        return nullcontext()

    async def compact(self) -> None:  # noqa: B027
        """Clears from the files what was removed, in a store that does not do so by itself."""

    @abstractmethod
    async def check(self) -> None:
        """Raises `Unavailable` unless the store answers."""

    @abstractmethod
    async def close(self) -> None: ...

    async def get(self, path: Path) -> Record | None:
        return (await self.get_many([path]))[0]

    async def put(self, path: Path, data: Json | None, expect: str | Expect = Expect.ANYTHING) -> None:
        await self.commit([RecordWrite(path, data, expect)])

    async def update(self, path: Path, change: Callable[[Json | None], Json | None]) -> Json | None:
        """Stores `change(current data)` without losing a concurrent update. `change` may run several times."""

        async def attempt() -> Json | None:
            record = await self.get(path)
            data = change(record.data if record else None)
            if data is not None or record:
                await self.put(path, data, unchanged_since(record))
            return data

        return await retrying(attempt)
