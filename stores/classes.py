"""The declared classes are records. One more changes with each of them, so a process follows them by one read."""

from typing import Protocol

from ..model.classes.declared import with_classes
from ..model.classes.definition import ClassDefinition
from ..model.collection import Catalog
from . import paths
from .records import RecordStore


class HasCatalog(Protocol):
    catalog: Catalog


async def current_catalog(holder: HasCatalog, records: RecordStore) -> Catalog:
    """Brings the holder's catalog up to what any process has declared, and gives it."""
    while True:
        known, head = holder.catalog, await records.get(paths.CLASS_CHANGES())
        if (revision := head and head.revision) == known.revision:
            return known
        stored = [
            (each.id, each.data["version"], ClassDefinition.model_validate(each.data["definition"]))
            for each in await records.children(paths.CLASSES())
            if not each.data.get("is_deleted")
        ]
        if holder.catalog is known:  # Or another request has read them meanwhile, and perhaps later than this one.
            holder.catalog = with_classes(known, stored, revision)
            return holder.catalog
