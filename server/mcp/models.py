"""Arguments and results that several tools share. A result is only ever made from rows that the policy has redacted."""

from collections.abc import Iterator, Sequence
from typing import Annotated, Literal

from pydantic import Field

from ...model.base import Id, Json, Label, Line, Model, TenantId, Unit
from ...model.memory import TRUST_SCALE
from ...model.query import DeletedFilter
from ...model.rows import Row
from ...resolvers.core.context import RequestContext
from ...resolvers.query.lookup import are_orphaned, relationships_of
from ...resolvers.search.weights import computed_weights

MAX_CONTENT_LENGTH = 8000
MAX_LIMIT = 100

MemoryId = Annotated[Id, Field(description="The memory's id.")]
RelationshipId = Annotated[Id, Field(description="The relationship's id.")]
Reason = Annotated[Line | None, Field(description="Why, for the record.")]
Trust = Annotated[Unit | None, Field(description=TRUST_SCALE)]
Limit = Annotated[
    int | None, Field(ge=1, le=MAX_LIMIT, description="The most to return. The default is a preference (10).")
]
ToSpace = Annotated[Label | None, Field(description="A team space's name, to store it there. Usually none.")]
Offset = Annotated[int, Field(ge=0, description="How many to skip.")]
ExpectedVersion = Annotated[int | None, Field(ge=0, description="The version that you read: CONFLICT if it changed.")]


class OwnerArguments(Model):
    deleted_filter: DeletedFilter = DeletedFilter.exclude
    """What is deleted: exclude (the default), include or only."""
    owner: TenantId | None = None
    """Another user or a space id to search. Usually none."""


class MemoryResult(Model):
    id: str
    user_id: str
    created_by: str | None = None
    """Its author, if it is in a space."""
    doc_type: Literal["memory"] = "memory"
    content: str
    content_length: int | None = None
    """Present if `content` is cut short. `memory(id:)` in remember_query_memory's `graphql` gives all of it."""
    title: str | None = None
    summary: str | None = None
    content_type: str
    category: str | None = None
    structured_content: Json | None = None
    tags: list[str]
    references: list[str]
    weight: float
    base_weight: float
    computed_weight: float | None = None
    trust_score: float
    """Lower is more private."""
    confidence: float
    context_summary: str | None = None
    context_conversation_id: str | None = None
    city: str | None = None
    country: str | None = None
    relationship_ids: list[str]
    access_count: int | None = None
    last_accessed_at: str | None = None
    created_at: str
    updated_at: str
    expires_at: str | None = None
    version: int
    supersedes: str | None = None
    topic: str | None = None
    pinned: bool | None = None
    valid_from: str
    role: str | None = None
    speaker: str | None = None
    template_id: str | None = None
    parent_id: str | None = None
    thread_root_id: str | None = None
    moderation_flags: list[str] | None = None
    deleted_at: str | None = None
    deleted_by: str | None = None
    deletion_reason: str | None = None
    similarity: float | None = None
    relevance: float | None = None
    is_match: bool | None = None
    is_replaced: bool | None = None


class RelationshipResult(Model):
    id: str
    user_id: str
    doc_type: Literal["relationship"] = "relationship"
    memory_ids: list[str] | None = None
    related_memory_ids: list[str] | None = None
    relationship_type: str
    observation: str
    strength: float
    confidence: float
    context: Json | None = None
    tags: list[str]
    created_at: str
    updated_at: str
    version: int
    orphaned: bool | None = None
    """Whether a member is deleted."""
    deleted_at: str | None = None


def _memory_result(row: Row, links: Sequence[Row], computed_weight: float | None) -> MemoryResult:
    content = row["content"]
    renamed = {
        "content": content[:MAX_CONTENT_LENGTH],
        "content_length": len(content) if len(content) > MAX_CONTENT_LENGTH else None,
        "created_by": row["created_by"] if row["created_by"] != row["user_id"] else None,
        "content_type": row["type"],
        "base_weight": row["weight"],
        "computed_weight": computed_weight,
        "trust_score": row["trust"],
        "context_summary": row.get("context", {}).get("summary"),
        "context_conversation_id": row.get("conversation_id"),
        "relationship_ids": [each["id"] for each in links],
    }
    return MemoryResult.model_validate(row | renamed, extra="ignore")


async def memory_results(ctx: RequestContext, rows: Sequence[Row]) -> tuple[list[MemoryResult], list[Row]]:
    """The rows as the tools give them, and the relationships that they are in, those of the first row first."""
    found: dict[str, Iterator[tuple[list[Row], float | None]]] = {}
    for tenant in dict.fromkeys(row["user_id"] for row in rows):
        own = [row for row in rows if row["user_id"] == tenant]
        related = await relationships_of(ctx, tenant, [row["id"] for row in own])
        found[tenant] = zip(related, await computed_weights(ctx, tenant, own), strict=True)
    extras = [next(found[row["user_id"]]) for row in rows]
    results = [_memory_result(row, *extra) for row, extra in zip(rows, extras, strict=True)]
    if any(each.content_length for each in results):
        ctx.warnings.append("A memory with `content_length` is cut short. Read it whole before you rewrite it.")
    return results, list({each["id"]: each for of_row, _ in extras for each in of_row}.values())


async def relationship_results(
    ctx: RequestContext, rows: Sequence[Row], members_key: Literal["memory_ids", "related_memory_ids"]
) -> list[RelationshipResult]:
    results = []
    orphaned = await are_orphaned(ctx, rows[0]["user_id"], [row["memory_ids"] for row in rows]) if rows else []
    for row, is_orphaned in zip(rows, orphaned, strict=True):
        renamed = {"memory_ids": None, "relationship_type": row["type"], "orphaned": is_orphaned}
        renamed |= {members_key: row["memory_ids"], "observation": row["observation"][:MAX_CONTENT_LENGTH]}
        results.append(RelationshipResult.model_validate(row | renamed, extra="ignore"))
    return results
