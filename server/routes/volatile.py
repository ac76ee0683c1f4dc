"""Volatile records for callers that speak no GraphQL, and the scheduler that refreshes them."""

from contextlib import AbstractAsyncContextManager

from fastapi import APIRouter, FastAPI
from starlette.requests import Request
from starlette.responses import Response

from ...model.volatile import FetchInput, VolatileInput
from ...resolvers.jobs.scheduler import running_scheduler
from ...resolvers.volatile.refreshing import fetch_volatile
from ...resolvers.volatile.volatile import store_volatile
from ..auth import gate_of
from ..bodies import json_in, json_response

router = APIRouter(prefix="/volatile")


def lifespan(app: FastAPI) -> AbstractAsyncContextManager[None]:
    return running_scheduler(app.state.gate.services)


@router.post("/store")
async def store(request: Request) -> Response:
    call, body = await gate_of(request).admit_with_body(request)
    given = json_in(request, body, call.services.limits)
    if isinstance(given, dict):
        given = {name: value for name, value in given.items() if value is not None}
    return json_response((await store_volatile(call, VolatileInput.checked(given))).model_dump())


@router.post("/fetch/{namespace}")
@router.post("/fetch/{namespace}/{key:path}")
async def fetch(request: Request) -> Response:
    call = await gate_of(request).admit(request)
    given = FetchInput.checked({name: value for name, value in request.path_params.items() if value})
    return json_response((await fetch_volatile(call, given)).model_dump())
