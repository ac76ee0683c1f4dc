"""How a module of `tools/` adds a tool.

    @tool(read_only=True)
    async def get_weather(ctx: RequestContext, args: WeatherArguments) -> Weather:
        \"""What the model reads to choose the tool.\"""

That is the tool `remember_get_weather`. Both shapes are `Model`s, whose field docstrings become the descriptions. A
null or empty argument counts as absent, and a null is left out of the result. A tool may return a `Confirmation`, raise
`NeedsApproval` or leave something in `ctx.pending_approvals`: `elicitation.py` puts it to the person.
A `RememberError` reaches the model as it is, so its message should say how to correct the call.
"""

import importlib
import inspect
import pkgutil
import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any, TypeVar, get_args, get_type_hints

import anyio
import mcp_types

from ...model.base import Json, Model
from ...model.errors import BadInput, quoted
from ...policy.limited_keys import require_open_to
from ...resolvers.access.reauthorize import recheck_if_slow
from ...resolvers.access.slots import request_slot
from ...resolvers.commit.confirmations import Confirmation
from ...resolvers.core.context import RequestContext
from . import tools
from .arguments import ADDED_BY_CLIENTS, meant
from .offered_schemas import offered_schema
from .results import ConfirmationResult, Notes
from .schemas import flat_schema

T = TypeVar("T")
F = TypeVar("F", bound=Callable[..., Awaitable[Model]])

PREFIX = "remember_"
REFUSED = {
    "ghost_context": "`ghost_context` is refused: who you are, and how far you are trusted, come from your credential. "
    "To read another user's memories through their grant, pass `owner`."
}


async def uninterrupted(change: Awaitable[T]) -> T:  # pyright: ignore[reportReturnType]
    """The SDK interrupts a call that its client cancels or leaves, and a change may be several writes."""
    with anyio.CancelScope(shield=True):
        return await change


@dataclass(eq=False, slots=True)
class ToolContext(RequestContext):
    can_ask: bool = False
    """Whether the client can put a question to the person."""


@dataclass(frozen=True)
class Tool:
    name: str
    function: Callable[[Any, Any], Awaitable[Model]]
    arguments: type[Model]
    results: tuple[type[Model], ...]
    annotations: mcp_types.ToolAnnotations
    lists_results: bool = True
    """Whether its listing has an output schema, which is often longer than all the rest."""
    kept_listing: mcp_types.Tool | None = None

    @property
    def read_only(self) -> bool:
        return bool(self.annotations.read_only_hint)

    def _output_schema(self) -> Json:
        own = [flat_schema(model) for model in self.results if model is not Confirmation]
        properties: Json = {}
        for schema in [flat_schema(Notes if self.read_only else ConfirmationResult), *own]:
            properties |= schema["properties"]
        # A change may end as a question or as its answer, and then has none of its own keys.
        required = own[0].get("required") if self.read_only and len(own) == 1 else None
        return {"type": "object", "properties": properties} | ({"required": required} if required else {})

    @cached_property
    def accepted(self) -> Json:
        """The whole JSON Schema of its arguments."""
        return flat_schema(self.arguments)

    @cached_property
    def listing(self) -> mcp_types.Tool:
        return self.kept_listing or mcp_types.Tool(
            name=self.name,
            title=self.annotations.title,
            description=re.sub(r"(?<!\n)\n(?![\n-])", " ", inspect.getdoc(self.function) or ""),
            input_schema=offered_schema(self.accepted),
            output_schema=self._output_schema() if self.lists_results else None,
            annotations=self.annotations,
        )

    def _checked(self, given: Json) -> Model:
        fields = self.accepted["properties"]
        usage = f"{self.name} takes: {', '.join(fields) or 'no arguments'}."
        if unknown := next((name for name in given if name not in fields and name not in ADDED_BY_CLIENTS), None):
            raise BadInput(f"{REFUSED.get(unknown) or f'There is no argument {quoted(unknown)}.'} {usage}")
        try:
            return self.arguments.parse(meant(self.accepted, {name: given[name] for name in given if name in fields}))
        except BadInput as error:
            raise BadInput(f"{error.message.rstrip('.')}. {usage}") from None

    async def run(self, ctx: RequestContext, given: Json) -> Model:
        async with request_slot(ctx, is_urgent=lambda: self.name.startswith(f"{PREFIX}revoke_")):
            return await self._run(ctx, given)

    async def _run(self, ctx: RequestContext, given: Json) -> Model:
        require_open_to(ctx.actor, self.name)
        if self.read_only:
            result = await self.function(ctx, self._checked(given))
            await recheck_if_slow(ctx)
            return result
        ctx.require_writable()
        return await uninterrupted(self.function(ctx, self._checked(given)))


_declared: dict[str, Tool] = {}


def make_tool(
    function: Callable[..., Awaitable[Model]],
    *,
    read_only: bool = False,
    destructive: bool = False,
    idempotent: bool = False,
    open_world: bool = False,
) -> Tool:
    """`destructive`: it replaces or removes something. `open_world`: it reaches beyond this server."""
    hints = get_type_hints(function)
    _, arguments = (hints[name] for name in inspect.signature(function).parameters)
    annotations = mcp_types.ToolAnnotations(
        title=function.__name__.replace("_", " ").capitalize(),
        read_only_hint=read_only,
        destructive_hint=destructive,
        idempotent_hint=idempotent or read_only,
        open_world_hint=open_world,
    )
    results = get_args(hints["return"]) or (hints["return"],)
    return Tool(PREFIX + function.__name__, function, arguments, results, annotations)


def tool(**hints: bool) -> Callable[[F], F]:
    """Adds a function to the full set of tools. The hints are those of `make_tool`."""

    def declare(function: F) -> F:
        made = make_tool(function, **hints)
        if _declared.setdefault(made.name, made) is not made:
            raise TypeError(f"Two tools are named {made.name}.")
        return function

    return declare


@cache
def all_tools() -> dict[str, Tool]:
    for module in pkgutil.iter_modules(tools.__path__, f"{tools.__name__}."):
        importlib.import_module(module.name)
    return dict(sorted(_declared.items()))
