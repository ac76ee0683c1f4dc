"""A cursor: a place in a sorted list, told by the sort values and the id of the row before it.

It holds only what its caller could read, so it needs no secret: to forge one is to write a filter. Its checksum is
there to refuse a cursor of another list, which would otherwise give a wrong page in silence.
"""

import hashlib
from base64 import urlsafe_b64decode, urlsafe_b64encode
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any

import orjson
from pydantic import Field, FiniteFloat, TypeAdapter

from ...model.base import GRAPHQL_INT_MAX, Id, Time
from ...model.collection import TEXT_TYPES, Collection, DataType
from ...model.errors import BadInput
from ...model.json_paths import type_at, value_at
from ...model.query import Sort
from ...model.rows import Row
from ...model.times import parse_time
from ...stores.ranking.ordering import sort_key

Key = tuple[Any, ...]

CHECKSUM_BYTES = 6
MAX_TEXT_LENGTH = 200
LAST_CHARACTER = "\U0010ffff"

_PAYLOAD = TypeAdapter(tuple[list[list[Any]], Annotated[int, Field(ge=0, le=GRAPHQL_INT_MAX)], str])
_ID, _TEXTS = TypeAdapter(tuple[Id]), TypeAdapter(tuple[str, ...])
_KEYS: dict[DataType, TypeAdapter[Any]] = {
    DataType.DATE: TypeAdapter(tuple[Time] | tuple[()]),
    DataType.NUMBER: TypeAdapter(tuple[FiniteFloat] | tuple[()]),
    DataType.INT: TypeAdapter(tuple[Annotated[int, Field(gt=-(2**63), lt=2**63)]] | tuple[()]),
    DataType.GEO: TypeAdapter(tuple[FiniteFloat, FiniteFloat] | tuple[()]),
}


@dataclass(frozen=True, slots=True)
class CursorPosition:
    """`rank` is how many rows lay up to here, as a guess for later. `digest` is set if a long text was cut short."""

    keys: tuple[Key, ...]
    rank: int = 0
    digest: str = ""


class Order:
    """One caller's sort of one tenant's rows. It ends with the id, so no two rows tie."""

    def __init__(self, user_id: str, tenant: str, collection: Collection, sort: Sequence[Sort]) -> None:
        paths = [each.path for each in sort]
        self.sort = tuple(sort[: paths.index("id") + 1]) if "id" in paths else (*sort, Sort("id"))
        self.types = [type_at(collection, each.path) for each in self.sort]
        self._name = orjson.dumps([user_id, tenant, collection.name, self.sort])

    @property
    def is_filterable(self) -> bool:
        """Whether a filter can say "after this row". One on text compares tokens, and so cannot."""
        return all(type in (DataType.DATE, DataType.NUMBER, DataType.INT) for type in self.types[:-1])

    def keys_of(self, row: Row) -> tuple[Key, ...]:
        typed = zip(self.sort, self.types, strict=True)
        return tuple(sort_key(type, value_at(row, each.path)) for each, type in typed)

    def follows(self, row: Row, position: CursorPosition) -> bool:
        for each, own, bound in zip(self.sort, self.keys_of(row), position.keys, strict=True):
            if own != bound:
                return (own > bound) != each.descending
        return False

    def position_of(self, row: Row, rank: int) -> CursorPosition:
        whole = self.keys_of(row)
        short = tuple(
            _shortened(key, each.descending) if type in TEXT_TYPES or type is DataType.JSON else key
            for key, each, type in zip(whole, self.sort, self.types, strict=True)
        )
        digest = "" if short == whole else hashlib.sha256(orjson.dumps(whole)).hexdigest()[:16]
        return CursorPosition(short, 0 if self.is_filterable else rank, digest)

    def cursor(self, position: CursorPosition) -> str:
        payload = orjson.dumps([position.keys, position.rank, position.digest])
        return urlsafe_b64encode(self._checksum(payload) + payload).decode().rstrip("=")

    def position(self, cursor: str) -> CursorPosition:
        try:
            data = urlsafe_b64decode(f"{cursor}==")
            if data[:CHECKSUM_BYTES] == self._checksum(data[CHECKSUM_BYTES:]):
                (*keys, id), rank, digest = _PAYLOAD.validate_json(data[CHECKSUM_BYTES:])
                checked = [_checked(type, key) for type, key in zip(self.types[:-1], keys, strict=True)]
                return CursorPosition((*checked, _ID.validate_python(id)), rank, digest)
        except ValueError:
            pass
        raise BadInput(
            "`after` is not a cursor of this list. One holds for one user, tenant and sort: start again without it."
        )

    def _checksum(self, payload: bytes) -> bytes:
        return hashlib.sha256(self._name + payload).digest()[:CHECKSUM_BYTES]


def _checked(type: DataType, key: list[Any]) -> Key:
    parts = _KEYS.get(type, _TEXTS).validate_python(key)
    return tuple(map(parse_time, parts)) if type is DataType.DATE else parts


def _shortened(key: Key, descending: bool) -> Key:
    """A long key gives way to one that comes just before all that begin as it does, so that no row is passed over."""
    room = MAX_TEXT_LENGTH
    for number, text in enumerate(key):
        if len(text) >= room:
            return (*key[:number], text[:room] + LAST_CHARACTER * descending)
        room -= len(text) + 1
    return key
