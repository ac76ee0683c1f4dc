"""How a module of `fields/` adds a field to the schema.

    @query(returns=Memory | None)
    async def memory(ctx: RequestContext, id: Annotated[Id, "Its id."], tenant: Tenant = None) -> Row | None:
        \"""One memory.\"""

The docstring and the text in each `Annotated` become the descriptions. Arguments are validated by their annotations,
and a null for an argument with a default means that default. A result may be a model or a dict with its fields;
`returns` gives the GraphQL type when the return annotation does not. Beside `ctx`, a function may take `parent` (the
object that the field is on) and `selected` (the dotted paths asked for below it).
"""

import inspect
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Annotated, Any, TypeVar, get_args, get_origin, get_type_hints

from pydantic import create_model

from ..model.base import Json, Model
from ..model.collection import Catalog, Collection
from ..policy.limited_keys import require_open_to
from ..resolvers.access.acting import as_owner_of, charge_to
from ..resolvers.core.context import RequestContext
from .types import description_of

F = TypeVar("F", bound=Callable[..., Any])
Selected = Mapping[str, Json]
"""The dotted paths asked for below a field, each with its arguments. A plan gives the paths alone."""

SUPPLIED = ("ctx", "parent", "selected")


class Query(Model):
    """All that can be read. Every field answers as if only what the caller may see were stored."""


class Mutation(Model):
    """All that can be changed."""


class Subscription(Model):
    """Events, as they happen."""


class GetObjectsObj(Model):
    """The classes whose rows can be listed and searched."""


class AggregateObjectsObj(Model):
    """The classes whose rows can be counted and summarised."""


@dataclass(frozen=True)
class Argument:
    annotation: Any
    description: str
    default: Any = None


@dataclass(frozen=True)
class Binding:
    """One field that has a function."""

    parent: type[Model]
    name: str
    returns: Any
    description: str
    arguments: Mapping[str, Argument]
    function: Callable[..., Any]
    validated: bool = True
    reads: str | None = None
    """If the function only gives its parent's value at a key, that key. A plan then reads it directly."""

    @cached_property
    def takes(self) -> frozenset[str]:
        return frozenset(inspect.signature(self.function).parameters).intersection(SUPPLIED)

    @cached_property
    def is_async(self) -> bool:
        return inspect.iscoroutinefunction(self.function)

    @cached_property
    def _validator(self) -> type[Model]:
        fields: Any = {name: (each.annotation, each.default) for name, each in self.arguments.items()}
        return create_model(self.name, __base__=Model, **fields)

    def run(self, ctx: RequestContext, parent: Any, selected: Selected, given: Json) -> Any:
        if ctx.actor.limits and self.parent in (Query, Mutation, Subscription):
            require_open_to(ctx.actor, self.name)
        if ctx.actor.owns_every_tenant and given.get("tenant") not in (None, ctx.space):
            return self._run_as_owner(ctx, parent, selected, given)
        values = {name: value for name, value in given.items() if value is not None}
        if not self.validated:
            values = {"arguments": values}
        elif self.arguments:
            values = dict(self._validator.parse(values))
        supplied = {"ctx": ctx, "parent": parent, "selected": selected}
        return self.function(**{name: supplied[name] for name in self.takes}, **values)

    async def _run_as_owner(self, ctx: RequestContext, parent: Any, selected: Selected, given: Json) -> Any:
        charge_to(ctx, given["tenant"])
        async with as_owner_of(ctx, given["tenant"]) as owner:
            return await self.run(owner, parent, selected, given)


PerCollection = Callable[[Collection], Iterable[Binding]]
_DECLARED: list[Binding | PerCollection] = []


def for_each_collection(fields: PerCollection) -> None:
    """Declares the fields that every collection gets."""
    _DECLARED.append(fields)


def bindings_for(catalog: Catalog) -> list[Binding]:
    bindings = []
    for declared in _DECLARED:
        bindings += [declared] if isinstance(declared, Binding) else chain.from_iterable(map(declared, catalog))
    return bindings


def _argument(annotation: Any, default: Any) -> Argument:
    notes = get_args(annotation)[1:] if get_origin(annotation) is Annotated else ()
    description = next((note for note in reversed(notes) if isinstance(note, str)), "")
    return Argument(annotation, description, ... if default is inspect.Parameter.empty else default)


def bind(parent: type[Model], function: Callable[..., Any], name: str | None = None, returns: Any = None) -> Binding:
    hints = get_type_hints(function, include_extras=True)
    parameters = inspect.signature(function).parameters.values()
    arguments = {p.name: _argument(hints[p.name], p.default) for p in parameters if p.name not in SUPPLIED}
    field_type = returns or hints["return"]
    return Binding(parent, name or function.__name__, field_type, description_of(function), arguments, function)


def field_of(parent: type[Model], name: str | None = None, returns: Any = None) -> Callable[[F], F]:
    def declare(function: F) -> F:
        _DECLARED.append(bind(parent, function, name, returns))
        return function

    return declare


def weaviate_field(
    parent: type[Model], name: str, returns: Any, description: str, arguments: Mapping[str, Argument]
) -> Callable[[F], F]:
    """For a field whose arguments `weaviate/` checks. Its function gets those that are not null, in `arguments`."""

    def declare(function: F) -> F:
        _DECLARED.append(Binding(parent, name, returns, description, arguments, function, validated=False))
        return function

    return declare


def _root(parent: type[Model], returns: Any) -> Callable[[F], F]:
    def declare(function: F) -> F:
        camel_case = re.sub(r"_(\w)", lambda match: match[1].upper(), function.__name__)
        return field_of(parent, camel_case, returns)(function)

    return declare


def query(returns: Any = None) -> Callable[[F], F]:
    return _root(Query, returns)


def mutation(returns: Any = None) -> Callable[[F], F]:
    return _root(Mutation, returns)


def subscription(returns: Any) -> Callable[[F], F]:
    """Declares an async function that gives a `Watch`. `returns` is the type of one event."""
    return _root(Subscription, returns)
