"""Which fields a caller may read. A field is the owner's alone unless its collection gives it an `Audience`."""

from collections.abc import Iterable
from functools import lru_cache

from ..model.collection import Audience, Collection
from ..model.errors import Forbidden
from ..model.json_paths import PropertyPath, property_name
from ..model.rows import Row
from .view import View


@lru_cache(4096)
def grantee_fields(collection: Collection, fully_trusted: bool) -> frozenset[str]:
    audiences = [Audience.GRANTEE, Audience.FULLY_TRUSTED] if fully_trusted else [Audience.GRANTEE]
    return frozenset(name for name, audience in collection.audiences.items() if audience in audiences)


def may_read(view: View, collection: Collection, name: str) -> bool:
    return not view.is_grantee or name in grantee_fields(collection, view.trust_level == 1)


def require_readable(view: View, collection: Collection, paths: Iterable[PropertyPath]) -> None:
    """To filter, sort, group or aggregate by a field reveals it as surely as to read it."""
    for name in map(property_name, paths):
        if not may_read(view, collection, name):
            raise Forbidden(f"Your grant does not let you read `{collection.label(name)}`, so a query cannot use it.")


def redact_all(view: View, collection: Collection, rows: Iterable[Row]) -> list[Row]:
    if not view.is_grantee:
        return list(rows)
    readable = grantee_fields(collection, view.trust_level == 1)
    return [{name: value for name, value in row.items() if name in readable} for row in rows]


def redact(view: View, collection: Collection, row: Row) -> Row:
    return redact_all(view, collection, [row])[0]
