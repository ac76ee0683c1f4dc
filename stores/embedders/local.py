"""A model that runs in this process, off the event loop."""

import asyncio
import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from ...fairness.threads import PerUserExecutor
from ...model.errors import Unavailable
from ...model.rows import Vector
from ..embedder import Embedder, Progress, QuestionVectors
from . import probe_cache
from .files import cached_folder, fetch_again
from .vectors import matrix

if TYPE_CHECKING:
    from .encoder import Encoder

THREADS = min(os.cpu_count() or 1, 8)
BATCH = 8 * THREADS


def _tried(model: str, revision: str | None, afresh: bool) -> "Encoder":
    from .encoder import Encoder

    encoder = Encoder(model, revision, afresh)
    encoder.encode("", "")
    return encoder


def _tried_or_repaired(model: str, revision: str | None, folder: Path) -> "Encoder":
    """The converted graph may be damaged, and so may a file that was fetched."""
    for afresh in (False, True):
        with suppress(Exception):
            return _tried(model, revision, afresh)
    try:
        fetch_again(model, folder)
    except Exception as error:
        raise Unavailable(
            f"The cached embedding model {model!r} is damaged, and could not be fetched again. "
            f"Let this machine reach Hugging Face, or replace {folder.parents[1]} with a good copy."
        ) from error
    return _tried(model, revision, afresh=True)


def _start(model: str, revision: str | None) -> "Encoder":
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    try:
        if Path(model).expanduser().is_dir() or not (cached := cached_folder(model, revision)):
            return _tried(model, revision, afresh=False)
        return _tried_or_repaired(model, revision, cached)
    except Unavailable:
        raise
    except Exception as error:  # The hub, the tokenizer and the runtime share no narrower class.
        cause = str(error).strip().partition("\n")[0].rstrip(".")[:200] or type(error).__name__
        raise Unavailable(
            f"The embedding model {model!r} could not be loaded: {cause}. Its first use needs to reach Hugging Face. "
            "Check the name and the network, or set REMEMBER_EMBEDDING_MODEL to a folder that holds the model, "
            "or to `none`; or set REMEMBER_EMBEDDING_URL."
        ) from error


class LocalEmbedder(Embedder):
    """Queries have threads of their own, and a user gets only half of either kind, so an import holds nobody up."""

    def __init__(self, model: str, pinned_revision: str | None = None) -> None:
        self.name = model
        self.pinned_revision = pinned_revision
        self._encoders: dict[str | None, Encoder] = {}  # At most one, under its revision.
        self._loading = asyncio.Lock()
        self._for_queries = PerUserExecutor(2 * THREADS, THREADS)
        self._for_documents = PerUserExecutor(2 * THREADS, THREADS)

    async def load(self) -> None:
        await self._loaded()

    async def embed_documents(self, texts: Sequence[str], progress: Progress | None = None) -> Vector:
        prefix = (await self._loaded()).recipe.document_prefix
        return await self._embed(texts, prefix, self._for_documents, progress)

    async def embed_queries(self, texts: Sequence[str]) -> Vector:
        prefix = (await self._loaded()).recipe.query_prefix
        return await self._embed(texts, prefix, self._for_queries, None)

    async def embed_probes(self, texts: Sequence[str], as_queries: bool = False) -> Vector:
        file = probe_cache.cache_file(texts, await super().embed_probes(texts[:1], as_queries))
        if (vectors := await asyncio.to_thread(probe_cache.read, file)) is None:
            vectors = await super().embed_probes(texts, as_queries)
            await asyncio.to_thread(probe_cache.write, file, vectors)
        return vectors

    async def embed_question(self, text: str) -> QuestionVectors:
        encode = (await self._loaded()).encode_question
        vectors = await asyncio.get_running_loop().run_in_executor(self._for_queries, encode, text)
        self._checked(matrix([vectors.whole]))
        return vectors

    async def close(self) -> None:
        self._encoders = {}

    async def _loaded(self) -> "Encoder":
        if (revision := self.revision) not in self._encoders:
            async with self._loading:
                if revision not in self._encoders:
                    self._encoders = {revision: await asyncio.to_thread(_start, self.name, revision)}
        return self._encoders[revision]

    async def _embed(
        self, texts: Sequence[str], prefix: str, threads: PerUserExecutor, progress: Progress | None
    ) -> Vector:
        encode, loop = (await self._loaded()).encode, asyncio.get_running_loop()
        vectors: list[Vector] = []
        for start in range(0, len(texts), BATCH):
            batch = texts[start : start + BATCH]
            vectors += await asyncio.gather(*(loop.run_in_executor(threads, encode, text, prefix) for text in batch))
            if progress:
                progress(len(batch))
        return self._checked(matrix(vectors))
