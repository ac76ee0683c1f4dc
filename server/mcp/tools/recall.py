"""One search over everything."""

from ....model.base import Model, Unit
from ....model.recall import DOCUMENT_LIMIT, DOCUMENT_THRESHOLD, VOLATILE_LIMIT, HitCount, RecallHit
from ....resolvers.core.context import RequestContext
from ....resolvers.search import federated
from ..declare import tool


class RecallArguments(Model):
    query: str
    """What you want to know."""
    limit: HitCount | None = None
    """The most memories. The default is the user's preference."""
    document_limit: HitCount = DOCUMENT_LIMIT
    """The most passages of documents."""
    document_threshold: Unit = DOCUMENT_THRESHOLD
    """The least relevance of a passage."""
    volatile_limit: HitCount = VOLATILE_LIMIT
    """The most volatile records."""


class Recalled(Model):
    hits: list[RecallHit]
    """What was found, each with where it came from and how fresh it is."""


@tool(read_only=True)
async def recall(ctx: RequestContext, args: RecallArguments) -> Recalled:
    """Searches the user's memories, documents, and cached weather, news and web results together.

    Try it before a web search. To filter memories, or to read another user's, use remember_search_memory.
    """
    return Recalled(hits=await federated.recall(ctx, **dict(args)))
