"""Volatile records for callers that speak no GraphQL, and the scheduler that refreshes them."""

from contextlib import AbstractAsyncContextManager

from fastapi import APIRouter, FastAPI
from starlette.requests import Request
from starlette.responses import Response

from ...model.volatile import FetchInput, VolatileInput
from ...resolvers.jobs.scheduler import running_scheduler
from ...resolvers.volatile.refreshing import fetch_volatile
from ...resolvers.volatile.volatile import store_volatile
from ..auth import authenticator_of
from ..bodies import json_in, json_response

router = APIRouter(prefix="/volatile")


def lifespan(app: FastAPI) -> AbstractAsyncContextManager[None]:
    return running_scheduler(app.state.authenticator.services)


@router.post("/store")
async def store(request: Request) -> Response:
    ctx, body = await authenticator_of(request).admit_with_body(request)
    given = json_in(request, body, ctx.services.limits)
    if isinstance(given, dict):
        given = {name: value for name, value in given.items() if value is not None}
    return json_response((await store_volatile(ctx, VolatileInput.parse(given))).model_dump())


@router.post("/fetch/{namespace}")
@router.post("/fetch/{namespace}/{key:path}")
async def fetch(request: Request) -> Response:
    ctx = await authenticator_of(request).admit(request)
    given = FetchInput.parse({name: value for name, value in request.path_params.items() if value})
    return json_response((await fetch_volatile(ctx, given)).model_dump())
