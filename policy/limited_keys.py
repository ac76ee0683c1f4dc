"""What a limited key may do at all. It is refused whatever is not named here, so a new feature starts closed.

Add a name only if its use case reads rows through `open_view` alone, and answers with no record that could tell of a
hidden row.
"""

from collections.abc import Iterable

from ..model.actor import Actor
from ..model.base import Json
from ..model.errors import Forbidden

_FIELDS = """
    Get Aggregate Explore memory relationship memories relationships searchMemories findSimilar searchRelationships
    queryMemories recall explain me sharedWithMe viewAs visibility checkDisclosure actions notifications
    markNotificationsRead exportMemories documents document templates template validateMemory preferences
    preferenceSchema updatePreference updatePreferences dismissTemplateSuggestion pendingConfirmations confirm deny
    createMemory createMemories addMessages updateMemory revertMemory deleteMemory restoreMemory createRelationship
    updateRelationship deleteRelationship restoreRelationship addDocument deleteDocument restoreDocument
    updateMemories deleteMemories restoreMemories memoryChanged notificationAdded spaces
"""
_TOOLS = """
    search_memory find_similar search_relationship query_memory recall view_as explain_visibility check_disclosure
    get_history get_notifications list_documents list_templates validate_memory get_preferences update_preferences
    set_preference dismiss_template_suggestion confirm deny create_memory add_messages update_memory revert_memory
    delete_memory restore_memory create_relationship update_relationship delete_relationship add_document
    delete_document restore_document list_spaces
"""
_ROUTES = "/graphql /mcp /documents /sign-out /v1/graphql /v1/graphql/batch /v1/schema /v1/schema/{name}"
_OBJECT_ROUTES = """
    /v1/objects /v1/objects/validate /v1/objects/{id} /v1/objects/{name}/{id} /v1/objects/{id}/references/{property}
    /v1/objects/{name}/{id}/references/{property} /v1/batch/objects /v1/batch/references /v1/schema/{name}/shards
    /v1/nodes
"""
OPEN = frozenset(
    [*_FIELDS.split(), *_OBJECT_ROUTES.split(), *(f"remember_{name}" for name in _TOOLS.split()), *_ROUTES.split()]
)
OPEN_PREFERENCES = ("templates.", "search.", "display.")


def is_open_to(actor: Actor, name: str) -> bool:
    """`name` is that of a root field or a tool, or a route's path."""
    return actor.limits is None or name in OPEN


def require_open_to(actor: Actor, name: str) -> None:
    if not is_open_to(actor, name):
        raise Forbidden(f"A limited key cannot use {name}. The person can, in the console.")


def require_may_prefer(actor: Actor, paths: Iterable[str]) -> None:
    for path in paths:
        if actor.limits and not path.startswith(OPEN_PREFERENCES):
            raise Forbidden(f"A limited key cannot change {path}. The person can, in the console.")


def with_key_tag(actor: Actor, fields: Json) -> Json:
    """The fields of a new row. A key that is limited to some tags gives it the first, and so sees what it makes."""
    tags = fields.get("tags") or []
    if not actor.limits or not actor.limits.allowed_tags or actor.limits.allowed_tags[0] in tags:
        return fields
    return fields | {"tags": [*tags, actor.limits.allowed_tags[0]]}
