"""GraphQL over a WebSocket, by the protocol graphql-transport-ws."""

import asyncio
from contextlib import aclosing, suppress
from typing import Any

import structlog
from fastapi import APIRouter
from starlette.websockets import WebSocket, WebSocketDisconnect

from ...fairness.in_flight import InFlight, in_flight
from ...gql.errors import InvalidQuery
from ...gql.parsing import Request
from ...gql.requests import request_of
from ...gql.subscriptions import answers
from ...model.base import Json
from ...model.errors import (
    INTERNAL_MESSAGE,
    BadInput,
    Conflict,
    LimitExceeded,
    RateLimited,
    RememberError,
    Unauthenticated,
    Unavailable,
    error_json,
)
from ...resolvers.core.context import RequestContext
from ..auth import USER_HEADER, Credential, authenticator_of, client_context_of, credential_of
from ..socket_messages import Closing, Messages
from ..telemetry import observed_operation

PROTOCOL = "graphql-transport-ws"
INIT_SECONDS = 10
RECHECK_SECONDS = 2
MAX_ID_LENGTH = 200

router = APIRouter()


def _credential_in(payload: Any, of_headers: Credential) -> Credential:
    """Most clients put it at the top of the payload, and some under `headers`."""
    top = payload if isinstance(payload, dict) else {}
    nested = top["headers"] if isinstance(top.get("headers"), dict) else {}
    given = [(name.lower(), value) for name, value in (*top.items(), *nested.items())]
    keys = [value for name, value in given if name == "authorization" and isinstance(value, str) and value]
    users = [value for name, value in given if name == USER_HEADER]
    users += [] if of_headers.user is None else [of_headers.user]
    if any(not isinstance(user, str) or user != users[0] for user in users):
        raise BadInput("X-Remember-User must be one user's id, as text.")
    return Credential(keys[0] if keys else of_headers.authorization, users[0] if users else None)


class Connection:
    """An operation is told to stop and never cancelled, so that a client who leaves cuts no write short."""

    def __init__(self, socket: WebSocket) -> None:
        self._socket = socket
        self._gate = authenticator_of(socket)
        self._credential: Credential | None = None
        self._in_flight = in_flight.get() or InFlight()
        self._messages = Messages(socket, self._in_flight, self._gate.services.limits)
        self._stops: dict[str, asyncio.Event] = {}
        self._running: set[asyncio.Task[None]] = set()

    async def serve(self) -> None:
        try:
            async with asyncio.TaskGroup() as group:
                group.create_task(self._listen())
                group.create_task(self._check_credential())
        except* Closing as closings:
            closing: Any = closings.exceptions[0]
            with suppress(WebSocketDisconnect, RuntimeError):
                await self._socket.close(closing.code, closing.reason)
        except* WebSocketDisconnect:
            pass
        finally:
            for stop in self._stops.values():
                stop.set()
            await asyncio.gather(*self._running)

    async def _admitted(self) -> RequestContext:
        assert self._credential
        actor = await self._gate.authenticate(self._credential)
        return RequestContext(self._gate.services, actor, client_context_of(self._socket))

    async def _check_credential(self) -> None:
        """Each event checks it too. This is for a connection on which nothing happens."""
        deadline = asyncio.get_running_loop().time() + INIT_SECONDS
        while True:
            await asyncio.sleep(RECHECK_SECONDS)
            if self._credential:
                try:
                    with self._gate.services.records.polling():
                        await self._gate.authenticate(self._credential)
                except (Unauthenticated, Conflict) as error:
                    raise Closing(4403, error.message) from None
                except Unavailable:
                    pass
            elif asyncio.get_running_loop().time() >= deadline:
                raise Closing(4408, "Connection initialisation timeout")

    async def _listen(self) -> None:
        while True:
            await self._handle(*await self._messages.receive())
            await asyncio.sleep(0)

    async def _handle(self, message: Json, size: int) -> None:
        match message:
            case {"type": "connection_init"}:
                await self._initialise(message.get("payload"))
            case {"type": "subscribe", "id": str(id), "payload": dict(payload)} if len(id) <= MAX_ID_LENGTH:
                await self._start(id, payload, size)
            case {"type": "complete", "id": str(id)}:
                if stop := self._stops.pop(id, None):
                    stop.set()
            case {"type": "ping"}:
                await self._messages.send("pong")
            case {"type": "pong"}:
                pass
            case _:
                raise Closing(4400, f"That is not a message that a client of {PROTOCOL} sends.")

    async def _initialise(self, payload: Any) -> None:
        if self._credential:
            raise Closing(4429, "Too many initialisation requests")
        try:
            credential = _credential_in(payload, credential_of(self._socket))
            self._gate.charge(await self._gate.authenticate(credential))
        except (RateLimited, Unavailable) as error:
            raise Closing(1013, error.message) from None
        except RememberError as error:
            raise Closing(4403, error.message) from None
        self._credential = credential
        await self._messages.send("connection_ack")

    async def _start(self, id: str, payload: Json, size: int) -> None:
        if not self._credential:
            raise Closing(4401, "Unauthorized")
        if id in self._stops:
            raise Closing(4409, f"Subscriber for {id} already exists")
        try:
            ctx = await self._admitted()
            self._gate.charge(ctx.actor)
            if len(self._running) >= (maximum := ctx.services.limits.max_operations):
                raise LimitExceeded(f"A connection may run {maximum:,} operations at once.", limit="max_operations")
            request = request_of(ctx, payload, size)
            operation = self._in_flight.start_operation()
        except RememberError as error:
            return await self._messages.send("error", id=id, payload=[error_json(error)])
        stop = self._stops[id] = asyncio.Event()
        self._running.add(task := asyncio.create_task(self._operate(id, ctx, request, stop, operation)))
        return task.add_done_callback(self._running.discard)

    async def _send_answers(
        self, id: str, ctx: RequestContext, request: Request, stop: asyncio.Event
    ) -> list[Json] | None:
        """Gives the errors that ended the operation, if any did."""
        async with aclosing(answers(ctx, request, self._admitted, stop)) as stream:
            async for answer in stream:
                if "data" not in answer:
                    return answer["errors"]
                if not stop.is_set():
                    await self._messages.send("next", id=id, payload=answer)
        return None

    async def _operate(
        self, id: str, ctx: RequestContext, request: Request, stop: asyncio.Event, operation: InFlight
    ) -> None:
        try:
            with operation, observed_operation(self._socket.scope):
                errors = await self._send_answers(id, ctx, request, stop)
        except InvalidQuery as refusal:
            errors = refusal.errors
        except RememberError as error:
            errors = [error_json(error)]
        except Exception:
            structlog.get_logger().exception("operation failed")
            errors = [error_json(RememberError(INTERNAL_MESSAGE))]
        if not stop.is_set():
            del self._stops[id]
            send = self._messages.send
            await (send("error", id=id, payload=errors) if errors else send("complete", id=id))


async def graphql(socket: WebSocket) -> None:
    if PROTOCOL in socket.scope["subprotocols"]:
        await socket.accept(PROTOCOL)
        await Connection(socket).serve()
    else:
        await socket.accept()
        await socket.close(4406, f"Subprotocol not acceptable. Ask for {PROTOCOL}.")


router.add_websocket_route("/graphql", graphql)
router.add_websocket_route("/v1/graphql", graphql)
