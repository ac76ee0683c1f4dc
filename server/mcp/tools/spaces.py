"""Spaces, and publishing to them. The search tools cover them, and remember_create_memory writes to them."""

from typing import Literal

from ....model.base import Label, Model, UserId
from ....model.errors import BadInput
from ....model.space import Space, SpaceInput, SpaceInvitation, SpaceMember, SpaceRole
from ....resolvers.commit.confirmations import Confirmation, Outcome
from ....resolvers.core.context import RequestContext
from ....resolvers.spaces import deleting, listing, members, publishing
from ....resolvers.spaces.finding import space_called
from ..declare import tool
from ..models import MemoryId


class NoArguments(Model):
    pass


class ListedSpace(Space):
    members: list[SpaceMember]


class Spaces(Model):
    spaces: list[ListedSpace]
    invitations: list[SpaceInvitation] | None = None


@tool(read_only=True)
async def list_spaces(ctx: RequestContext, args: NoArguments) -> Spaces:
    """Lists spaces (memories that a team shares) and invitations."""
    joined = [
        ListedSpace(**dict(each), members=await listing.members_of(ctx, each.id)) for each in await listing.spaces(ctx)
    ]
    return Spaces(spaces=joined, invitations=None if ctx.actor.limits else await listing.invitations(ctx) or None)


class _InSpace(Model):
    space: Label
    """Name or id."""


class ManageArguments(_InSpace):
    action: Literal["create", "invite", "join", "leave", "remove", "delete"]
    """What to do."""
    user_id: UserId | None = None
    """Whom to invite or remove."""
    role: SpaceRole | None = None
    """For invite."""


class SpaceOutcome(Outcome):
    space_id: str | None = None


@tool(destructive=True)
async def manage_space(ctx: RequestContext, args: ManageArguments) -> SpaceOutcome | Confirmation:
    """Makes or deletes a space, or changes who is in it."""
    if args.action == "create":
        made = await members.create_space(ctx, SpaceInput.parse({"name": args.space}))
        return SpaceOutcome(success=True, message="The space is made.", space_id=made.id)
    id = await space_called(ctx, args.space)
    match args:
        case ManageArguments(action="delete"):
            return await deleting.ask_to_delete(ctx, id)
        case ManageArguments(action="join"):
            await members.join(ctx, id)
            outcome = Outcome(success=True, message="You are in the space.")
        case ManageArguments(action="leave"):
            outcome = await members.remove(ctx, id, ctx.actor.user_id)
        case ManageArguments(action="remove", user_id=str(user_id)):
            outcome = await members.remove(ctx, id, user_id)
        case ManageArguments(action="invite", user_id=str(user_id), role=SpaceRole() as role):
            outcome = await members.invite(ctx, id, user_id, role)
        case _:
            raise BadInput("To remove someone, give `user_id`. To invite them, give `role` too.")
    return SpaceOutcome(**dict(outcome), space_id=id)


class PublishArguments(_InSpace):
    memory_id: MemoryId
    retract: bool = False
    """Remove the copy instead."""


@tool(destructive=True)
async def publish_memory(ctx: RequestContext, args: PublishArguments) -> Outcome:
    """Copies a memory to a space, once the person agrees."""
    space_id = await space_called(ctx, args.space)
    if args.retract:
        return await publishing.retract(ctx, args.memory_id, space_id)
    copy = await publishing.publish(ctx, args.memory_id, space_id)
    return Outcome(success=True, message="It is published.", memory_id=copy["id"])
