"""The vectors of a collection: the server's model's, or ones that callers bring, of one length for each class."""

from collections.abc import Sequence
from weakref import WeakKeyDictionary

from ...model.collection import Collection
from ...model.errors import BadInput
from ...model.rows import Vector
from ...stores import paths
from .embedding import expected_dimensions, require_length, row_vectors, stored_dimensions
from .services import Services


class _Lengths(WeakKeyDictionary[Collection, int]):
    """One that is set never changes."""


def uses_model(services: Services, collection: Collection) -> bool:
    """Whether its vectors are in the space of the store's memories."""
    return not collection.is_declared or (collection.has_vectorizer and services.embedder.reads_text)


async def vector_length(services: Services, collection: Collection) -> int | None:
    """None until a vector has been stored."""
    if uses_model(services, collection):
        return await stored_dimensions(services, fresh=False)
    known = services.state.of(_Lengths)
    if collection not in known and (record := await services.records.get(paths.CLASS_VECTORS(collection.name))):
        known[collection] = record.data["length"]
    return known.get(collection)


async def expected_length(services: Services, collection: Collection) -> int | None:
    """What a vector that is brought must have."""
    return await (
        expected_dimensions(services) if uses_model(services, collection) else vector_length(services, collection)
    )


def require_length_of(services: Services, collection: Collection, vector: Vector, length: int | None) -> None:
    if not collection.is_declared:
        require_length(vector, length)
    elif length not in (None, len(vector)):
        advice = " To bring your own, declare the class with the vectorizer `none`." * uses_model(services, collection)
        raise BadInput(f"The vector has {len(vector)} numbers, and those of {collection} have {length}.{advice}")


async def vectors_to_store(
    services: Services, collection: Collection, texts: Sequence[str], given: Sequence[Vector | None]
) -> list[Vector | None]:
    """Each row's vector: the one given, or else its text's if the collection has a vectorizer."""
    if uses_model(services, collection):
        return await row_vectors(services, texts, given)
    if present := [vector for vector in given if vector is not None]:
        if await vector_length(services, collection) is None:
            first = {"length": len(present[0])}
            await services.records.update(paths.CLASS_VECTORS(collection.name), lambda stored: stored or first)
        length = await vector_length(services, collection)
        for vector in present:
            require_length_of(services, collection, vector, length)
    return list(given)
