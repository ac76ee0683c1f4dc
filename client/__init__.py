"""The Python client. It speaks only GraphQL, to a server or to the same code in this process."""

from ..model.errors import (
    BadInput,
    Conflict,
    Forbidden,
    LimitExceeded,
    NotFound,
    RateLimited,
    RememberError,
    Unauthenticated,
    Unavailable,
)
from .asynchronous import AsyncRemember
from .errors import InvalidQuery
from .options import Message
from .results import Hit, Memory
from .synchronous import Remember

__all__ = [
    "AsyncRemember",
    "BadInput",
    "Conflict",
    "Forbidden",
    "Hit",
    "InvalidQuery",
    "LimitExceeded",
    "Memory",
    "Message",
    "NotFound",
    "RateLimited",
    "Remember",
    "RememberError",
    "Unauthenticated",
    "Unavailable",
]
