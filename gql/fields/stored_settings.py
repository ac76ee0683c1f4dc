"""Stored settings."""

from typing import Annotated

from pydantic import Field

from ...model.base import JsonValue
from ...model.stored_settings import Setting, SettingKey
from ...resolvers.core.context import RequestContext
from ...resolvers.volatile import stored_settings as stored
from ..declare import mutation, query

Key = Annotated[SettingKey, "The setting's name, such as weather.units."]


@query()
async def setting(ctx: RequestContext, key: Key) -> Setting | None:
    """One setting: your own value, or else the global one, or else the built-in one."""
    return await stored.find_setting(ctx.services, ctx.actor.user_id, key)


@query()
async def settings(
    ctx: RequestContext, prefix: Annotated[str, Field(max_length=200), "Only the keys that start with this."] = ""
) -> list[Setting]:
    """The settings that hold for you, by key."""
    return await stored.list_settings(ctx.services, ctx.actor.user_id, prefix)


@mutation()
async def update_setting(
    ctx: RequestContext,
    key: Key,
    value: Annotated[JsonValue, "The new value, which must fit the setting's schema."],
    secret: Annotated[bool | None, "Whether the value is never to be shown again."] = None,
) -> Setting:
    """Sets your own value. Only the operator sets global values, and those under `api.` and `sources.`."""
    return await stored.set_own(ctx, key, value, secret)


@mutation()
async def remove_setting(ctx: RequestContext, key: Key) -> Setting | None:
    """Removes your own value, and gives the one that holds from now on."""
    return await stored.remove_own(ctx, key)
