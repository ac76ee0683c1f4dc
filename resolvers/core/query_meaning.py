"""What a ranked search compares by meaning. While the model is away it has nothing, and goes by keywords."""

from dataclasses import dataclass

from ...model.errors import Unavailable
from ...model.rows import Vector
from ...stores.calibration import Relevance
from ...stores.embedder import WrongModel
from .context import RequestContext
from .embedding import query_vectors, stored_dimensions


@dataclass(frozen=True, slots=True, eq=False)
class QueryMeaning:
    vector: Vector
    relevance: Relevance


@dataclass
class _Outage:
    """One request waits for an absent model only once."""

    noticed: bool = False


async def query_meaning(ctx: RequestContext, text: str) -> QueryMeaning | None:
    """None with the model `none`, and with a warning while the model does not answer."""
    services, outage = ctx.services, ctx.cache.of(_Outage)
    if not services.embedder.reads_text or outage.noticed:
        return None
    await stored_dimensions(services, fresh=False)  # A fault of the record store is not the model's.
    try:
        [vector] = await query_vectors(services, [text])
        return QueryMeaning(vector, (await services.embedder.calibration()).relevance)
    except WrongModel:
        raise
    except Unavailable as fault:
        outage.noticed = True
        ctx.warn(f"This search went by keywords alone, so it may miss matches by meaning. {fault.message}")
        return None
