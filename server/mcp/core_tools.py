"""The core tools: short forms of a few full ones, with fewer arguments and results of a line for each memory."""

from dataclasses import replace
from typing import Annotated

from pydantic import Field

from ...model.base import Id, Json, Label, Labels, Model, TenantId, Text
from ...model.rows import Row
from ...policy.hints import Hint
from ...resolvers.core.context import RequestContext
from ...resolvers.search.federated import volatile_hits
from ...resolvers.search.grantors import warn_of_grantors
from ...resolvers.search.natural_language.answering import MAX_LIMIT, Answer, Ranking, query_memories
from ...resolvers.search.tenants import whose
from .declare import PREFIX, Tool, all_tools, make_tool
from .models import MemoryId, ToSpace, Trust
from .tools import memories, query

USUAL_HITS = 10
VOLATILE_HITS = 3
LINE_LENGTH = 500


def _one_line(text: str) -> str:
    words = " ".join(text.split())
    return words if len(words) <= LINE_LENGTH else f"{words[:LINE_LENGTH]}…"


class QueryArguments(Model):
    query: Text | None = None
    """A question, some keywords, or a request such as "my last three notes tagged work"."""
    graphql: Text | None = None
    """In place of `query`, read-only GraphQL. For a whole memory: { memory(id: "…") { content } }"""
    limit: Annotated[int, Field(ge=1, le=MAX_LIMIT)] | None = None
    """The most hits. The default is 10."""
    owner: TenantId | None = None
    """Another user or a space's id, to search only that. Usually none."""


class Hits(Model):
    hits: list[str] | None = None
    count: int | None = None
    nothing_relevant: bool | None = None
    withheld_low_trust: int | None = None
    hints: list[Hint] | None = None
    data: Json | None = None
    errors: list[Json] | None = None


async def _hit_line(ctx: RequestContext, row: Row, relevance: float, is_replaced: bool) -> str:
    author = await whose(ctx, row)
    page = row.get("page") and f"page {row['page']}"
    marks = ", ".join(filter(None, [author, row.get("speaker") or row.get("role"), page, "replaced" * is_replaced]))
    text = ": ".join(filter(None, [row.get("title"), row["content"]]))
    return f"{row['valid_from'][:10]} {relevance:.2f} {_one_line(f'({marks}) {text}' if marks else text)} [{row['id']}]"


async def _volatile_lines(ctx: RequestContext, answer: Answer, owner: str | None) -> list[str]:
    """A volatile record has no tags, type or place, so it answers only a question that sets no filter."""
    if not isinstance(answer.plan, Ranking) or answer.plan.where or (owner and not ctx.owns(owner)):
        return []
    found = await volatile_hits(ctx, answer.plan.query, VOLATILE_HITS)
    return [f"{hit.updated_at[:16]} {hit.score:.2f} {_one_line(f'({hit.namespace}) {hit.content}')}" for hit in found]


async def query_memory(ctx: RequestContext, args: QueryArguments) -> Hits:
    """Searches all that the user has: memories, conversations, documents, team spaces, and cached weather or news.

    Use it before you answer anything that may depend on their past. Each hit is a line, best first: date, relevance
    from 0 to 1, text, [id]. It understands types, tags, dates, places and "how many".
    """
    if args.graphql or not args.query:
        full = await query.query_memory(ctx, query.QueryArguments.parse(args.to_json()))
        return Hits(data=full.data, errors=full.errors)
    answer = await query_memories(ctx, args.query, limit=args.limit, usual_limit=USUAL_HITS, tenant=args.owner)
    volatile = await _volatile_lines(ctx, answer, args.owner)
    pairs = zip(answer.memories, answer.relevances, strict=True)
    lines = [await _hit_line(ctx, row, relevance, row["id"] in answer.replaced) for row, relevance in pairs]
    if answer.nothing_relevant and not (volatile or args.owner):
        await warn_of_grantors(ctx, args.query)
    return Hits(
        hits=[*volatile, *lines],
        count=answer.count,
        nothing_relevant=(answer.nothing_relevant and not volatile) or None,
        withheld_low_trust=answer.withheld_low_trust or None,
        hints=answer.hints or None,
    )


class _Filing(Model):
    topic: Label | None = None
    """For a fact that can change, what it gives the value of, such as home city. The latest on a topic is current."""
    supersedes: Id | None = None
    """The id of an older memory that this one makes untrue."""
    tags: Labels | None = None
    """Labels to find it by."""
    trust: Trust = None
    pinned: bool | None = None
    """Whether to put it in every prompt."""


class _Content(Model):
    content: Text
    """The text to remember, written so that it makes sense on its own."""


class CreateArguments(_Filing, _Content):
    space: ToSpace = None


class Created(Model):
    memory_id: str
    may_replace: list[str] | None = None


async def create_memory(ctx: RequestContext, args: CreateArguments) -> Created:
    """Stores something worth remembering: a fact, a preference, an event. The same text is not stored twice.

    If the new memory makes one in `may_replace` untrue, call remember_update_memory with that id as `supersedes`.
    """
    row = await memories.store(ctx, memories.CreateArguments.parse(args.to_json() | {"on_duplicate": "skip"}))
    older = [f"{_one_line(each.content)} [{each.memory_id}]" for each in await memories.replaceable(ctx, row)]
    return Created(memory_id=row["id"], may_replace=older or None)


class _Target(Model):
    memory_id: MemoryId
    content: Text | None = None
    """The new text, whole."""


class UpdateArguments(_Filing, _Target):
    pass


class Updated(Model):
    memory_id: str
    version: int


async def update_memory(ctx: RequestContext, args: UpdateArguments) -> Updated:
    """Corrects a memory. Only what you name changes. For a fact that has changed, create a new memory instead."""
    full = await memories.update_memory(ctx, memories.UpdateArguments.parse(args.to_json()))
    return Updated(memory_id=full.memory_id, version=full.version)


_TOOLS: list[Tool] = [
    make_tool(query_memory, read_only=True),
    make_tool(create_memory),
    make_tool(update_memory, destructive=True),
    *(all_tools()[PREFIX + name] for name in ("add_messages", "delete_memory", "confirm", "deny")),
]
CORE = {each.name: replace(each, lists_results=False) for each in _TOOLS}
