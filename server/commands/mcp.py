from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from importlib import import_module
from typing import TYPE_CHECKING

import click

from . import inert, limit_options, user_option, with_services

if TYPE_CHECKING:
    from ...resolvers.core.services import Services


@contextmanager
def models_built_on_use() -> Iterator[None]:
    """The MCP library defines hundreds of models, for two protocols and both ends. A session uses a dozen."""
    from pydantic import BaseModel

    before = BaseModel.model_config
    BaseModel.model_config = before | {"defer_build": True}
    try:
        yield
    finally:
        BaseModel.model_config = before


@click.command("mcp")
@user_option
@click.option("--read-only", is_flag=True, help="Refuse every change.")
@click.option("--tools", default="all", help="core for a few short ones, all, or names with commas between.")
@limit_options
def command(user: str, read_only: bool, tools: str, **limits: object) -> None:
    """Serve MCP over standard input and output, for a client that starts this command."""
    with models_built_on_use():
        import_module("mcp.server")
    from ...model.actor import Actor
    from ...model.base import parse_user_id
    from ...model.key_limits import KeyLimits, LimitTerms
    from ...resolvers.admin.local_keys import local_actor
    from ...resolvers.core.context import RequestContext
    from ..auth import Authenticator
    from ..config import load_settings
    from ..mcp.local import serve_stdio
    from ..mcp.tool_sets import tool_set

    person, offered, terms = Actor(parse_user_id(user)), tool_set(tools), LimitTerms.parse(limits)

    async def serve(services: "Services") -> None:
        ctx = RequestContext(services, person)
        actor = await local_actor(ctx, terms) if KeyLimits.of(terms) else person
        for warning in ctx.warnings:
            click.echo(inert(warning), err=True)
        await serve_stdio(Authenticator(services, load_settings()), replace(actor, read_only=read_only), offered)

    with_services(serve)
