"""What a user may know of spaces: their own, who is in those, and their invitations."""

from ...model.built_in import MEMORY
from ...model.space import Membership, Space, SpaceInvitation, SpaceMember
from ...policy.rewrite import scope_of
from ...policy.view import no_access
from ..access.memberships import joined_spaces, membership, memberships_in, memberships_of
from ..access.views import open_view
from ..core.context import RequestContext


def space_of(member: Membership) -> Space:
    return Space.model_validate({"id": member.space_id, "name": member.space_name, "role": member.role})


async def open_space(ctx: RequestContext, space_id: str) -> Space:
    if member := await membership(ctx, space_id):
        return space_of(member)
    raise no_access(space_id)


async def spaces(ctx: RequestContext) -> list[Space]:
    return [space_of(each) for each in await joined_spaces(ctx)]


async def members_of(ctx: RequestContext, space_id: str) -> list[SpaceMember]:
    """Only an admin is told who is invited."""
    view = await open_view(ctx, space_id)
    members = [
        SpaceMember(user_id=each.accessor_user_id, role=each.role, invited_by=each.invited_by, joined_at=each.joined_at)
        for each in await memberships_in(ctx.services.records, space_id)
        if each.role and (each.joined_at or view.is_in_charge)
    ]
    ctx.count_rows(len(members))
    return members


async def memory_count(ctx: RequestContext, space_id: str) -> int:
    return await ctx.services.index.count(scope_of(await open_view(ctx, space_id), MEMORY))


async def invitations(ctx: RequestContext) -> list[SpaceInvitation]:
    """Oldest first."""
    found = [
        SpaceInvitation.model_validate(
            each.to_json() | {"name": None if ctx.actor.is_agent else each.space_name}, extra="ignore"
        )
        for each in await memberships_of(ctx.services.records, ctx.actor.user_id)
        if each.is_invitation
    ]
    return sorted(found, key=lambda each: each.invited_at.removesuffix("Z"))
