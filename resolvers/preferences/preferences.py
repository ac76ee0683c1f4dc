"""Reading and changing preferences. The record holds only what its user has set."""

from typing import Any

import orjson

from ...model.base import Json, JsonValue, Model, Time, UserId
from ...model.errors import BadInput, quoted
from ...model.preference_paths import definition_of
from ...model.preferences import CATEGORIES, Preferences
from ...model.times import ordered_id
from ...policy.limited_keys import require_may_prefer
from ...stores import paths
from ...stores.records import Expect, RecordWrite, retrying, unchanged_since
from ..access.locale import display_of
from ..access.records import parse_preferences
from ..access.views import preferences_of
from ..commit.apply import ChangeSet, apply
from ..core.context import RequestContext
from ..core.log_pagination import newest

# What `preferences` gives beside the categories, so that its answer can be sent back as it is.
READ_ONLY = Preferences.model_fields.keys() - CATEGORIES


class PreferenceChange(Model):
    """One preference, before and after a change."""

    id: str
    """The change's id. Later ones sort higher."""
    user_id: UserId
    """Whose preference it is."""
    path: str
    """Its dotted path."""
    old_value: JsonValue = None
    """What it was."""
    new_value: JsonValue = None
    """What it became."""
    message: str
    """The change, in a sentence."""
    reason: str | None = None
    """Why, if that was said."""
    changed_via: str
    """How it came: api, mcp_tool, ui or cli."""
    conversation_id: str | None = None
    """The conversation in which it was asked for."""
    timestamp: Time
    """When."""


async def current_preferences(ctx: RequestContext) -> Preferences:
    """The caller's preferences as they apply to this request, whose locale fills in `display`."""
    return (await preferences_of(ctx, ctx.actor.user_id)).model_copy(update={"display": await display_of(ctx)})


def _by_path(partial: Json) -> Json:
    values: Json = {}
    for key, value in partial.items():
        if key in CATEGORIES and isinstance(value, dict):
            values |= {f"{key}.{name}": each for name, each in value.items()}
        elif key not in READ_ONLY:
            values[key] = value
    return values


def _checked(path: str, value: Any) -> Any:
    definition = definition_of(path)
    if value is None:
        return None
    category, _, name = path.partition(".")
    try:
        return _value_at(Preferences.parse({"user_id": "anyone", category: {name: value}}), path)
    except BadInput as error:
        raise BadInput(f"{quoted(value)} does not fit {error.message}. It means: {definition.description}") from None


def _value_at(preferences: Preferences, path: str) -> Any:
    category, _, name = path.partition(".")
    return getattr(getattr(preferences, category), name)


def _with(stored: Json, values: Json) -> Json:
    changed = dict(stored)
    for path, value in values.items():
        category, _, name = path.partition(".")
        chosen = {**changed.get(category, {}), name: value}
        changed[category] = {key: each for key, each in chosen.items() if each is not None}
    return changed


def _sentence(path: str, old: Any, new: Any) -> str:
    was, now = orjson.dumps(old).decode(), orjson.dumps(new).decode()
    return f"{path} stays {now}." if old == new else f"{path} changed from {was} to {now}."


async def _set(
    ctx: RequestContext, given: Json, reason: str | None, conversation_id: str | None
) -> list[PreferenceChange]:
    ctx.require_writable()
    values = {path: _checked(path, value) for path, value in given.items()}
    require_may_prefer(ctx.actor, values)
    user_id = ctx.actor.user_id
    about = {"user_id": user_id, "reason": reason, "conversation_id": conversation_id}
    about |= {"changed_via": ctx.actor.channel, "timestamp": ctx.timestamp}

    async def attempt() -> list[PreferenceChange]:
        record = await ctx.services.records.get(paths.PREFERENCES(user_id))
        stored = record.data if record else {"user_id": user_id, "created_at": ctx.timestamp}
        changed = _with(stored, values) | {"updated_at": ctx.timestamp}
        before, after = parse_preferences(user_id, stored), parse_preferences(user_id, changed)
        ends_sharing = before.privacy.allow_cross_user_access and not after.privacy.allow_cross_user_access
        writes = [RecordWrite(paths.PREFERENCES(user_id), changed, unchanged_since(record), is_urgent=ends_sharing)]
        changes = []
        for path in values:
            id, old, new = ordered_id(), _value_at(before, path), _value_at(after, path)
            entry = about | {"path": path, "old_value": old, "new_value": new, "message": _sentence(path, old, new)}
            changes.append(PreferenceChange.parse(entry | {"id": id}))
            if old != new:
                writes.append(RecordWrite(paths.PREFERENCE_CHANGES(user_id, id), entry, Expect.ABSENT))
        await apply(ctx, ChangeSet(user_id, "update_preference", records=writes, reason=reason))
        return changes

    return await retrying(attempt)


async def update_preference(
    ctx: RequestContext, path: str, value: Any, reason: str | None = None, conversation_id: str | None = None
) -> PreferenceChange:
    """None returns the preference to its default."""
    return (await _set(ctx, {path: value}, reason, conversation_id))[0]


async def update_preferences(
    ctx: RequestContext, partial: Json, reason: str | None = None, conversation_id: str | None = None
) -> list[PreferenceChange]:
    """Changes all that are named, by category or by dotted path, or none of them."""
    if not (values := _by_path(partial)):
        raise BadInput('Name at least one preference, as in {"search": {"default_limit": 20}}.')
    return await _set(ctx, values, reason, conversation_id)


async def preference_history(
    ctx: RequestContext, path: str | None = None, limit: int = 50, before: str | None = None
) -> list[PreferenceChange]:
    """Newest first."""
    if path is not None:
        definition_of(path)
    found = await newest(
        ctx, paths.PREFERENCE_CHANGES(ctx.actor.user_id), limit, before, lambda each: path in (None, each["path"])
    )
    return [PreferenceChange.model_validate(data) for data in found]
