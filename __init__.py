"""Remember: long-term memory for AI agents and apps. `Remember` and `AsyncRemember` are its Python client."""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.2.0"

if TYPE_CHECKING:
    from .client import *  # noqa: F403
else:

    def __getattr__(name: str) -> object:
        """The client's classes are imported on first use, since the command and the server are in this package too."""
        if not (name[:1].isupper() or name == "__all__"):
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(".client", __name__), name)
