"""The model `none`, with which callers bring their own vectors."""

from collections.abc import Sequence

from ...model.errors import BadInput
from ...model.rows import Vector
from ..embedder import Embedder, Progress


class NoEmbedder(Embedder):
    name = "none"
    reads_text = False

    async def load(self) -> None:
        pass

    async def embed_documents(self, texts: Sequence[str], progress: Progress | None = None) -> Vector:
        return await self.embed_queries(texts)

    async def embed_queries(self, texts: Sequence[str]) -> Vector:
        raise BadInput(
            "This server has no embedding model, so it cannot turn text into a vector. "
            "Send a vector instead, or set REMEMBER_EMBEDDING_MODEL."
        )

    async def close(self) -> None:
        pass
