"""Keyword search. No hidden row changes a score, though Weaviate's own statistics count them all."""

import asyncio
import heapq
from collections.abc import AsyncIterator, Iterable, Sequence
from dataclasses import replace

from ...model.query import Keyword
from ..hits import Hit
from ..index import PAGE
from .fetching import Fetcher
from .filters import some
from .keyword_candidates import Candidates
from .keyword_statistics import KeptStatistics, with_a_term
from .layout import length_of, token_count_of
from .native_scores import best_by_weaviate, can_score, scored_by_weaviate
from .selection import Result, Selection
from .tally import Tally

FEW_ROWS = 1000  # Up to so many visible rows, every one that matches is read.
LITTLE_TEXT = 2**25  # characters whose tokens may be fetched at once


async def ranked(
    fetcher: Fetcher, kept: KeptStatistics, keyword: Keyword, limit: int, *, whole: bool, vectors: bool = False
) -> list[Hit]:
    """The best rows with their scores. Any of them may lack its row, and all do unless `whole` asks for them."""
    if not limit or not keyword.terms or not keyword.boosts:
        return []
    hits, is_searchable = None, keyword.boosts.keys() <= {*fetcher.rows.collection.searchable}
    if is_searchable and can_score(fetcher.scope, keyword):
        hits = await scored_by_weaviate(fetcher.rows, keyword, limit, whole, vectors)
    if hits is None:
        hits = await _scored_here(fetcher, kept, keyword, limit, whole, vectors)
    return heapq.nsmallest(limit, (hit for hit in hits if hit.score), key=lambda hit: (-(hit.score or 0), hit.id))


async def _scored_here(
    fetcher: Fetcher, kept: KeptStatistics, keyword: Keyword, limit: int, whole: bool, vectors: bool
) -> Sequence[Hit]:
    scope, rows, hits = fetcher.scope, fetcher.rows, None
    visible = rows if scope.where is None else await replace(rows, where=True).matching(scope.visible)
    statistics = await kept.of(scope, visible, FEW_ROWS)
    if statistics and keyword.may_be_rough and can_score(scope, keyword):
        hits = await best_by_weaviate(rows, keyword, keyword.boosts, limit, whole, vectors)
    elif statistics:
        means = await statistics.mean_lengths(list(keyword.boosts))
        hits = await Candidates(rows, keyword, statistics, means).best(limit, whole, vectors)
    return await _every_match(visible, rows, keyword) if hits is None else hits


async def _every_match(visible: Selection, rows: Selection, keyword: Keyword) -> list[Hit]:
    """Reads the tokens of every visible row that has one of the terms. `rows` are those that may be hits."""
    names, main_length = list(keyword.boosts), length_of(rows.collection.searchable[0])
    has_a_term = some(with_a_term(rows, name, keyword.terms_in(name)) for name in names)
    (total, sums), allowed = await asyncio.gather(
        visible.totals(main_length, *map(token_count_of, names)),
        rows.narrowed(has_a_term, rows is not visible).ids(),
    )
    means = {name: each.sum / each.count for name in names if (each := sums.get(token_count_of(name))) and each.count}
    tally = Tally(rows.collection, keyword, means)
    is_little = main_length not in sums or sums[main_length].sum <= LITTLE_TEXT
    async for page in _pages(visible.narrowed(has_a_term), tally.properties, at_once=is_little):
        await tally.take(page)
    scores = dict(zip(tally.ids, (await asyncio.to_thread(tally.scores, total, {})).tolist(), strict=True))
    return [Hit(id, "", scores.get(id)) for id in (scores if rows is visible else allowed)]


async def _pages(rows: Selection, names: Sequence[str], at_once: bool) -> AsyncIterator[Iterable[Result]]:
    if at_once:
        yield await rows.all(names)
        return
    ids = await rows.ids()
    for start in range(0, len(ids), PAGE):
        yield (await rows.among(ids[start : start + PAGE], names)).values()
