"""What someone may change in a tenant that is not their own.

A grantee: the text of what they see, and nothing that decides who sees it. A member of a space: what their role allows.
"""

from collections.abc import Iterable

from ..model.collection import Collection
from ..model.errors import Forbidden
from ..model.rows import Row
from ..model.space import SpaceRole
from .view import Role, View

TEXT_FIELDS = ("title", "summary", "content", "structured_content")
PROMPT_FIELDS = (*TEXT_FIELDS, "speaker", "role")


def require_editable(view: View, field_names: Iterable[str]) -> None:
    if not view.is_grantee:
        return
    if view.access_level == "read":
        raise Forbidden("Your grant is for reading. Ask the owner for read_write access.")
    for name in field_names:
        if name not in TEXT_FIELDS:
            raise Forbidden(f"Only the owner may change `{name}`. Your grant covers {', '.join(TEXT_FIELDS)}.")


def require_writer(view: View) -> None:
    if view.role is Role.READER:
        raise Forbidden("You are a reader of that space. Ask one of its admins to make you a writer.")


def require_admin(view: View, attempt: str) -> None:
    if not view.is_in_charge:
        raise Forbidden(f"Only an admin of the space may {attempt}.")


def require_own(view: View, collection: Collection, row: Row, verb: str) -> None:
    """For a row of a space."""
    require_writer(view)
    if row.get(collection.policy.author or "") != view.actor_id:
        require_admin(view, f"{verb} {collection.noun} {row['id']}, which is not yours")


def require_member_may_write(view: View, collection: Collection, before: Row | None, after: Row) -> None:
    require_own(view, collection, before or after, "change")
    old = before or {}
    if bool(old.get("pinned")) != bool(after.get("pinned")):
        require_admin(view, "pin or unpin a memory")
    if old.get("pinned") and any(old.get(name) != after.get(name) for name in PROMPT_FIELDS):
        require_admin(view, "change the text of a pinned memory, which is in every member's prompt")
    moves = any(old.get(name) != after.get(name) for name in ("topic_key", "valid_from"))
    if moves and "topic_key" in after and after.get("author_role") == SpaceRole.admin:
        require_admin(view, "set the topic or the time of a memory that an admin wrote, as it replaces anyone's")


def authorship(view: View) -> Row:
    """What a new memory records of who wrote it."""
    return {"created_by": view.actor_id, "author_role": view.role.name.lower()} if view.is_member else {}


def is_published_by(user_id: str, row: Row) -> bool:
    """Whoever published a copy may always take it back, also after they have left the space."""
    return "published_from" in row and row["created_by"] == user_id
