"""Embeds every row again, with the model that is now set."""

import asyncio
from contextlib import suppress
from functools import partial

from ..model.errors import BadInput
from ..model.properties import Kind
from ..model.rows import Vector, embedded_text
from ..policy.rewrite import everything_of
from ..policy.scope import Scope
from ..stores.embedder import Progress
from ..stores.hits import Hit
from ..stores.index import RowWrite
from ..stores.records import LostRace, retrying
from .embedding import MODEL_PATH
from .services import Services

BATCH = 256
SETTLE_SECONDS = 1


async def _all_scopes(services: Services) -> list[Scope]:
    owners = await services.index.owners()
    return [everything_of(owner, kind, services.clock()) for owner in owners for kind in Kind]


async def count_all_rows(services: Services) -> int:
    return sum([await services.index.count(scope) for scope in await _all_scopes(services)])


async def reindex(services: Services, progress: Progress) -> None:
    """Until it has finished, the store refuses to make or search vectors, so that two models never mix."""
    embedder = services.embedder
    if not embedder.reads_text:
        raise BadInput("The model `none` cannot embed. Set REMEMBER_EMBEDDING_MODEL to the model that you want.")
    recorded = {"model": embedder.name, "dimensions": len((await embedder.embed_documents(["length"]))[0])}
    await services.records.put(MODEL_PATH, recorded | {"reindexing": True})
    made: set[int] = set()
    await _embed_the_rest(services, made, progress)
    # Deleting and the like go on meanwhile, and one that read a row just before its turn writes the old vector back.
    await asyncio.sleep(SETTLE_SECONDS)
    while await _embed_the_rest(services, made, lambda _: None):  # noqa: ASYNC110  Other processes write too.
        await asyncio.sleep(SETTLE_SECONDS)
    await services.records.put(MODEL_PATH, recorded)


def _fingerprint(text: str, vector: Vector | None) -> int:
    return hash((text, None if vector is None else vector.astype("<f4").tobytes()))


async def _embed_the_rest(services: Services, made: set[int], progress: Progress) -> bool:
    """Says whether there was any row whose fingerprint is not among those `made`."""
    found_any = False
    for scope in await _all_scopes(services):
        hits = services.index.scan(scope, vectors=True)
        ids = [hit.id async for hit in hits if _fingerprint(_text(scope, hit), hit.vector) not in made]
        for start in range(0, len(ids), BATCH):
            made |= await _embed_again(services, scope, ids[start : start + BATCH])
            progress(len(ids[start : start + BATCH]))
            found_any = True
    return found_any


def _text(scope: Scope, hit: Hit) -> str:
    return embedded_text(scope.kind, hit.row())


async def _embed_again(services: Services, scope: Scope, ids: list[str]) -> set[int]:
    """Gives the fingerprints that the rows should now have."""
    texts = {id: _text(scope, hit) for id, hit in (await services.index.fetch(scope, ids)).items()}
    vectors = dict(zip(texts, await services.embedder.embed_documents([*texts.values()]), strict=True))

    async def store(some: list[str]) -> None:
        rows = [hit.row() for hit in (await services.index.fetch(scope, some)).values()]
        await services.index.write(
            scope.owner, [RowWrite(scope.kind, row, vectors[row["id"]], row["version"]) for row in rows]
        )

    try:
        await store([*texts])
    except LostRace:  # One row that keeps changing must not hold up the others. If it always wins, the next pass tries.
        for id in texts:
            with suppress(LostRace):
                await retrying(partial(store, [id]))
    return {_fingerprint(text, vectors[id]) for id, text in texts.items()}
