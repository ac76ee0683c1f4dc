"""How a row lies in Weaviate: whole, as JSON, and beside that in the forms that filters and sorts need.

Text is stored as our own tokens, so that no version of Unicode can make the engines differ. Dates are numbers of
microseconds, since Weaviate's own overflow outside the years 1678 to 2262.
"""

import hashlib
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any

import numpy as np
import orjson
from weaviate.proto.v1 import base_pb2, batch_pb2

from ...model.base import Json
from ...model.collection import TEXT_TYPES, Collection, DataType, Property
from ...model.rows import Row, Vector
from ...model.times import parse_time, to_micros
from ...model.tokens import row_tokens
from ..ranking.ordering import sort_key
from .json_index import index_tokens

CLASS_PREFIX = "Remember"
ROW_JSON = "whole_row"  # Last in the alphabet, because Weaviate reads an object's properties in that order.
ABSENT = "absent"  # the names of the properties that are null
ORDER_KEY_LENGTH = 128
TOKENISED = frozenset({DataType.TEXT, DataType.TERMS})
AXES = ("longitude", "latitude")
USUAL_VECTOR_LENGTH = 384
NO_VECTOR = np.full(USUAL_VECTOR_LENGTH, -0.0123456, "<f4")  # stands in for none while an object is being repaired
_NO_VECTOR_BYTES = NO_VECTOR.tobytes()


def class_name(collection: Collection) -> str:
    return CLASS_PREFIX + collection.name


def tenant_name(tenant: str) -> str:
    return hashlib.sha256(tenant.encode()).hexdigest()


def vector_name(length: int) -> str:
    """An index takes one length for ever, so each length has its own and a change of model needs no new tenant."""
    return f"length_{length}"


def length_of(name: str) -> str:
    return f"{name}_length"


def token_count_of(name: str) -> str:
    return f"{name}_tokens"


def order_of(name: str) -> str:
    return f"{name}_order"


def as_number(value: Any) -> float:
    return float(to_micros(value) if isinstance(value, datetime) else value) + 0.0  # The sum turns -0 into 0.


def order_key(type: DataType, value: Any) -> str:
    """Text in a form that Weaviate sorts rightly: it compares JSON escapes as they stand. It may be cut short."""
    parts = (part[:ORDER_KEY_LENGTH].encode().hex() for part in sort_key(type, value))
    return f"x{'-'.join(parts)}"[:ORDER_KEY_LENGTH]


def _declared(name: str, data_type: str, tokenization: str | None = None, **indexes: bool) -> Json:
    flags = {"indexFilterable": False, "indexSearchable": False, "indexRangeFilters": False} | indexes
    return {"name": name, "dataType": [data_type], **flags} | ({"tokenization": tokenization} if tokenization else {})


def _declarations(property: Property) -> Iterator[Json]:
    name, type = property.name, property.type
    if type in TOKENISED:
        yield _declared(name, "text", "whitespace", indexFilterable=True, indexSearchable=type is DataType.TEXT)
        yield _declared(token_count_of(name), "number")
    elif type is DataType.JSON:
        yield _declared(name, "text[]", "field", indexFilterable=True)
    elif type is DataType.GEO:
        yield from (_declared(axis, "number", indexRangeFilters=True) for axis in AXES)
    elif type not in TEXT_TYPES:
        many_values = type is DataType.DATE or name == "position"
        yield _declared(name, "number", indexFilterable=True, indexRangeFilters=many_values)
    elif name != "id":
        yield _declared(name, "text[]" if type is DataType.KEYWORD_LIST else "text", "field", indexFilterable=True)
    if type in TEXT_TYPES:
        yield _declared(length_of(name), "number", indexFilterable=True)
        if name != "id":
            yield _declared(order_of(name), "text")


def declared_properties(collection: Collection) -> list[Json]:
    own = [declaration for property in collection.properties.values() for declaration in _declarations(property)]
    return [*own, _declared(ABSENT, "text[]", "field", indexFilterable=True), _declared(ROW_JSON, "text")]


def _values(collection: Collection, row: Row) -> Json:
    absent: list[str] = []
    values: Json = {ROW_JSON: orjson.dumps(row).decode(), ABSENT: absent}
    for name, property in collection.properties.items():
        type = property.type
        value = row.get(name)
        if value in (None, "", []):
            absent.append(name)
        if type in TOKENISED and (tokens := row_tokens(property, row)):
            values[name], values[token_count_of(name)] = " ".join(tokens), len(tokens)
        if value is None or value == []:
            continue
        if type is DataType.JSON:
            if tokens := index_tokens(value):
                values[name] = tokens
        elif type is DataType.GEO:
            values |= {axis: as_number(row[name][axis]) for axis in AXES}
        elif type not in TEXT_TYPES:
            values[name] = as_number(parse_time(row[name]) if type is DataType.DATE else value)
        else:
            if value:
                values[length_of(name)] = len(value)
            if name != "id":
                values[order_of(name)] = order_key(type, value)
                if type is not DataType.TEXT:
                    values[name] = value
    return values


def to_object(
    tenant: str, collection: Collection, id: str, row: Row | None, vector: Vector | None
) -> batch_pb2.BatchObject:
    """Without a row, it has no owner, and so passes no policy."""
    made = batch_pb2.BatchObject(uuid=id, collection=class_name(collection), tenant=tenant_name(tenant))
    fields = made.properties.non_ref_properties.fields
    for name, value in _values(collection, row).items() if row else ():
        if isinstance(value, list):
            made.properties.text_array_properties.add(prop_name=name, values=dict.fromkeys(value))
        elif isinstance(value, str):
            fields[name].string_value = value
        else:
            fields[name].number_value = value
    if vector is not None:
        made.vectors.append(packed(vector))
    return made


def unpacked(vectors: Sequence[base_pb2.Vectors]) -> Vector | None:
    data = vectors[0].vector_bytes if vectors else _NO_VECTOR_BYTES
    return None if data == _NO_VECTOR_BYTES else np.frombuffer(data, "<f4")


def packed(vector: Vector) -> base_pb2.Vectors:
    return base_pb2.Vectors(
        name=vector_name(len(vector)),
        vector_bytes=vector.astype("<f4").tobytes(),
        type=base_pb2.Vectors.VECTOR_TYPE_SINGLE_FP32,
    )
