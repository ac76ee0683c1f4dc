"""A model behind an OpenAI-compatible `/embeddings` endpoint."""

from collections.abc import Sequence
from functools import cached_property
from itertools import islice

import httpx
import orjson
import tenacity

from ...model.errors import BadInput, Unavailable, quoted
from ...model.rows import Vector, to_vector
from ..embedder import Embedder, Progress
from .model_config import family_recipe
from .vectors import average, matrix, windows

BATCH = 32  # Text Embeddings Inference takes no more, and OpenAI's 300,000 tokens a request are then out of reach.
BYTES_A_TOKEN = 3  # Few texts have less. Ollama cuts a text off at the model's window, and does not say so.
TIMEOUT_SECONDS = 60
MAX_ATTEMPTS = 4
FIRST_PAUSE_SECONDS = 0.25
# How long to go on trying. A search has someone waiting, and an import would lose all its work to a minute's quota.
QUERY_PATIENCE, DOCUMENT_PATIENCE = 5, 90
PASSING_FAULTS = frozenset({408, 429, 500, 502, 503, 504})
# httpx would send these to the environment's proxy too, and every memory's text with them.
NO_PROXY: dict[str, None] = dict.fromkeys(("all://localhost", "all://127.0.0.1", "all://[::1]"))
ADVICE = {
    401: "Check REMEMBER_EMBEDDING_API_KEY.",
    403: "Check REMEMBER_EMBEDDING_API_KEY.",
    404: "Check that REMEMBER_EMBEDDING_URL ends like /v1, and that it serves REMEMBER_EMBEDDING_MODEL.",
    429: "It is limiting requests, or the account's quota is used up: try again later.",
}


def _pause(state: tenacity.RetryCallState) -> float:
    answer = state.outcome.result() if state.outcome and not state.outcome.failed else None
    asked = answer.headers.get("retry-after", "") if answer else ""
    return float(asked) if asked.isdecimal() else tenacity.wait_exponential(FIRST_PAUSE_SECONDS)(state)


class EndpointEmbedder(Embedder):
    """Errors quote neither the address nor the answer: both can hold secrets."""

    def __init__(self, model: str, url: str, api_key: str | None) -> None:
        self.name = model
        self._recipe = family_recipe(model)
        base, mark, query = url.strip().partition("?")  # Azure has its version there.
        self._url = f"{base.rstrip('/').removesuffix('/embeddings')}/embeddings{mark}{query}"
        self._headers = {"Authorization": f"Bearer {api_key.strip()}"} if api_key else {}

    @cached_property
    def _client(self) -> httpx.AsyncClient:
        return httpx.AsyncClient(headers=self._headers, timeout=TIMEOUT_SECONDS, mounts=NO_PROXY)

    async def load(self) -> None:
        """The endpoint may start after this server does, so it is first asked when there is a text."""

    async def embed_documents(self, texts: Sequence[str], progress: Progress | None = None) -> Vector:
        return await self._embed(texts, self._recipe.document_prefix, DOCUMENT_PATIENCE, progress)

    async def embed_queries(self, texts: Sequence[str]) -> Vector:
        return await self._embed(texts, self._recipe.query_prefix, QUERY_PATIENCE, None)

    async def close(self) -> None:
        if client := vars(self).pop("_client", None):
            await client.aclose()

    def _parts(self, text: str, prefix: str) -> list[str]:
        """OpenAI refuses an empty text."""
        data, room = text.encode(errors="replace") or b" ", self._recipe.window * BYTES_A_TOKEN - len(prefix)
        return [prefix + data[window].decode(errors="ignore") for window in windows(len(data), room)]

    async def _embed(self, texts: Sequence[str], prefix: str, patience: float, progress: Progress | None) -> Vector:
        vectors: list[Vector] = []
        for start in range(0, len(texts), BATCH):
            split = [self._parts(text, prefix) for text in texts[start : start + BATCH]]
            parts, answers = [part for each in split for part in each], []
            for batch in windows(len(parts), BATCH):
                answers += await self._ask(parts[batch], patience)
            remaining = iter(answers)
            vectors += [average(list(islice(remaining, len(each)))) for each in split]
            if progress:
                progress(len(split))
        return matrix(vectors)

    async def _ask(self, texts: list[str], patience: float) -> list[Vector]:
        response = await self._post(texts, patience)
        if not response.is_success:
            advice = ADVICE.get(response.status_code, "Its own log should say why.")
            raise Unavailable(
                f"The embedding endpoint answered {response.status_code} for the model {quoted(self.name)}. {advice}"
            )
        try:
            items = sorted(orjson.loads(response.content)["data"], key=lambda item: item.get("index", 0))
            vectors = [to_vector(item["embedding"]) for item in items]
        except (ValueError, KeyError, TypeError, AttributeError, BadInput):
            vectors = []
        if len(vectors) != len(texts) or len({len(vector) for vector in vectors}) != 1:
            raise Unavailable(
                "The embedding endpoint did not answer with one vector for each text. "
                "Check that REMEMBER_EMBEDDING_URL is an OpenAI-compatible base address."
            )
        return vectors

    async def _post(self, texts: list[str], patience: float) -> httpx.Response:
        """A dropped connection is tried again too: a server may close an idle one just as it is used."""
        retrying = tenacity.AsyncRetrying(
            retry=tenacity.retry_if_exception_type((httpx.RemoteProtocolError, httpx.ReadError, httpx.WriteError))
            | tenacity.retry_if_result(lambda response: response.status_code in PASSING_FAULTS),
            wait=_pause,
            stop=tenacity.stop_after_attempt(MAX_ATTEMPTS) | tenacity.stop_before_delay(patience),
            retry_error_callback=lambda state: state.outcome and state.outcome.result(),
        )
        try:
            return await retrying(self._client.post, self._url, json={"model": self.name, "input": texts})
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise Unavailable(
                f"The embedding endpoint did not answer ({type(error).__name__}). "
                "Check that it is running at REMEMBER_EMBEDDING_URL."
            ) from None
