"""A view: what one actor may see of one tenant, at one moment."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from enum import Enum, auto
from itertools import pairwise

from ..model.actor import Actor
from ..model.base import is_space_id
from ..model.errors import Forbidden
from ..model.grant import AccessLevel, Grant
from ..model.key_limits import KeyLimits
from ..model.space import SpaceRole
from ..model.times import parse_time

MAX_CHAIN_LENGTH = 5
ACCESS_ORDER: tuple[AccessLevel, ...] = ("read", "read_write", "admin")


class Role(Enum):
    OWNER = auto()
    GRANTEE = auto()
    # Those of a space's members
    READER = auto()
    WRITER = auto()
    ADMIN = auto()


@dataclass(frozen=True, slots=True)
class View:
    """A grantee's `grants` has their grant, then each one that it was passed on from.

    Every grant of that chain applies, so access that was passed on is never wider than its source. So do the
    `limits` of the actor's key, whatever their role.
    """

    actor_id: str
    tenant: str
    role: Role
    now: datetime
    grants: tuple[Grant, ...] = ()
    limits: KeyLimits | None = None
    trust_level: float = field(init=False)

    def __post_init__(self) -> None:
        if (self.role is Role.GRANTEE) != bool(self.grants):
            raise TypeError("A grantee's view needs a grant, and no other view has one.")
        object.__setattr__(self, "trust_level", min([grant.trust_level for grant in self.grants], default=1.0))

    @property
    def is_owner(self) -> bool:
        """For which rows it sees, ask `sees_every_row`."""
        return self.role is Role.OWNER

    @property
    def is_grantee(self) -> bool:
        """Only a grantee has fields withheld. A space holds nothing but what was written for its members."""
        return self.role is Role.GRANTEE

    @property
    def is_member(self) -> bool:
        return self.role in (Role.READER, Role.WRITER, Role.ADMIN)

    @property
    def is_in_charge(self) -> bool:
        """An owner, or a space's admin: they reach and change every row, be it deleted or expired."""
        return self.role in (Role.OWNER, Role.ADMIN)

    @property
    def reaches_trash(self) -> bool:
        """A writer does, for their own rows."""
        return self.is_in_charge or self.role is Role.WRITER

    @property
    def sees_every_row(self) -> bool:
        return self.is_in_charge and self.limits is None

    def limited_by(self, limits: KeyLimits | None) -> "View":
        if self.limits:
            raise TypeError("A view has the limits of one key.")
        return replace(self, limits=limits) if limits else self

    @property
    def expires_at(self) -> str | None:
        return min((grant.expires_at for grant in self.grants if grant.expires_at), key=parse_time, default=None)

    @property
    def access_level(self) -> AccessLevel:
        """A role in a space gives no say in any grant."""
        if self.is_member:
            return "read"
        return ACCESS_ORDER[min((ACCESS_ORDER.index(grant.access_level) for grant in self.grants), default=2)]


def home_tenant(actor: Actor) -> str:
    """The tenant that an actor's request is about when it names none."""
    return actor.user_id


def owns(actor: Actor, tenant: str) -> bool:
    """The one place that gives an actor the owner's role."""
    return tenant == home_tenant(actor) or (actor.owns_every_tenant and not is_space_id(tenant))


def owner_view(tenant: str, now: datetime) -> View:
    """What the user whose tenant it is sees."""
    return View(tenant, tenant, Role.OWNER, now)


def member_view(user_id: str, space_id: str, role: SpaceRole, now: datetime) -> View:
    return View(user_id, space_id, Role[role.name.upper()], now)


def view_through(tenant: str, chain: Sequence[Grant], now: datetime) -> View:
    """What a chain of grants would show, whether or not it holds."""
    return View(chain[0].accessor_user_id, tenant, Role.GRANTEE, now, tuple(chain))


def _passed_on(grant: Grant, source: Grant) -> bool:
    since = parse_time(source.admin_since or source.granted_at)
    return source.access_level == "admin" and since <= parse_time(grant.granted_at)


def chain_holds(tenant: str, chain: Sequence[Grant], now: datetime) -> bool:
    return (
        bool(chain)
        and chain[-1].granted_by == tenant
        and all(grant.in_force(now) for grant in chain)
        and all(_passed_on(grant, source) for grant, source in pairwise(chain))
    )


def grantee_view(tenant: str, sharing_is_on: bool, chain: Sequence[Grant], now: datetime) -> View | None:
    """The view that a chain of grants gives, if it gives one."""
    return view_through(tenant, chain, now) if sharing_is_on and chain_holds(tenant, chain, now) else None


def no_access(tenant: str) -> Forbidden:
    """One refusal for every cause, so that it does not tell whether the user or the space exists."""
    if is_space_id(tenant):
        return Forbidden("You are not in that space. One of its admins can invite you, and you then join it.")
    return Forbidden("You have no access to that tenant's memories. Ask its owner for a grant, or leave out `tenant`.")
