"""JSON in and out of HTTP."""

import gc
from collections.abc import Mapping
from typing import Any

import orjson
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response

from ..gql.rules.max_body_values import check_values
from ..model.errors import BadInput, LimitExceeded, RateLimited, RememberError, Unauthenticated, error_json
from ..model.limits import Limits

JSON = "application/json"


class NotJson(BadInput):
    status = 415


async def read_body(request: Request, maximum: int) -> bytes:
    declared, chunks, size = int(request.headers.get("content-length") or 0), [], 0
    while max(declared, size) <= maximum:
        message = await request.receive()
        if message["type"] == "http.disconnect":
            raise ClientDisconnect
        chunks.append(chunk := message.get("body", b""))
        if (size := size + len(chunk)) <= maximum and not message.get("more_body"):
            return b"".join(chunks)
    raise LimitExceeded(f"A request's body may have {maximum:,} bytes.", limit="max_body_bytes")


def json_in(request: Request, body: bytes, limits: Limits) -> Any:
    """To insist on the body's type keeps out the posts that a foreign page's form can make."""
    if request.headers.get("content-type", "").partition(";")[0].strip().lower() != JSON:
        raise NotJson(f"Send the body as JSON, with `Content-Type: {JSON}`.")
    check_values(body, limits)
    return parse_json(body, "The body")


def parse_json(text: bytes | str, name: str) -> Any:
    gc.disable()  # JSON has no cycles, and to look for them takes most of the time that a large body does.
    try:
        return orjson.loads(text)
    except orjson.JSONDecodeError as error:
        raise BadInput(f"{name} is not valid JSON: {error}.") from None
    finally:
        gc.enable()


def json_response(
    value: object, status: int = 200, headers: Mapping[str, str] | None = None, media_type: str = JSON
) -> Response:
    return Response(orjson.dumps(value), status, {"cache-control": "no-store", **(headers or {})}, media_type)


def error_response(error: RememberError) -> Response:
    headers = {}
    if isinstance(error, Unauthenticated):
        headers["www-authenticate"] = "Bearer"
    if isinstance(error, RateLimited):
        headers["retry-after"] = str(error.details["retry_after"])
    return json_response({"errors": [error_json(error)]}, error.status, headers)
