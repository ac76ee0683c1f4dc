"""Stored settings."""

from typing import Annotated

from pydantic import Field

from ....model.base import JsonValue, Model
from ....model.stored_settings import Setting, SettingKey
from ....resolvers.core.context import RequestContext
from ....resolvers.volatile import stored_settings as stored
from ..declare import tool


class Prefix(Model):
    prefix: Annotated[str, Field(max_length=200)] = ""
    """Only the keys that start with this, such as `news.feeds.`."""


class Settings(Model):
    settings: list[Setting]
    """The settings that hold for the user."""


class NewValue(Model):
    key: SettingKey
    """The setting's name: weather.units, news.feeds.NAME, or one of your own."""
    value: JsonValue
    """The new value. Null removes the user's own, so that the global one holds."""
    secret: bool | None = None
    """Whether the value is never to be shown again."""


@tool(read_only=True)
async def get_settings(ctx: RequestContext, args: Prefix) -> Settings:
    """Lists stored settings, such as the weather's units and the news feeds. Secrets are masked."""
    return Settings(settings=await stored.list_settings(ctx.services, ctx.actor.user_id, args.prefix))


@tool(destructive=True, idempotent=True)
async def update_setting(ctx: RequestContext, args: NewValue) -> Settings:
    """Sets the user's own value of a stored setting, and gives the value that then holds.

    For search, privacy and display, use remember_update_preferences.
    """
    if args.value is None:
        setting = await stored.remove_own(ctx, args.key)
    else:
        setting = await stored.set_own(ctx, args.key, args.value, args.secret)
    return Settings(settings=[setting] if setting else [])
