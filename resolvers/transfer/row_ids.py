"""Gives each line the id by which a second import finds what the first one stored."""

import hashlib
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

import orjson

from ...model.base import Json
from ...model.collection import Collection
from ...model.errors import BadInput
from ...model.rows import Vector
from ...policy.rewrite import everything_of
from ...sources.imports.entry import Identity, stable_id
from ..core.context import RequestContext
from .row_lines import Incoming

Lines = dict[str, Incoming]


def _digest(fields: Json, vector: Vector | None) -> str:
    try:
        given = {name: value for name, value in fields.items() if value is not None}
        digest = hashlib.sha256(orjson.dumps(given, option=orjson.OPT_SORT_KEYS))
    except TypeError as error:
        raise BadInput(f"cannot be stored: {error}") from None
    digest.update(b"" if vector is None else vector.astype("<f4").tobytes())
    return digest.hexdigest()


class RowIds:
    """A line that is repeated is a row each time, as people do say the same thing twice."""

    def __init__(self) -> None:
        self._repeats: Counter[str] = Counter()

    def of(self, identities: tuple[Identity, ...], vector: Vector | None) -> list[str]:
        """The id that each of one line's identities stands for."""
        names = [each if isinstance(each, str) else each.get("id") or each for each in identities]
        digests = [None if isinstance(each, str) else _digest(each, vector) for each in names]
        self._repeats.update(set(filter(None, digests)))
        return [
            stable_id("line", digest, str(self._repeats[digest])) if digest else str(name).lower()
            for name, digest in zip(names, digests, strict=True)
        ]


async def stored_ids(ctx: RequestContext, collection: Collection, lines: Lines) -> dict[str, str]:
    """For each line whose row is stored under another of its ids, that id."""
    others = {id: line.known_ids for id, line in lines.items() if set(line.known_ids) - {id}}
    wanted = {*others, *(each for ids in others.values() for each in ids)}
    stored = set(await ctx.services.index.fetch(everything_of(ctx.tenant, collection, ctx.now), wanted))
    free, found = stored - lines.keys(), {}
    for id, ids in others.items():
        if id not in stored and (other := next((each for each in ids if each in free), None)):
            free.remove(other)
            found[id] = other
    return found


def renamed(lines: Lines, ids: Mapping[str, str]) -> Lines:
    def rename(line: Incoming) -> Incoming:
        changes: Json = {name: ids[line.row[name]] for name in ("id", "parent_id") if line.row.get(name) in ids}
        if "memory_ids" in line.row:
            changes["memory_ids"] = [ids.get(id, id) for id in line.row["memory_ids"]]
        return replace(line, row=line.row | changes)

    return {ids.get(id, id): rename(line) for id, line in lines.items()}
