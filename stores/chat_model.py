"""A language model behind an OpenAI-compatible `/chat/completions` endpoint."""

import asyncio
from collections.abc import Sequence
from functools import cached_property

import httpx

from ..model.base import Json
from ..model.errors import Unavailable, quoted
from .proxies import transport_for

TIMEOUT_SECONDS = 120
ADVICE = {
    401: "Check REMEMBER_LLM_API_KEY.",
    403: "Check REMEMBER_LLM_API_KEY.",
    404: "Check that REMEMBER_LLM_URL ends like /v1, and that it serves REMEMBER_LLM_MODEL.",
    429: "It is limiting requests, or the account's quota is used up.",
}


class ChatModel:
    """Errors quote neither the address nor the answer: both can hold secrets."""

    def __init__(self, name: str, url: str, api_key: str | None) -> None:
        self.name = name
        base, mark, query = url.partition("?")  # Azure has its version there.
        self._url = f"{base.rstrip('/').removesuffix('/chat/completions')}/chat/completions{mark}{query}"
        self._headers = {"Authorization": f"Bearer {api_key}"} if api_key else {}

    @cached_property
    def _client(self) -> httpx.AsyncClient:
        return httpx.AsyncClient(headers=self._headers, timeout=None, transport=transport_for(self._url))

    async def close(self) -> None:
        if client := vars(self).pop("_client", None):
            await client.aclose()

    async def complete(self, messages: Sequence[Json], *, max_tokens: int, schema: Json | None = None) -> str:
        """The model's reply. With a JSON Schema, the endpoint is asked to keep to it, but may not."""
        request: Json = {"model": self.name, "messages": messages, "max_completion_tokens": max_tokens}
        if schema:
            structured = {"name": "answer", "strict": True, "schema": schema}
            request["response_format"] = {"type": "json_schema", "json_schema": structured}
        try:
            async with asyncio.timeout(TIMEOUT_SECONDS):
                response = await self._client.post(self._url, json=request)
        except (httpx.HTTPError, httpx.InvalidURL, TimeoutError) as error:
            cause = type(error).__name__
            raise Unavailable(f"The language model did not answer ({cause}). Check REMEMBER_LLM_URL.") from None
        if not response.is_success:
            advice = ADVICE.get(response.status_code, "Its own log should say why.")
            raise Unavailable(f"The language model {quoted(self.name)} answered {response.status_code}. {advice}")
        try:
            reply = response.json()["choices"][0]["message"]["content"]
        except (ValueError, LookupError, TypeError):
            reply = None
        if not isinstance(reply, str):
            raise Unavailable("The language model's answer has no text. Check that its endpoint is OpenAI-compatible.")
        return reply
