"""How a row lies in Weaviate: whole, as JSON, and beside that in the forms that filters and sorts need.

Text is stored as our own tokens, so that no version of Unicode can make the engines differ. Dates are numbers of
microseconds, since Weaviate's own overflow outside the years 1678 to 2262.
"""

import hashlib
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any
from urllib.parse import quote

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
ABSENT = "absent"  # the names of the properties that are null; and see `present_mark`
COUNT_BITS = "count_bits"  # see `bit_mark`
LISTED = "t"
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
    """An index takes one length for ever, so each length has its own and a change of model needs no new tenant.

    Release 0.1.0 named them `length_384`. Those have next to no graph, which cannot be changed either.
    """
    return f"graph_{length}"


def length_of(name: str) -> str:
    return f"{name}_length"


def token_count_of(name: str) -> str:
    return f"{name}_tokens"


def bit_mark(name: str, bit: int | None = None) -> str:
    """Marks a row that has tokens in a property, or whose number of them has that bit set.

    Weaviate reads every row to add up a number, and none to count a mark.
    """
    return name if bit is None else f"{name}:{bit}"


def filtered_in(property: Property) -> str:
    """Where its tokens are for filters. Release 0.1.0 kept terms under their own name, with no index for BM25."""
    return searched_in(property) if property.type is DataType.TERMS else property.name


def searched_in(property: Property) -> str:
    """Where its tokens are for BM25, with spaces between them."""
    return f"{property.name}_words" if property.type is DataType.TERMS or lists_tokens(property) else property.name


def searched_token(property: Property, token: str) -> str:
    return quote(LISTED + token) if lists_tokens(property) else token


def order_of(name: str) -> str:
    return f"{name}_order"


def axes_of(property: Property) -> tuple[str, ...]:
    return tuple(f"{property.name}_{axis}" for axis in AXES) if property.is_declared else AXES


def present_mark(name: str) -> str:
    """A row is older than a property that is declared later, so `ABSENT` marks those that it has."""
    return f"+{name}"


def lists_tokens(property: Property) -> bool:
    """Whether its tokens are stored as a list, since they may hold spaces or be empty."""
    return property.is_declared and (property.type is DataType.TEXT or property.is_list) and not _is_keyword(property)


def _is_keyword(property: Property) -> bool:
    return property.type in (DataType.KEYWORD, DataType.KEYWORD_LIST)


def stored_token(property: Property, token: str) -> str:
    """Weaviate indexes no empty token."""
    return LISTED + token if lists_tokens(property) else token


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
    if lists_tokens(property):
        yield _declared(name, "text[]", "field", indexFilterable=True)
        if type is DataType.TEXT:
            yield _declared(searched_in(property), "text", "whitespace", indexSearchable=True)
            yield _declared(token_count_of(name), "number")
    elif type in TOKENISED:
        yield _declared(searched_in(property), "text", "whitespace", indexFilterable=True, indexSearchable=True)
        yield _declared(token_count_of(name), "number")
    elif type is DataType.JSON:
        yield _declared(name, "text[]", "field", indexFilterable=True)
    elif type is DataType.GEO:
        yield from (_declared(axis, "number", indexRangeFilters=True) for axis in axes_of(property))
    elif type not in TEXT_TYPES:
        many_values = type is DataType.DATE or name == "position"
        yield _declared(name, "number", indexFilterable=True, indexRangeFilters=many_values)
    elif name != "id":
        yield _declared(name, "text[]" if type is DataType.KEYWORD_LIST else "text", "field", indexFilterable=True)
    if property.has_tokens:
        yield _declared(length_of(name), "number", indexFilterable=True)
        if name != "id":
            yield _declared(order_of(name), "text")


def declared_properties(collection: Collection) -> list[Json]:
    own = [declaration for property in collection.properties.values() for declaration in _declarations(property)]
    marks = [_declared(name, "text[]", "field", indexFilterable=True) for name in (ABSENT, COUNT_BITS)]
    return [*own, *marks, _declared(ROW_JSON, "text")]


def _values(collection: Collection, row: Row) -> Json:
    absent: list[str] = []
    bits: list[str] = []
    values: Json = {ROW_JSON: orjson.dumps(row).decode(), ABSENT: absent, COUNT_BITS: bits}
    for name, property in collection.properties.items():
        type = property.type
        value = row.get(name)
        if (value in (None, "", [])) != property.is_declared:
            absent.append(present_mark(name) if property.is_declared else name)
        if (type in TOKENISED or lists_tokens(property)) and (tokens := row_tokens(property, row)):
            if lists_tokens(property):
                values[name] = [LISTED + token for token in tokens]
            if type in TOKENISED:
                searched = [searched_token(property, token) for token in tokens] if lists_tokens(property) else tokens
                values[searched_in(property)] = " ".join(searched)
                values[token_count_of(name)] = count = len(tokens)
                bits += [bit_mark(name), *(bit_mark(name, n) for n in range(count.bit_length()) if count >> n & 1)]
        if value is None or value == []:
            continue
        if type is DataType.JSON:
            if tokens := index_tokens(value):
                values[name] = list(dict.fromkeys(tokens))
        elif type is DataType.GEO:
            values |= {key: as_number(value[axis]) for key, axis in zip(axes_of(property), AXES, strict=True)}
        elif not property.has_tokens:
            values[name] = as_number(parse_time(row[name]) if type is DataType.DATE else value)
        else:
            if value:
                values[length_of(name)] = len(value)
            if name != "id":
                values[order_of(name)] = order_key(type, value)
                if _is_keyword(property):
                    values[name] = list(dict.fromkeys(value)) if isinstance(value, list) else value
    return values


def to_object(
    tenant: str, collection: Collection, id: str, row: Row | None, vector: Vector | None
) -> batch_pb2.BatchObject:
    """Without a row, it has no owner, and so passes no policy."""
    made = batch_pb2.BatchObject(uuid=id, collection=class_name(collection), tenant=tenant_name(tenant))
    fields = made.properties.non_ref_properties.fields
    for name, value in _values(collection, row).items() if row else ():
        if value == []:
            continue
        if isinstance(value, list):
            made.properties.text_array_properties.add(prop_name=name, values=value)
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
