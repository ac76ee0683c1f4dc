"""The contract for what a subscription follows."""

from collections.abc import Sequence
from typing import Protocol

from ..core.context import Call


class Watch(Protocol):
    """Each step has its own `Call`. An event is read just before it is sent, under the policy of that moment."""

    async def news(self, call: Call) -> Sequence[str]:
        """The ids of what may have changed, oldest first."""
        ...

    async def event(self, call: Call, id: str) -> object | None:
        """What to tell of one of them, if anything."""
        ...
