"""Requests to the server's own code, in this process."""

import asyncio
import os
from contextlib import AsyncExitStack

import orjson

from ..gql.execution import run
from ..gql.requests import request_of
from ..model.actor import Actor
from ..model.errors import BadInput, RememberError, error_json
from ..resolvers.access.acting import acting_for
from ..resolvers.core.context import RequestContext
from ..resolvers.core.services import Services
from ..resolvers.jobs.scheduler import running_scheduler
from ..server.commands import DEFAULT_USER
from ..server.config import load_settings
from ..server.wiring import open_services
from .transport import Json

# Whoever can open the store can read all of it, so they need no key to be its backend.
BACKEND = Actor(DEFAULT_USER, is_service=True, owns_every_tenant=True)


class LocalTransport:
    def __init__(self) -> None:
        self._settings = load_settings()
        self._changing = asyncio.Lock()
        self._services: Services | None = None
        self._closers = AsyncExitStack()
        self._process: int | None = None
        self._running: set[asyncio.Task[Json]] = set()

    @property
    def _is_inherited(self) -> bool:
        return self._process not in (None, os.getpid())

    async def _opened(self) -> Services:
        if self._is_inherited:
            raise BadInput("This client was used before the process forked. Use it only afterwards, in each process.")
        async with self._changing:
            if not self._services:
                self._process = os.getpid()
                services = await self._closers.enter_async_context(open_services(self._settings))
                # With no server, nothing else would send reminders or finish what was cut short.
                await self._closers.enter_async_context(running_scheduler(services))
                self._services = services
            return self._services

    async def _answer(self, services: Services, body: bytes, user_id: str | None) -> Json:
        try:
            ctx = RequestContext(services, BACKEND if user_id is None else await acting_for(services, BACKEND, user_id))
            answer = await run(ctx, request_of(ctx, orjson.loads(body), len(body)))
        except RememberError as error:
            answer = {"errors": [error_json(error)]}
        return orjson.loads(orjson.dumps(answer))  # As over HTTP, the caller shares no object with the engine.

    async def send(self, body: bytes, user_id: str | None) -> Json:
        self._running.add(task := asyncio.create_task(self._answer(await self._opened(), body, user_id)))
        task.add_done_callback(self._running.discard)
        return await asyncio.shield(task)  # A caller who gives up must cut no write short.

    async def close(self) -> None:
        if self._is_inherited:
            return
        async with self._changing:
            await asyncio.gather(*self._running, return_exceptions=True)
            self._services = self._process = None
            await self._closers.aclose()
