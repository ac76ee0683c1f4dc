"""From an error in a GraphQL answer back to the exception that the server raised."""

from typing import Any

from ..model.errors import BadInput, RememberError, Unavailable


class InvalidQuery(BadInput):
    """The GraphQL text cannot be parsed, or does not fit the schema."""


class NotSent(Unavailable):
    """The request never reached the server, so it is safe to send it again."""


_BY_CODE: dict[str, type[RememberError]] = {
    **{each.code: each for each in RememberError.__subclasses__()},
    **dict.fromkeys(("GRAPHQL_PARSE_FAILED", "GRAPHQL_VALIDATION_FAILED"), InvalidQuery),
}


def exception_for(error: dict[str, Any]) -> RememberError:
    """It keeps its code, also one that a newer server sends and that has no class here."""
    details = dict(error.get("extensions") or {})
    code = details.pop("code", RememberError.code)
    exception = _BY_CODE.get(code, RememberError)(error["message"])
    vars(exception).update(code=code, details=details)
    return exception
