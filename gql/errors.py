"""Errors as a response has them: each with a code, and never with an engine's internals."""

import structlog
from graphql import GraphQLError

from ..model.base import Json
from ..model.errors import RememberError

PARSE_FAILED = "GRAPHQL_PARSE_FAILED"
VALIDATION_FAILED = "GRAPHQL_VALIDATION_FAILED"
MAX_MESSAGE_LENGTH = 1000
MAX_ERRORS = 10
INTERNAL_MESSAGE = "Something went wrong on the server. Its log has the details."


class InvalidQuery(Exception):
    """The request is not run at all."""

    def __init__(self, code: str, *errors: GraphQLError) -> None:
        self.errors = [_formatted(error, {"code": code}) for error in errors]


def _formatted(error: GraphQLError, extensions: Json) -> Json:
    # It may quote the caller, whose text need not be valid Unicode.
    message = error.message[:MAX_MESSAGE_LENGTH].encode(errors="backslashreplace").decode()
    return {**error.formatted, "message": message, "extensions": extensions}


def error_json(error: RememberError) -> Json:
    return {"message": error.message, "extensions": {"code": error.code, **error.details}}


def field_error_json(error: GraphQLError) -> Json:
    cause = error.original_error
    if isinstance(cause, RememberError):
        return {**error.formatted, **error_json(cause)}
    if cause is None or (isinstance(cause, GraphQLError) and not error.path):
        return _formatted(error, {"code": "BAD_USER_INPUT"})
    if isinstance(cause, GraphQLError) and cause.nodes:  # An argument that its variable did not fit.
        return _formatted(error, {"code": "BAD_USER_INPUT"})
    structlog.get_logger().error("field failed", exc_info=cause)
    return {**error.formatted, **error_json(RememberError(INTERNAL_MESSAGE))}
