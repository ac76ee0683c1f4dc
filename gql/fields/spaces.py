"""Spaces, their members, and publishing to them."""

from typing import Annotated

from ...model.base import Id, UserId
from ...model.memory import Memory
from ...model.rows import Row
from ...model.space import Space, SpaceId, SpaceInput, SpaceInvitation, SpaceMember, SpaceRole
from ...resolvers.commit.confirmations import Confirmation, Outcome
from ...resolvers.core.context import RequestContext
from ...resolvers.spaces import deleting, listing, members, publishing
from ..arguments import MemoryId
from ..declare import field_of, mutation, query

WhichSpace = Annotated[SpaceId, "The space's id."]
Who = Annotated[UserId, "The user."]


@query()
async def spaces(ctx: RequestContext) -> list[Space]:
    """The spaces that you have joined, by name."""
    return await listing.spaces(ctx)


@query()
async def space_invitations(ctx: RequestContext) -> list[SpaceInvitation]:
    """The spaces that you are invited to and have not joined, oldest first."""
    return await listing.invitations(ctx)


@field_of(Space, "members")
async def space_members(ctx: RequestContext, parent: Space) -> list[SpaceMember]:
    """Its members, by id. An admin also gets those who are invited."""
    return await listing.members_of(ctx, parent.id)


@field_of(Space)
async def memory_count(ctx: RequestContext, parent: Space) -> int:
    """How many live memories you see in it."""
    return await listing.memory_count(ctx, parent.id)


@mutation()
async def create_space(ctx: RequestContext, input: Annotated[SpaceInput, "The space."]) -> Space:
    """Makes a space, with you as its admin."""
    return await members.create_space(ctx, input)


@mutation()
async def invite_to_space(
    ctx: RequestContext, space_id: WhichSpace, user_id: Who, role: Annotated[SpaceRole, "What they may do."]
) -> Outcome:
    """Invites a user, or changes a member's role. For an admin. An agent's call waits for the person."""
    return await members.invite(ctx, space_id, user_id, role)


@mutation()
async def join_space(ctx: RequestContext, space_id: WhichSpace) -> Space:
    """Accepts an invitation. Your searches then cover the space. An agent's call waits for the person."""
    return await members.join(ctx, space_id)


@mutation()
async def leave_space(ctx: RequestContext, space_id: WhichSpace) -> Outcome:
    """Leaves a space, or declines an invitation. What you wrote there stays. The last admin cannot leave."""
    return await members.remove(ctx, space_id, ctx.actor.user_id)


@mutation()
async def remove_from_space(ctx: RequestContext, space_id: WhichSpace, user_id: Who) -> Outcome:
    """Removes a member, or withdraws an invitation. For an admin. What they wrote stays."""
    return await members.remove(ctx, space_id, user_id)


@mutation()
async def delete_space(ctx: RequestContext, space_id: WhichSpace) -> Confirmation:
    """Asks to remove a space and all of its memories for good. For an admin, and only a person may `confirm`."""
    return await deleting.ask_to_delete(ctx, space_id)


@mutation(returns=Memory)
async def publish_memory(ctx: RequestContext, id: MemoryId, space_id: WhichSpace) -> Row:
    """Copies what a grantee could read of your memory to a space, or brings its copy up to date, and gives the copy.

    An agent's call waits for the person.
    """
    return await publishing.publish(ctx, id, space_id)


@mutation()
async def retract_memory(
    ctx: RequestContext,
    id: Annotated[Id, "Your memory's id, or with `space_id` that of its copy."],
    space_id: Annotated[SpaceId | None, "The space. By default, every one that has a copy."] = None,
) -> Outcome:
    """Removes a copy that you published, with its history, also from a space that you have left."""
    return await publishing.retract(ctx, id, space_id)
