"""Which of an owner's limited keys would see more if their rows or preferences were changed."""

from collections.abc import Mapping, Sequence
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
from ..access.views import open_view
from ..core.context import RequestContext
from .change_set import RowChange
from .confirmations import MEMORIES_SHOWN, Widening
from .object_diff import shown_by_edits

Pairs = Sequence[tuple[Row, Row]]
Members = tuple[Mapping[str, Row], Mapping[str, Row]]
Privacy = tuple[PrivacyPreferences, PrivacyPreferences]
KeyViews = list[tuple[ApiKey, View]]


async def key_views(ctx: RequestContext, tenant: str) -> KeyViews:
    """A session is left out: it has the limits of its key, and ends with it.

    In a space they are the keys of the member who makes the change, as nobody else is asked about it.
    """
    user = replace(await open_view(ctx, tenant), limits=None) if is_space_id(tenant) else owner_view(tenant, ctx.now)
    keys = [key for key in await list_keys(ctx.services, user.actor_id) if not key.session]
    return [(key, user.limited_by(limits)) for key in keys if (limits := KeyLimits.of(key))]


def newly_shown(view: View, collection: Collection, pairs: Pairs, members: Members = ({}, {})) -> list[str]:
    """A key reaches the trash and what has expired, so to restore a row shows it nothing new."""
    test = everything_in(view, collection).filter
    return [new["id"] for old, new in pairs if matches(test, new, members[1]) and not matches(test, old, members[0])]


def key_widenings(
    views: KeyViews,
    memories: Pairs,
    relationships: Pairs,
    members: Members,
    rows: Sequence[RowChange],
    privacy: Privacy,
) -> list[Widening]:
    found = []
    for key, view in views:
        ids, related = newly_shown(view, MEMORY, memories), newly_shown(view, RELATIONSHIP, relationships, members)
        if (terms := shown_by_edits(view, rows) + wider_for_key(view, *privacy)) or ids or related:
            who = {"accessor_user_id": key.user_id, "key_id": key.id, "key_label": key.label}
            gains = {"memories": len(ids), "memory_ids": ids[:MEMORIES_SHOWN], "relationships": len(related)}
            found.append(Widening.parse(who | gains | {"terms": terms}))
    return found
