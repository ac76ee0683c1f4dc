"""Ranked search, and the weights that it draws on."""

from typing import Annotated, Any

from pydantic import Field, SkipValidation

from ...model.base import Count, Id, Labels, Model, TenantId, Unit
from ...model.built_in import MEMORY
from ...model.memory import Memory
from ...model.query import DeletedFilter
from ...model.relationship import Relationship
from ...model.rows import Row
from ...policy.hints import Hint
from ...resolvers.core.context import RequestContext
from ...resolvers.search import grantors, relationships, search, similar, weights
from ...resolvers.search.filters import LastMoment, SearchFilters
from ...resolvers.search.prompt import prompt_text
from ..arguments import INCLUDE_EXPIRED, Deleted, Tenant
from ..declare import field_of, query
from ..loaders import batched
from ..weaviate import inputs
from ..weaviate.where import parse_where

Words = Annotated[str, "A question or some keywords. It is only ever text: no character is an operator."]
Limit = Annotated[Count | None, "The most hits to give. The default is the preference search.default_limit."]
Offset = Annotated[Count, "How many hits to skip."]
Alpha = Annotated[Unit | None, "From 0 (keywords alone) to 1 (meaning alone). The default is a preference."]
Filters = Annotated[SearchFilters | None, "Which memories to search."]
Where: Any = Annotated[
    inputs.where("GetObjectsMemory") | None, SkipValidation, "A filter as in `Get`. It must hold too."
]


class ScorePart(Model):
    """What one signal gave to a score."""

    signal: str
    """Such as meaning, keywords, date, speaker, nearby_turns, related or weight."""
    score: float
    """How much it added."""


class MemoryHit(Model):
    """A memory that a search found."""

    score: float
    """Orders the hits of this search. It cannot be compared with another search's."""
    relevance: float | None
    """The match by meaning, from 0 to 1 under any model: chance seldom reaches 0.6. Null if only keywords were used."""
    is_match: bool
    """Whether it seems to bear on the question. If no hit does, there is nothing relevant."""
    is_replaced: bool
    """Whether another memory had replaced it by `as_of`, or has by now."""
    why: list[ScorePart]
    """The parts that add up to `score`, largest first."""
    tenant: TenantId
    """Whose it is: a user, or a space."""
    memory: Memory
    """The memory."""


class MemorySearch(Model):
    """What a ranked search found."""

    hits: list[MemoryHit]
    """The memories, best first."""
    hints: list[Hint]
    """Signs of memories above your trust level, if their owner's enforcement mode gives any."""
    withheld_low_trust: int
    """How many of your own most private memories would have ranked this high. `include_low_trust` shows them."""


class SimilarMemory(Model):
    """A memory that is like the one asked about."""

    similarity: float
    """On one scale for every model: about 0.1 if unrelated, 0.85 for the same in other words, 1 if identical."""
    memory: Memory
    """The memory."""


class RelationshipHit(Model):
    """A relationship that a search found."""

    score: float
    """Orders the hits of this search."""
    relationship: Relationship
    """The relationship."""


@query(returns=MemorySearch)
async def search_memories(
    ctx: RequestContext,
    query: Words,
    limit: Limit = None,
    offset: Offset = 0,
    alpha: Alpha = None,
    filters: Filters = None,
    where: Where = None,  # pyright: ignore[reportInvalidTypeForm]
    min_relevance: Annotated[Unit | None, "Leaves out hits whose `relevance` is lower."] = None,
    include_low_trust: Annotated[bool | None, "Also find your most private memories, whatever you prefer."] = None,
    track_access: Annotated[bool, "False leaves `access_count` alone, as while typing. Grantees are audited."] = True,
    tenant: Tenant = None,
    deleted_filter: Deleted = DeletedFilter.exclude,
    as_of: Annotated[LastMoment | None, "An ISO 8601 time to answer as of: what began later is left out."] = None,
    tenants: Annotated[
        list[TenantId] | None, "Several users and spaces, in one ranking. The default is you and your spaces."
    ] = None,
    include_expired: Annotated[bool, INCLUDE_EXPIRED] = False,
    complete_last_word: Annotated[bool, "While typing: an unfinished word finds those that begin so."] = False,
) -> search.SearchResult:
    """The memories that best answer a question, by meaning, keywords, dates, speakers and context."""
    return await search.search_memories(
        ctx,
        query,
        limit=limit,
        offset=offset,
        alpha=alpha,
        filters=filters,
        where=None if where is None else parse_where(MEMORY, where),
        min_relevance=min_relevance,
        include_low_trust=include_low_trust,
        track_access=track_access,
        as_of=as_of,
        tenants=tenants,
        include_expired=include_expired,
        complete_last_word=complete_last_word,
        tenant=tenant,
        deleted=deleted_filter,
    )


@field_of(MemorySearch)
async def prompt(
    ctx: RequestContext,
    parent: search.SearchResult,
    max_tokens: Annotated[int, Field(ge=1), "The budget. The default is 1,000."] = 1000,
) -> str:
    """Pinned memories, then the best hits that fit a token budget: dated, each said once, and without small talk."""
    return await prompt_text(ctx, parent, max_tokens)


@field_of(MemorySearch)
async def also_shared_by(ctx: RequestContext, parent: search.SearchResult) -> list[str]:
    """The users who were not searched, and share a memory with you that seems to match. Pass them in `tenants`."""
    if ctx.actor.owns_every_tenant:  # Its search may have been another user's, and it reaches every tenant anyway.
        return []
    return await grantors.grantors_with_a_match(ctx, parent.query, {scope.tenant for scope in parent.scopes})


@query(returns=list[SimilarMemory])
async def find_similar(
    ctx: RequestContext,
    memory_id: Annotated[Id | None, "The memory to compare with."] = None,
    text: Annotated[str | None, "A text to compare with instead."] = None,
    limit: Limit = None,
    min_similarity: Annotated[Unit, "The least `similarity`. The default is 0.7."] = similar.DEFAULT_SIMILARITY,
    filters: Filters = None,
    tenant: Tenant = None,
    deleted_filter: Deleted = DeletedFilter.exclude,
) -> list[similar.Similar]:
    """The memories that say much the same as a memory or a text, most alike first."""
    return await similar.find_similar(
        ctx,
        memory_id=memory_id,
        text=text,
        limit=limit,
        min_similarity=min_similarity,
        filters=filters,
        tenant=tenant,
        deleted=deleted_filter,
    )


@query(returns=list[RelationshipHit])
async def search_relationships(
    ctx: RequestContext,
    query: Words,
    relationship_types: Annotated[Labels | None, "Only relationships of one of these types."] = None,
    tags: Annotated[Labels | None, "Only relationships with one of these tags."] = None,
    strength_min: Annotated[Unit | None, "The least strength."] = None,
    confidence_min: Annotated[Unit | None, "The least confidence."] = None,
    limit: Limit = None,
    offset: Offset = 0,
    alpha: Alpha = None,
    tenant: Tenant = None,
    deleted_filter: Deleted = DeletedFilter.exclude,
) -> list[relationships.FoundRelationship]:
    """The relationships whose observation best matches, by meaning and keywords."""
    return await relationships.search_relationships(
        ctx,
        query,
        types=relationship_types,
        tags=tags,
        strength_min=strength_min,
        confidence_min=confidence_min,
        limit=limit,
        offset=offset,
        alpha=alpha,
        tenant=tenant,
        deleted=deleted_filter,
    )


@field_of(Memory)
async def computed_weight(ctx: RequestContext, parent: Row) -> float | None:
    """For its owner: `weight`, raised by up to 50% for use, 30% for use in the last week and 20% for relationships."""
    return await batched(ctx, weights.computed_weights, parent, parent)


@field_of(Memory)
def access_frequency(ctx: RequestContext, parent: Row) -> float | None:
    """For its owner: how many times a day their searches have returned it, since it was made."""
    return weights.access_frequency(parent, ctx.now)
