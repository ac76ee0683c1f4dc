"""Asking in plain English or in GraphQL."""

from itertools import count
from typing import Annotated, Literal

from pydantic import Field

from ....gql.question_text import plan_text
from ....model.base import Json, Model, QueryVariables, Text, Unit
from ....model.errors import BadInput, Forbidden
from ....policy.hints import Hint
from ....resolvers.core.context import RequestContext
from ....resolvers.search.filters import SearchFilters
from ....resolvers.search.grantors import warn_of_grantors
from ....resolvers.search.natural_language.answering import MAX_LIMIT, Answer, query_memories
from ....resolvers.search.tenants import whose
from ..declare import tool
from ..models import MemoryResult, OwnerArguments, memory_results
from ..offered_schemas import AS_JSON

COMPACT_CHARACTERS = 500
NOT_FOR_GRAPHQL = {"owner": "tenant", "deleted_filter": "deleted_filter", "filters": "where"}


class _Question(Model):
    query: Text | None = None
    """A question in plain English. Give this or `graphql`."""
    graphql: Text | None = None
    """A GraphQL query, as in Weaviate: { Get { Memory(nearText: {concepts: ["tea"]}, limit: 3) { id content } } }"""
    variables: QueryVariables | None = None
    """The values of the variables of `graphql`."""
    limit: Annotated[int, Field(ge=1, le=MAX_LIMIT)] | None = None
    """The most memories to return for `query`. The default is 5, or the number that it names."""
    min_relevance: Unit = 0
    """Leaves out weaker matches. 0.4 drops most of what is unrelated."""
    filters: Annotated[SearchFilters | None, AS_JSON] = None
    """Narrows `query` further."""
    include_context: bool = True
    """Include what is known of the conversation that each memory came from."""
    format: Literal["detailed", "compact"] = "detailed"
    """With compact, `memories` is one short text."""


class QueryArguments(OwnerArguments, _Question):
    pass


class QueryResult(Model):
    query: str | None = None
    memories: list[MemoryResult] | str | None = None
    total: int | None = None
    """How many are returned."""
    count: int | None = None
    """How many match in all. This is the answer to "how many"."""
    min_relevance: float | None = None
    context_summary: str | None = None
    graphql: str | None = None
    """What `query` was read as. You can edit it and pass it back as `graphql`."""
    hints: list[Hint] | None = None
    """Signs of memories that you may not read. Follow their guidance."""
    withheld_low_trust: int | None = None
    """How many of the user's most private memories were left out."""
    data: Json | None = None
    """The answer to `graphql`."""
    errors: list[Json] | None = None
    """What was wrong with `graphql`."""


async def _run_graphql(ctx: RequestContext, text: str, args: QueryArguments) -> QueryResult:
    from ....gql.execution import MutationNotAllowed, run  # Most chats never need it, and it slows the start.
    from ....gql.parsing import Request

    for name, instead in NOT_FOR_GRAPHQL.items():
        if getattr(args, name) != QueryArguments.model_fields[name].default:
            raise BadInput(f"`{name}` is for `query`. In `graphql`, use the field's argument `{instead}`.")
    try:
        answer = await run(ctx, Request(text, args.variables or {}), queries_only=True)
    except MutationNotAllowed:
        raise Forbidden("This tool only reads. To change something, use one such as remember_update_memory.") from None
    return QueryResult(data=answer.get("data"), errors=answer.get("errors"))


def _line(number: int, each: MemoryResult, author: str | None) -> str:
    text = " ".join((f"{each.title}: {each.content}" if each.title else each.content).split())
    short = text if len(text) <= COMPACT_CHARACTERS else f"{text[:COMPACT_CHARACTERS]}…"
    return f"{number}. [{each.valid_from[:10]}] {f'({author}) ' if author else ''}{short} (id {each.id})"


def _summary(answer: Answer) -> str:
    shown = len(answer.memories)
    if answer.count is None:
        best = f"The best {shown}, best first." if shown else "No memory matches."
        best += " None of them seems relevant." if shown and answer.nothing_relevant else ""
        return f"{best} {answer.note}" if answer.note else best
    matching = "1 memory matches" if answer.count == 1 else f"{answer.count:,} memories match"
    return f"{matching}; {shown} returned." if shown < answer.count else f"{matching}."


@tool(read_only=True)
async def query_memory(ctx: RequestContext, args: QueryArguments) -> QueryResult:
    """Answers a question about the memories, in plain English (`query`) or read-only GraphQL (`graphql`).

    `query` understands types, tags, dates, places and counts: "recipes I saved near here last March", "how many notes
    are tagged work". The resource remember://schema.graphql has the whole schema.
    """
    if args.graphql and not args.query:
        return await _run_graphql(ctx, args.graphql, args)
    if args.graphql or not args.query:
        raise BadInput("Give exactly one of `query` (plain English) and `graphql`.")
    answer = await query_memories(
        ctx,
        args.query,
        limit=args.limit,
        min_relevance=args.min_relevance,
        filters=args.filters,
        tenant=args.owner,
        deleted=args.deleted_filter,
    )
    results, _ = await memory_results(ctx, answer.memories)
    for result, relevance in zip(results, answer.relevances, strict=True):
        result.relevance, result.is_replaced = relevance, result.id in answer.replaced or None
        if not args.include_context:
            result.context_summary = result.context_conversation_id = None
    authors = [await whose(ctx, row) for row in answer.memories]
    lines = map(_line, count(1), results, authors)
    if answer.nothing_relevant and not args.owner:
        await warn_of_grantors(ctx, args.query)
    return QueryResult(
        query=args.query,
        memories="\n".join(lines) if args.format == "compact" else results,
        total=len(results),
        count=answer.count,
        min_relevance=args.min_relevance,
        context_summary=_summary(answer),
        graphql=plan_text(answer.plan),
        hints=answer.hints or None,
        withheld_low_trust=answer.withheld_low_trust or None,
    )
