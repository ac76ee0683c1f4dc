"""Making a space, and who is in it."""

from collections.abc import Sequence

from ...model.base import Json, new_space_id
from ...model.errors import BadInput, Forbidden, LimitExceeded, NotFound, quoted
from ...model.space import Membership, Space, SpaceInput, SpaceRole
from ...policy.editing import require_admin
from ...policy.view import no_access
from ...stores import paths
from ...stores.records import Expect, RecordWrite, retrying
from ..access.attribution import attribution
from ..access.audit import audited
from ..access.memberships import joined_spaces, members_guard, memberships_in, stored_membership
from ..access.reauthorize import recheck_if_slow
from ..access.views import open_view, preferences_of
from ..commit.change_set import ChangeSet
from ..commit.confirmations import Outcome, author_of
from ..commit.history import entries_for
from ..core.context import RequestContext
from ..core.locks import version_guard
from ..core.notifications import notification_write
from .consent import require_person
from .listing import open_space, space_of

INVITE, JOIN = "invite_to_space", "join_space"
MAX_SPACES = 50  # Every search reads them all.
MAX_MEMBERS = 400  # Deleting a space ends every role in one commit.


def membership_write(member: Membership) -> RecordWrite:
    path = paths.MEMBERS(member.space_id, member.accessor_user_id)
    is_kept = member.role or member.has_been_member
    return RecordWrite(path, member.to_json() if is_kept else None, is_urgent=member.role is None)


def ended(member: Membership) -> Membership:
    return member.model_copy(update=dict.fromkeys(("role", "joined_at", "invited_by", "invited_at")))


async def _begin(ctx: RequestContext, space_id: str) -> RecordWrite:
    ctx.require_writable()
    guard = await members_guard(ctx.services.records, space_id)
    ctx.cache.clear()
    return guard


async def _store(ctx: RequestContext, action: str, member: Membership, along: Sequence[RecordWrite]) -> None:
    """It goes into the space's log of actions, and into the audit trail of whoever did it."""
    await recheck_if_slow(ctx)
    space_id, user_id = member.space_id, member.accessor_user_id
    author, approver = await author_of(ctx, list(along))
    reason = f"{user_id}: {member.role or 'no role'}"
    change = ChangeSet(space_id, action, reason=reason)
    entries = await entries_for(ctx, change, attribution(author, space_id, approver), author.channel)
    about: Json = {"accessor_user_id": user_id, "reason": f"{reason} in {space_id}"}
    if not author.owns_every_tenant:  # A user may have a backend's name.
        entries += await audited(ctx, ctx.tenant, action, by=attribution(author, ctx.tenant, approver), **about)
    await ctx.services.records.commit([membership_write(member), *along, *entries])
    ctx.views_used.pop(space_id, None)  # The request itself may have changed its actor's role.
    ctx.cache.clear()


async def _room_for_one_more(ctx: RequestContext) -> RecordWrite:
    guard = await version_guard(ctx.services.records, ctx.tenant, "spaces")
    if len(await joined_spaces(ctx)) >= MAX_SPACES:
        raise LimitExceeded(f"A user may be in {MAX_SPACES} spaces. Leave one first.", limit="spaces")
    return guard


def _require_an_admin_stays(members: Sequence[Membership], changed: Membership) -> None:
    admins = [each.accessor_user_id for each in members if each.is_admin]
    if admins == [changed.accessor_user_id] and not changed.is_admin:
        who = quoted(changed.accessor_user_id)
        raise BadInput(f"{who} is the space's last admin. Make another member an admin first, or delete the space.")


async def create_space(ctx: RequestContext, input: SpaceInput) -> Space:
    ctx.require_writable()
    names = {"space_id": new_space_id(), "space_name": input.name, "accessor_user_id": ctx.actor.user_id}
    first = Membership(**names, role=SpaceRole.admin, joined_at=ctx.timestamp, has_been_member=True)
    space = RecordWrite(paths.SPACES(first.space_id), {"name": input.name, "created_at": ctx.timestamp}, Expect.ABSENT)

    async def attempt() -> None:
        await _store(ctx, "create_space", first, [space, await _room_for_one_more(ctx)])

    await retrying(attempt)
    return space_of(first)


async def _invitation_notice(ctx: RequestContext, invited: Membership) -> list[RecordWrite]:
    """It leaves out the space's name: an agent may read it, and its user has agreed to nothing yet."""
    user_id, inviter = invited.accessor_user_id, ctx.actor.user_id
    if not (await preferences_of(ctx, user_id)).notifications.access_requests:
        return []
    message = f"{inviter} invites you to a space, as {invited.role}."
    details = {"space_id": invited.space_id, "invited_by": inviter, "role": invited.role}
    return [notification_write(user_id, "space_invitation", message, ctx.timestamp, **details)]


async def _invite(ctx: RequestContext, space_id: str, user_id: str, role: SpaceRole, *along: RecordWrite) -> Outcome:
    writes = [*along, await _begin(ctx, space_id)]
    require_admin(await open_view(ctx, space_id), "invite someone or change a role")
    name, members = (await open_space(ctx, space_id)).name, await memberships_in(ctx.services.records, space_id)
    stranger = Membership(space_id=space_id, space_name=name, accessor_user_id=user_id)
    before = next((each for each in members if each.accessor_user_id == user_id), stranger)
    if not before.role and sum(bool(each.role) for each in members) >= MAX_MEMBERS:
        raise LimitExceeded(f"A space may have {MAX_MEMBERS} members and invitations.", limit="members")
    offer = {} if before.joined_at else {"invited_by": ctx.actor.user_id, "invited_at": ctx.timestamp}
    after = before.model_copy(update={"role": role, **offer})
    _require_an_admin_stays(members, after)
    effect = f"let {quoted(user_id)} read all of the space {quoted(name)}, as {role}"
    await require_person(ctx, INVITE, {"space_id": space_id, "user_id": user_id, "role": role}, effect)
    await _store(ctx, INVITE, after, writes if before.role else [*writes, *await _invitation_notice(ctx, after)])
    state = f"has the role {role} now" if before.joined_at else f"is invited as {role}, and has yet to join"
    return Outcome(success=True, message=f"{quoted(user_id)} {state}.", action=INVITE)


async def invite(ctx: RequestContext, space_id: str, user_id: str, role: SpaceRole) -> Outcome:
    """A member gets the role at once. The answer is the same whether or not the user exists."""
    return await retrying(lambda: _invite(ctx, space_id, user_id, role))


async def confirm_invitation(ctx: RequestContext, payload: Json, consume: RecordWrite) -> Outcome:
    return await _invite(ctx, payload["space_id"], payload["user_id"], SpaceRole(payload["role"]), consume)


async def _require_inviter_is_admin(ctx: RequestContext, invited: Membership) -> None:
    """Or else an admin who is removed could leave a way back in. A backend that invites was never a member."""
    inviter = invited.invited_by and await stored_membership(ctx.services.records, invited.space_id, invited.invited_by)
    if inviter and inviter.has_been_member and not inviter.is_admin:
        raise Forbidden("Whoever invited you is no longer an admin of that space. Ask one who is to invite you again.")


async def _join(ctx: RequestContext, space_id: str, *along: RecordWrite) -> Space:
    guard = await _begin(ctx, space_id)
    member = await stored_membership(ctx.services.records, space_id, ctx.actor.user_id)
    if not (member and member.role):
        raise no_access(space_id)
    if member.joined_at:
        await ctx.services.records.commit(along)
        return space_of(member)
    await _require_inviter_is_admin(ctx, member)
    room = await _room_for_one_more(ctx)
    inviter = f", to which {quoted(member.invited_by)} invited you" if member.invited_by else ""
    effect = f"join the space {space_id}{inviter}. What its members write would then be in your agents' searches"
    await require_person(ctx, JOIN, {"space_id": space_id}, effect)
    joined = member.model_copy(update={"joined_at": ctx.timestamp, "has_been_member": True})
    await _store(ctx, JOIN, joined, [*along, guard, room])
    return space_of(joined)


async def join(ctx: RequestContext, space_id: str) -> Space:
    return await retrying(lambda: _join(ctx, space_id))


async def confirm_joining(ctx: RequestContext, payload: Json, consume: RecordWrite) -> Outcome:
    space = await _join(ctx, payload["space_id"], consume)
    return Outcome(success=True, message=f"You are in the space {quoted(space.name)}.", action=JOIN)


async def remove(ctx: RequestContext, space_id: str, user_id: str) -> Outcome:
    """Ends a membership or an invitation: one's own, or for an admin anyone's. What they wrote stays."""
    is_own = user_id == ctx.actor.user_id
    action = "leave_space" if is_own else "remove_from_space"

    async def attempt() -> None:
        guard = await _begin(ctx, space_id)
        if not is_own:
            require_admin(await open_view(ctx, space_id), "remove someone")
        members = await memberships_in(ctx.services.records, space_id)
        if not (member := next((each for each in members if each.accessor_user_id == user_id and each.role), None)):
            raise no_access(space_id) if is_own else NotFound(f"{quoted(user_id)} is not in that space, nor invited.")
        _require_an_admin_stays(members, ended(member))
        await _store(ctx, action, ended(member), [guard])

    await retrying(attempt)
    return Outcome(success=True, message=f"{quoted(user_id)} is out of the space.", action=action)
