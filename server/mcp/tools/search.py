"""Searching memories and relationships."""

from typing import Annotated

from pydantic import Field

from ....model.base import Id, Json, Labels, Model, Text, Unit
from ....policy.hints import Hint
from ....resolvers.access.views import preferences_of
from ....resolvers.core.context import RequestContext
from ....resolvers.search import relationships, search, similar
from ....resolvers.search.filters import LastMoment, SearchFilters
from ....resolvers.search.grantors import warn_of_grantors
from ....resolvers.search.prompt import prompt_text
from ..declare import tool
from ..models import (
    MAX_LIMIT,
    Limit,
    MemoryResult,
    Offset,
    OwnerArguments,
    RelationshipResult,
    memory_results,
    relationship_results,
)


async def _limit(ctx: RequestContext, limit: int | None) -> int:
    return limit or (await preferences_of(ctx, ctx.actor.user_id)).search.default_limit


class _Search(Model):
    query: Text
    """A question or some keywords. It is only ever text: no character is an operator."""
    limit: Limit = None
    offset: Offset = 0


class SearchArguments(OwnerArguments, _Search):
    alpha: Unit | None = None
    """From 0 (keywords alone) to 1 (meaning alone). The default is a preference (0.7)."""
    filters: SearchFilters | None = None
    """Which memories to search."""
    include_relationships: bool = True
    """Also return the relationships that the memories are in."""
    include_low_trust: bool | None = None
    """Also find the user's most private memories. Set it only when they ask for those."""
    as_of: LastMoment | None = None
    """Asks what was true at this ISO 8601 time."""
    max_tokens: Annotated[int, Field(ge=1)] | None = None
    """A token budget. The result then has `prompt`, the best memories that fit it as text, in place of `memories`."""


class Found(Model):
    memories: list[MemoryResult] | None = None
    """Best first."""
    relationships: list[RelationshipResult] | None = None
    prompt: str | None = None
    """One dated line for each memory."""
    nothing_relevant: bool | None = None
    """Present if no memory seems to bear on the question. Those given are only the nearest."""
    total: int
    """How many are on this page."""
    offset: int
    limit: int
    hints: list[Hint] | None = None
    """Signs of memories that you may not read. Follow their guidance."""
    withheld_low_trust: int | None = None
    """How many of the user's most private memories were left out."""


@tool(read_only=True)
async def search_memory(ctx: RequestContext, args: SearchArguments) -> Found:
    """Finds the memories that best answer a question, by meaning, keywords and dates."""
    limit = await _limit(ctx, args.limit or (args.max_tokens and MAX_LIMIT))
    findings = await search.search_memories(
        ctx,
        args.query,
        limit=limit,
        offset=args.offset,
        alpha=args.alpha,
        filters=args.filters,
        tenant=args.owner,
        deleted=args.deleted_filter,
        include_low_trust=args.include_low_trust,
        as_of=args.as_of,
        # A budget draws on a long list, most of which is never shown.
        track_access=bool(args.limit or not args.max_tokens),
    )
    rows = [hit.memory for hit in findings.hits]
    found = Found(
        total=len(rows),
        offset=args.offset,
        limit=limit,
        nothing_relevant=not any(hit.is_match for hit in findings.hits) or None,
        hints=findings.hints or None,
        withheld_low_trust=findings.withheld_low_trust or None,
    )
    if found.nothing_relevant and not (args.owner or args.offset):
        await warn_of_grantors(ctx, args.query)
    if args.max_tokens:
        found.prompt = await prompt_text(ctx, findings, args.max_tokens)
        found.total = found.prompt.count("\n")
        return found
    found.memories, links = await memory_results(ctx, rows)
    for result, hit in zip(found.memories, findings.hits, strict=True):
        result.is_match, result.is_replaced = hit.is_match, hit.is_replaced or None
    if args.include_relationships:
        found.relationships = await relationship_results(ctx, links[:limit], "related_memory_ids")
    return found


class _Similar(Model):
    memory_id: Id | None = None
    """The memory to compare with. Give this or `text`."""
    text: Text | None = None
    """A text to compare with. Give this or `memory_id`."""
    limit: Limit = None
    min_similarity: Unit = similar.DEFAULT_SIMILARITY
    """About 0.1 is unrelated, 0.85 is the same in other words, and 1 is identical."""
    include_relationships: bool = False
    """Also return the relationships that the memories are in."""


class SimilarArguments(OwnerArguments, _Similar):
    pass


class Alike(Model):
    query: Json
    similar_memories: list[MemoryResult]
    """Most alike first, each with its `similarity`."""
    relationships: list[RelationshipResult] | None = None
    total: int
    min_similarity: float


@tool(read_only=True)
async def find_similar(ctx: RequestContext, args: SimilarArguments) -> Alike:
    """Finds the memories that say much the same as a memory or a text: duplicates, and candidates for relating."""
    limit = await _limit(ctx, args.limit)
    found = await similar.find_similar(
        ctx,
        memory_id=args.memory_id,
        text=args.text,
        limit=limit,
        min_similarity=args.min_similarity,
        tenant=args.owner,
        deleted=args.deleted_filter,
    )
    results, links = await memory_results(ctx, [each.memory for each in found])
    for result, each in zip(results, found, strict=True):
        result.similarity = each.similarity
    asked = {"memory_id": args.memory_id} if args.memory_id else {"text": args.text}
    alike = Alike(query=asked, similar_memories=results, total=len(results), min_similarity=args.min_similarity)
    if args.include_relationships:
        alike.relationships = await relationship_results(ctx, links[:limit], "related_memory_ids")
    return alike


class RelationshipArguments(OwnerArguments, _Search):
    relationship_types: Labels | None = None
    """Only relationships of one of these types."""
    strength_min: Unit | None = None
    """The least strength."""
    confidence_min: Unit | None = None
    """The least confidence."""
    tags: Labels | None = None
    """Only relationships with one of these tags."""


class FoundRelationships(Model):
    relationships: list[RelationshipResult]
    """Best first."""
    total: int
    """How many are on this page and were skipped before it."""
    offset: int
    limit: int
    message: str


@tool(read_only=True)
async def search_relationship(ctx: RequestContext, args: RelationshipArguments) -> FoundRelationships:
    """Finds relationships between memories by what was observed about them."""
    limit = await _limit(ctx, args.limit)
    found = await relationships.search_relationships(
        ctx,
        args.query,
        types=args.relationship_types,
        tags=args.tags,
        strength_min=args.strength_min,
        confidence_min=args.confidence_min,
        limit=limit,
        offset=args.offset,
        tenant=args.owner,
        deleted=args.deleted_filter,
    )
    return FoundRelationships(
        relationships=await relationship_results(ctx, [each.relationship for each in found], "memory_ids"),
        total=args.offset + len(found) if found else 0,
        offset=args.offset,
        limit=limit,
        message=f"Found {len(found)} relationship{'s' * (len(found) != 1)}.",
    )
