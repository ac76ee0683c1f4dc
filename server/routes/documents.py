"""Uploading a document as it is, without Base64."""

from fastapi import APIRouter
from starlette.requests import Request
from starlette.responses import Response

from ...model.document import DocumentOptions
from ...model.errors import BadInput
from ...resolvers.access.slots import request_slot
from ...resolvers.ingest.adding import File, add_file
from ..auth import authenticator_of
from ..bodies import json_response

router = APIRouter()


@router.post("/documents")
async def upload(request: Request) -> Response:
    """The body is the file, and the query string has the options."""
    ctx, body = await authenticator_of(request).admit_with_body(request)
    ctx.require_writable()
    content_type = request.headers.get("content-type", "")
    if content_type.lower().startswith("multipart/"):
        raise BadInput("Send the file itself as the body, as curl's --data-binary @FILE does, and not a form.")
    options = DocumentOptions.parse({**request.query_params, "tags": request.query_params.getlist("tags") or None})
    async with request_slot(ctx):
        addition = await add_file(ctx, File(body, content_type), options)
    answer = addition.model_dump() | {"warnings": ctx.warnings, "held": ctx.pending_approvals}
    return json_response(answer, 201 if addition.added else 200)
