"""Weaviate's `/v1/schema`: classes, their properties, their tenants and their shards."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from fastapi import APIRouter, FastAPI
from starlette.responses import Response

from ...model.base import Json
from ...model.classes.declared import DeclaredClass
from ...model.collection import Collection, DataType, Property
from ...model.errors import Unavailable
from ...resolvers.classes import declaring, dropping, tenants
from ...resolvers.classes.finding import find_class
from ..bodies import json_response
from ..weaviate_rest import Call, listed_properties, route

DATA_TYPES = {
    DataType.TEXT: "text",
    DataType.KEYWORD: "text",
    DataType.KEYWORD_LIST: "text[]",
    DataType.NUMBER: "number",
    DataType.INT: "int",
    DataType.BOOLEAN: "boolean",
    DataType.DATE: "date",
}

router = APIRouter()


@asynccontextmanager
async def lifespan(app: FastAPI) -> AsyncIterator[None]:
    async def finish() -> None:
        with suppress(Unavailable):  # The next deletion of a class tries again.
            await dropping.finish_deletions(app.state.authenticator.services)

    finishing = asyncio.create_task(finish())
    yield
    finishing.cancel()
    await asyncio.wait([finishing])


def _property(property: Property) -> Json:
    data_type, searchable = DATA_TYPES[property.type], property.type is DataType.TEXT
    tokenization = {"tokenization": "word" if searchable else "field"} if data_type.startswith("text") else {}
    described = {"name": property.name, "dataType": [data_type], "indexFilterable": True}
    return described | {"indexSearchable": searchable} | tokenization


def _class(collection: Collection) -> Json:
    if isinstance(collection, DeclaredClass):
        return collection.definition.to_json()
    properties = [_property(collection.properties[name]) for name in listed_properties(collection)]
    return {"class": collection.name, "vectorizer": "none", "properties": properties}


@route(router, "GET", "/v1/schema")
async def list_classes(call: Call) -> Response:
    """Clients delete all that is listed, so a key that may delete is not shown what it may not."""
    catalog = await call.ctx.services.current_catalog()
    listed = (each for each in catalog if each.is_declared or not call.ctx.actor.is_service)
    return json_response({"classes": list(map(_class, listed))})


@route(router, "POST", "/v1/schema")
async def declare_class(call: Call) -> Response:
    return json_response((await declaring.declare(call.ctx, call.json_object())).to_json())


@route(router, "GET", "/v1/schema/{name}")
async def read_class(call: Call) -> Response:
    return json_response(_class(await find_class(call.ctx, call.part("name"))))


@route(router, "PUT", "/v1/schema/{name}")
async def update_class(call: Call) -> Response:
    return json_response((await declaring.update(call.ctx, call.part("name"), call.json_object())).to_json())


@route(router, "DELETE", "/v1/schema/{name}")
async def delete_class(call: Call) -> Response:
    await dropping.delete_class(call.ctx, call.part("name"))
    return Response()


@route(router, "POST", "/v1/schema/{name}/properties")
async def add_property(call: Call) -> Response:
    return json_response((await declaring.add_property(call.ctx, call.part("name"), call.json_object())).to_json())


@route(router, "GET", "/v1/schema/{name}/shards")
async def list_shards(call: Call) -> Response:
    return json_response(await tenants.shards(call.ctx, call.part("name"), call.option("tenant")))


@route(router, "GET", "/v1/schema/{name}/tenants")
async def list_tenants(call: Call) -> Response:
    return json_response(await tenants.list_tenants(call.ctx, call.part("name")))


@route(router, "GET HEAD", "/v1/schema/{name}/tenants/{tenant}")
async def read_tenant(call: Call) -> Response:
    return json_response(await tenants.find_tenant(call.ctx, call.part("name"), call.part("tenant")))


@route(router, "POST PUT", "/v1/schema/{name}/tenants")
async def put_tenants(call: Call) -> Response:
    are_new = call.request.method == "POST"
    return json_response(await tenants.put_tenants(call.ctx, call.part("name"), call.json(), are_new=are_new))


@route(router, "DELETE", "/v1/schema/{name}/tenants")
async def remove_tenants(call: Call) -> Response:
    await tenants.remove_tenants(call.ctx, call.part("name"), call.json())
    return Response()
