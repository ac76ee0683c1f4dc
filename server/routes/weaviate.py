"""The REST routes that Weaviate's clients call before they query."""

from fastapi import APIRouter
from starlette.requests import Request
from starlette.responses import Response

from ... import __version__
from ...resolvers.core.embedding import stored_dimensions
from ..auth import authenticator_of
from ..bodies import json_response
from ..weaviate_rest import Call, route

WEAVIATE_VERSION = "1.39.0"

router = APIRouter()


@router.get("/v1/.well-known/live")
async def live() -> Response:
    return Response()


@router.get("/v1/.well-known/ready")
async def ready(request: Request) -> Response:
    services = authenticator_of(request).services
    with services.records.polling():
        await services.records.check()
        await services.index.check()
        await stored_dimensions(services)  # It refuses a store of another model, or one whose reindex is unfinished.
    return Response()


@router.get("/v1/meta")
async def meta(request: Request) -> Response:
    """`version` is that of the Weaviate whose language is spoken, because clients decide by it."""
    hostname = str(request.base_url).rstrip("/")
    return json_response({"hostname": hostname, "version": WEAVIATE_VERSION, "modules": {}, "remember": __version__})


@route(router, "GET", "/v1/nodes")
async def nodes(call: Call) -> Response:
    """Clients ask it how large a batch to send. With no figures there, they go by how long the last one took."""
    node = {"name": "remember", "status": "HEALTHY", "version": WEAVIATE_VERSION, "gitHash": "", "shards": None}
    return json_response({"nodes": [node]})
