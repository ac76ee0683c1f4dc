"""What is like a memory. These are searched for only when selected, as a create may do."""

from ...model.memory import Memory
from ...model.rows import Row
from ...resolvers.core.context import RequestContext
from ...resolvers.memories import suggestions
from ...resolvers.search.similar import Similar
from ..declare import field_of
from ..loaders import batched
from .search import SimilarMemory


@field_of(Memory, returns=list[SimilarMemory] | None)
async def near_duplicates(ctx: RequestContext, parent: Row) -> list[Similar] | None:
    """Up to three of your memories that say much the same. Only the owner is told."""
    return await batched(ctx, suggestions.near_duplicates, parent, parent)


@field_of(Memory, returns=list[SimilarMemory] | None)
async def may_replace(ctx: RequestContext, parent: Row) -> list[Similar] | None:
    """Up to three older memories on its subject that nothing replaces yet. Only the owner is told."""
    return await batched(ctx, suggestions.may_replace, parent, parent)


@field_of(Memory, returns=list[SimilarMemory] | None)
async def relationship_suggestions(ctx: RequestContext, parent: Row) -> list[Similar] | None:
    """Up to three of your memories that may be worth relating to it, unless you prefer none. Only the owner is told."""
    return await batched(ctx, suggestions.relationship_suggestions, parent, parent)
