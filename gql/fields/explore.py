"""`Explore`."""

from ...model.base import Json, Model
from ...resolvers.core.context import RequestContext
from ...resolvers.query import querying
from ..declare import Argument, Query, Selected, weaviate_field
from ..weaviate.arguments import near_arguments
from ..weaviate.declared import require_cosine
from ..weaviate.numbers import certainty, shortest
from ..weaviate.queries import explore_query


class ExploreObj(Model):
    """A memory, a relationship or an object that is near the search."""

    beacon: str
    """Its address: weaviate://localhost/CLASS/ID."""
    className: str
    """Its class, such as Memory."""
    distance: float
    """The distance."""
    certainty: float
    """1 - distance / 2."""


ARGUMENTS = near_arguments("Explore") | {
    "limit": Argument(int, "The most hits. The default is 20."),
    "offset": Argument(int, "How many hits to skip."),
}
DESCRIPTION = "Searches your own rows of every class together, by vector."


@weaviate_field(Query, "Explore", list[ExploreObj] | None, DESCRIPTION, ARGUMENTS)
async def explore(ctx: RequestContext, arguments: Json, selected: Selected) -> list[ExploreObj]:
    found = await querying.explore(ctx, explore_query(arguments, ctx.services.limits))
    if found and "certainty" in selected:
        require_cosine(found[0][0])
    return [
        ExploreObj(
            beacon=f"weaviate://localhost/{collection}/{hit.id}",
            className=collection.class_name,
            distance=shortest(hit.distance or 0.0),
            certainty=certainty(hit.distance or 0.0),
        )
        for collection, hit in found
    ]
