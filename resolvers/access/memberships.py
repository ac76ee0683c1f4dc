"""Reads who is in which space. Nothing is kept between requests, so a removal holds from the next one."""

from ...model.space import Membership, SpaceRole
from ...stores import paths
from ...stores.records import RecordStore, RecordWrite
from ..core.context import RequestContext
from ..core.locks import version_guard


class _Joined(dict[tuple[str, str | None], Membership | None]):
    """By space and user. A backend is no user."""


async def memberships_of(records: RecordStore, user_id: str) -> list[Membership]:
    """With the user's invitations, and the spaces that they have left."""
    found = await records.find(paths.MEMBERS.name, "accessor_user_id", "==", user_id)
    return [Membership.model_validate(record.data) for record in found]


async def memberships_in(records: RecordStore, space_id: str) -> list[Membership]:
    """With the space's invitations, and the members who have left."""
    return [Membership.model_validate(record.data) for record in await records.children(paths.MEMBERS(space_id))]


async def stored_membership(records: RecordStore, space_id: str, user_id: str) -> Membership | None:
    record = await records.get(paths.MEMBERS(space_id, user_id))
    return Membership.model_validate(record.data) if record else None


async def _of_a_backend(ctx: RequestContext, space_id: str) -> Membership | None:
    """A service key that acts for no user is an admin of every space."""
    record = await ctx.services.records.get(paths.SPACES(space_id))
    if not record or "due_at" in record.data:
        return None
    names = {"space_id": space_id, "space_name": record.data["name"], "accessor_user_id": ctx.actor.user_id}
    return Membership(**names, role=SpaceRole.admin, joined_at=record.data["created_at"])


async def membership(ctx: RequestContext, space_id: str) -> Membership | None:
    """The actor's, if they are a member now."""
    user_id = None if ctx.actor.owns_every_tenant else ctx.actor.user_id
    known, key = ctx.cache.of(_Joined), (space_id, user_id)
    if key not in known:
        stored = await (
            stored_membership(ctx.services.records, space_id, user_id) if user_id else _of_a_backend(ctx, space_id)
        )
        known[key] = stored if stored and stored.joined_at else None
    return known[key]


async def joined_spaces(ctx: RequestContext) -> list[Membership]:
    """The actor's, by name."""
    joined = [each for each in await memberships_of(ctx.services.records, ctx.actor.user_id) if each.joined_at]
    ctx.cache.of(_Joined).update({(each.space_id, each.accessor_user_id): each for each in joined})
    return sorted(joined, key=lambda each: (each.space_name.casefold(), each.space_id))


async def members_guard(records: RecordStore, space_id: str) -> RecordWrite:
    """Read it before a role, and store it with whatever that role allowed. Every change of a role moves it too."""
    return await version_guard(records, space_id, "members")
