"""Importing a file or a folder that is uploaded in a stream. The answer tells of the progress, a line at a time."""

import asyncio
import tempfile
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, fields
from typing import IO, Any

import orjson
from fastapi import APIRouter
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from ...gql.errors import error_json
from ...model.base import Json, Label, Model, Unit
from ...model.errors import BadInput, LimitExceeded, RateLimited, RememberError
from ...resolvers.access.reauthorize import renew
from ...resolvers.access.slots import request_slot
from ...resolvers.core.context import RequestContext
from ...resolvers.transfer.importing import Stage, require_may_import
from ...resolvers.transfer.report import ImportOptions, ImportReport
from ...sources.imports.choices import DateOrder, Format, TrustScale
from ...sources.imports.entry import ReadOptions
from ...stores.embedder import Progress
from ..auth import authenticator_of
from ..flow_control import SPOOLED

PROGRESS_SECONDS = 0.5

router = APIRouter()


class _Query(Model):
    file_name: Label | None = None
    folder: bool = False
    format: Format | None = None
    encoding: Label | None = None
    date_order: DateOrder | None = None
    timezone: Label = "UTC"
    trust_scale: TrustScale | None = None
    content_column: Label | None = None
    date_column: Label | None = None
    dry_run: bool = False
    skip_bad: bool = False
    with_grants: bool = False
    overwrite: bool = False
    trust: Unit | None = None

    def fields_of(self, options: Any) -> Json:
        return self.model_dump(include={each.name for each in fields(options)})


class _Uploading(set[str]):
    """The users who have an upload on this process's disk."""


@dataclass
class _Status:
    stage: str = "Reading"
    done: int = 0
    total: int | None = None

    def begin(self, name: str, total: int | None) -> Progress:
        self.stage, self.done, self.total = name, 0, total
        return self._advance

    def _advance(self, done: int) -> None:
        self.done += done


@contextmanager
def _only_upload(ctx: RequestContext) -> Iterator[IO[bytes]]:
    uploading = ctx.services.state.of(_Uploading)
    if ctx.tenant in uploading:
        raise RateLimited("Another import of yours is under way. Wait for it to end.", retry_after=5)
    uploading.add(ctx.tenant)
    try:
        with tempfile.TemporaryFile() as file:
            yield file
    finally:
        uploading.remove(ctx.tenant)


async def _spool(request: Request, file: IO[bytes], maximum: int) -> None:
    too_large = LimitExceeded(f"An upload may have {maximum:,} bytes. Use `remember import`.", limit="max_upload_bytes")
    if int(request.headers.get("content-length") or 0) > maximum:
        raise too_large
    request.scope[SPOOLED] = True
    async for chunk in request.stream():
        if file.tell() + len(chunk) > maximum:
            raise too_large
        try:
            await asyncio.to_thread(file.write, chunk)
        except OSError as error:
            raise LimitExceeded(f"The server cannot keep the upload: {error.strerror}.") from None


async def _answer(send: Send, work: Callable[[Stage], Awaitable[ImportReport]]) -> None:
    """Unlike a `StreamingResponse`, it finishes the work although the client has left."""

    async def say(value: object, is_last: bool = False) -> None:
        line = orjson.dumps(value, option=orjson.OPT_APPEND_NEWLINE)
        await send({"type": "http.response.body", "body": line, "more_body": not is_last})

    async def tell_progress() -> None:
        while True:
            await say({"progress": status})
            await asyncio.sleep(PROGRESS_SECONDS)

    headers = {b"content-type": b"application/jsonl", b"cache-control": b"no-store", b"x-accel-buffering": b"no"}
    await send({"type": "http.response.start", "status": 200, "headers": list(headers.items())})
    status = _Status()
    telling = asyncio.create_task(tell_progress())
    try:
        last = {"report": (await work(status.begin)).model_dump()}
    except RememberError as error:
        last = {"errors": [error_json(error)]}
    finally:
        telling.cancel()
    await say(last, is_last=True)


class _Import(Response):
    def __init__(self, request: Request, ctx: RequestContext, given: _Query) -> None:
        super().__init__()
        self._request, self._ctx, self._given = request, ctx, given
        self._options = ReadOptions(**given.fields_of(ReadOptions)), ImportOptions(**given.fields_of(ImportOptions))

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        from ...resolvers.transfer.uploads import import_folder, import_spooled  # The readers take a while to load.

        async def work(stage: Stage) -> ImportReport:
            async with request_slot(ctx):
                await renew(ctx)
                take = import_folder if self._given.folder else import_spooled
                return await take(ctx, file, self._given.file_name or "", *self._options, stage)

        ctx = self._ctx
        with _only_upload(ctx) as file:
            await _spool(self._request, file, ctx.services.limits.max_upload_bytes)
            await _answer(send, work)


@router.post("/import")
async def upload(request: Request) -> Response:
    """The body is the file, and the query string has the options."""
    ctx = await authenticator_of(request).admit(request)
    require_may_import(ctx)
    if request.headers.get("content-type", "").lower().startswith("multipart/"):
        raise BadInput("Send the file itself as the body, as curl's --data-binary @FILE does, and not a form.")
    return _Import(request, ctx, _Query.parse(dict(request.query_params)))
