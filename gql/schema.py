"""Builds the Strawberry schema from every module of `fields/`, and ties each field to its function."""

import importlib
import pkgutil
from collections.abc import Callable
from typing import Any

import strawberry
from graphql import GraphQLObjectType, GraphQLResolveInfo, GraphQLSchema, GraphQLUnionType
from strawberry.annotation import StrawberryAnnotation
from strawberry.schema.config import StrawberryConfig
from strawberry.types.arguments import StrawberryArgument

from ..model.rows import MODELS
from ..policy.fields import grantee_fields
from ..resolvers.access.reauthorize import start_next_change
from . import fields
from .declare import BINDINGS, Binding, Mutation, Query, Subscription
from .scalars import SCALARS
from .selections import paths_below
from .types import TypeBuilder, add_field

OUTCOMES = "outcomes"


def read_field(parent: Any, name: str) -> Any:
    return parent.get(name) if type(parent) is dict else getattr(parent, name)


def _strawberry_schema() -> strawberry.Schema:
    for module in pkgutil.iter_modules(fields.__path__, f"{fields.__name__}."):
        importlib.import_module(module.name)
    withheld: dict[type, set[str]] = {
        model: model.model_fields.keys() - grantee_fields(collection, False) for collection, model in MODELS.items()
    }
    types = TypeBuilder(withheld)
    for binding in BINDINGS:
        field = add_field(types.of(binding.parent), binding.name, types.of(binding.returns), binding.description)
        field.arguments = []
        for name, argument in binding.arguments.items():
            field_type = types.of(argument.annotation, as_input=True)
            annotation = StrawberryAnnotation(field_type if argument.default is ... else field_type | None)
            field.arguments.append(StrawberryArgument(name, None, annotation, description=argument.description))
    return strawberry.Schema(
        query=types.of(Query),
        mutation=types.of(Mutation),
        subscription=types.of(Subscription),
        config=StrawberryConfig(auto_camel_case=False, scalar_map=SCALARS),
    )


def _resolver(binding: Binding) -> Callable[..., Any]:
    def resolve(parent: Any, info: GraphQLResolveInfo, /, **given: Any) -> Any:
        call = info.context
        if binding.is_async and (known := call.cache.get(OUTCOMES)) and (path := tuple(info.path.as_list())) in known:
            # The planned path got this far before it gave up, and no function may run twice.
            if isinstance(known[path], Exception):
                raise known[path]
            return known[path]
        selected = frozenset()
        if "selected" in binding.takes:
            selected = frozenset(paths_below(info.field_nodes, info.fragments, info.variable_values.coerced))
        return binding.run(call, parent, selected, given)

    async def resolve_change(parent: Any, info: GraphQLResolveInfo, /, **given: Any) -> Any:
        await start_next_change(info.context)
        return await resolve(parent, info, **given)

    return resolve_change if binding.parent is Mutation else resolve


def _bind_resolvers(schema: GraphQLSchema) -> None:
    """Functions take and give plain values, which spares Strawberry's conversion to and from dataclasses."""
    for type_name, named in schema.type_map.items():
        if isinstance(named, GraphQLUnionType):
            named.resolve_type = lambda value, *_: type(value).__name__
        if not isinstance(named, GraphQLObjectType) or type_name.startswith("__"):
            continue
        named.is_type_of = None
        for name, field in named.fields.items():
            binding = BOUND.get((type_name, name))
            if binding is None:
                field.resolve = lambda parent, _, name=name: read_field(parent, name)
            elif binding.parent is Subscription:
                field.resolve = lambda event, _, /, **given: event
            else:
                field.resolve = _resolver(binding)


SCHEMA = _strawberry_schema()
BOUND = {(binding.parent.__name__, binding.name): binding for binding in BINDINGS}
GRAPHQL_SCHEMA: GraphQLSchema = SCHEMA._schema
_bind_resolvers(GRAPHQL_SCHEMA)


def schema_text() -> str:
    return f"{SCHEMA.as_str()}\n"
