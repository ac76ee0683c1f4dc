"""An embedded Remember to load samples into, whose vectors are kept between runs."""

import pickle
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from uuid import uuid4

import numpy as np

from remember.model.actor import Actor
from remember.model.base import Json
from remember.model.rows import Vector
from remember.resolvers.core.context import RequestContext
from remember.resolvers.core.services import Services
from remember.resolvers.transfer.importing import import_rows
from remember.server.config import Settings
from remember.server.wiring import open_services
from remember.stores.embedder import Embedder, Progress, QuestionVectors


class CachedEmbedder(Embedder):
    def __init__(self, model: Embedder, kept: dict[tuple[str, str], QuestionVectors]) -> None:
        self.name, self._model, self._kept = model.name, model, kept

    async def load(self) -> None:
        pass

    async def embed_documents(self, texts: Sequence[str], progress: Progress | None = None) -> Vector:
        new = [text for text in dict.fromkeys(texts) if ("document", text) not in self._kept]
        for text, vector in zip(new, await self._model.embed_documents(new) if new else (), strict=True):
            self._kept["document", text] = QuestionVectors(vector, {})
        return np.array([self._kept["document", text].whole for text in texts])

    async def embed_question(self, text: str) -> QuestionVectors:
        if ("question", text) not in self._kept:
            self._kept["question", text] = await self._model.embed_question(text)
        return self._kept["question", text]

    async def embed_queries(self, texts: Sequence[str]) -> Vector:
        return np.array([(await self.embed_question(text)).whole for text in texts])

    async def close(self) -> None:
        await self._model.close()


@asynccontextmanager
async def bench(cache: Path | None) -> AsyncIterator[Services]:
    """REMEMBER_EMBEDDING_MODEL chooses the model. `cache` is a folder."""
    with TemporaryDirectory() as folder:
        settings = Settings(data_dir=Path(folder), weaviate_url=None, firestore_project=None)
        async with open_services(settings) as services:
            file = (cache or Path(folder)) / f"{Path(services.embedder.name).name}.pickle"
            kept = pickle.loads(file.read_bytes()) if file.exists() else {}
            services.embedder = CachedEmbedder(services.embedder, kept)
            try:
                yield services
            finally:
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_bytes(pickle.dumps(kept))


async def new_user(services: Services, rows: list[Json]) -> Callable[[], RequestContext]:
    """Gives what makes a request of a user who has those memories."""
    actor = Actor(f"user-{uuid4().hex}")
    await import_rows(RequestContext(services, actor), [dict(row) for row in rows])
    return lambda: RequestContext(services, actor)
