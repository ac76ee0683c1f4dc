"""Which limited keys would see more if an owner's rows or preferences were changed."""

import asyncio
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from ...model.base import is_space_id
from ...model.built_in import MEMORY, RELATIONSHIP
from ...model.collection import Collection
from ...model.key_limits import KeyLimits
from ...model.preferences import PrivacyPreferences
from ...model.rows import Row
from ...policy.matches import matches
from ...policy.rewrite import everything_in
from ...policy.view import View, owner_view
from ...policy.widening import wider_for_key
from ..access.keys import ApiKey, list_keys
from ..access.memberships import memberships_in
from ..core.context import RequestContext
from .change_set import ChangeSet, RowChange
from .confirmations import MEMORIES_SHOWN, Widening
from .object_diff import gains, shown_by_edits

Pairs = Sequence[tuple[Row, Row]]
Members = tuple[Mapping[str, Row], Mapping[str, Row]]
Privacy = tuple[PrivacyPreferences, PrivacyPreferences]
KeyViews = list[tuple[ApiKey, View]]

THROUGH_A_KEY = "through a limited key"


async def key_views(ctx: RequestContext, tenant: str, grantees: Iterable[View]) -> KeyViews:
    """Those of the owner and these grantees, or of a space's members.

    A session is left out: it has the limits of its key, and ends with it.
    """
    everything = owner_view(tenant, ctx.now)
    if is_space_id(tenant):
        members = await memberships_in(ctx.services.records, tenant)
        views = {each.accessor_user_id: everything for each in members if each.joined_at}
    else:
        views = {view.actor_id: view for view in grantees} | {tenant: everything}
    held = await asyncio.gather(*(list_keys(ctx.services, user_id) for user_id in views))
    keys = (key for each in held for key in each if not key.session)
    return [(key, views[key.user_id].limited_by(limits)) for key in keys if (limits := KeyLimits.of(key))]


def newly_shown(views: list[View], collection: Collection, pairs: Pairs, members: Members = ({}, {})) -> list[str]:
    """To one user's keys, less what is new to that user too.

    An owner's key reaches the trash and what has expired, so to restore a row shows it nothing new.
    """
    tests = [everything_in(view, collection).filter for view in views]
    of_user = everything_in(replace(views[0], limits=None), collection).filter
    return [
        new["id"]
        for old, new in pairs
        if matches(of_user, old, members[0])
        and any(matches(test, new, members[1]) and not matches(test, old, members[0]) for test in tests)
    ]


def _objects_not_new_to(view: View, rows: Sequence[RowChange]) -> list[RowChange]:
    objects = (each for each in rows if each.collection.is_declared)
    return [each for each in objects if each.before and not gains(view, each.collection, each.before, each.after)]


def key_widenings(
    ctx: RequestContext,
    keys: KeyViews,
    memories: Pairs,
    relationships: Pairs,
    members: Members,
    change: ChangeSet,
    privacy: Privacy,
) -> list[Widening]:
    """Another user's keys count as one, and are not named."""
    groups, found = defaultdict[tuple[str, str | None, str | None], list[View]](list), []
    for key, view in keys:
        is_own = key.user_id in (change.tenant, ctx.actor.user_id)
        groups[(key.user_id, key.id, key.label) if is_own else (key.user_id, None, None)].append(view)
    for (user_id, key_id, label), views in groups.items():
        ids, related = newly_shown(views, MEMORY, memories), newly_shown(views, RELATIONSHIP, relationships, members)
        edits = _objects_not_new_to(replace(views[0], limits=None), change.rows)
        by_key = (shown_by_edits(view, edits) + wider_for_key(view, *privacy) for view in views)
        if (terms := list(dict.fromkeys(term for each in by_key for term in each))) or ids or related:
            who = {"accessor_user_id": user_id, "key_id": key_id, "key_label": label}
            rows = {"memories": len(ids), "memory_ids": ids[:MEMORIES_SHOWN], "relationships": len(related)}
            found.append(Widening.parse(who | rows | {"terms": terms if key_id else [*terms, THROUGH_A_KEY]}))
    return found
