"""From a request's JSON to a `Request`, with Apollo's automatic persisted queries."""

import hashlib
from typing import Any

from cachetools import LRUCache

from ..model.errors import BadInput, NotFound
from ..resolvers.core.context import RequestContext
from .parsing import Request

KEPT_CHARACTERS = 8_000_000
MAX_KEPT_LENGTH = 50_000


class UnknownHash(NotFound):
    """Clients know this code and this message, and answer by sending the text."""

    code = "PERSISTED_QUERY_NOT_FOUND"

    def __init__(self) -> None:
        super().__init__("PersistedQueryNotFound")


class _Persisted(LRUCache[tuple[str, str], str]):
    """By user and hash."""

    def __init__(self) -> None:
        super().__init__(KEPT_CHARACTERS, lambda text: len(text) + 400)


def _persisted(ctx: RequestContext, terms: Any, query: str | None) -> str:
    """Each user has their own, because a query may hold private words, and a hash would let anyone test a guess."""
    if not isinstance(terms, dict) or terms.get("version") != 1 or not isinstance(terms.get("sha256Hash"), str):
        raise BadInput('"persistedQuery" must be {"version": 1, "sha256Hash": "…"}.')
    kept = ctx.services.state.of(_Persisted)
    key = (ctx.actor.user_id, terms["sha256Hash"].lower())
    if query is None:
        if key not in kept:
            raise UnknownHash
        return kept[key]
    if hashlib.sha256(query.encode()).hexdigest() != key[1]:
        raise BadInput('"sha256Hash" is not the SHA-256 of "query", in hexadecimal.')
    if len(query) <= MAX_KEPT_LENGTH:
        kept[key] = query
    return query


def request_of(ctx: RequestContext, body: Any, size: int) -> Request:
    given = body if isinstance(body, dict) else {}
    query, variables, name = given.get("query"), given.get("variables"), given.get("operationName")
    if (extensions := given.get("extensions")) is not None:
        if not isinstance(extensions, dict):
            raise BadInput('"extensions" must be an object.')
        if "persistedQuery" in extensions and isinstance(query, str | None):
            query = _persisted(ctx, extensions["persistedQuery"], query or None)
    if not isinstance(query, str):
        raise BadInput('A request is a JSON object with the GraphQL text in "query".')
    if not isinstance(variables, dict | None) or not isinstance(name, str | None):
        raise BadInput('"variables" must be an object, and "operationName" must be text.')
    return Request(query, variables or {}, name or None, size)
