"""Turns a `near…` search into a vector. An anchor is looked up under the policy, so hidden and missing are alike."""

import numpy as np

from ...model.collection import Collection
from ...model.errors import BadInput, NotFound
from ...model.query import Anchor, Concepts, DeletedFilter, Move, Near
from ...model.rows import Vector
from ...policy.rewrite import scope_of
from ...policy.view import View
from ..core.class_vectors import require_length_of, vector_length
from ..core.context import RequestContext
from ..core.embedding import query_vectors


class QueryVectorResolver:
    """`kinds` are where an anchor that names no class is looked for."""

    def __init__(self, ctx: RequestContext, view: View, collections: list[Collection], deleted: DeletedFilter) -> None:
        self._services = ctx.services
        self._view = view
        self._collections = collections
        self._deleted = deleted

    async def vector(self, near: Near) -> Vector:
        if isinstance(near.target, Anchor):
            return await self._anchor(near.target)
        if isinstance(near.target, Concepts):
            return await self._concepts(near.target)
        lengths = [await vector_length(self._services, each) for each in self._collections]
        if len(near.target) not in lengths:
            require_length_of(self._services, self._collections[0], near.target, lengths[0])
        return near.target

    async def _anchor(self, anchor: Anchor) -> Vector:
        known = (await self._services.current_catalog() if anchor.class_name else self._services.catalog).by_class_name
        if anchor.class_name and anchor.class_name not in known:
            raise BadInput(f"The beacon names no class of this server. There are {', '.join(known)}.")
        for collection in [known[anchor.class_name]] if anchor.class_name else self._collections:
            scope = scope_of(self._view, collection, deleted=self._deleted)
            hit = (await self._services.index.fetch(scope, [anchor.id], vectors=True)).get(anchor.id)
            if hit and hit.vector is not None:
                return hit.vector
        raise NotFound(f"There is no object {anchor.id} with a vector to search from.")

    async def _concepts(self, concepts: Concepts) -> Vector:
        if not any(each.has_vectorizer for each in self._collections):
            raise BadInput(f"{self._collections[0]} has the vectorizer `none`, so a search needs a vector, not a text.")
        vector = (await query_vectors(self._services, concepts.texts)).mean(axis=0)
        for move, direction in ((concepts.move_to, 1), (concepts.move_away, -1)):
            if move:
                vector = vector + direction * move.force / 2 * (await self._target(move) - vector)
        if not 0 < np.linalg.norm(vector) < np.inf:
            raise BadInput("The concepts cancel each other out, so there is no direction to search in.")
        return vector.astype(np.float32)

    async def _target(self, move: Move) -> Vector:
        vectors = [await self._anchor(anchor) for anchor in move.anchors]
        if move.concepts:
            vectors.append((await query_vectors(self._services, move.concepts)).mean(axis=0))
        return np.mean(vectors, axis=0)
