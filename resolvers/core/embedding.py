"""Vectors for rows and for queries, all from the one model that the store has recorded."""

import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from ...model.base import Json
from ...model.errors import BadInput, Unavailable
from ...model.rows import Vector
from ...stores import paths
from ...stores.embedder import Embedder, Progress, StoredVectors, WrongModel
from .query_deadline import in_time
from .services import Services

RECHECK_SECONDS = 5


@dataclass
class _Dimensions:
    value: int | None = None
    read_at: float = 0.0


def _require_same_model(services: Services, recorded: Json) -> None:
    name = services.embedder.name
    if recorded.get("reindexing"):  # The vectors are of two models, so going back to the earlier one would not help.
        raise WrongModel(
            f"Embedding the store again, with the model {recorded['model']}, has not finished. If it is still running, "
            "wait. If it was stopped, run `remember reindex` again, with the model that the server is to use."
        )
    if recorded["model"] != name:
        raise WrongModel(
            f"This store's vectors were made by the model {recorded['model']}, and the model now set is {name}. "
            "Set REMEMBER_EMBEDDING_MODEL back, or run `remember reindex` to embed everything again."
        )


def model_record(embedder: Embedder, dimensions: int) -> Json:
    revision = {"revision": embedder.revision} if embedder.revision else {}
    return {"model": embedder.name, "dimensions": dimensions} | revision


async def stored_dimensions(services: Services, fresh: bool = True) -> int | None:
    """The length of the store's vectors, if it has any. Refuses a model other than the one that made them."""
    known = services.state.of(_Dimensions)
    if fresh or known.value is None or time.monotonic() - known.read_at > RECHECK_SECONDS:
        known.value = None
        if not (record := await services.records.get(paths.EMBEDDING_MODEL())):
            services.embedder.match(None)
            return None
        _require_same_model(services, record.data)
        services.embedder.match(StoredVectors(record.data["dimensions"], record.data.get("revision")))
        known.value, known.read_at = record.data["dimensions"], time.monotonic()
    return known.value


async def load_model(services: Services) -> None:
    """Loads the files that the store's vectors were made by. A store that cannot say so yet is asked again later."""
    with suppress(Unavailable):
        await stored_dimensions(services)
    await services.embedder.load()


def require_length(vector: Vector, dimensions: int | None) -> None:
    if dimensions is not None and len(vector) != dimensions:
        raise BadInput(f"The vector has {len(vector)} numbers, and this store's vectors have {dimensions}.")


async def expected_dimensions(services: Services) -> int | None:
    """The length that a caller's vector must have. With the model `none`, the first vector stored sets it."""
    dimensions = await stored_dimensions(services)
    if dimensions is None and services.embedder.reads_text:
        return len((await services.embedder.embed_documents(["length"]))[0])
    return dimensions


async def query_vectors(services: Services, texts: Sequence[str]) -> Vector:
    await stored_dimensions(services, fresh=False)
    return await in_time(services, services.embedder.embed_queries(texts))


async def row_vectors(
    services: Services, texts: Sequence[str], given: Sequence[Vector | None], progress: Progress | None = None
) -> list[Vector | None]:
    """Each row's vector: the one given, or else its text's. With the model `none`, a row may have none."""
    vectors = list(given)
    missing = [number for number, vector in enumerate(vectors) if vector is None]
    dimensions = await (stored_dimensions(services) if len(missing) == len(vectors) else expected_dimensions(services))
    if missing and services.embedder.reads_text:
        made = await services.embedder.embed_documents([texts[number] for number in missing], progress)
        for number, vector in zip(missing, made, strict=True):
            vectors[number] = vector
    if present := [vector for vector in vectors if vector is not None]:
        for vector in present:
            require_length(vector, dimensions or len(present[0]))
        if services.embedder.reads_text or dimensions is None:  # The store may have changed while the model worked.
            recorded = await stored_dimensions(services) or await _record_model(services, len(present[0]))
            require_length(present[0], recorded)
    return vectors


async def _record_model(services: Services, dimensions: int) -> int | None:
    ours = model_record(services.embedder, dimensions)
    await services.records.update(paths.EMBEDDING_MODEL(), lambda recorded: recorded or ours)
    return await stored_dimensions(services)
