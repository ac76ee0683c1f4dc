"""`_additional { generate rerank }`. `Get` works both out for its whole page, and the fields then read the results."""

import asyncio
from typing import Annotated

from ..model.base import Json, Model
from ..model.errors import BadInput, Unavailable
from ..model.query import GetQuery
from ..model.rows import Row
from ..resolvers.access.views import open_view
from ..resolvers.core.context import RequestContext
from ..resolvers.query import model_calls
from .declare import Binding, Selected, bind

CALLS_AT_ONCE = 4
GENERATE, RERANK = "_additional.generate", "_additional.rerank"


class SingleResultInput(Model):
    """Asks the language model once for each row."""

    prompt: str
    """The prompt. {title} stands for the row's title, and so on for any property."""
    debug: bool | None = None
    """It is accepted. `debug` always has the prompt."""


class GroupedResultInput(Model):
    """Asks the language model once for all the rows."""

    task: str
    """What to do with them."""
    properties: list[str] | None = None
    """Which of their properties it gets. The default is every text property."""
    debug: bool | None = None
    """It is accepted. `debug` always has the prompt."""


class GenerationDebug(Model):
    """What the language model was sent."""

    prompt: str
    """The prompt."""


class Generation(Model):
    """What the language model answered."""

    singleResult: str | None = None
    """Its answer for this row."""
    groupedResult: str | None = None
    """Its answer for all the rows. Only the first row has it."""
    error: str | None = None
    """Why there is no answer."""
    debug: GenerationDebug | None = None
    """What it was sent."""


class RerankScore(Model):
    """How well a row matches, by the reranking model."""

    score: float
    """Higher is better."""


async def _generate(
    parent: Row,
    singleResult: Annotated[SingleResultInput | None, "A prompt for each row."] = None,
    groupedResult: Annotated[GroupedResultInput | None, "A task for all the rows."] = None,
) -> Generation | None:
    """In `Get`, what the server's language model makes of the rows."""
    return parent.get(GENERATE)  # It is async so that no plan takes it, since a plan does not know its arguments.


async def _rerank(
    parent: Row,
    property: Annotated[str | None, "The property to compare with the query."] = None,
    query: Annotated[str | None, "The query. The default is that of the search."] = None,
) -> list[RerankScore] | None:
    """In `Get`, the row's score by the server's reranking model. The rows come in that order."""
    return parent.get(RERANK)


def model_fields(additional: type[Model]) -> list[Binding]:
    return [bind(additional, _generate, "generate"), bind(additional, _rerank, "rerank")]


def _search_text(arguments: Json) -> str | None:
    concepts = (arguments.get("nearText") or {}).get("concepts")
    return (arguments.get("bm25") or arguments.get("hybrid") or {}).get("query") or " ".join(
        filter(None, concepts or ())
    )


async def _reranked(ctx: RequestContext, query: GetQuery, rows: list[Row], given: Json, text: str | None) -> list[Row]:
    if not given.get("property") or not (text := given.get("query") or text):
        raise BadInput("`rerank` needs a `property`, and a `query` unless the search has words.")
    view = await open_view(ctx, query.tenant)
    scores = await model_calls.rerank_scores(ctx, view, query.collection, rows, given["property"], text)
    ranked = sorted(zip(rows, scores, strict=True), key=lambda pair: -pair[1])
    return [row | {RERANK: [RerankScore(score=score)]} for row, score in ranked]


async def _generated(ctx: RequestContext, query: GetQuery, rows: list[Row], given: Json) -> list[Row]:
    model_calls.require_chat_model(ctx)
    view = await open_view(ctx, query.tenant)
    single: Json = given.get("singleResult") or {}
    grouped: Json = given.get("groupedResult") or {}
    if not single and not grouped:
        raise BadInput("`generate` needs `singleResult` or `groupedResult`.")
    model_calls.charge(ctx, len(rows) * bool(single) + bool(grouped and rows))
    results, prompts = [Generation() for _ in rows], []
    if grouped and rows:
        labels = grouped.get("properties") or []
        labels = [labels] if isinstance(labels, str) else labels
        prompts += [
            (0, "groupedResult", model_calls.grouped_prompt(ctx, view, query.collection, rows, grouped["task"], labels))
        ]
    for number, row in enumerate(rows if single else ()):
        prompts += [
            (number, "singleResult", model_calls.single_prompt(ctx, view, query.collection, row, single["prompt"]))
        ]
    slots = asyncio.Semaphore(CALLS_AT_ONCE)

    async def answer(prompt: str) -> str | Unavailable:
        async with slots:
            try:
                return await model_calls.generate(ctx, prompt)
            except Unavailable as fault:
                return fault

    for (number, name, prompt), said in zip(
        prompts, await asyncio.gather(*(answer(each[2]) for each in prompts)), strict=True
    ):
        outcome = {"error": said.message} if isinstance(said, Unavailable) else {name: said}
        results[number] = results[number].model_copy(update=outcome | {"debug": GenerationDebug(prompt=prompt)})
    return [row | {GENERATE: result} for row, result in zip(rows, results, strict=True)]


async def with_model_results(
    ctx: RequestContext, query: GetQuery, rows: list[Row], arguments: Json, selected: Selected
) -> list[Row]:
    if RERANK in selected:
        rows = await _reranked(ctx, query, rows, selected[RERANK], _search_text(arguments))
    return await _generated(ctx, query, rows, selected[GENERATE]) if GENERATE in selected else rows
