"""Compiles a field's arguments into a function of the request's literals and variables."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from graphql import (
    ArgumentNode,
    GraphQLArgument,
    GraphQLFloat,
    GraphQLInputField,
    GraphQLInputObjectType,
    GraphQLInputType,
    GraphQLList,
    GraphQLNonNull,
    GraphQLScalarType,
    GraphQLString,
    ListValueNode,
    ObjectFieldNode,
    ObjectValueNode,
    Undefined,
    ValueNode,
    VariableNode,
    coerce_input_literal,
    coerce_input_value,
    get_nullable_type,
    is_specified_scalar_type,
)

from ...model.base import Json
from . import Unplannable

Build = Callable[[list[Any], Json], Any]


def _coerced(value: Any, type: GraphQLInputType) -> Any:
    if (coerced := coerce_input_value(value, type)) is Undefined:
        raise Unplannable
    return coerced


class Values:
    """`unused` ends up empty if every literal is an argument's value, and none lies in a comment or a default."""

    def __init__(self, spans: dict[tuple[int, int], int]) -> None:
        self._spans = spans
        self.unused = set(spans.values())

    def _literal_number(self, node: ValueNode) -> int | None:
        number = self._spans.get((node.loc.start, node.loc.end)) if node.loc else None
        self.unused.discard(number)
        return number

    def of_fields(
        self, nodes: Iterable[ArgumentNode | ObjectFieldNode], fields: Mapping[str, GraphQLArgument | GraphQLInputField]
    ) -> Build:
        builders = [(node.name.value, self._of(node.value, fields[node.name.value].type)) for node in nodes]

        def build_all(literals: list[Any], variables: Json) -> Json:
            values = {}
            for name, build in builders:
                if (value := build(literals, variables)) is not Undefined:
                    values[name] = value
            return values

        return build_all

    def _of(self, node: ValueNode, declared: GraphQLInputType) -> Build:
        type: Any = get_nullable_type(declared)
        if isinstance(node, VariableNode):
            return self._variable(node.name.value, required=isinstance(declared, GraphQLNonNull))
        if isinstance(type, GraphQLScalarType) and not is_specified_scalar_type(type):
            return self._custom(node, type)
        if (number := self._literal_number(node)) is not None:
            is_vector = isinstance(type, GraphQLList) and get_nullable_type(type.of_type) is GraphQLFloat
            if isinstance(node, ListValueNode) and not is_vector:
                raise Unplannable
            if type is GraphQLString or isinstance(node, ListValueNode):
                return lambda literals, _: literals[number]
            return lambda literals, _: _coerced(literals[number], type)
        if isinstance(type, GraphQLList) and isinstance(node, ListValueNode | ObjectValueNode):
            items = [
                self._of(each, type.of_type) for each in (node.values if isinstance(node, ListValueNode) else [node])
            ]
            return lambda literals, variables: [
                None if (value := build(literals, variables)) is Undefined else value for build in items
            ]
        if isinstance(type, GraphQLInputObjectType) and isinstance(node, ObjectValueNode):
            return self.of_fields(node.fields, type.fields)
        constant = coerce_input_literal(node, type)
        return lambda *_: constant

    def _variable(self, name: str, required: bool) -> Build:
        def build(_: list[Any], variables: Json) -> Any:
            if required and variables.get(name) is None:
                raise Unplannable
            return variables.get(name, Undefined)

        return build

    def _custom(self, node: ValueNode, type: GraphQLScalarType) -> Build:
        """One of Weaviate's filter values: a literal, a list of them, or a boolean."""
        if type.name == "JSON":
            raise Unplannable  # GraphQL's whole numbers have no bound, and those that were lifted do.
        if (number := self._literal_number(node)) is not None:
            return lambda literals, _: _coerced(literals[number], type)
        if not isinstance(node, ListValueNode):
            constant = coerce_input_literal(node, type)
            return lambda *_: constant
        numbers = [each for each in map(self._literal_number, node.values) if each is not None]
        if len(numbers) != len(node.values):
            raise Unplannable
        return lambda literals, _: _coerced([literals[number] for number in numbers], type)
