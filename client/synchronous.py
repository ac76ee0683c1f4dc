"""The client for code that does not await."""

from collections.abc import Callable, Coroutine
from copy import copy
from functools import wraps
from typing import Any, Concatenate, ParamSpec, Self, TypeVar

from .asynchronous import AsyncRemember
from .background import submit

P = ParamSpec("P")
T = TypeVar("T")


def _blocking(
    method: Callable[Concatenate[AsyncRemember, P], Coroutine[Any, Any, T]],
) -> Callable[Concatenate["Remember", P], T]:
    def call(self: "Remember", *arguments: P.args, **options: P.kwargs) -> T:
        return submit(method(self.aio, *arguments, **options)).result()

    wraps(method)(call)
    return call


class Remember:
    """The memories of one user: on the server at `url`, or with no arguments in this process.

    It has the methods of `AsyncRemember`, and any thread may call them.
    """

    def __init__(self, url: str | None = None, key: str | None = None, *, timeout: float = 60) -> None:
        self.aio = AsyncRemember(url, key, timeout=timeout)
        """The same client, for code that awaits."""

    def user(self, user_id: str) -> Self:
        """The same client, acting as that user. Over HTTP it needs a service key. This sends nothing."""
        other = copy(self)
        other.aio = self.aio.user(user_id)
        return other

    add = _blocking(AsyncRemember.add)
    add_messages = _blocking(AsyncRemember.add_messages)
    search = _blocking(AsyncRemember.search)
    prompt = _blocking(AsyncRemember.prompt)
    get = _blocking(AsyncRemember.get)
    memories = _blocking(AsyncRemember.memories)
    update = _blocking(AsyncRemember.update)
    delete = _blocking(AsyncRemember.delete)
    restore = _blocking(AsyncRemember.restore)
    purge = _blocking(AsyncRemember.purge)
    delete_many = _blocking(AsyncRemember.delete_many)
    restore_many = _blocking(AsyncRemember.restore_many)
    purge_many = _blocking(AsyncRemember.purge_many)
    create_key = _blocking(AsyncRemember.create_key)
    users = _blocking(AsyncRemember.users)
    erase_user = _blocking(AsyncRemember.erase_user)
    graphql = _blocking(AsyncRemember.graphql)
    close = _blocking(AsyncRemember.close)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def as_async(client: Remember | AsyncRemember) -> AsyncRemember:
    return client.aio if isinstance(client, Remember) else client
