"""Learning from web searches."""

from ....model.learning import Learned, WebSearchInput
from ....resolvers.core.context import RequestContext
from ....resolvers.ingest import learning
from ..declare import tool


@tool(idempotent=True, open_world=True)
async def learn_from_search(ctx: RequestContext, args: WebSearchInput) -> Learned:
    """Call it after a web search, with the query and its results.

    Weather, news and prices are cached for remember_recall, and weather or news is fetched on a schedule from then on.
    """
    return await learning.learn_from_search(ctx, args)
