"""`explain`."""

from ...model.base import Model
from ...resolvers.core.context import RequestContext
from ..arguments import GraphQLText, OperationName, Variables
from ..declare import query


class PolicyClause(Model):
    """One filter that the policy adds."""

    name: str
    """owner, class, trust, type, scope, blocks, members, key, deleted or expiry."""
    reason: str
    """Why it is there."""
    filter: str | None = None
    """The filter, as a `where` argument. It is null if it would show a grantee the owner's terms."""


class RewrittenField(Model):
    """What the policy does to one field."""

    path: str
    """The field's place in the answer, such as Get.Memory."""
    className: str
    """Memory or Relationship."""
    tenant: str
    """Whose rows it reads."""
    clauses: list[PolicyClause]
    """What is added. A row must pass every clause, and the caller's own filter."""
    where: str
    """The clauses that may be shown, joined with the caller's filter."""


class Explanation(Model):
    """A query as the policy rewrites it."""

    rewritten: str
    """The query with the policy in each `where` of `Get` and `Aggregate`, less the clauses that may not be shown."""
    fields: list[RewrittenField]
    """Each field that reads rows. A nested hop passes the same clauses again."""


@query()
async def explain(
    ctx: RequestContext, query: GraphQLText, variables: Variables = None, operation_name: OperationName = None
) -> Explanation:
    """Shows how the policy would rewrite a query for you, and why, without running it."""
    from .. import explanation  # It needs the finished schema, of which this field is a part.
    from ..parsing import Request

    return await explanation.explain(ctx, Request(query, variables or {}, operation_name))
