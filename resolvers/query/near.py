"""Turns a `near…` search into a vector. An anchor is looked up under the policy, so hidden and missing are alike."""

import numpy as np

from ...model.collection import Collection
from ...model.errors import BadInput, NotFound
from ...model.query import Anchor, Concepts, DeletedFilter, Move, Near
from ...model.rows import Vector
from ...policy.rewrite import scope_of
from ...policy.view import View
from ..core.context import RequestContext
from ..core.embedding import query_vectors, require_length, stored_dimensions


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
        require_length(near.target, await stored_dimensions(self._services, fresh=False))
        return near.target

    async def _anchor(self, anchor: Anchor) -> Vector:
        known = self._services.catalog.by_name
        if anchor.class_name and anchor.class_name not in known:
            raise BadInput(f"The beacon names no class of this server. There are {', '.join(known)}.")
        for collection in [known[anchor.class_name]] if anchor.class_name else self._collections:
            scope = scope_of(self._view, collection, deleted=self._deleted)
            hit = (await self._services.index.fetch(scope, [anchor.id], vectors=True)).get(anchor.id)
            if hit and hit.vector is not None:
                return hit.vector
        raise NotFound(f"There is no object {anchor.id} with a vector to search from.")

    async def _concepts(self, concepts: Concepts) -> Vector:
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
