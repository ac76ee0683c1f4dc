"""All that a held change would do, for the person who must answer for it."""

from collections.abc import Iterator

import orjson

from ...model.base import Json
from ...model.built_in import MEMORY
from ...model.errors import quoted
from ...model.grant import GrantPatch
from ...model.precision import precision_of
from ...model.preferences import CATEGORIES, Preferences
from ...policy.rewrite import everything_of
from ...stores import paths
from ..access.changes import Change, differences
from ..access.records import parse_preferences, written_grants
from ..access.views import preferences_of, stored_grant
from ..core.context import RequestContext
from .change_set import ChangeSet
from .confirmations import MEMORIES_SHOWN, PREVIEW_CHARACTERS, MemoryExcerpt, Preview, Widening
from .history import row_differences

NAMED = 5
CHANGES_NAMED = 12
VALUE_CHARACTERS = 100


def _changes(subject: str, id: str, fields: list[Json]) -> list[Change]:
    return [Change(subject=subject, ids=[id], **each) for each in fields]


async def grant_changes(ctx: RequestContext, change: ChangeSet) -> list[Change]:
    # An admin is not told of blocks, which name the owner's memories.
    names = {*GrantPatch.model_fields, "revoked", "granted_by", *["blocked_memory_ids"] * ctx.owns(change.tenant)}
    found = []
    for accessor, after in written_grants(change.tenant, change.records).items():
        before = await stored_grant(ctx, change.tenant, accessor)
        old = before.model_dump(include=names) if before else {}
        new = {name: value for name, value in after.model_dump(include=names).items() if before or value != []}
        found += _changes("grant", accessor, differences(old, new if before else new | {"revoked": None}))
    return found


def _by_path(preferences: Preferences) -> Json:
    values = preferences.model_dump()
    return {f"{category}.{name}": value for category in CATEGORIES for name, value in values[category].items()}


async def preference_changes(ctx: RequestContext, change: ChangeSet) -> list[Change]:
    for write in change.records:
        if write.path == paths.PREFERENCES(change.tenant):
            sides = await preferences_of(ctx, change.tenant), parse_preferences(change.tenant, write.data)
            return _changes("preferences", change.tenant, differences(*map(_by_path, sides)))
    return []


async def _row_changes(ctx: RequestContext, change: ChangeSet) -> list[Change]:
    """What is done alike to many rows is one entry."""
    precision = precision_of((await preferences_of(ctx, change.tenant)).location)
    ids: dict[tuple[str, bytes], list[str]] = {}
    for each in change.rows:
        made = [{"field": "exists", "old_value": False, "new_value": True}]
        for field in row_differences(each.collection, each.before, each.after, precision) if each.before else made:
            ids.setdefault((each.collection.noun, orjson.dumps(field)), []).append(each.after["id"])
    return [Change(subject=noun, ids=alike, **orjson.loads(field)) for (noun, field), alike in ids.items()]


async def _memories_concerned(ctx: RequestContext, change: ChangeSet, widens: list[Widening]) -> list[MemoryExcerpt]:
    """Each as it is now, so that a new title cannot disguise it."""
    changed = {each.after["id"]: each.before or each.after for each in change.rows if each.collection is MEMORY}
    ids = list(dict.fromkeys([*(id for each in widens for id in each.memory_ids), *changed]))[:MEMORIES_SHOWN]
    hits = await ctx.services.index.fetch(everything_of(change.tenant, MEMORY, ctx.now), set(ids) - set(changed))
    rows = {id: hit.row() for id, hit in hits.items()} | changed
    return [
        MemoryExcerpt(id=id, title=row.get("title"), content=row["content"][:PREVIEW_CHARACTERS])
        for id in ids
        if (row := rows.get(id))
    ]


async def preview_of(ctx: RequestContext, change: ChangeSet, widens: list[Widening]) -> Preview:
    changes = [*await _row_changes(ctx, change), *await grant_changes(ctx, change)]
    changes += await preference_changes(ctx, change)
    only = {}
    if len(change.rows) == 1 and change.rows[0].collection is MEMORY:
        row = change.rows[0].after
        only = {"memory_id": row["id"], "content": row["content"][:PREVIEW_CHARACTERS], "content_type": row["type"]}
    memories = await _memories_concerned(ctx, change, widens)
    return Preview(
        widens=widens, changes=changes, memories=memories, reason=change.reason, warnings=list(ctx.warnings), **only
    )


def _gain(widening: Widening) -> str:
    who = "anyone who asks" if widening.accessor_user_id is None else quoted(widening.accessor_user_id)
    if widening.key_id:
        who = f"the limited key {quoted(widening.key_label or widening.key_id)}"
    counts = ((widening.memories, "memory", "memories"), (widening.relationships, "relationship", "relationships"))
    gains = [f"{count:,} more {one if count == 1 else many}" for count, one, many in counts if count]
    return f"{who} would get {', '.join([*gains, *widening.terms])}"


def effects(widens: list[Widening]) -> str:
    others = [f"and so would {len(widens) - NAMED} more users"] if len(widens) > NAMED else []
    return "; ".join([*map(_gain, widens[:NAMED]), *others])


def _value(value: object) -> str:
    return "nothing" if value is None else quoted(value, VALUE_CHARACTERS)


def _sentences(preview: Preview) -> Iterator[str]:
    if preview.changes:
        named = preview.changes[:CHANGES_NAMED]
        said = "; ".join(f"{each.field} from {_value(each.old_value)} to {_value(each.new_value)}" for each in named)
        rest = len(preview.changes) - len(named)
        yield f"It changes {said}{f'; and {rest:,} more, which the console lists' if rest else ''}."
    if preview.memories and not preview.memory_id:
        names = ", ".join(quoted(each.title or each.content) for each in preview.memories[:NAMED])
        yield f"It concerns {names}{' and others' if len(preview.memories) > NAMED else ''}."
    yield from preview.warnings


def details(preview: Preview) -> str:
    """For where only a message is shown: an MCP client's question, and the command line."""
    return " ".join(_sentences(preview))
