"""One search over everything."""

from typing import Annotated

from ...model.base import Unit
from ...model.recall import DOCUMENT_LIMIT, DOCUMENT_THRESHOLD, VOLATILE_LIMIT, HitCount, RecallHit
from ...resolvers.core.context import RequestContext
from ...resolvers.search import federated
from ..declare import query


@query()
async def recall(
    ctx: RequestContext,
    query: Annotated[str, "What you want to know."],
    limit: Annotated[HitCount | None, "The most memories. The default is your `search.default_limit`."] = None,
    document_limit: Annotated[HitCount, "The most passages of documents. The default is 5."] = DOCUMENT_LIMIT,
    document_threshold: Annotated[Unit, "The least relevance of a passage. The default is 0.6."] = DOCUMENT_THRESHOLD,
    volatile_limit: Annotated[HitCount, "The most volatile records. The default is 5."] = VOLATILE_LIMIT,
) -> list[RecallHit]:
    """Searches your own memories, documents and volatile records together."""
    return await federated.recall(ctx, query, limit, document_limit, document_threshold, volatile_limit)
