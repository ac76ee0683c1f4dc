"""A space: a tenant that several users share, each in a role."""

from enum import StrEnum
from typing import Annotated

from pydantic import AfterValidator, StringConstraints

from .base import Identifier, Model, Time, UserId, is_space_id
from .errors import quoted


def _space_id(text: str) -> str:
    if not is_space_id(text):
        raise ValueError(f"{quoted(text)} is not a space's id. List your spaces to get it")
    return text


def _one_line(text: str) -> str:
    return " ".join(text.split())


SpaceId = Annotated[str, AfterValidator(_space_id), Identifier]
SpaceName = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=100), AfterValidator(_one_line)
]


class SpaceRole(StrEnum):
    """A reader sees every live memory. A writer also adds memories, and changes their own. An admin changes anyone's,
    pins, and decides who is a member."""

    reader = "reader"
    writer = "writer"
    admin = "admin"


class SpaceInput(Model):
    """A new space."""

    name: SpaceName
    """What its members call it."""


class Membership(Model):
    """The record of one user in one space. It outlasts their role, because what they wrote there does."""

    space_id: SpaceId
    space_name: str
    accessor_user_id: UserId
    role: SpaceRole | None = None
    """What they have, or are offered. None once they have left."""
    invited_by: UserId | None = None
    invited_at: Time | None = None
    joined_at: Time | None = None
    """None unless they are a member now."""
    has_been_member: bool = False

    @property
    def is_invitation(self) -> bool:
        return bool(self.role and not self.joined_at)

    @property
    def is_admin(self) -> bool:
        return bool(self.joined_at) and self.role is SpaceRole.admin


class Space(Model):
    """Memories that a team writes and searches together."""

    id: SpaceId
    """Its id, which is a tenant."""
    name: str
    """What its members call it."""
    role: SpaceRole
    """Your role in it."""


class SpaceMember(Model):
    """Someone who is in a space, or is invited to it."""

    user_id: UserId
    """Who."""
    role: SpaceRole
    """The role that they have, or are offered."""
    invited_by: UserId | None = None
    """Who invited them, or null for whoever made the space."""
    joined_at: Time | None = None
    """When they joined, or null while they are only invited."""


class SpaceInvitation(Model):
    """An offer to join a space. `joinSpace` accepts it, and `leaveSpace` declines it."""

    space_id: SpaceId
    """The space."""
    name: str | None = None
    """Its name. That is a stranger's text, so an agent is not told."""
    role: SpaceRole
    """The role that you are offered."""
    invited_by: UserId | None = None
    """Who invited you."""
    invited_at: Time
    """When."""
