"""The REST routes that Weaviate's clients call before they query."""

from fastapi import APIRouter
from starlette.requests import Request
from starlette.responses import Response

from ... import __version__
from ...model.base import Json
from ...model.collection import Audience, Collection, DataType, Property
from ...model.errors import NotFound, quoted
from ...resolvers.core.embedding import stored_dimensions
from ..auth import authenticator_of
from ..bodies import json_response

WEAVIATE_VERSION = "1.39.0"
DATA_TYPES = {
    DataType.TEXT: "text",
    DataType.KEYWORD: "text",
    DataType.KEYWORD_LIST: "text[]",
    DataType.NUMBER: "number",
    DataType.INT: "int",
    DataType.DATE: "date",
    DataType.GEO: "geoCoordinates",
}

router = APIRouter()


def _property(property: Property) -> Json:
    data_type, searchable = DATA_TYPES[property.type], property.type is DataType.TEXT
    tokenization = {"tokenization": "word" if searchable else "field"} if data_type.startswith("text") else {}
    described = {"name": property.name, "dataType": [data_type], "indexFilterable": True}
    return described | {"indexSearchable": searchable} | tokenization


def _class(collection: Collection) -> Json:
    # Frameworks select every listed property by its bare name, which is not valid for `coordinates`.
    # An object would have to list its keys, and JSON has any.
    listed = (
        each
        for each in collection.properties.values()
        if each.audience is not Audience.NOBODY and each.name != "id" and each.type not in (DataType.GEO, DataType.JSON)
    )
    return {"class": collection.name, "vectorizer": "none", "properties": [_property(each) for each in listed]}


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


@router.get("/v1/schema")
async def schema(request: Request) -> Response:
    ctx = await authenticator_of(request).admit(request)
    return json_response({"classes": [_class(collection) for collection in ctx.services.catalog]})


@router.get("/v1/schema/{name}")
async def class_schema(request: Request, name: str) -> Response:
    known = (await authenticator_of(request).admit(request)).services.catalog.by_name
    if name not in known:
        raise NotFound(f"There is no class {quoted(name)}. There are {' and '.join(known)}.")
    return json_response(_class(known[name]))
