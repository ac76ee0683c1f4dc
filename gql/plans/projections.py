"""The functions that turn a resolver's value into its part of the answer."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from graphql import GraphQLNonNull, GraphQLOutputType, get_nullable_type

from ...model.base import Json
from ...resolvers.core.context import RequestContext
from . import Unplannable

AS_THEY_ARE = {"String": str, "Int64": int, "ID": str, "Float": float, "Boolean": bool}


@dataclass(slots=True)
class Run:
    ctx: RequestContext
    arguments: dict[int, Json]
    outcomes: dict[tuple[str, ...], Any] = field(default_factory=dict)


Project = Callable[[Any, Run], Any]


class Field(NamedTuple):
    key: str
    stored_as: str | None
    """Where a parent that is a dict has its value. Otherwise `read` gives it."""
    read: Project
    plain: type | None
    complete: Project
    """For a value whose class is not `plain`."""


def plain_class(declared: GraphQLOutputType) -> type | None:
    """That of the values which go into the answer as they are."""
    return AS_THEY_ARE.get(str(get_nullable_type(declared)))


def require_nullable(declared: GraphQLOutputType) -> None:
    if isinstance(declared, GraphQLNonNull):
        raise Unplannable


def of_leaf(declared: Any) -> Project:
    plain, coerce = plain_class(declared), get_nullable_type(declared).coerce_output_value

    def project(value: Any, _: Run) -> Any:
        return value if type(value) is plain else require_nullable(declared) if value is None else coerce(value)

    return project


def of_list(declared: Any, item: Project) -> Project:
    plain = {plain_class(get_nullable_type(declared).of_type)}

    def project(values: Any, run: Run) -> list[Any] | None:
        if type(values) is list and plain.issuperset(map(type, values)):
            return values
        return require_nullable(declared) if values is None else [item(value, run) for value in values]

    return project


def of_object(declared: GraphQLOutputType, fields: list[Field]) -> Project:
    def project(parent: Any, run: Run) -> Json | None:
        if parent is None:
            return require_nullable(declared)
        is_dict, answer = type(parent) is dict, {}
        for key, name, read, plain, complete in fields:
            value = parent.get(name) if name and is_dict else read(parent, run)
            answer[key] = value if type(value) is plain else complete(value, run)
        return answer

    return project
