"""The subscriptions."""

from ...model.base import Id, Json, Model
from ...model.built_in import MEMORY
from ...model.memory import Memory
from ...resolvers.core.context import RequestContext
from ...resolvers.core.notifications import Notification
from ...resolvers.subscriptions.memories import MemoryEventKind, MemoryWatch
from ...resolvers.subscriptions.notifications import NotificationWatch
from ...resolvers.subscriptions.watch import Watch
from ..arguments import TENANT
from ..declare import Argument, Subscription, subscription, weaviate_field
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


ARGUMENTS = {
    "where": Argument(inputs.where("GetObjectsMemory"), "Keeps the memories that pass it before or after a change."),
    "tenant": Argument(str, TENANT),
}
DESCRIPTION = (
    "Changes to the memories that you may see, from now on. Quick changes to one memory may come as one event."
)


@weaviate_field(Subscription, "memoryChanged", MemoryEvent, DESCRIPTION, ARGUMENTS)
async def memory_changed(ctx: RequestContext, arguments: Json) -> Watch:
    where = parse_where(MEMORY, arguments["where"]) if "where" in arguments else None
    return await MemoryWatch.start(ctx, arguments.get("tenant"), where)


@subscription(returns=Notification)
async def notification_added() -> Watch:
    """Your notifications, from now on."""
    return NotificationWatch()
