"""Who would see more if a change were made. This is the one place that decides it, from the change alone."""

from collections.abc import Container, Mapping
from dataclasses import dataclass, replace

from ...model.base import Json, is_space_id
from ...model.built_in import MEMORY, RELATIONSHIP
from ...model.collection import Collection, required_trust
from ...model.filters import Filter, Not, any_value
from ...model.grant import Grant
from ...model.preferences import PrivacyPreferences
from ...model.query import Sort
from ...model.rows import Row
from ...policy.granting import AUTO_APPROVED_LEVEL
from ...policy.hints import Disclosure
from ...policy.rewrite import everything_of, scope_of
from ...policy.scope import Scope
from ...policy.view import View, grantee_view
from ...policy.widening import decides_who_sees, memory_gain, sees_relationship, wider_grant, wider_privacy, wider_terms
from ...stores import paths
from ..access.records import all_grants, changes_access, parse_preferences, written_grants
from ..access.views import chain_of, preferences_of
from ..core.context import RequestContext
from .change_set import ChangeSet, RowChange
from .confirmations import MEMORIES_SHOWN, Widening
from .key_diff import THROUGH_A_KEY, key_views, key_widenings
from .object_diff import gains, is_new, shown_by_edits, shown_by_terms

ANYONE = None
# A memory that is opened up while an approval waits then comes first, where `shows_no_more` finds it.
LATEST_FIRST = [Sort("updated_at", descending=True), Sort("id")]


@dataclass(frozen=True)
class Sharing:
    """All that decides who sees an owner's rows."""

    tenant: str
    privacy: PrivacyPreferences
    grants: dict[str, Grant]
    is_on: bool

    async def _grant_of(self, accessor: str) -> Grant | None:
        return self.grants.get(accessor)

    async def view(self, ctx: RequestContext, accessor: str | None) -> View | None:
        if accessor is not None:
            chain = await chain_of(self.tenant, accessor, self._grant_of)
        elif self.privacy.auto_approve_requests:
            names = {"owner_user_id": self.tenant, "accessor_user_id": "anyone", "granted_by": self.tenant}
            chain = [Grant.parse(names | {"trust_level": AUTO_APPROVED_LEVEL, "granted_at": ctx.timestamp})]
        else:
            chain = []
        return grantee_view(self.tenant, self.is_on, chain, ctx.now)


async def _before_and_after(ctx: RequestContext, change: ChangeSet) -> tuple[Sharing, Sharing]:
    tenant = change.tenant
    privacy = after = (await preferences_of(ctx, tenant)).privacy
    for write in change.records:
        if write.path == paths.PREFERENCES(tenant):
            after = parse_preferences(tenant, write.data).privacy
    grants = await all_grants(ctx.services.records, tenant)
    # Sharing counts as on unless this switches it on, or an agent could plant what the person later sets free unseen.
    is_switched_on = after.allow_cross_user_access and not privacy.allow_cross_user_access
    return (
        Sharing(tenant, privacy, grants, is_on=not is_switched_on),
        Sharing(tenant, after, grants | written_grants(tenant, change.records), is_on=True),
    )


async def views_after(ctx: RequestContext, change: ChangeSet) -> tuple[dict[str | None, View], bool]:
    """Each grantee's view after a change while sharing is on, and whether it would be on."""
    _, after = await _before_and_after(ctx, change)
    views = {user: view for user in [*after.grants, ANYONE] if (view := await after.view(ctx, user))}
    return views, after.privacy.allow_cross_user_access


@dataclass(frozen=True)
class Edits:
    """The changed memories, and every relationship that they touch, each before and after."""

    memories: list[tuple[Row, Row]]
    relationships: list[tuple[Row, Row]]
    members: tuple[dict[str, Row], dict[str, Row]]


async def _edits(ctx: RequestContext, change: ChangeSet) -> Edits:
    def pairs(collection: Collection) -> dict[str, tuple[Row, Row]]:
        return {
            each.after["id"]: (each.before, each.after)
            for each in change.rows
            if each.collection is collection and each.before
        }

    index, memories, relationships = ctx.services.index, pairs(MEMORY), pairs(RELATIONSHIP)
    if memories:
        touching = everything_of(change.tenant, RELATIONSHIP, ctx.now).narrowed(any_value("memory_ids", memories))
        relationships = {hit.id: (hit.row(), hit.row()) async for hit in index.scan(touching)} | relationships
    ids = (id for pair in relationships.values() for row in pair for id in row["memory_ids"])
    hits = await index.fetch(everything_of(change.tenant, MEMORY, ctx.now), ids)
    stored = {id: hit.row() for id, hit in hits.items()}
    before, after = (stored | {id: pair[side] for id, pair in memories.items()} for side in (0, 1))
    return Edits(list(memories.values()), list(relationships.values()), (before, after))


def _newly_visible(before: View | None, after: View, collection: Collection, uncounted: Filter | None) -> Scope:
    scope = scope_of(after, collection).narrowed(before and Not(scope_of(before, collection).visible))
    return scope.narrowed(uncounted and Not(uncounted))


def _wider_while_ended(before: Sharing, after: Sharing, in_force: Container[str | None]) -> list[Widening]:
    """A grant that has ended shows nothing, but the next one for that user keeps its blocks."""
    return [
        Widening(accessor_user_id=user, memories=0, relationships=0, terms=terms)
        for user, grant in before.grants.items()
        if user not in in_force and (terms := list(wider_grant(grant, after.grants[user])))
    ]


def _touches_visibility(change: ChangeSet) -> bool:
    return any(each.before and decides_who_sees(each.before, each.after) for each in change.rows)


async def widenings(
    ctx: RequestContext, change: ChangeSet, uncounted: Mapping[Collection, Filter] | None = None
) -> list[Widening]:
    """New rows are left out: see `shown_above_default`. Wider terms are not said to show the `uncounted` ones."""
    if change.rows and not ctx.owns(change.tenant) and not is_space_id(change.tenant):
        return []  # A grantee edits text alone, and must not learn who else has a grant.
    if not any(each.before for each in change.rows) and not changes_access(change.tenant, change.records):
        return []
    before, after = await _before_and_after(ctx, change)
    views = {user: view for user in [*after.grants, ANYONE] if (view := await after.view(ctx, user))}
    privacy = before.privacy, after.privacy
    grantees = [view for user, view in views.items() if user and _touches_visibility(change)]
    concerns_keys = _touches_visibility(change) or privacy[0] != privacy[1]
    keys = await key_views(ctx, change.tenant, grantees) if concerns_keys else []
    edits = await _edits(ctx, change if views or keys else replace(change, rows=[]))
    found, uncounted = _wider_while_ended(before, after, views), uncounted or {}
    for accessor, view in views.items():
        earlier = await before.view(ctx, accessor)
        gained = [memory_gain(view, after.privacy.enforcement_mode, *pair) for pair in edits.memories]
        ids = [new["id"] for (_, new), gain in zip(edits.memories, gained, strict=True) if gain is Disclosure.WHOLE]
        memories = len(ids)
        relationships = sum(
            sees_relationship(view, new, edits.members[1]) and not sees_relationship(view, old, edits.members[0])
            for old, new in edits.relationships
        )
        if terms := wider_terms(earlier, view):
            index, shown = ctx.services.index, _newly_visible(earlier, view, MEMORY, uncounted.get(MEMORY))
            memories += await index.count(shown)
            ids += [hit.id for hit in await index.select(shown, limit=MEMORIES_SHOWN, sort=LATEST_FIRST)]
            relationships += await index.count(_newly_visible(earlier, view, RELATIONSHIP, uncounted.get(RELATIONSHIP)))
            terms += await shown_by_terms(ctx, earlier, view)
        terms += shown_by_edits(view, change.rows)
        if ctx.owns(change.tenant):  # An admin is not told of the owner's preferences.
            terms += wider_privacy(before.privacy, after.privacy, had_view=earlier is not None)
        if any(Disclosure.NOTHING < gain < Disclosure.WHOLE for gain in gained):
            terms.append("a fuller hint")
        if memories or relationships or terms:
            named = list(dict.fromkeys(ids))[:MEMORIES_SHOWN] if ctx.owns(change.tenant) else []
            counts: Json = {"memories": memories, "relationships": relationships}
            found.append(Widening(accessor_user_id=accessor, memory_ids=named, terms=terms, **counts))
    return found + key_widenings(ctx, keys, edits.memories, edits.relationships, edits.members, change, privacy)


def _reader(widening: Widening) -> tuple[str | None, str | None, bool]:
    """Another user's keys are not named, and are still not that user."""
    return widening.accessor_user_id, widening.key_id, THROUGH_A_KEY in widening.terms


def shows_no_more(now: list[Widening], then: list[Widening]) -> bool:
    """Whether a change would do no more than an earlier preview of it said."""
    previewed = {_reader(each): each for each in then}
    return all(
        (said := previewed.get(_reader(each)))
        and each.memories <= said.memories
        and (not said.memory_ids or set(each.memory_ids) <= set(said.memory_ids))
        and each.relationships <= said.relationships
        and set(each.terms) <= set(said.terms)
        for each in now
    )


async def new_above_default(ctx: RequestContext, change: ChangeSet) -> list[RowChange]:
    default = (await preferences_of(ctx, change.tenant)).privacy.default_trust_level
    new = (each for each in change.rows if (each.collection is MEMORY or each.collection.is_declared) and is_new(each))
    return [each for each in new if each.after["trust"] > default]


async def shown_above_default(ctx: RequestContext, change: ChangeSet) -> list[tuple[RowChange, Row]]:
    """The new rows that would show someone more than at the default trust, each with its row at that trust."""
    default = (await preferences_of(ctx, change.tenant)).privacy.default_trust_level
    lowered = [
        (each, each.after | {"trust": default, "required_trust": required_trust(default)})
        for each in await new_above_default(ctx, change)
    ]
    if not lowered:
        return []
    _, sharing = await _before_and_after(ctx, change)
    grantees = [view for user in sharing.grants if (view := await sharing.view(ctx, user))]
    views = [*grantees, *filter(None, [await sharing.view(ctx, ANYONE)])]
    mode = sharing.privacy.enforcement_mode
    # The writer knows its own words, so a key of its user's with the same limits gains nothing.
    writer = ctx.actor.user_id, ctx.actor.limits
    held = await key_views(ctx, change.tenant, grantees)
    keys = [view for key, view in held if (key.user_id, view.limits) != writer]
    return [
        (each, row)
        for each, row in lowered
        if (each.collection is MEMORY and any(memory_gain(view, mode, row, each.after) for view in views))
        or any(gains(view, each.collection, row, each.after) for view in [*keys, *views])
    ]
