"""Builds the Strawberry schema from a catalog of collections and every module of `fields/`."""

import importlib
import pkgutil
from collections.abc import Callable
from functools import lru_cache
from typing import Any

import strawberry
from graphql import is_leaf_type
from strawberry.annotation import StrawberryAnnotation
from strawberry.extensions import SchemaExtension
from strawberry.schema.config import StrawberryConfig
from strawberry.types.arguments import StrawberryArgument
from strawberry.types.field import StrawberryField

from ..model.built_in import BUILT_IN
from ..model.collection import Catalog
from ..policy.fields import grantee_fields
from ..resolvers.access.reauthorize import start_next_change
from . import fields
from .bound_schema import BoundSchema, read_field
from .chunking import ChunkingExecutor
from .declare import AggregateObjectsObj, Binding, GetObjectsObj, Mutation, Query, Subscription, bindings_for
from .limits_extension import LimitsExtension
from .plans import Outcomes
from .row_types import row_type
from .scalars import SCALARS
from .selections import selected_below
from .strawberry_internals import add_field, core_info
from .types import TypeBuilder

OPERATIONS = (Query, Mutation, Subscription)
ROOTS = (*OPERATIONS, GetObjectsObj, AggregateObjectsObj)

EXTENSIONS: list[type[SchemaExtension]] = [LimitsExtension]
"""Add any Strawberry extension here. Plans are then left unused, so that it sees every request and field."""


def _resolver(binding: Binding) -> Callable[..., Any]:
    def resolve(root: Any, info: strawberry.Info, **given: Any) -> Any:
        ctx, raw = info.context, core_info(info)
        if (
            binding.is_async
            and (known := ctx.cache.of(Outcomes))
            and (path := tuple(map(str, raw.path.as_list()))) in known
        ):
            # A plan got this far before it gave up, and no function may run twice.
            if isinstance(known[path], Exception):
                raise known[path]
            return known[path]
        selected = {}
        if "selected" in binding.takes:
            selected = selected_below(raw.field_nodes, raw.fragments, info.variable_values)
        return binding.run(ctx, root, selected, given)

    async def resolve_change(root: Any, info: strawberry.Info, **given: Any) -> Any:
        await start_next_change(info.context)
        return await resolve(root, info, **given)

    def resolve_event(root: Any, **given: Any) -> Any:
        """`subscriptions.py` runs the operation for each event, with that as its root."""
        return root

    return {Mutation: resolve_change, Subscription: resolve_event}.get(binding.parent, resolve)


def _field(binding: Binding, types: TypeBuilder) -> StrawberryField:
    field: Any = strawberry.field(description=binding.description, graphql_type=types.of(binding.returns))
    field.python_name, field.arguments = binding.name, []
    for name, argument in binding.arguments.items():
        field_type = types.of(argument.annotation, as_input=True)
        annotation = StrawberryAnnotation(field_type if argument.default is ... else field_type | None)
        field.arguments.append(StrawberryArgument(name, None, annotation, description=argument.description))
    return field(_resolver(binding))


def _fixed_names(catalog: Catalog) -> list[str]:
    """Scalars and enums are shared by all schemas, so a class gives way to their names."""
    if catalog.built_in == catalog:
        return []
    built_in = schema_for(catalog.built_in).core.type_map
    return ["Int64", *(name for name, each in built_in.items() if is_leaf_type(each))]


def build_schema(catalog: Catalog, roots: frozenset[str] | None = None) -> BoundSchema:
    """With `roots`, it has only the operations and classes of those names, and the types that they lead to."""
    for module in pkgutil.iter_modules(fields.__path__, f"{fields.__name__}."):
        importlib.import_module(module.name)
    waiting, bound = bindings_for(catalog), {}
    root_names = frozenset(each.name for each in waiting if each.parent in ROOTS)
    waiting = [each for each in waiting if roots is None or each.parent not in ROOTS or each.name in roots]
    nullable = {each.model: each.model.model_fields.keys() - grantee_fields(each, False) for each in catalog.built_in}
    types = TypeBuilder(nullable, _fixed_names(catalog), [row_type(each) for each in catalog if each.is_declared])
    operations = {each.parent for each in waiting}.intersection(OPERATIONS)
    while needed := [
        each for each in waiting if roots is None or each.parent in operations or types.name_of(each.parent)
    ]:
        for binding in needed:
            add_field(types.of(binding.parent), _field(binding, types))
            bound[types.name_of(binding.parent), binding.name] = binding
        waiting = [each for each in waiting if (types.name_of(each.parent), each.name) not in bound]
    query, mutation, subscription = (types.of(each) if each in operations else None for each in OPERATIONS)
    return BoundSchema(
        catalog,
        bound,
        root_names,
        query=query,
        mutation=mutation,
        subscription=subscription,
        extensions=EXTENSIONS,
        execution_context_class=ChunkingExecutor,
        config=StrawberryConfig(auto_camel_case=False, scalar_map=dict(SCALARS), default_resolver=read_field),
    )


@lru_cache(4)
def schema_for(catalog: Catalog) -> BoundSchema:
    """Its `execute` takes a `RequestContext` as `context_value`."""
    return build_schema(catalog)


def schema_text(catalog: Catalog = BUILT_IN) -> str:
    return f"{schema_for(catalog).as_str()}\n"
