"""One atomic commit of any size, within Firestore's limits of 1 MiB a document and 10 MiB a request.

Data that does not fit is first stored in parts, which nothing refers to until the commit succeeds.
"""

from collections.abc import Sequence
from contextlib import suppress

from ...model.base import Json
from ...model.errors import LimitExceeded, Unavailable
from ..records import Expect, RecordWrite, WriteConflict
from .connection import DOWN, Connection, Document, Interrupted
from .documents import PART_BYTES, PARTS, PATH, WRITE, Draft, Revision, name_of

INLINE_BYTES = 256 * 1024
# The rest of a request is left to names, copied fields and index entries, which count too.
REQUEST_DATA_BYTES = 3 * 1024 * 1024
MAX_SIDE_WRITES = 200


def ours(document: Document) -> Document:
    if PATH not in document.fields:
        raise Unavailable(
            "The record store holds another application's document where Remember keeps its own. "
            "The operator should give Remember a Firestore project to itself."
        )
    return document


async def commit(connection: Connection, writes: Sequence[RecordWrite]) -> None:
    named = {name_of(connection.root, write.path): write for write in writes}
    replaced = await _replaced_revisions(connection, named)
    drafts = {name: Draft(name, write.path, write.data) for name, write in named.items() if write.data is not None}
    room = REQUEST_DATA_BYTES
    for draft in sorted(drafts.values(), key=lambda each: len(each.body)):
        room -= len(draft.body)
        draft.in_parts = len(draft.body) > INLINE_BYTES or room < 0

    operations: list[Json] = []
    for name, write in named.items():
        operation: Json = {"update": drafts[name].document()} if name in drafts else {"delete": name}
        if write.expect is Expect.ABSENT:
            operation["current_document"] = {"exists": False}
        elif write.expect is not Expect.ANYTHING:
            operation["current_document"] = replaced[name].precondition()
        operations.append(operation)

    parts = [part for draft in drafts.values() for part in draft.parts()]
    await send(connection, [({"update": part}, _size(part)) for part in parts])
    guarded = (draft for name, draft in drafts.items() if named[name].expect is not Expect.ANYTHING)
    try:
        await _commit_once(connection, operations, next(guarded, None))
    except (WriteConflict, LimitExceeded):
        await _discard(connection, [part["name"] for part in parts])
        raise
    await _discard(connection, [part for name, revision in replaced.items() for part in revision.part_names(name)])


async def _commit_once(connection: Connection, operations: Sequence[Json], guarded: Draft | None) -> None:
    """A precondition makes it safe to send a commit again. If that then fails, the document tells whose write won."""
    try:
        await connection.commit(operations)
    except Interrupted:
        if not guarded:
            raise
        try:
            await connection.commit(operations)
        except WriteConflict:
            found = (await connection.get([guarded.name], fields=[WRITE])).get(guarded.name)
            if not found or Revision.of(found[0]).write != guarded.write:
                raise Unavailable(DOWN) from None


async def send(connection: Connection, sized_writes: Sequence[tuple[Json, int]]) -> None:
    """Writes that need not be atomic, in order, in as many requests as they take."""
    batch: list[Json] = []
    room = REQUEST_DATA_BYTES
    for write, size in sized_writes:
        if batch and (size > room or len(batch) == MAX_SIDE_WRITES):
            await connection.commit(batch)
            batch, room = [], REQUEST_DATA_BYTES
        batch.append(write)
        room -= size
    if batch:
        await connection.commit(batch)


def _size(part: Json) -> int:
    return sum(len(value["bytes_value"]) for value in part["fields"].values())


async def _replaced_revisions(connection: Connection, writes: dict[str, RecordWrite]) -> dict[str, Revision]:
    blind = [name for name, write in writes.items() if write.expect is Expect.ANYTHING]
    found = await connection.get(blind, fields=[PATH, WRITE, PARTS])
    revisions = {name: Revision.of(ours(document)) for name, (document, _) in found.items()}
    for name, write in writes.items():
        if isinstance(write.expect, str):
            if not (revision := Revision.parse(write.expect)):
                raise WriteConflict
            revisions[name] = revision
    return revisions


async def _discard(connection: Connection, parts: Sequence[str]) -> None:
    # The outcome is settled by now. A part left behind is never read, and goes when its user is erased.
    with suppress(Unavailable):
        await send(connection, [({"delete": name}, PART_BYTES) for name in parts])
