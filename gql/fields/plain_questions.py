"""Asking in plain English."""

from typing import Annotated

from ...model.base import Count, Model, Unit
from ...model.memory import Memory
from ...model.query import DeletedFilter
from ...policy.hints import Hint
from ...resolvers.core.context import RequestContext
from ...resolvers.search.natural_language import answering
from ..arguments import Deleted, Tenant
from ..declare import field_of, query
from ..question_text import plan_text
from .search import Filters


class PlainAnswer(Model):
    """The answer to a question in plain English."""

    memories: list[Memory]
    """Best first if the question has a topic, and otherwise newest first or as it asks."""
    count: int | None
    """How many memories match in all. Null when they were ranked by a topic, since that has no cut-off."""
    note: str | None
    """Says so if the question, or a phrase that looks like a filter, was only ranked by. Null otherwise."""
    withheld_low_trust: int
    """How many of your own most private memories were left out of `memories`."""
    hints: list[Hint]
    """Signs of memories above your trust level, if their owner's enforcement mode gives any."""


@field_of(PlainAnswer)
def graphql(parent: answering.Answer) -> str:
    """The query that the question was read as. It runs as it is, and finds the same memories."""
    return plan_text(parent.plan)


@query(returns=PlainAnswer)
async def query_memories(
    ctx: RequestContext,
    query: Annotated[str, 'Such as "recipes I saved near here last March" or "how many notes are tagged work".'],
    limit: Annotated[Count | None, "The most memories to give. The default is 5, or what the question says."] = None,
    min_relevance: Annotated[Unit | None, "Leaves out the memories that match a topic less well."] = None,
    filters: Filters = None,
    tenant: Tenant = None,
    deleted_filter: Deleted = DeletedFilter.exclude,
) -> answering.Answer:
    """Reads types, tags, dates, places and counts from a question, by rules and with no LLM, and answers it."""
    return await answering.query_memories(
        ctx, query, limit=limit, min_relevance=min_relevance, filters=filters, tenant=tenant, deleted=deleted_filter
    )
