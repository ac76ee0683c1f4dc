"""What a ranked search compares by meaning. While the model is away it has nothing, and goes by keywords."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass

from ...model.errors import Unavailable
from ...model.rows import Vector
from ...stores.calibration import Relevance
from ...stores.embedder import Embedder, WrongModel
from .context import RequestContext
from .embedding import stored_dimensions
from .query_deadline import in_time

MULTILINGUAL_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


@dataclass(frozen=True, slots=True, eq=False)
class QueryMeaning:
    vector: Vector
    relevance: Relevance
    words: Mapping[str, Vector]


@dataclass
class _Outage:
    """One request waits for an absent model only once."""

    noticed: bool = False


@contextmanager
def model_may_be_away(ctx: RequestContext) -> Iterator[None]:
    """Turns an outage of the model into a warning."""
    try:
        yield
    except WrongModel:
        raise
    except Unavailable as fault:
        ctx.cache.of(_Outage).noticed = True
        ctx.warn(f"This search went by keywords alone, so it may miss matches by meaning. {fault.message}")


def warn_unreadable(ctx: RequestContext) -> None:
    ctx.warn(
        f"The embedding model {ctx.services.embedder.name} cannot read this text's script, so only its words were "
        "compared. To compare by meaning, the operator can set REMEMBER_EMBEDDING_MODEL to a multilingual model, "
        f"such as {MULTILINGUAL_MODEL}, and run `remember reindex`."
    )


async def _meaning(embedder: Embedder, text: str) -> QueryMeaning | None:
    """To tell whether the model reads a script also asks the model, so that has the same deadline."""
    if not await embedder.can_read(text):
        return None
    vectors = await embedder.embed_question(text)
    return QueryMeaning(vectors.whole, (await embedder.calibration()).relevance, vectors.words)


async def query_meaning(ctx: RequestContext, text: str) -> QueryMeaning | None:
    """None with the model `none`, and with a warning if the model does not answer or cannot read the text."""
    services, outage = ctx.services, ctx.cache.of(_Outage)
    if not services.embedder.reads_text or outage.noticed:
        return None
    await stored_dimensions(services, fresh=False)  # A fault of the record store is not the model's.
    with model_may_be_away(ctx):
        if meaning := await in_time(services, _meaning(services.embedder, text)):
            return meaning
        warn_unreadable(ctx)
    return None
