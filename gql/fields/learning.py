"""Learning from web searches."""

from typing import Annotated

from ...model.learning import Learned, WebSearchInput
from ...resolvers.core.context import RequestContext
from ...resolvers.ingest import learning
from ..declare import mutation


@mutation()
async def learn_from_search(
    ctx: RequestContext, input: Annotated[WebSearchInput, "The search and its results."]
) -> Learned:
    """Caches a web search's short-lived results, schedules weather or news that it asked for, and may save its PDFs."""
    return await learning.learn_from_search(ctx, input)
