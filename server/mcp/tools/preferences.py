"""Reading and changing preferences."""

from typing import Literal

from ....model.base import Json, JsonObject, JsonValue, Label, Model
from ....resolvers.core.context import RequestContext
from ....resolvers.preferences import preferences
from ..arguments import from_json_text
from ..declare import tool
from ..models import Reason


class GetArguments(Model):
    category: Literal["templates", "search", "location", "privacy", "notifications", "display"] | None = None
    """Only this category."""


class Current(Model):
    preferences: Json
    """By category."""
    is_default: bool
    """Whether the user has never changed any."""
    message: str


@tool(read_only=True)
async def get_preferences(ctx: RequestContext, args: GetArguments) -> Current:
    """The user's preferences: for templates, search, location, privacy, notifications and display."""
    current = await preferences.current_preferences(ctx)
    is_default = current.updated_at is None
    return Current(
        preferences=current.model_dump(include={args.category} if args.category else None),
        is_default=is_default,
        message="These are the defaults." if is_default else "These are the user's preferences.",
    )


class UpdateArguments(Model):
    preference_path: Label
    """A category and a name, such as search.default_limit or templates.auto_suggest."""
    value: JsonValue
    """The new value, such as 20, false, 24h or ["a", "b"]."""
    reason: Reason = None
    conversation_id: Label | None = None
    """The conversation in which the user asked for it."""


class Changed(Model):
    success: bool = True
    preference_path: str
    old_value: JsonValue
    new_value: JsonValue
    message: str


@tool(destructive=True, idempotent=True)
async def update_preferences(ctx: RequestContext, args: UpdateArguments) -> Changed:
    """Changes one preference, as when the user says "stop suggesting templates" or "show me 20 results".

    remember_get_preferences shows the paths. A LOWER privacy.default_trust_level makes new memories MORE private.
    """
    value = from_json_text(args.value)  # No preference is text that reads as a number or a truth value.
    change = await preferences.update_preference(ctx, args.preference_path, value, args.reason, args.conversation_id)
    return Changed(
        preference_path=change.path, old_value=change.old_value, new_value=change.new_value, message=change.message
    )


class SetArguments(Model):
    preferences: JsonObject
    """Only what is to change, by category: {"search": {"default_limit": 20}, "display": {"time_format": "24h"}}."""
    reason: Reason = None


class Merged(Model):
    success: bool = True
    updated_preferences: Json
    """All of the preferences, as they are now."""
    message: str


@tool(destructive=True, idempotent=True)
async def set_preference(ctx: RequestContext, args: SetArguments) -> Merged:
    """Changes several preferences at once, or none if one is invalid. Those that you do not name are kept.

    A LOWER privacy.default_trust_level makes new memories MORE private.
    """
    changes = await preferences.update_preferences(ctx, args.preferences, args.reason)
    current = await preferences.current_preferences(ctx)
    return Merged(updated_preferences=current.model_dump(), message=" ".join(each.message for each in changes))
