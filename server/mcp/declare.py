"""How a module of `tools/` adds a tool.

    @tool(read_only=True)
    async def get_weather(call: Call, given: WeatherArguments) -> Weather:
        \"""What the model reads to choose the tool.\"""

That is the tool `remember_get_weather`. Both shapes are `Model`s, whose field docstrings become the descriptions. A
null argument counts as absent, and a null is left out of the result. A tool may return a `Confirmation`, raise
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
    def listing(self) -> mcp_types.Tool:
        return mcp_types.Tool(
            name=self.name,
            title=self.annotations.title,
            description=re.sub(r"(?<!\n)\n(?![\n-])", " ", inspect.getdoc(self.function) or ""),
            input_schema=flat_schema(self.arguments),
            output_schema=self._output_schema(),
            annotations=self.annotations,
        )

    def _checked(self, given: Json) -> Model:
        fields = {field.alias or name: field for name, field in self.arguments.model_fields.items()}
        usage = f"{self.name} takes: {', '.join(fields) or 'no arguments'}."
        if unknown := next((name for name in given if name not in fields), None):
            raise BadInput(f"{REFUSED.get(unknown) or f'There is no argument {quoted(unknown)}.'} {usage}")
        # Some models send a null for every argument that they do not mean to use.
        meant = {name: value for name, value in given.items() if value is not None or name in self._required}
        try:
            return self.arguments.parse(meant)
        except BadInput as error:
            raise BadInput(f"{error.message.rstrip('.')}. {usage}") from None

    @cached_property
    def _required(self) -> set[str]:
        return {field.alias or name for name, field in self.arguments.model_fields.items() if field.is_required()}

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


def tool(
    *, read_only: bool = False, destructive: bool = False, idempotent: bool = False, open_world: bool = False
) -> Callable[[F], F]:
    """`destructive`: it replaces or removes something. `open_world`: it reaches beyond this server."""

    def declare(function: F) -> F:
        hints = get_type_hints(function)
        _, arguments = (hints[name] for name in inspect.signature(function).parameters)
        annotations = mcp_types.ToolAnnotations(
            title=function.__name__.replace("_", " ").capitalize(),
            read_only_hint=read_only,
            destructive_hint=destructive,
            idempotent_hint=idempotent or read_only,
            open_world_hint=open_world,
        )
        name, results = PREFIX + function.__name__, get_args(hints["return"]) or (hints["return"],)
        if name in _declared:
            raise TypeError(f"Two tools are named {name}.")
        _declared[name] = Tool(name, function, arguments, results, annotations)
        return function

    return declare


@cache
def all_tools() -> dict[str, Tool]:
    for module in pkgutil.iter_modules(tools.__path__, f"{tools.__name__}."):
        importlib.import_module(module.name)
    return dict(sorted(_declared.items()))
