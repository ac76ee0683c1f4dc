"""Who would see more if a change were made. This is the one place that decides it, from the change alone."""

from collections.abc import Container, Mapping
from dataclasses import dataclass, replace

from ...model.filters import Filter, Not, any_value
from ...model.grant import Grant
from ...model.preferences import PrivacyPreferences
from ...model.properties import Kind
from ...model.rows import Row, make_row, own_fields
from ...policy.granting import AUTO_APPROVED_LEVEL
from ...policy.hints import Disclosure
from ...policy.rewrite import everything_of, scope_of
from ...policy.view import View, grantee_view
from ...policy.widening import memory_gain, sees_relationship, wider_grant, wider_privacy, wider_terms
from ..access.records import all_grants, changes_standing, parse_preferences, preferences_path, written_grants
from ..access.views import chain_of, preferences_of
from ..core.context import Call
from .change_set import Change, RowChange
from .confirmations import Widening

ANYONE = None


@dataclass(frozen=True)
class Sharing:
    """All that decides who sees an owner's rows."""

    owner: str
    privacy: PrivacyPreferences
    grants: dict[str, Grant]
    is_on: bool

    async def _grant_of(self, accessor: str) -> Grant | None:
        return self.grants.get(accessor)

    async def view(self, call: Call, accessor: str | None) -> View | None:
        if accessor is not None:
            chain = await chain_of(self.owner, accessor, self._grant_of)
        elif self.privacy.auto_approve_requests:
            names = {"owner_user_id": self.owner, "accessor_user_id": "anyone", "granted_by": self.owner}
            chain = [Grant.checked(names | {"trust_level": AUTO_APPROVED_LEVEL, "granted_at": call.timestamp})]
        else:
            chain = []
        return grantee_view(self.owner, self.is_on, chain, call.now)


async def _before_and_after(call: Call, change: Change) -> tuple[Sharing, Sharing]:
    owner = change.owner
    privacy = after = (await preferences_of(call, owner)).privacy
    for write in change.records:
        if write.path == preferences_path(owner):
            after = parse_preferences(owner, write.data).privacy
    grants = await all_grants(call.services.records, owner)
    # Sharing counts as on unless this switches it on, or an agent could plant what the person later sets free unseen.
    is_switched_on = after.allow_cross_user_access and not privacy.allow_cross_user_access
    return (
        Sharing(owner, privacy, grants, is_on=not is_switched_on),
        Sharing(owner, after, grants | written_grants(owner, change.records), is_on=True),
    )


@dataclass(frozen=True)
class Edits:
    """The changed memories, and every relationship that they touch, each before and after."""

    memories: list[tuple[Row, Row]]
    relationships: list[tuple[Row, Row]]
    members: tuple[dict[str, Row], dict[str, Row]]


async def _edits(call: Call, change: Change) -> Edits:
    def pairs(kind: Kind) -> dict[str, tuple[Row, Row]]:
        return {
            each.after["id"]: (each.before, each.after) for each in change.rows if each.kind is kind and each.before
        }

    index, memories, relationships = call.services.index, pairs(Kind.MEMORY), pairs(Kind.RELATIONSHIP)
    if memories:
        touching = everything_of(change.owner, Kind.RELATIONSHIP, call.now).narrowed(any_value("memory_ids", memories))
        relationships = {hit.id: (hit.row(), hit.row()) async for hit in index.scan(touching)} | relationships
    ids = (id for pair in relationships.values() for row in pair for id in row["memory_ids"])
    hits = await index.fetch(everything_of(change.owner, Kind.MEMORY, call.now), ids)
    stored = {id: hit.row() for id, hit in hits.items()}
    before, after = (stored | {id: pair[side] for id, pair in memories.items()} for side in (0, 1))
    return Edits(list(memories.values()), list(relationships.values()), (before, after))


async def _newly_visible(call: Call, before: View | None, after: View, kind: Kind, uncounted: Filter | None) -> int:
    scope = scope_of(after, kind).narrowed(before and Not(scope_of(before, kind).visible))
    return await call.services.index.count(scope.narrowed(uncounted and Not(uncounted)))


def _wider_while_ended(before: Sharing, after: Sharing, in_force: Container[str | None]) -> list[Widening]:
    """A grant that has ended shows nothing, but the next one for that user keeps its blocks."""
    return [
        Widening(accessor_user_id=user, memories=0, relationships=0, terms=terms)
        for user, grant in before.grants.items()
        if user not in in_force and (terms := list(wider_grant(grant, after.grants[user])))
    ]


async def widenings(call: Call, change: Change, uncounted: Mapping[Kind, Filter] | None = None) -> list[Widening]:
    """New rows are left out: see `shown_above_default`. Wider terms are not said to show the `uncounted` ones."""
    if change.rows and change.owner != call.user_id:
        return []  # A grantee edits text alone, and must not learn who else has a grant.
    if not any(each.before for each in change.rows) and not changes_standing(change.owner, change.records):
        return []
    before, after = await _before_and_after(call, change)
    views = {user: view for user in [*after.grants, ANYONE] if (view := await after.view(call, user))}
    edits = await _edits(call, change if views else replace(change, rows=[]))
    found, uncounted = _wider_while_ended(before, after, views), uncounted or {}
    for accessor, view in views.items():
        earlier = await before.view(call, accessor)
        gains = [memory_gain(view, after.privacy.enforcement_mode, *pair) for pair in edits.memories]
        memories = gains.count(Disclosure.WHOLE)
        relationships = sum(
            sees_relationship(view, new, edits.members[1]) and not sees_relationship(view, old, edits.members[0])
            for old, new in edits.relationships
        )
        if terms := wider_terms(earlier, view):
            memories += await _newly_visible(call, earlier, view, Kind.MEMORY, uncounted.get(Kind.MEMORY))
            relationships += await _newly_visible(
                call, earlier, view, Kind.RELATIONSHIP, uncounted.get(Kind.RELATIONSHIP)
            )
        if change.owner == call.user_id:  # An admin is not told of the owner's preferences.
            terms += wider_privacy(before.privacy, after.privacy, had_view=earlier is not None)
        if any(Disclosure.NOTHING < gain < Disclosure.WHOLE for gain in gains):
            terms.append("a fuller hint")
        if memories or relationships or terms:
            found.append(
                Widening(accessor_user_id=accessor, memories=memories, relationships=relationships, terms=terms)
            )
    return found


def shows_no_more(now: list[Widening], then: list[Widening]) -> bool:
    """Whether a change would do no more than an earlier preview of it said."""
    previewed = {each.accessor_user_id: each for each in then}
    return all(
        (said := previewed.get(each.accessor_user_id))
        and each.memories <= said.memories
        and each.relationships <= said.relationships
        and set(each.terms) <= set(said.terms)
        for each in now
    )


async def new_above_default(call: Call, change: Change) -> list[RowChange]:
    default = (await preferences_of(call, change.owner)).privacy.default_trust_level
    new = (each for each in change.rows if each.kind is Kind.MEMORY and each.before is None)
    return [each for each in new if each.after["trust"] > default]


async def shown_above_default(call: Call, change: Change) -> list[tuple[RowChange, Row]]:
    """The new memories that would show someone more than at the default trust, each with its row at that trust."""
    default = (await preferences_of(call, change.owner)).privacy.default_trust_level
    lowered = [
        (each, make_row(Kind.MEMORY, own_fields(each.after) | {"trust": default}, each.after["position"]))
        for each in await new_above_default(call, change)
    ]
    if not lowered:
        return []
    _, sharing = await _before_and_after(call, change)
    views = [view for user in [*sharing.grants, ANYONE] if (view := await sharing.view(call, user))]
    mode = sharing.privacy.enforcement_mode
    return [(each, row) for each, row in lowered if any(memory_gain(view, mode, row, each.after) for view in views)]
