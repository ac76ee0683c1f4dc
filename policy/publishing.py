"""What of a memory goes into the copy that is published to a space."""

from ..model.base import Json
from ..model.built_in import MEMORY
from ..model.collection import SYSTEM_PROPERTIES
from ..model.errors import BadInput, quoted
from ..model.rows import Row
from .clauses import NEVER_SHARED_TYPES
from .fields import grantee_fields

_SET_IN_THE_SPACE = {*SYSTEM_PROPERTIES, "created_by", "pinned"}


def published_fields(row: Row) -> Json:
    """What any grantee could read of it, with None for what it lacks. The copy holds from when the memory does."""
    if row["type"] in NEVER_SHARED_TYPES:
        raise BadInput(f"A memory of the type {quoted(row['type'])} is never shared, so it cannot be published.")
    if "source_ids" in row:
        raise BadInput("A fact that a model drew from other memories is never shared. Write it to the space yourself.")
    names = (grantee_fields(MEMORY, False) & MEMORY.model.model_fields.keys()) - _SET_IN_THE_SPACE
    link = {"published_from": row["id"], "context": {"timestamp": row["valid_from"]}}
    return {name: row.get(name) for name in names} | link
