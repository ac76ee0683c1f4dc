"""The subscriptions."""

from ...model.base import Id, Json, Model
from ...model.memory import Memory
from ...model.properties import Kind
from ...resolvers.call import Call
from ...resolvers.notices import Notification
from ...resolvers.watching.memories import MemoryEventKind, MemoryWatch
from ...resolvers.watching.notifications import NotificationWatch
from ...resolvers.watching.watch import Watch
from ..arguments import TENANT
from ..declare import BINDINGS, Argument, Binding, Subscription, subscription
from ..shapes import description_of
from ..weaviate import inputs
from ..weaviate.where import parse_where


class MemoryEvent(Model):
    """A change to the memories that you may see."""

    kind: MemoryEventKind
    """What happened."""
    id: Id
    """The memory's id."""
    memory: Memory | None = None
    """The memory as it now is, or null if you can no longer list it."""


async def memory_changed(call: Call, arguments: Json) -> Watch:
    """Changes to the memories that you may see, from now on. Quick changes to one memory may come as one event."""
    where = arguments.get("where")
    return await MemoryWatch.start(
        call, arguments.get("tenant"), None if where is None else parse_where(Kind.MEMORY, where)
    )


@subscription(returns=Notification)
async def notification_added() -> Watch:
    """Your notifications, from now on."""
    return NotificationWatch()


_ARGUMENTS = {
    "where": Argument(inputs.where("GetObjectsMemory"), "Keeps the memories that pass it before or after a change."),
    "tenant": Argument(str, TENANT),
}
BINDINGS.append(
    Binding(
        Subscription, "memoryChanged", MemoryEvent, description_of(memory_changed), _ARGUMENTS, memory_changed, False
    )
)
