"""Embeds every row again, with the model that is now set."""

import asyncio
import secrets
from contextlib import suppress
from functools import partial

from ...model.errors import BadInput, Conflict
from ...model.rows import Vector, embedded_text
from ...policy.rewrite import everything_of
from ...policy.scope import Scope
from ...stores import paths
from ...stores.embedder import Progress, StoredVectors
from ...stores.hits import Hit
from ...stores.index import RowWrite
from ...stores.records import WriteConflict, retrying
from ..core.embedding import model_record
from ..core.services import Services

BATCH = 256
SETTLE_SECONDS = 1


async def _all_scopes(services: Services) -> list[Scope]:
    return [
        everything_of(tenant, collection, services.clock())
        for collection in await services.current_catalog()
        if collection.has_vectorizer
        for tenant in await services.index.tenants_of(collection)
    ]


async def count_all_rows(services: Services) -> int:
    return sum([await services.index.count(scope) for scope in await _all_scopes(services)])


async def reindex(services: Services, progress: Progress) -> None:
    """Until it has finished, the store refuses to make or search vectors, so that two models never mix."""
    embedder = services.embedder
    if not embedder.reads_text:
        raise BadInput("The model `none` cannot embed. Set REMEMBER_EMBEDDING_MODEL to the model that you want.")
    embedder.match(None)
    recorded = model_record(embedder, len((await embedder.embed_documents(["length"]))[0]))
    embedder.match(StoredVectors(recorded["dimensions"], embedder.revision))
    run = _Run(services)
    await services.records.put(paths.EMBEDDING_MODEL(), recorded | {"reindexing": run.id})
    await run.embed_the_rest(progress)
    # Other changes go on meanwhile, and one that read a row just before it was embedded writes the old vector back.
    await asyncio.sleep(SETTLE_SECONDS)
    while await run.embed_the_rest(lambda _: None):  # noqa: ASYNC110  Other processes write too.
        await asyncio.sleep(SETTLE_SECONDS)
    await services.records.put(paths.EMBEDDING_MODEL(), recorded, await run.still_in_charge())


def _text(scope: Scope, hit: Hit) -> str:
    return embedded_text(scope.collection, hit.row())


def _fingerprint(text: str, vector: Vector | None) -> int:
    return hash((text, None if vector is None else vector.astype("<f4").tobytes()))


class _Run:
    def __init__(self, services: Services) -> None:
        self.id = secrets.token_hex(8)
        self._services = services
        self._made: set[int] = set()

    async def still_in_charge(self) -> str:
        """Gives the revision of the record that says so. Of two runs at once, the later one stays."""
        record = await self._services.records.get(paths.EMBEDDING_MODEL())
        if not record or record.data.get("reindexing") != self.id:
            raise Conflict("Another `remember reindex`, or a restore, has taken over. This one has stopped.")
        return record.revision

    async def embed_the_rest(self, progress: Progress) -> bool:
        """Says whether any row had a vector that this run did not make for its text."""
        found_any = False
        for scope in await _all_scopes(self._services):
            hits = self._services.index.scan(scope, vectors=True)
            ids = [hit.id async for hit in hits if _fingerprint(_text(scope, hit), hit.vector) not in self._made]
            for start in range(0, len(ids), BATCH):
                await self._embed(scope, ids[start : start + BATCH], progress)
                found_any = True
        return found_any

    async def _embed(self, scope: Scope, ids: list[str], progress: Progress) -> None:
        texts = {id: _text(scope, hit) for id, hit in (await self._services.index.fetch(scope, ids)).items()}
        made = await self._services.embedder.embed_documents([*texts.values()], progress)
        vectors = dict(zip(texts, made, strict=True))
        self._made |= {_fingerprint(text, vectors[id]) for id, text in texts.items()}
        await self.still_in_charge()
        try:
            await self._store(scope, vectors)
        except WriteConflict:
            # A row that keeps changing must not hold up the others, and the next pass tries it again.
            for id, vector in vectors.items():
                with suppress(WriteConflict):
                    await retrying(partial(self._store, scope, {id: vector}))

    async def _store(self, scope: Scope, vectors: dict[str, Vector]) -> None:
        rows = [hit.row() for hit in (await self._services.index.fetch(scope, vectors)).values()]
        writes = [RowWrite(scope.collection, row, vectors[row["id"]], row["version"]) for row in rows]
        await self._services.index.write(scope.tenant, writes)
