"""MCP over Streamable HTTP. Every request is authenticated, and none depends on the worker that served the last."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any

import orjson
from fastapi import APIRouter, FastAPI
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp_types import INVALID_REQUEST
from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route
from starlette.types import Message, Receive, Scope, Send

from ...gql.rules.max_body_values import check_values
from ..auth import authenticator_of
from ..bodies import json_response
from ..mcp.server import TransportContext, build_server
from ..mcp.sessions import FORM_ELICITATION, SESSION_HEADER, EventStream, kind_of_session, new_session, pass_on_reply
from ..mcp.tool_sets import tool_set

router = APIRouter()


@asynccontextmanager
async def lifespan(app: FastAPI) -> AsyncIterator[None]:
    server = build_server(lambda context: context.request.state.transport)  # pyright: ignore[reportOptionalMemberAccess]
    maximum = app.state.authenticator.services.limits.max_body_bytes
    app.state.mcp_json, app.state.mcp_events = (
        StreamableHTTPSessionManager(server, json_response=as_json, stateless=True, max_request_body_size=maximum)
        for as_json in (True, False)
    )
    async with app.state.mcp_json.run(), app.state.mcp_events.run():
        yield


def _message_in(body: bytes) -> dict[str, Any]:
    """Empty for a body that is no message, which the SDK then refuses in the protocol's own words."""
    with suppress(orjson.JSONDecodeError):
        if isinstance(message := orjson.loads(body), dict):
            return message
    return {}


def _replaying(body: bytes, receive: Receive) -> Receive:
    unread: list[Message] = [{"type": "http.request", "body": body}]

    async def replay() -> Message:
        return unread.pop() if unread else await receive()

    return replay


def _with_session(session_id: str, send: Send) -> Send:
    async def sending(message: Message) -> None:
        if message["type"] == "http.response.start" and message["status"] == 200:
            MutableHeaders(scope=message)[SESSION_HEADER] = session_id
        await send(message)

    return sending


class Endpoint:
    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        ctx, body = await authenticator_of(request).admit_with_body(request)
        tools = tool_set(",".join(request.query_params.getlist("tools")))
        session_id = request.headers.get(SESSION_HEADER)
        kind = session_id and kind_of_session(ctx.actor.user_id, session_id)
        if session_id and not kind:
            error = {"code": INVALID_REQUEST, "message": "Session not found. Initialize a new one."}
            return await json_response({"jsonrpc": "2.0", "id": None, "error": error}, 404)(scope, receive, send)

        check_values(body, ctx.services.limits)
        message, manager, ask = _message_in(body), request.app.state.mcp_json, None
        if message.get("method") == "initialize":
            send = _with_session(new_session(ctx.actor.user_id, message.get("params")), send)
        elif kind == FORM_ELICITATION and message.get("method") == "tools/call":
            stream = EventStream(ctx, send)
            manager, ask, send = request.app.state.mcp_events, stream.ask, stream.send
        elif kind == FORM_ELICITATION and "method" not in message and message.keys() & {"result", "error"}:
            await pass_on_reply(ctx, message)
            return await Response(status_code=202)(scope, receive, send)
        request.state.transport = TransportContext(ctx.services, ctx.actor, tools, ctx.client_context, ask)
        return await manager.handle_request(scope, _replaying(body, receive), send)


router.routes.append(Route("/mcp", Endpoint(), methods=["GET", "POST", "DELETE"]))
