"""The contract for what a subscription follows."""

from collections.abc import Sequence
from typing import Protocol

from ..core.context import RequestContext


class Watch(Protocol):
    """Each step has its own context. An event is read just before it is sent, under the policy of that moment."""

    async def news(self, ctx: RequestContext) -> Sequence[str]:
        """The ids of what may have changed, oldest first."""
        ...

    async def event(self, ctx: RequestContext, id: str) -> object | None:
        """What to tell of one of them, if anything."""
        ...
