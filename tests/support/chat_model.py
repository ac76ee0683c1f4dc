"""An OpenAI-compatible chat endpoint on loopback, which answers from a script."""

import asyncio
import socket
from contextlib import asynccontextmanager

import orjson
import uvicorn
from starlette.applications import Starlette
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from remember.stores.chat_model import ChatModel


class ScriptedChat:
    """`reply` is text, JSON to send as text, a `Response`, or an async function of the request that gives one."""

    def __init__(self):
        self.reply = {"facts": []}
        self.requests = []

    async def answer(self, request):
        self.requests.append(body := await request.json() | {"authorization": request.headers.get("authorization")})
        reply = await self.reply(body) if asyncio.iscoroutinefunction(self.reply) else self.reply
        if isinstance(reply, Response):
            return reply
        text = reply if isinstance(reply, str) else orjson.dumps(reply).decode()
        return JSONResponse({"choices": [{"index": 0, "message": {"role": "assistant", "content": text}}]})


@asynccontextmanager
async def scripted_chat(world):
    chat = ScriptedChat()
    app = Starlette(routes=[Route("/v1/chat/completions", chat.answer, methods=["POST"])])
    server = uvicorn.Server(uvicorn.Config(app, log_level="critical", timeout_graceful_shutdown=0.1))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        running = asyncio.create_task(server.serve([listener]))
        world.services.chat_model = ChatModel("scripted", f"http://127.0.0.1:{listener.getsockname()[1]}/v1", "secret")
        try:
            yield chat
        finally:
            await world.services.chat_model.close()
            server.should_exit = True
            await running
