"""Arguments that many fields share."""

from typing import Annotated

from ..model.base import Id, Line, QueryVariables, TenantId, UserId
from ..model.query import DeletedFilter

TENANT = (
    "Whose memories to use: your own by default, a space's, a user's who gave you a grant, or any for a service key."
)
DELETED = (
    "Whether to leave deleted rows out (the default), mix them in or show them alone. Not for a grantee or a reader."
)

Tenant = Annotated[TenantId | None, TENANT]
OwnOrSpace = Annotated[
    TenantId | None, "One of your spaces, in place of your own memories. Any user for a service key."
]
Deleted = Annotated[DeletedFilter, DELETED]
INCLUDE_EXPIRED = "Whether your own expired memories are among them. Nobody else's ever are."
MemoryId = Annotated[Id, "The memory's id."]
RelationshipId = Annotated[Id, "The relationship's id."]
Reason = Annotated[Line | None, "Why, for the record."]
Accessor = Annotated[UserId, "The other user."]
GraphQLText = Annotated[str, "The text of a query."]
Variables = Annotated[QueryVariables | None, "The values of its variables."]
OperationName = Annotated[str | None, "Which of its operations to use, if it has several."]
