"""A row: one object of a collection, as the engines hold it.

It is a plain dict with the schema's field names, in which an absent key means null. Beside the model's fields it has
the collection's derived properties, and `position`, which orders rows by insertion and is never shown.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import orjson
from numpy.typing import NDArray

from .base import GRAPHQL_INT_MAX, Json
from .collection import Collection, DataType, Property
from .errors import BadInput
from .json_paths import flattened
from .times import next_tick

Row = dict[str, Any]
Vector = NDArray[np.float32]

ACCESS_KEYS = ("access_count", "last_accessed_at", "access_history")
ACCESS_HISTORY_LENGTH = 10
MAX_DIMENSIONS = 8192


def _derived_value(property: Property, row: Row) -> Any:
    if property.derive:
        return property.derive(row)
    value: Any = row if property.source else None
    for key in property.source:
        value = value and value.get(key)
    if isinstance(value, str):
        return value.strip() or None  # A keyword is its own token.
    if property.type is DataType.GEO and value:
        return {"latitude": value["latitude"], "longitude": value["longitude"]}
    return None if value == {} else value


def _with_derived(collection: Collection, fields: Json, position: int) -> Row:
    derived = (each for each in collection.properties.values() if each.source or each.derive)
    values = {each.name: value for each in derived if (value := _derived_value(each, fields)) is not None}
    return {**fields, **values, "position": position}


def make_row(collection: Collection, fields: Json, position: int | None = None) -> Row:
    """Validates the fields and adds what is derived from them. Give the old `position` when a row is changed."""
    return _with_derived(collection, collection.model.parse(fields).to_json(), position or next_tick())


def upgraded(collection: Collection, row: Row) -> Row:
    """A row of any earlier version of the collection, with the defaults and derived properties of this one.

    It is not validated again, so that no stored row can hold up an upgrade.
    """
    optional = ((name, field) for name, field in collection.model.model_fields.items() if not field.is_required())
    absent = {name: field.get_default(call_default_factory=True) for name, field in optional if name not in row}
    defaults = {name: value for name, value in absent.items() if value is not None}
    return _with_derived(collection, own_fields(collection, row) | defaults, row["position"])


def own_fields(collection: Collection, row: Row) -> Json:
    """The row without what `make_row` derived."""
    return {name: value for name, value in row.items() if name not in collection.derived_names}


def embedded_text(collection: Collection, row: Row) -> str:
    """The text that a row's vector is made from."""
    texts = flattened(row.get(name) for name in collection.embedded)
    return "\n".join(filter(None, texts)) or collection.class_name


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


def to_vector(values: Sequence[float | None], *, may_be_zero: bool = False) -> Vector:
    """A caller's numbers as a vector. Weaviate takes one of zeros, which has no direction, so a declared class does."""
    try:
        with np.errstate(over="ignore"):
            vector = np.array(values, dtype=np.float32)
            usable = vector.ndim == 1 and 0 < len(vector) <= MAX_DIMENSIONS and vector @ vector < np.inf
            usable = usable and (may_be_zero or vector @ vector > 1e-30)
    except (TypeError, ValueError, OverflowError):
        raise BadInput("A vector is a list of numbers.") from None
    if not usable:
        raise BadInput(f"A vector needs 1 to {MAX_DIMENSIONS} finite numbers, not all of them zero.")
    return vector


def vector_values(vector: Vector) -> list[float]:
    """The shortest decimals that read back as the same 32-bit numbers."""
    return orjson.loads(orjson.dumps(np.ascontiguousarray(vector), option=orjson.OPT_SERIALIZE_NUMPY))
