"""The custom scalars: JSON, and Weaviate's filter values, which take one value or a list."""

from collections.abc import Callable
from functools import cache
from typing import Any, NewType

import strawberry
from graphql import GraphQLError
from strawberry.types.scalar import ScalarDefinition

from ..model.errors import quoted

SCALARS: dict[object, ScalarDefinition] = {}


def _scalar(name: str, description: str, parse: Callable[[Any], Any]) -> Any:
    marker = NewType(name, object)  # pyright: ignore[reportArgumentType]
    SCALARS[marker] = strawberry.scalar(
        name=name, description=description, serialize=lambda value: value, parse_value=parse
    )
    return marker


JSON = _scalar("JSON", "Any JSON value.", lambda value: value)
INT_64 = _scalar("Int64", "A whole number of up to 64 bits, where GraphQL's `Int` has 32.", int)


@cache
def one_or_many(name: str, noun: str, *types: type) -> Any:
    def parse(value: Any) -> Any:
        for each in value if isinstance(value, list) else [value]:
            if type(each) not in types:
                raise GraphQLError(f"Expected {noun}, or a list of them, and found {quoted(each)}.")
        return value

    return _scalar(name, f"One value, or a list for the Contains operators. Each is {noun}.", parse)
