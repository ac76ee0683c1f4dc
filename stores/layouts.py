"""Which version of each collection a store's rows are in."""

from collections.abc import Mapping
from dataclasses import dataclass

from ..model.collection import Catalog
from ..model.errors import Unavailable


@dataclass(frozen=True, slots=True)
class Layout:
    """While it is not `complete`, some rows may still be in an earlier version."""

    version: int
    complete: bool = True


class IncompatibleStore(Unavailable):
    """This release must not touch the store, and waiting will not help."""


def require_known(layouts: Mapping[str, Layout], catalog: Catalog) -> None:
    for name, layout in layouts.items():
        if name not in catalog.by_name or layout.version > catalog[name].version:
            raise IncompatibleStore(
                f"The store has version {layout.version} of the collection {name}, which comes from a newer Remember. "
                "Upgrade Remember; the store has not been touched."
            )
