"""The errors that callers see. Each has a stable code, and a message that names the cause and the fix."""

from collections.abc import Iterable
from typing import Any, ClassVar

INTERNAL_MESSAGE = "Something went wrong on the server. Its log has the details."


class RememberError(Exception):
    """`details` travel beside the code in a GraphQL error's extensions."""

    code: ClassVar[str] = "INTERNAL"
    status: ClassVar[int] = 500

    def __init__(self, message: str, **details: Any) -> None:
        super().__init__(message)
        self.message = message
        self.details = details


class Unauthenticated(RememberError):
    code = "UNAUTHENTICATED"
    status = 401


class Forbidden(RememberError):
    code = "FORBIDDEN"
    status = 403


class NotFound(RememberError):
    code = "NOT_FOUND"
    status = 404


class BadInput(RememberError):
    code = "BAD_USER_INPUT"
    status = 400


class LimitExceeded(RememberError):
    code = "LIMIT_EXCEEDED"
    status = 413


class RateLimited(RememberError):
    code = "RATE_LIMITED"
    status = 429


class Conflict(RememberError):
    code = "CONFLICT"
    status = 409


class Unavailable(RememberError):
    code = "UNAVAILABLE"
    status = 503


def quoted(value: object, maximum: int = 60) -> str:
    """A caller's value as it may stand in a message: short, and with no control characters."""
    text = repr(value)
    return text if len(text) <= maximum else f"{text[:maximum]}…"


def quoted_list(values: Iterable[object], most: int = 10) -> str:
    """Such as `'a', 'b' and 3 more`."""
    listed = list(values)
    return ", ".join(map(quoted, listed[:most])) + (f" and {len(listed) - most:,} more" if len(listed) > most else "")


def error_json(error: RememberError) -> dict[str, Any]:
    """As a GraphQL response has it."""
    return {"message": error.message, "extensions": {"code": error.code, **error.details}}
