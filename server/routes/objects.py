"""Weaviate's `/v1/objects`. It reads by the same query as `Get`. Older clients use the paths without a class."""

from contextlib import suppress
from dataclasses import replace
from itertools import zip_longest

from fastapi import APIRouter
from starlette.responses import Response

from ...gql.weaviate.queries import get_query
from ...model.base import Json
from ...model.classes.beacons import beacons_in, object_id
from ...model.classes.declared import DeclaredClass
from ...model.classes.values import stored_name
from ...model.collection import Collection
from ...model.errors import BadInput, NotFound, quoted
from ...model.filters import any_value
from ...model.query import GetQuery
from ...resolvers.access.class_tenants import TenantRefused
from ...resolvers.access.reauthorize import recheck_if_slow
from ...resolvers.access.views import open_view
from ...resolvers.classes.deleting import delete_objects
from ...resolvers.classes.edits import Edit, Mode
from ...resolvers.classes.finding import find_class, find_declared
from ...resolvers.classes.writing import validate_object, write_object
from ...resolvers.core.context import RequestContext
from ...resolvers.query import querying
from ...resolvers.query.references import with_visible_references
from ..bodies import json_response
from ..weaviate_rest import Call, Malformed, in_tenant, object_json, route, tenant_in, with_notes

ONE = ("/v1/objects/{name}/{id}", "/v1/objects/{id}")
NO_CONTENT = 204

router = APIRouter()


def _wants_vector(call: Call) -> bool:
    included = (call.option("include") or "").split(",")
    if unknown := set(included) - {"", "vector", "classification"}:
        raise Malformed(f"unrecognized property {quoted(min(unknown))} in ?include list")
    return "vector" in included


async def _objects(ctx: RequestContext, query: GetQuery) -> list[Json]:
    found = await querying.get(ctx, query)
    await recheck_if_slow(ctx)
    return [object_json(query.collection, row, hit.vector, query.tenant) for row, hit in found]


async def _in_any_class(ctx: RequestContext, queries: list[GetQuery]) -> list[Json]:
    found = []
    for query in queries:
        with suppress(TenantRefused):
            found += await _objects(ctx, query)
    return found


async def _read(call: Call, ctx: RequestContext, tenant: str | None) -> Json:
    id, name = object_id(call.part("id")), call.part("name")

    def query(collection: Collection) -> GetQuery:
        return GetQuery(collection, 1, tenant=tenant, where=any_value("id", [id]), with_vectors=_wants_vector(call))

    if name:
        found = await _objects(ctx, query(await find_class(ctx, name)))
    else:
        found = await _in_any_class(ctx, list(map(query, await ctx.services.current_catalog())))
    if not found:
        raise NotFound(f"There is no object with id {id}.")
    return found[0]


async def _class_of(call: Call, ctx: RequestContext, tenant: str | None, named: object = None) -> DeclaredClass:
    return await find_declared(ctx, call.part("name") or named or (await _read(call, ctx, tenant))["class"])


@route(router, "GET HEAD", *ONE)
async def read_object(call: Call) -> Response:
    async with in_tenant(call.ctx, tenant := call.option("tenant")) as ctx:
        found = await _read(call, ctx, tenant)
    return json_response(found) if call.request.method == "GET" else Response(status_code=NO_CONTENT)


def _list_arguments(call: Call) -> Json:
    """As those of `Get`."""
    limit = min(querying.DEFAULT_LIMIT, call.ctx.services.limits.max_results)
    arguments: Json = {"limit": limit, "after": call.option("after"), "tenant": call.option("tenant")}
    for name in filter(call.option, ("limit", "offset")):
        if not (text := call.option(name) or "").isascii() or not text.isdigit() or len(text) > 9:
            raise BadInput(f"`{name}` is a whole number from 0, not {quoted(text)}.")
        arguments[name] = int(text)
    if arguments["limit"] + arguments.get("offset", 0) > (most := call.ctx.services.limits.max_results):
        raise BadInput(f"offset + limit may be at most {most:,}. Page further with `after`.")
    if paths := call.option("sort"):
        orders = (call.option("order") or "asc").split(",")
        if not set(orders) <= {"asc", "desc"}:
            raise BadInput("`order` lists asc or desc for each property of `sort`.")
        pairs = zip_longest(paths.split(","), orders)
        arguments["sort"] = [{"path": [path], "order": order} for path, order in pairs if path is not None]
    return arguments


@route(router, "GET", "/v1/objects")
async def list_objects(call: Call) -> Response:
    arguments, name = _list_arguments(call), call.option("class")

    def query(collection: Collection) -> GetQuery:
        parsed = get_query(collection, arguments | {"limit": max(arguments["limit"], 1)}, {}, call.ctx.services.limits)
        return replace(parsed, limit=arguments["limit"], with_vectors=_wants_vector(call))

    async with in_tenant(call.ctx, arguments["tenant"]) as ctx:
        if name:
            found = await _objects(ctx, query(await find_class(ctx, name)))
        elif arguments["after"] or "sort" in arguments:
            raise BadInput("`after` and `sort` need a `class`.")
        else:
            queries = list(map(query, await ctx.services.current_catalog()))
            start, end = queries[0].offset, queries[0].offset + queries[0].limit
            found = (await _in_any_class(ctx, [replace(each, offset=0, limit=end) for each in queries]))[start:end]
    return json_response({"objects": found, "totalResults": len(found), "deprecations": []})


async def _written(ctx: RequestContext, declared: DeclaredClass, tenant: str | None, edit: Edit) -> Response:
    stored = await write_object(ctx, declared, tenant, edit)
    [row] = await with_visible_references(ctx, await open_view(ctx, tenant), declared, [stored.row])
    return json_response(with_notes(ctx, object_json(declared, row, stored.vector, tenant)))


@route(router, "POST", "/v1/objects", "/v1/objects/validate")
async def create_object(call: Call) -> Response:
    given = call.json_object()
    async with in_tenant(call.ctx, tenant := tenant_in(given.get("tenant"))) as ctx:
        edit = Edit.of(declared := await find_declared(ctx, given.get("class")), Mode.CREATE, given)
        if not call.request.url.path.endswith("/validate"):
            return await _written(ctx, declared, tenant, edit)
        await validate_object(ctx, declared, tenant, edit)
    return Response()


@route(router, "PUT PATCH", *ONE)
async def update_object(call: Call) -> Response:
    given, id, replaces = call.json_object(), object_id(call.part("id")), call.request.method == "PUT"
    if replaces and (not given.get("id") or object_id(given["id"]) != id):
        raise BadInput("invalid update: field 'id' is immutable. The body must have the id of the path.")
    async with in_tenant(call.ctx, tenant := tenant_in(given.get("tenant")) or call.option("tenant")) as ctx:
        declared = await _class_of(call, ctx, tenant, given.get("class"))
        edit = Edit.of(declared, Mode.REPLACE if replaces else Mode.MERGE, given | {"id": id})
        answer = await _written(ctx, declared, tenant, edit)
    return answer if replaces else Response(status_code=NO_CONTENT)


@route(router, "DELETE", *ONE)
async def delete_object(call: Call) -> Response:
    """As in Weaviate, it is no error if the class has no such object."""
    where = any_value("id", [object_id(call.part("id"))])
    async with in_tenant(call.ctx, tenant := call.option("tenant")) as ctx:
        await delete_objects(ctx, await _class_of(call, ctx, tenant), tenant, where, purge=call.purges())
    return Response(status_code=NO_CONTENT)


def reference_property(declared: DeclaredClass, name: str) -> str:
    if (key := stored_name(declared, name)) not in declared.references:
        raise BadInput(f"property {quoted(name)} is not a reference-type")
    return key


@route(router, "POST PUT DELETE", *(f"{path}/references/{{property}}" for path in ONE))
async def change_references(call: Call) -> Response:
    method, id = call.request.method, object_id(call.part("id"))
    beacons = beacons_in(call.json() if method == "PUT" else [call.json()])
    async with in_tenant(call.ctx, tenant := call.option("tenant")) as ctx:
        name = reference_property(declared := await _class_of(call, ctx, tenant), call.part("property"))
        links = {} if method == "DELETE" else {name: beacons}
        unlinks = {"POST": {}, "PUT": {name: None}, "DELETE": {name: beacons}}[method]
        await write_object(ctx, declared, tenant, Edit(Mode.MERGE, id, links=links, unlinks=unlinks))
    return Response(status_code=NO_CONTENT if method == "DELETE" else 200)
