"""The transport that a client and all of its users share, and its end."""

import concurrent.futures.thread  # noqa: F401 - its own hook must be registered first, to run last
import os
import threading
import weakref
from collections.abc import Mapping
from concurrent.futures import Future, wait

from ..model.errors import BadInput
from .background import in_background, submit
from .transport import Json, Transport, encoded, request


def _transport(url: str | None, key: str | None, timeout: float) -> Transport:
    """Each is imported only when it is used: the local one brings the whole server."""
    if url is not None:
        from .remote import RemoteTransport

        return RemoteTransport(url, key, timeout)
    if key is not None:
        raise BadInput("A key needs a `url`. Give both for a server, or neither to work in this process.")
    from .local import LocalTransport

    return LocalTransport()


class Connection:
    """It closes by itself when no client has it any more, and when the program ends."""

    def __init__(self, url: str | None, key: str | None, timeout: float) -> None:
        self._transport = _transport(url, key, timeout)
        self._finalizer: weakref.finalize | None = None

    async def request(self, query: str, variables: Mapping[str, object], user_id: str | None, repeatable: bool) -> Json:
        if not self._finalizer:
            self._finalizer = weakref.finalize(self, _close_soon, self._transport)
            self._finalizer.atexit = False
        _USED.add(self)
        return await in_background(request(self._transport, encoded(query, variables), user_id, repeatable))

    async def close(self) -> None:
        await in_background(self._transport.close())


_USED: weakref.WeakSet[Connection] = weakref.WeakSet()
_CLOSING: set[Future[None]] = set()


def _close_soon(transport: Transport) -> None:
    _CLOSING.add(closing := submit(transport.close()))
    closing.add_done_callback(_CLOSING.discard)


def _close_all() -> None:
    wait([*_CLOSING, *(submit(each.close()) for each in list(_USED))])


# Closing stores the last access counts and audit entries. By the time of `atexit`, no thread pool takes work.
threading._register_atexit(_close_all)  # pyright: ignore[reportAttributeAccessIssue]
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_USED.clear)
    os.register_at_fork(after_in_child=_CLOSING.clear)
