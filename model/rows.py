"""A row: a memory or a relationship as the engines hold it.

It is a plain dict with the schema's field names, in which an absent key means null. Beside the model's fields it has
the flat views, `required_trust`, and `position`, which orders rows by insertion and is never shown.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import orjson
from numpy.typing import NDArray

from .base import GRAPHQL_INT_MAX, Json
from .errors import BadInput
from .memory import Memory
from .properties import FLAT_VIEWS, PROPERTIES, Collection
from .relationship import Relationship
from .times import next_tick

Row = dict[str, Any]
Vector = NDArray[np.float32]

MODELS: dict[Collection, type[Memory] | type[Relationship]] = {
    Collection.MEMORY: Memory,
    Collection.RELATIONSHIP: Relationship,
}
DERIVED_KEYS = frozenset({*FLAT_VIEWS, "required_trust", "position"})
ACCESS_KEYS = ("access_count", "last_accessed_at", "access_history")
ACCESS_HISTORY_LENGTH = 10
MAX_DIMENSIONS = 8192


def required_trust(trust: float) -> float:
    return round(1 - trust, 6)


def make_row(collection: Collection, fields: Json, position: int | None = None) -> Row:
    """Validates the fields and adds what is derived from them. Give the old `position` when a row is changed."""
    row = MODELS[collection].parse(fields).to_json()
    for name, path in FLAT_VIEWS.items():
        if path[0] in row and name in PROPERTIES[collection]:
            value: Any = row
            for key in path:
                value = value and value.get(key)
            if isinstance(value, str):
                value = value.strip() or None  # A label is its own token, as every other label is.
            if name == "coordinates" and value:
                row[name] = {"latitude": value["latitude"], "longitude": value["longitude"]}
            elif value is not None and value != {}:
                row[name] = value
    if collection is Collection.MEMORY:
        row["required_trust"] = required_trust(row["trust"])
    row["position"] = position or next_tick()
    return row


def own_fields(row: Row) -> Json:
    """The row without what `make_row` derived."""
    return {name: value for name, value in row.items() if name not in DERIVED_KEYS}


def embedded_text(collection: Collection, row: Row) -> str:
    """The text that a row's vector is made from."""
    if collection is Collection.RELATIONSHIP:
        return row["observation"]
    return f"{row['title']}\n{row['content']}" if row.get("title") else row["content"]


def accessed(row: Row, times: Sequence[str]) -> Row:
    """The row after being read at each of those times. Its version and `updated_at` stay."""
    return row | {
        "access_count": min(row["access_count"] + len(times), GRAPHQL_INT_MAX),
        "last_accessed_at": times[-1],
        "access_history": [*row.get("access_history", ()), *times][-ACCESS_HISTORY_LENGTH:],
    }


def with_access_of(stored: Row, row: Row) -> Row:
    """A changed row, with whatever access data the stored one has gained since it was read."""
    return row | {name: stored[name] for name in ACCESS_KEYS if name in stored}


def to_vector(values: Sequence[float | None]) -> Vector:
    """A caller's numbers as a vector that cosine distance is defined for."""
    try:
        with np.errstate(over="ignore"):
            vector = np.array(values, dtype=np.float32)
            usable = vector.ndim == 1 and len(vector) <= MAX_DIMENSIONS and 1e-30 < vector @ vector < np.inf
    except (TypeError, ValueError, OverflowError):
        raise BadInput("A vector is a list of numbers.") from None
    if not usable:
        raise BadInput(f"A vector needs 1 to {MAX_DIMENSIONS} finite numbers, not all of them zero.")
    return vector


def vector_values(vector: Vector) -> list[float]:
    """The shortest decimals that read back as the same 32-bit numbers."""
    return orjson.loads(orjson.dumps(np.ascontiguousarray(vector), option=orjson.OPT_SERIALIZE_NUMPY))
