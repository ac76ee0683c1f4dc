"""HTTP sessions for the protocols before 2026-07-28, kept so that any worker can serve any request.

A session's id holds all that there is to it: whose it is, and whether its client shows forms. It grants nothing, since
every request brings its own credential. A person's answer reaches the worker that asked by way of the record store.
"""

import asyncio
import hashlib
import secrets
from contextlib import suppress
from typing import Any

import anyio
import orjson
from mcp_types import ElicitRequestFormParams, ElicitResult, InitializeRequestParams
from starlette.types import Message, Send

from ...model.base import Json
from ...model.errors import LimitExceeded
from ...resolvers.core.context import RequestContext
from ...resolvers.core.locks import concurrency_limit
from ...stores import paths
from .elicitation import QUESTION_ID, save_state
from .server import shows_forms

SESSION_HEADER = "mcp-session-id"
FORM_ELICITATION, NO_ELICITATION = "forms", "plain"
SLOWEST_POLL_SECONDS = 0.5
MAX_OPEN_QUESTIONS = 16  # Each holds a connection and polls the record store.


def _session_id(user_id: str, kind: str, nonce: str) -> str:
    return f"{kind}.{nonce}.{hashlib.sha256(f'{kind}.{nonce}.{user_id}'.encode()).hexdigest()[:32]}"


def new_session(user_id: str, params: Any) -> str:
    kind = NO_ELICITATION
    with suppress(ValueError):  # The SDK reports what is wrong with them.
        kind = (
            FORM_ELICITATION
            if shows_forms(InitializeRequestParams.model_validate(params).capabilities)
            else NO_ELICITATION
        )
    return _session_id(user_id, kind, secrets.token_hex(16))


def kind_of_session(user_id: str, session_id: str) -> str | None:
    """None unless it is this user's."""
    kind, _, rest = session_id.partition(".")
    return kind if session_id == _session_id(user_id, kind, rest.partition(".")[0]) else None


async def pass_on_reply(ctx: RequestContext, message: Json) -> None:
    """Leaves a client's reply where the worker that asked is looking. The first reply stands."""
    ctx.require_writable()
    reply = ElicitResult(action="cancel")
    with suppress(ValueError):
        reply = ElicitResult.model_validate(message.get("result"))
    agreed = (reply.content or {}).get("confirm") is True
    answer = {"action": reply.action, "content": {"confirm": agreed}}
    if isinstance(id := message.get("id"), str) and QUESTION_ID.fullmatch(id):
        await ctx.services.records.update(
            paths.MCP_QUESTIONS(ctx.actor.user_id, id), lambda data: data and {"answer": answer} | data
        )


class EventStream:
    """The response to one tool call, into which questions can be put ahead of the result."""

    def __init__(self, ctx: RequestContext, send: Send) -> None:
        self._ctx, self._send = ctx, send
        self._started = asyncio.Event()

    async def send(self, message: Message) -> None:
        await self._send(message)
        self._started.set()

    async def ask(self, form: ElicitRequestFormParams) -> ElicitResult:
        refusal = f"The person was not asked, as {MAX_OPEN_QUESTIONS} questions await them. Try again later."
        with concurrency_limit(self._ctx, MAX_OPEN_QUESTIONS, "open_mcp_questions", LimitExceeded(refusal)):
            id = await save_state(self._ctx, {})
            try:
                await self._send_question(id, form)
                return await self._answer_to(id)
            finally:
                with anyio.CancelScope(shield=True):
                    await self._ctx.services.records.put(paths.MCP_QUESTIONS(self._ctx.actor.user_id, id), None)

    async def _send_question(self, id: str, form: ElicitRequestFormParams) -> None:
        params = form.model_dump(mode="json", by_alias=True, exclude_none=True)
        request = orjson.dumps({"jsonrpc": "2.0", "id": id, "method": "elicitation/create", "params": params})
        event = b"event: message\r\ndata: %s\r\n\r\n" % request
        await self._started.wait()
        await self._send({"type": "http.response.body", "body": event, "more_body": True})

    async def _answer_to(self, id: str) -> ElicitResult:
        pause = 0.01
        while record := await self._ctx.services.records.get(paths.MCP_QUESTIONS(self._ctx.actor.user_id, id)):
            if answer := record.data.get("answer"):
                return ElicitResult.model_validate(answer)
            await asyncio.sleep(pause := min(pause * 1.5, SLOWEST_POLL_SECONDS))
        return ElicitResult(action="cancel")
