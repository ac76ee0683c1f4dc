"""Which fields a caller may read. It is an allowlist, so a new field is the owner's alone until it is named here."""

from collections.abc import Iterable
from functools import cache

from ..model.errors import Forbidden
from ..model.properties import PROPERTIES, Audience, Collection
from ..model.rows import Row
from .view import View

_BESIDE_THE_TABLE = {
    Audience.GRANTEE: {"structured_content"},
    Audience.FULLY_TRUSTED: {"location", "context"},
}


@cache
def grantee_fields(collection: Collection, fully_trusted: bool) -> frozenset[str]:
    audiences = [Audience.GRANTEE, Audience.FULLY_TRUSTED] if fully_trusted else [Audience.GRANTEE]
    properties = (name for name, each in PROPERTIES[collection].items() if each.audience in audiences)
    return frozenset(properties).union(*(_BESIDE_THE_TABLE[audience] for audience in audiences))


def may_read(view: View, collection: Collection, name: str) -> bool:
    return view.is_owner or name in grantee_fields(collection, view.trust_level == 1)


def require_readable(view: View, collection: Collection, names: Iterable[str]) -> None:
    """To filter, sort, group or aggregate by a field reveals it as surely as to read it."""
    for name in names:
        if not may_read(view, collection, name):
            raise Forbidden(f"Your grant does not let you read `{name}`, so a query cannot use it.")


def redact(view: View, collection: Collection, row: Row) -> Row:
    if view.is_owner:
        return row
    readable = grantee_fields(collection, view.trust_level == 1)
    return {name: value for name, value in row.items() if name in readable}
