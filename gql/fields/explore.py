"""`Explore`."""

from ...model.base import Json, Model
from ...resolvers.core.context import RequestContext
from ...resolvers.query import querying
from ..declare import Argument, Query, weaviate_field
from ..weaviate.arguments import near_arguments
from ..weaviate.numbers import certainty, shortest
from ..weaviate.queries import explore_query


class ExploreObj(Model):
    """A memory or a relationship that is near the search."""

    beacon: str
    """Its address: weaviate://localhost/CLASS/ID."""
    className: str
    """Memory or Relationship."""
    distance: float
    """The cosine distance."""
    certainty: float
    """1 - distance / 2."""


ARGUMENTS = near_arguments("Explore") | {
    "limit": Argument(int, "The most hits. The default is 20."),
    "offset": Argument(int, "How many hits to skip."),
}
DESCRIPTION = "Searches your own memories and relationships together, by vector."


@weaviate_field(Query, "Explore", list[ExploreObj] | None, DESCRIPTION, ARGUMENTS)
async def explore(ctx: RequestContext, arguments: Json) -> list[ExploreObj]:
    return [
        ExploreObj(
            beacon=f"weaviate://localhost/{collection}/{hit.id}",
            className=collection.name,
            distance=shortest(hit.distance or 0.0),
            certainty=certainty(hit.distance or 0.0),
        )
        for collection, hit in await querying.explore(ctx, explore_query(arguments, ctx.services.limits))
    ]
