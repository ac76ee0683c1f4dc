"""What a user is told about: who was blocked, who asks for access, what is due."""

from pydantic import Field

from ...model.base import JsonObject, Model, Time
from ...model.times import ordered_id
from ...stores import paths
from ...stores.records import RecordWrite


class Notification(Model):
    """Something that you should know."""

    id: str
    """Its id. Later ones sort higher."""
    kind: str
    """What it is about, such as trust_violation, access_request or memory_reminder."""
    message: str
    """What happened, in a sentence."""
    details: JsonObject = Field(default_factory=dict)
    """The users and memories that it names."""
    created_at: Time
    """When it happened."""
    read_at: Time | None = None
    """When you marked it as read."""


def notification_write(user_id: str, kind: str, message: str, at: str, **details: object) -> RecordWrite:
    """To be stored along with whatever it tells of. The caller checks the user's preference for this kind."""
    data = {"kind": kind, "message": message, "created_at": at, "details": details}
    return RecordWrite(paths.NOTIFICATIONS(user_id, ordered_id()), data)
