"""How a request reaches the server's code, and when it is sent again."""

import asyncio
import json
import logging
import random
from collections.abc import Mapping
from datetime import date
from typing import Any, Protocol
from uuid import UUID

from ..model.errors import BadInput, RateLimited, Unavailable
from .errors import NotSent, exception_for

Json = dict[str, Any]

PAUSES = (0.25, 1, 3)  # in seconds, before each retry
LONGEST_PAUSE = 10


class Transport(Protocol):
    """It opens on first use, and again after `close`. Both methods run on the background loop."""

    async def send(self, body: bytes, user_id: str | None) -> Json:
        """A GraphQL answer."""
        ...

    async def close(self) -> None: ...


def _as_json(value: object) -> object:
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, UUID):
        return str(value)
    if isinstance(value, Mapping):
        return dict(value)
    raise TypeError(f"a {type(value).__name__} is not JSON")


def encoded(query: str, variables: Mapping[str, object]) -> bytes:
    try:
        request = {"query": query, "variables": variables}
        return json.dumps(request, allow_nan=False, ensure_ascii=False, default=_as_json).encode()
    except (TypeError, ValueError) as error:
        raise BadInput(f"That cannot be sent: {error}.") from None


def _data_in(answer: Json) -> Json:
    for warning in answer.get("extensions", {}).get("warnings", ()):
        logging.getLogger("remember").warning(warning)
    if answer.get("errors"):
        raise exception_for(answer["errors"][0])
    return answer["data"]


async def request(transport: Transport, body: bytes, user_id: str | None, is_repeatable: bool) -> Json:
    """The answer's `data`. A request that may have been carried out is sent again only if that does no harm."""
    for pause in PAUSES:
        answer = None
        try:
            return _data_in(answer := await transport.send(body, user_id))
        except (Unavailable, RateLimited) as error:
            has_not_run = isinstance(error, NotSent | RateLimited) and "data" not in (answer or {})
            wait = error.details.get("retry_after", pause)
            if not (is_repeatable or has_not_run) or wait > LONGEST_PAUSE:
                raise
        await asyncio.sleep(wait * random.uniform(1, 1.25))
    return _data_in(await transport.send(body, user_id))
