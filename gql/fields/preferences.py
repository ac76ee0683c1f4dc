"""Reading and changing preferences."""

from typing import Annotated

from ...model.base import JsonObject, JsonValue, Label
from ...model.memory import Memory
from ...model.preference_paths import PreferenceDefinition, definitions
from ...model.preferences import Preferences
from ...model.rows import Row
from ...resolvers.access import locale
from ...resolvers.core.context import RequestContext
from ...resolvers.preferences import preferences as use_cases
from ...resolvers.preferences.preferences import PreferenceChange
from ..arguments import Reason
from ..declare import field_of, mutation, query
from ..loaders import batched
from ..paging import Before, Most

Conversation = Annotated[Label | None, "The conversation in which it was asked for."]


@query()
async def preferences(ctx: RequestContext) -> Preferences:
    """Your preferences, as they apply to this request."""
    return await use_cases.current_preferences(ctx)


@query()
def preference_schema() -> list[PreferenceDefinition]:
    """Every preference, with its type, range and default: all that a settings page needs."""
    return list(definitions().values())


@query()
async def preference_history(
    ctx: RequestContext,
    path: Annotated[Label | None, "Only the changes to this preference."] = None,
    limit: Most = 50,
    before: Before = None,
) -> list[PreferenceChange]:
    """The changes to your preferences, newest first."""
    return await use_cases.preference_history(ctx, path, limit, before)


@mutation()
async def update_preference(
    ctx: RequestContext,
    path: Annotated[Label, "The preference, such as search.default_limit."],
    value: Annotated[JsonValue, "Its new value."],
    reason: Reason = None,
    conversation_id: Conversation = None,
) -> PreferenceChange:
    """Changes one preference."""
    return await use_cases.update_preference(ctx, path, value, reason, conversation_id)


@mutation()
async def update_preferences(
    ctx: RequestContext,
    preferences: Annotated[JsonObject, "Such as {search: {default_limit: 20}}. Null returns one to its default."],
    reason: Reason = None,
    conversation_id: Conversation = None,
) -> list[PreferenceChange]:
    """Changes several preferences: all of them, or none."""
    return await use_cases.update_preferences(ctx, preferences, reason, conversation_id)


@field_of(Memory)
async def created_at_display(ctx: RequestContext, parent: Row) -> str:
    """`created_at` in your time zone, language and formats."""
    return await batched(ctx, locale.display_times, parent, parent["created_at"])
