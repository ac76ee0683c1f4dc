"""A model behind an OpenAI-compatible `/embeddings` endpoint."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

import httpx
import orjson
import structlog
import tenacity

from ...fairness.share import outside_call
from ...model.errors import BadInput, Unavailable, quoted
from ...model.rows import Vector, to_vector
from ..embedder import Embedder, Progress, changed_length
from ..proxies import transport_for
from .model_config import family_recipe
from .parts import parts_of
from .vectors import average, matrix, windows

BATCH = 32  # Text Embeddings Inference takes no more, and OpenAI's 300,000 tokens a request are then out of reach.
TIMEOUT_SECONDS = 60
FIRST_PAUSE_SECONDS, LONGEST_PAUSE_SECONDS = 0.25, 5
PASSING_FAULTS = frozenset({408, 429, 500, 502, 503, 504})
# A server may close an idle connection just as it is used.
DROPPED = (httpx.RemoteProtocolError, httpx.ReadError, httpx.WriteError)
ADVICE = {
    401: "Check REMEMBER_EMBEDDING_API_KEY.",
    403: "Check REMEMBER_EMBEDDING_API_KEY.",
    404: "Check that REMEMBER_EMBEDDING_URL ends like /v1, and that it serves REMEMBER_EMBEDDING_MODEL.",
    429: "It is limiting requests, or the account's quota is used up: try again later.",
}


def _asked_pause(state: tenacity.RetryCallState) -> float | None:
    answer = state.outcome.result() if state.outcome and not state.outcome.failed else None
    asked = answer.headers.get("retry-after", "") if answer else ""
    return float(asked) if asked.isdecimal() and int(asked) else None


def _pause(state: tenacity.RetryCallState) -> float:
    return _asked_pause(state) or tenacity.wait_exponential(FIRST_PAUSE_SECONDS, LONGEST_PAUSE_SECONDS)(state)


def _log_long_pause(state: tenacity.RetryCallState) -> None:
    if state.upcoming_sleep >= 2:
        structlog.get_logger().warning("waiting for the embedding endpoint", seconds=state.upcoming_sleep)


@dataclass(frozen=True, slots=True)
class Patience:
    """For how many seconds to try again: unasked, and when the endpoint names the time. And after which errors."""

    unasked: float
    asked: float
    errors: tuple[type[Exception], ...] = DROPPED

    def has_run_out(self, state: tenacity.RetryCallState) -> bool:
        spent = max(state.idle_for, state.seconds_since_start or 0) + state.upcoming_sleep
        return spent > (self.asked if _asked_pause(state) else self.unasked)


# A search has someone waiting, and an import would lose all its work to a restart or to a minute's quota.
QUERY = Patience(2, 2)
WRITE = Patience(4, 90)
LONG_JOB = Patience(90, 90, (*DROPPED, httpx.NetworkError, httpx.TimeoutException))


class EndpointEmbedder(Embedder):
    """Errors quote neither the address nor the answer: both can hold secrets."""

    is_remote = True

    def __init__(self, model: str, url: str, api_key: str | None) -> None:
        self.name = model
        self._recipe = family_recipe(model)
        base, mark, query = url.strip().partition("?")  # Azure has its version there.
        self._url = f"{base.rstrip('/').removesuffix('/embeddings')}/embeddings{mark}{query}"
        self._headers = {"Authorization": f"Bearer {api_key.strip()}"} if api_key else {}

    @cached_property
    def _client(self) -> httpx.AsyncClient:
        return httpx.AsyncClient(headers=self._headers, timeout=TIMEOUT_SECONDS, transport=transport_for(self._url))

    async def load(self) -> None:
        """The endpoint may start after this server does, so it is first asked when there is a text."""

    async def embed_documents(self, texts: Sequence[str], progress: Progress | None = None) -> Vector:
        return await self._embed(texts, self._recipe.document_prefix, LONG_JOB if progress else WRITE, progress)

    async def embed_queries(self, texts: Sequence[str]) -> Vector:
        return await self._embed(texts, self._recipe.query_prefix, QUERY, None)

    async def close(self) -> None:
        if client := vars(self).pop("_client", None):
            await client.aclose()

    def _split(self, texts: Sequence[str], prefix: str) -> list[list[str]]:
        return [parts_of(text, prefix, self._recipe.window) for text in texts]

    async def _embed(self, texts: Sequence[str], prefix: str, patience: Patience, progress: Progress | None) -> Vector:
        vectors: list[Vector] = []
        for start in range(0, len(texts), BATCH):
            split = await asyncio.to_thread(self._split, texts[start : start + BATCH], prefix)
            parts, answers = [part for each in split for part in each], []
            for batch in windows(len(parts), BATCH):
                answers += list(self._checked(matrix(await self._ask(parts[batch], patience))))
            if len({len(each) for each in (*vectors[:1], *answers)}) > 1:
                raise changed_length()
            remaining = iter(answers)
            vectors += [average(list(islice(remaining, len(each)))) for each in split]
            if progress:
                progress(len(split))
        return matrix(vectors)

    async def _ask(self, texts: list[str], patience: Patience) -> list[Vector]:
        async with outside_call("embedding queries" if patience is QUERY else "embedding documents"):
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

    async def _post(self, texts: list[str], patience: Patience) -> httpx.Response:
        retrying = tenacity.AsyncRetrying(
            retry=tenacity.retry_if_exception_type(patience.errors)
            | tenacity.retry_if_result(lambda response: response.status_code in PASSING_FAULTS),
            wait=_pause,
            stop=patience.has_run_out,
            before_sleep=_log_long_pause,
            retry_error_callback=lambda state: state.outcome and state.outcome.result(),
        )
        try:
            return await retrying(self._client.post, self._url, json={"model": self.name, "input": texts})
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise Unavailable(
                f"The embedding endpoint did not answer ({type(error).__name__}). "
                "Check that it is running at REMEMBER_EMBEDDING_URL."
            ) from None
