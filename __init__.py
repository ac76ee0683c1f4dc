"""Remember: long-term memory for AI agents and apps. `Remember` and `AsyncRemember` are its Python client."""

# ruff: noqa: F403, F405
from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.1.0"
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

if TYPE_CHECKING:
    from .client import *
else:

    def __getattr__(name: str) -> object:
        """The client is imported on first use, since the command and the server are in this package too."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(".client", __name__), name)
