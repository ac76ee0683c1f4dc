"""Opens the stores and the model that the settings name. A backend is imported only when it is used."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from functools import cache

from pydantic import SecretStr

from ..model.errors import BadInput
from ..resolvers.core.services import Services
from ..stores.chat_model import ChatModel
from ..stores.embedded import Database, EmbeddedIndex, SqliteRecords
from ..stores.embedders import open_embedder
from ..stores.embedders.reranker import LocalReranker
from ..stores.index import MemoryIndex
from ..stores.records import RecordStore
from .config import Settings


def _revealed(secret: SecretStr | None) -> str | None:
    return secret.get_secret_value() if secret else None


@asynccontextmanager
async def open_services(settings: Settings) -> AsyncIterator[Services]:
    async with AsyncExitStack() as stack:

        @cache
        def database() -> Database:
            opened = Database(settings.data_dir)
            stack.callback(opened.close)
            return opened

        records: RecordStore
        if settings.firestore_project:
            from ..stores.firestore import open_firestore

            records = open_firestore(settings.firestore_project, settings.deadline_seconds)
        else:
            records = SqliteRecords(database())
        stack.push_async_callback(records.close)

        index: MemoryIndex
        memory_budget = settings.memory_budget_mb * 2**20
        if settings.weaviate_url:
            from ..stores.weaviate import open_weaviate

            server = settings.weaviate_url, settings.weaviate_grpc_url, _revealed(settings.weaviate_api_key)
            index = await open_weaviate(*server, records, settings.deadline_seconds, settings.max_answer_bytes)
        elif settings.firestore_project:
            from ..stores.embedded.journalled import open_journalled

            index = await open_journalled(database(), records, settings.deadline_seconds, memory_budget)
        else:
            index = EmbeddedIndex(database(), memory_budget)
            await index.upgrade(index.catalog)
        stack.push_async_callback(index.close)

        embedder = open_embedder(
            settings.embedding_model, settings.embedding_url, _revealed(settings.embedding_api_key)
        )
        stack.push_async_callback(embedder.close)
        services = Services(index, records, embedder, limits=settings)
        services.reranker = LocalReranker(settings.rerank_model) if settings.rerank_model else None
        if settings.llm_url:
            if not settings.llm_model:
                raise BadInput("REMEMBER_LLM_URL is set, so name the model to ask for in REMEMBER_LLM_MODEL.")
            services.chat_model = ChatModel(settings.llm_model, settings.llm_url, _revealed(settings.llm_api_key))
            stack.push_async_callback(services.chat_model.close)
        stack.push_async_callback(services.flush)
        yield services
