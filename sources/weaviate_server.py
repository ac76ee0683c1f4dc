"""Reads the classes, tenants and objects of a running Weaviate. It sends nothing that could change one."""

import re
from collections.abc import AsyncIterator
from typing import Any

import httpx
import orjson

from ..model.base import Json
from ..model.errors import Unavailable

PAGE = 200
TIMEOUT_SECONDS = 120
CLASS_NAME = re.compile(r"[A-Z]\w*", re.ASCII)
ADVICE: dict[int, str] = dict.fromkeys((401, 403), "Put a key that may read everything in WEAVIATE_API_KEY.")


class WeaviateServer:
    def __init__(self, url: str, api_key: str | None, transport: httpx.AsyncBaseTransport) -> None:
        headers = {"Authorization": f"Bearer {api_key.strip()}"} if api_key else {}
        base = f"{url.rstrip('/').removesuffix('/v1')}/v1"
        self._client = httpx.AsyncClient(base_url=base, headers=headers, timeout=TIMEOUT_SECONDS, transport=transport)

    async def close(self) -> None:
        await self._client.aclose()

    async def _answer(self, method: str, path: str, **request: Any) -> Any:
        try:
            response = await self._client.request(method, path, **request)
            if response.is_success:
                return orjson.loads(response.content)
        except (httpx.HTTPError, httpx.InvalidURL, orjson.JSONDecodeError) as error:
            raise Unavailable(f"No Weaviate answers at that address ({type(error).__name__}).") from None
        advice = ADVICE.get(response.status_code, "Check the address, and Weaviate's log.")
        raise Unavailable(f"Weaviate answered {response.status_code} for /v1{path}. {advice}")

    async def classes(self) -> list[Json]:
        match await self._answer("GET", "/schema"):
            case {"classes": list() | None as classes} if all(CLASS_NAME.fullmatch(c["class"]) for c in classes or ()):
                return classes or []
        raise Unavailable("What answers at that address is not a Weaviate.")

    async def tenants(self, class_name: str) -> list[Json]:
        return await self._answer("GET", f"/schema/{class_name}/tenants") or []

    async def pages(self, class_name: str, tenant: str | None) -> AsyncIterator[list[Json]]:
        asked = {"class": class_name, "limit": PAGE, "include": "vector"} | ({"tenant": tenant} if tenant else {})
        after = ""
        while page := (await self._answer("GET", "/objects", params=asked | {"after": after})).get("objects"):
            yield page
            after = page[-1]["id"]

    async def count(self, class_name: str, tenant: str | None) -> int | None:
        """None if its GraphQL is switched off."""
        of_tenant = f"(tenant: {orjson.dumps(tenant).decode()})" if tenant else ""
        query = {"query": f"{{ Aggregate {{ {class_name}{of_tenant} {{ meta {{ count }} }} }} }}"}
        try:
            return (await self._answer("POST", "/graphql", json=query))["data"]["Aggregate"][class_name][0]["meta"][
                "count"
            ]
        except (Unavailable, LookupError, TypeError):
            return None
