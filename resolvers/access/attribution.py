"""Who did something, as history, the audit trail and waiting requests all record it."""

from ...model.actor import Actor
from ...model.base import Model, TenantId, UserId
from ...policy.view import owns


class Attribution(Model):
    """Who acted, and with what credential."""

    actor_id: TenantId
    """The user whose credential did it, or a space's id for the server's own work on it."""
    by_agent: bool = False
    """Whether it was an agent's doing, even if the person then approved it."""
    key_id: str | None = None
    """The key that was used, if it was one of yours or a backend's."""
    key_label: str | None = None
    """What that key was called at the time."""
    approved_by: UserId | None = None
    """The person who said yes, if an agent had to ask."""


def attribution(actor: Actor, tenant: str, approved_by: str | None = None) -> Attribution:
    """For the records of `tenant`, whose owner is not told what other users call their keys."""
    key = {"key_id": actor.key_id, "key_label": actor.key_label} if actor.is_service or owns(actor, tenant) else {}
    return Attribution(actor_id=actor.user_id, by_agent=actor.is_agent, approved_by=approved_by, **key)
