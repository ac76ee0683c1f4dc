"""What Weaviate's REST routes share: admission, the tenant that a call is about, and the form of errors and objects."""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import Any

import orjson
from fastapi import APIRouter
from starlette.requests import Request
from starlette.responses import Response

from ..gql.limits_extension import notes_of
from ..model.base import Json, is_space_id
from ..model.classes.declared import DeclaredClass
from ..model.classes.values import properties_of
from ..model.collection import Audience, Collection, DataType
from ..model.errors import BadInput, RememberError, error_json, quoted
from ..model.rows import Row, Vector, vector_values
from ..model.times import parse_time, to_micros
from ..resolvers.access.acting import as_owner_of, charge_to, within
from ..resolvers.access.slots import request_slot
from ..resolvers.classes.finding import NoSuchClass
from ..resolvers.core.context import RequestContext
from .auth import authenticator_of
from .bodies import error_response, json_in, json_response

CONSISTENCY_LEVELS = ("ONE", "QUORUM", "ALL")  # Every read sees every write, so each of them holds.
UNPROCESSABLE = 422


class Malformed(BadInput):
    """Weaviate answers these with 400, and other bad input with 422."""


@dataclass(frozen=True, slots=True)
class Call:
    ctx: RequestContext
    request: Request
    raw_body: bytes

    def part(self, name: str) -> str:
        """Of the path. It is empty if the route has none of that name."""
        return self.request.path_params.get(name, "")

    def option(self, name: str) -> str | None:
        return self.request.query_params.get(name) or None

    def json(self) -> Any:
        try:
            value = json_in(self.request, self.raw_body, self.ctx.services.limits)
            orjson.dumps(value)  # Parts of it are given back, and it reads deeper than it writes.
        except orjson.JSONEncodeError:
            raise Malformed("The body is nested too deeply.") from None
        except BadInput as fault:
            raise Malformed(fault.message) if type(fault) is BadInput else fault from None
        return value

    def json_object(self) -> Json:
        if not isinstance(body := self.json(), dict):
            raise Malformed("The body must be a JSON object.")
        return body

    def purges(self) -> bool:
        if (given := self.option("purge")) not in (None, "true", "false"):
            raise Malformed(f"`purge` is true or false, not {quoted(given)}.")
        return given == "true"


Handler = Callable[[Call], Awaitable[Response]]


def error_list(error: RememberError) -> Json:
    return {"error": [{"message": error.message}]}


def _refusal(request: Request, error: RememberError) -> Response:
    """It has Weaviate's form of the error and ours."""
    usual = error_response(error)
    is_invalid = error.status == BadInput.status and not isinstance(error, Malformed)
    status = (
        UNPROCESSABLE if is_invalid or (isinstance(error, NoSuchClass) and request.method == "POST") else error.status
    )
    headers = {name: usual.headers[name] for name in ("www-authenticate", "retry-after") if name in usual.headers}
    return json_response(error_list(error) | {"errors": [error_json(error)]}, status, headers)


def route(router: APIRouter, methods: str, *paths: str) -> Callable[[Handler], Handler]:
    def declare(handler: Handler) -> Handler:
        async def answer(request: Request) -> Response:
            try:
                ctx, body = await authenticator_of(request).admit_with_body(request)
                call = Call(ctx, request, body)
                if (level := call.option("consistency_level")) and level not in CONSISTENCY_LEVELS:
                    raise Malformed(f"unrecognized consistency level {quoted(level)}; use ONE, QUORUM or ALL")
                async with request_slot(ctx):
                    return await handler(call)
            except RememberError as error:
                return _refusal(request, error)

        for path in paths:
            router.add_api_route(path, answer, methods=methods.split(), name=handler.__name__)
        return handler

    return declare


def tenant_in(given: object) -> str | None:
    if not isinstance(given, str | None):
        raise BadInput("`tenant` is text.")
    return given or None


@asynccontextmanager
async def in_tenant(ctx: RequestContext, tenant: str | None) -> AsyncIterator[RequestContext]:
    """A service key that names a tenant acts as its owner, and a member acts within their space."""
    if tenant and ctx.actor.owns_every_tenant:
        charge_to(ctx, tenant)
        acting = as_owner_of(ctx, tenant)
    else:
        acting = within(ctx, tenant if tenant and is_space_id(tenant) else None)
    async with acting as part:
        yield part


def listed_properties(collection: Collection) -> list[str]:
    """Of a built-in class. Frameworks select each by its bare name, which is not valid for a place or for JSON."""
    return [
        name
        for name, each in collection.properties.items()
        if each.audience is not Audience.NOBODY and name != "id" and each.type not in (DataType.GEO, DataType.JSON)
    ]


def object_json(collection: Collection, row: Row, vector: Vector | None, tenant: str | None) -> Json:
    if isinstance(collection, DeclaredClass):
        properties = properties_of(collection, row)
    else:
        properties = {name: row[name] for name in listed_properties(collection) if name in row}
    created, updated = (to_micros(parse_time(row[name])) // 1000 for name in ("created_at", "updated_at"))
    shown = {"class": collection.class_name, "id": row["id"], "properties": properties}
    shown |= {"creationTimeUnix": created, "lastUpdateTimeUnix": updated} | ({"tenant": tenant} if tenant else {})
    return shown if vector is None else shown | {"vector": vector_values(vector)}


def with_notes(ctx: RequestContext, shown: Json) -> Json:
    """An agent is told there that the trust which it gave waits for the person."""
    notes = notes_of(ctx)
    return shown | {"additional": notes} if notes else shown
