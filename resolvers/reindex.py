"""Embeds every row again, with the model that is now set."""

import asyncio
from functools import partial

from ..model.errors import BadInput
from ..model.properties import Kind
from ..model.rows import embedded_text
from ..policy.rewrite import everything_of
from ..policy.scope import Scope
from ..stores.embedder import Progress
from ..stores.index import RowWrite
from ..stores.records import retrying
from .embedding import MODEL_PATH
from .services import Services

BATCH = 256
SETTLE_SECONDS = 1

Versions = dict[tuple[str, Kind, str], int]
"""By owner, kind and id, the version of each row when it was embedded."""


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
    embedded: Versions = {}
    await _embed_the_rest(services, embedded, progress)
    # Deleting and the like go on meanwhile, and one that read a row just before its turn writes the old vector back.
    await asyncio.sleep(SETTLE_SECONDS)
    await _embed_the_rest(services, embedded, lambda _: None)
    await services.records.put(MODEL_PATH, recorded)


async def _embed_the_rest(services: Services, embedded: Versions, progress: Progress) -> None:
    for scope in await _all_scopes(services):
        rows = services.index.scan(scope)
        ids = [hit.id async for hit in rows if embedded.get((scope.owner, scope.kind, hit.id)) != hit.row()["version"]]
        for start in range(0, len(ids), BATCH):
            embedded |= await retrying(partial(_embed_again, services, scope, ids[start : start + BATCH]))
            progress(len(ids[start : start + BATCH]))


async def _embed_again(services: Services, scope: Scope, ids: list[str]) -> Versions:
    rows = [hit.row() for hit in (await services.index.fetch(scope, ids)).values()]
    vectors = await services.embedder.embed_documents([embedded_text(scope.kind, row) for row in rows])
    writes = [RowWrite(scope.kind, row, vector, row["version"]) for row, vector in zip(rows, vectors, strict=True)]
    await services.index.write(scope.owner, writes)
    return {(scope.owner, scope.kind, row["id"]): row["version"] for row in rows}
