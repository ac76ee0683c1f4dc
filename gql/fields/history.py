"""What has changed, and who did it."""

from typing import Annotated

from ...model.base import Id, Label
from ...model.built_in import MEMORY, RELATIONSHIP
from ...model.memory import Memory
from ...model.relationship import Relationship
from ...model.rows import Row
from ...resolvers.access.acting import within
from ...resolvers.commit import history
from ...resolvers.commit.history import Action, HistoryEntry
from ...resolvers.core.context import RequestContext
from ..arguments import OwnOrSpace
from ..declare import field_of, query
from ..paging import Before, Most


@field_of(Memory, "history")
async def memory_history(
    ctx: RequestContext, parent: Row, limit: Most = 50, before: Before = None
) -> list[HistoryEntry] | None:
    """Each change since it was made, newest first, with its author. A grantee is not told."""
    return await history.history_of(ctx, MEMORY, parent, limit, before)


@field_of(Relationship, "history")
async def relationship_history(
    ctx: RequestContext, parent: Row, limit: Most = 50, before: Before = None
) -> list[HistoryEntry] | None:
    """Each change since it was made, newest first. Only the owner is told."""
    return await history.history_of(ctx, RELATIONSHIP, parent, limit, before)


@query()
async def actions(
    ctx: RequestContext,
    action: Annotated[Label | None, "Only this kind, such as create_memory."] = None,
    by_agent: Annotated[bool | None, "Only what agents did, or only what people did."] = None,
    memory_id: Annotated[Id | None, "Only what was done to this memory."] = None,
    limit: Most = 50,
    before: Before = None,
    tenant: OwnOrSpace = None,
) -> list[Action]:
    """What has been done to your memories, relationships, grants and preferences, newest first. Nobody can edit it."""
    async with within(ctx, tenant) as there:
        return await history.actions(there, limit, before, action, by_agent, memory_id)
