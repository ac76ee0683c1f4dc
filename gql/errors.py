"""Errors as a response has them: each with a code, and never with an engine's internals."""

import structlog
from graphql import GraphQLError

from ..model.base import Json
from ..model.errors import INTERNAL_MESSAGE, RememberError, error_json

PARSE_FAILED = "GRAPHQL_PARSE_FAILED"
VALIDATION_FAILED = "GRAPHQL_VALIDATION_FAILED"
MAX_MESSAGE_LENGTH = 1000
MAX_ERRORS = 10


def _restated(error: GraphQLError, message: str, extensions: Json) -> GraphQLError:
    # It may quote the caller, whose text need not be valid Unicode.
    message = message.encode(errors="backslashreplace").decode()
    return GraphQLError(message, error.nodes, error.source, error.positions, error.path, extensions=extensions)


class InvalidQuery(GraphQLError):
    """The request is not run at all. It reads as the first of its `errors`."""

    def __init__(self, code: str, *errors: GraphQLError) -> None:
        restated = [_restated(error, error.message[:MAX_MESSAGE_LENGTH], {"code": code}) for error in errors]
        first = restated[0]
        super().__init__(first.message, first.nodes, first.source, first.positions, extensions=first.extensions)
        self.errors: list[Json] = [dict(error.formatted) for error in restated]


def request_error(error: RememberError) -> GraphQLError:
    return GraphQLError(**error_json(error))


def field_error(error: GraphQLError) -> GraphQLError:
    """The error as a caller may see it."""
    cause = error.original_error
    if isinstance(cause, RememberError):
        return _restated(error, **error_json(cause))
    # With `nodes`, the cause is an argument that its variable did not fit.
    if cause is None or (isinstance(cause, GraphQLError) and (cause.nodes or not error.path)):
        return _restated(error, error.message[:MAX_MESSAGE_LENGTH], {"code": "BAD_USER_INPUT"})
    structlog.get_logger().error("field failed", exc_info=cause)
    return _restated(error, **error_json(RememberError(INTERNAL_MESSAGE)))
