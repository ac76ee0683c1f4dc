"""Compiles a valid query into functions that project rows straight into the answer."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any

from cachetools import LRUCache
from graphql import (
    DirectiveNode,
    FieldNode,
    GraphQLList,
    GraphQLObjectType,
    GraphQLOutputType,
    OperationDefinitionNode,
    OperationType,
    VariableNode,
    Visitor,
    get_nullable_type,
    get_variable_values,
    is_leaf_type,
    visit,
)

from ...model.base import Json
from ...model.errors import BadInput
from ...resolvers.core.context import RequestContext
from ..bound_schema import read_field
from ..chunking import in_slices
from ..parsing import CACHED_CHARACTERS, ParsedQuery
from ..rules.max_argument_size import check_arguments
from ..selections import fields_in, selected_below
from . import Outcomes, Unplannable
from .parameterize import ParameterizedQuery, literal_spans
from .projections import Field, Project, Run, of_leaf, of_list, of_object, plain_class, require_nullable
from .values import Build, Values

Fetch = Callable[[Any, Run], Awaitable[Any]]


class _NoVariableDirectives(Visitor):
    def enter_directive(self, node: DirectiveNode, *_: Any) -> None:
        if any(isinstance(argument.value, VariableNode) for argument in node.arguments or ()):
            raise Unplannable


class Plan:
    """Fields that wait for a store may stand at the root, or below it but outside any list."""

    def __init__(
        self, parsed: ParsedQuery, operation: OperationDefinitionNode, parameterized: ParameterizedQuery
    ) -> None:
        self._schema = parsed.schema
        if operation.operation is not OperationType.QUERY or not self._schema.core.query_type:
            raise Unplannable
        visit(parsed.node, _NoVariableDirectives())
        self._parsed = parsed  # Fields are known by their nodes' ids, so the nodes must live as long as the plan.
        self._fragments = parsed.fragments
        self.aliases = parsed.aliases
        self._variables = operation.variable_definitions or ()
        self._values = Values(literal_spans(parsed.text))
        self._builders: dict[int, Build] = {}
        self._root = self._fetching(self._schema.core.query_type, self._children([operation]), ())
        self._uses = [id(node) for node in parsed.all_fields(operation.selection_set, {}) if node.arguments]
        self._other_tokens = parsed.tokens - parameterized.listed_numbers
        if self._values.unused:
            raise Unplannable

    async def answer(self, ctx: RequestContext, parameterized: ParameterizedQuery, given: Json) -> Json:
        limits, variables = ctx.services.limits, {}
        if self._variables:
            checked = get_variable_values(
                self._schema.core, self._variables, given, max_errors=1, hide_suggestions=True
            )
            if isinstance(checked, list):
                raise Unplannable
            variables = checked.coerced
        if self._other_tokens + parameterized.listed_numbers > limits.max_tokens:
            raise Unplannable
        run = Run(ctx, {key: build(parameterized.literals, variables) for key, build in self._builders.items()})
        try:
            check_arguments((run.arguments[key] for key in self._uses), limits, self._schema.catalog)
            return await self._root(None, run)
        except Exception as error:
            ctx.cache.of(Outcomes).update(run.outcomes)
            raise Unplannable from error

    def _children(self, nodes: list[Any]) -> dict[str, list[FieldNode]]:
        children: dict[str, list[FieldNode]] = {}
        for node in nodes:
            for child in fields_in(node.selection_set, self._fragments, {}):
                children.setdefault((child.alias or child.name).value, []).append(child)
        return children

    def _reader(self, parent: GraphQLObjectType, nodes: list[FieldNode]) -> Project:
        """Gives the field's value, or an awaitable of it."""
        first, name = nodes[0], nodes[0].name.value
        if any(node.arguments and node is not first for node in nodes):
            raise Unplannable  # Whether such fields may merge depends on their literals.
        if name not in parent.fields:
            raise Unplannable
        if not (binding := self._schema.bindings.get((parent.name, name))):
            return lambda value, _: read_field(value, name)
        if not binding.arguments and binding.takes == {"parent"}:
            return lambda value, _: binding.function(parent=value)
        self._builders[id(first)] = self._values.of_fields(first.arguments or (), parent.fields[name].args)
        selected, key = selected_below(nodes, self._fragments, {}), id(first)
        return lambda value, run: binding.run(run.ctx, value, selected, run.arguments[key])

    def _waits(self, type: GraphQLOutputType, nodes: list[FieldNode]) -> bool:
        """Whether a field at or below this object waits for a store."""
        if not isinstance(parent := get_nullable_type(type), GraphQLObjectType):
            return False
        return any(
            ((binding := self._schema.bindings.get((parent.name, name))) and binding.is_async)
            or self._waits(parent.fields[name].type, each)
            for each in self._children(nodes).values()
            if (name := each[0].name.value) in parent.fields
        )

    def _fetching(self, type: GraphQLObjectType, children: dict[str, list[FieldNode]], path: tuple[str, ...]) -> Fetch:
        fetches = {key: self._fetch_field(type, nodes, (*path, key)) for key, nodes in children.items()}

        async def fetch(value: Any, run: Run) -> Json:
            if len(fetches) == 1:
                [(key, only)] = fetches.items()
                return {key: await only(value, run)}
            results = await asyncio.gather(*(each(value, run) for each in fetches.values()), return_exceptions=True)
            if any(isinstance(result, BaseException) for result in results):
                raise Unplannable
            return dict(zip(fetches, results, strict=True))

        return fetch

    def _fetch_field(self, parent: GraphQLObjectType, nodes: list[FieldNode], path: tuple[str, ...]) -> Fetch:
        name = nodes[0].name.value
        if name == "__typename":
            return lambda *_: asyncio.sleep(0, parent.name)
        read, type = self._reader(parent, nodes), parent.fields[name].type
        is_async = (binding := self._schema.bindings.get((parent.name, name))) and binding.is_async
        inner: Any = get_nullable_type(type)
        below = self._fetching(inner, self._children(nodes), path) if self._waits(type, nodes) else None
        project = self._projection(type, nodes) if below is None else None

        async def fetch(value: Any, run: Run) -> Any:
            if not is_async:
                value = read(value, run)
            else:
                try:
                    value = run.outcomes[path] = await read(value, run)
                except Exception as error:
                    if not isinstance(error, BadInput):  # That one quotes the literals, and costs nothing to repeat.
                        run.outcomes[path] = error
                    raise
            if project and isinstance(inner, GraphQLList) and value:
                return await in_slices(lambda rows, project=project: project(rows, run), value)
            if project:
                return project(value, run)
            return await below(value, run) if below and value is not None else require_nullable(type)

        return fetch

    def _projection(self, declared: GraphQLOutputType, nodes: list[FieldNode]) -> Project:
        type: Any = get_nullable_type(declared)
        if is_leaf_type(type):
            return of_leaf(declared)
        if isinstance(type, GraphQLList):
            return of_list(declared, self._projection(type.of_type, nodes))
        if not isinstance(type, GraphQLObjectType):
            raise Unplannable
        return of_object(declared, [self._field(type, key, each) for key, each in self._children(nodes).items()])

    def _field(self, parent: GraphQLObjectType, key: str, nodes: list[FieldNode]) -> Field:
        name = nodes[0].name.value
        if name == "__typename":
            return Field(key, None, lambda *_: parent.name, str, lambda value, _: value)
        read, binding = self._reader(parent, nodes), self._schema.bindings.get((parent.name, name))
        if binding and binding.is_async:
            raise Unplannable  # Loads below a list are batched when Strawberry runs the query.
        type = parent.fields[name].type
        return Field(key, binding.reads if binding else name, read, plain_class(type), self._projection(type, nodes))


class Plans(LRUCache[tuple[object, ...], tuple[object, Plan | None, int]]):
    """By schema and fingerprint: the limits that it passed, its plan and its length. None depends on who asked."""

    def __init__(self) -> None:
        super().__init__(CACHED_CHARACTERS, lambda each: each[2] + 200)
