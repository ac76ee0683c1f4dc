"""GraphQL over HTTP, and Weaviate's batch route."""

import asyncio
import re
from functools import lru_cache

from fastapi import APIRouter
from starlette.requests import Request as HttpRequest
from starlette.responses import RedirectResponse, Response

from ...gql.execution import MutationNotAllowed, run
from ...gql.requests import UnknownHash, request_of
from ...model.base import Json
from ...model.errors import BadInput, Forbidden, LimitExceeded, RememberError, error_json
from ...resolvers.commit.apply import require_batch_fits
from ..auth import authenticator_of
from ..bodies import JSON, error_response, json_in, json_response, parse_json

GRAPHQL_RESPONSE = "application/graphql-response+json"
QUALITY = re.compile(r";\s*q=([01](?:\.\d*)?)")
STATUSES = {error.code: error.status for error in (Forbidden, LimitExceeded, UnknownHash)}

router = APIRouter()


@lru_cache(64)
def _media_type(accept: str) -> str:
    """Only a client that names the newer type gets it, since Weaviate's take any status but 200 for a failure."""
    qualities = {
        each.partition(";")[0].strip(): float(quality[1]) if (quality := QUALITY.search(each)) else 1.0
        for each in accept.lower().split(",")
    }
    newer = qualities.get(GRAPHQL_RESPONSE, 0)
    return GRAPHQL_RESPONSE if newer and newer >= qualities.get(JSON, 0) else JSON


def _parameters(http: HttpRequest, maximum: int) -> Json:
    if len(http.scope["query_string"]) > maximum:
        raise LimitExceeded(f"A request may have {maximum:,} bytes.", limit="max_body_bytes")
    given = {name: text for name, text in http.query_params.items() if text}
    nested = {name: parse_json(given[name], f'"{name}"') for name in ("variables", "extensions") if name in given}
    return given | nested


async def _answer(http: HttpRequest) -> Json:
    if http.method == "POST":
        ctx, body = await authenticator_of(http).admit_with_body(http)
        return await run(ctx, request_of(ctx, json_in(http, body, ctx.services.limits), len(body)))
    ctx = await authenticator_of(http).admit(http)
    given = _parameters(http, ctx.services.limits.max_body_bytes)
    return await run(ctx, request_of(ctx, given, len(http.scope["query_string"])), queries_only=True)


async def graphql(http: HttpRequest) -> Response:
    media_type = _media_type(http.headers.get("accept", ""))
    try:
        answer = await _answer(http)
    except UnknownHash as error:
        answer = {"errors": [error_json(error)]}
    except MutationNotAllowed as error:
        return json_response({"errors": [error_json(error)]}, 405, {"allow": "POST"}, media_type)
    except RememberError as error:
        refusal = error_response(error)
        refusal.headers["content-type"] = media_type
        return refusal
    if media_type == JSON or "data" in answer:
        return json_response(answer, media_type=media_type)
    return json_response(answer, STATUSES.get(answer["errors"][0]["extensions"]["code"], 400), None, media_type)


async def graphql_or_explorer(http: HttpRequest) -> Response:
    if "text/html" in http.headers.get("accept", "") and not http.query_params.keys() & {"query", "extensions"}:
        # Relative, so that it holds behind a proxy that adds a prefix.
        return RedirectResponse("../explorer" if http.url.path.endswith("/v1/graphql") else "explorer", 303)
    return await graphql(http)


async def batch(http: HttpRequest) -> Response:
    ctx, body = await authenticator_of(http).admit_with_body(http)
    parts = json_in(http, body, ctx.services.limits)
    if not isinstance(parts, list) or not parts:
        raise BadInput("A batch is a JSON array of one or more requests.")
    require_batch_fits(ctx, len(parts))
    if len(parts) > 1:
        authenticator_of(http).charge(ctx.actor, len(parts) - 1)
    answers = []
    for request in [request_of(ctx, part, len(body)) for part in parts]:
        try:
            ctx = await authenticator_of(http).admit_again(http, ctx)
            answers.append(await run(ctx, request))
        except RememberError as error:  # The earlier parts stay done, so their answers must still go out.
            answers += [{"errors": [error_json(error)]}] * (len(parts) - len(answers))
            break
        await asyncio.sleep(0)
    return json_response(answers)


for path in ("/v1/graphql", "/graphql"):
    router.add_route(path, graphql, ["POST"])
    router.add_route(path, graphql_or_explorer, ["GET"])
router.add_route("/v1/graphql/batch", batch, ["POST"])
