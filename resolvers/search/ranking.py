"""From a question to memories in order: match, add context, score, break near-ties, put the superseded below."""

import asyncio
from collections import Counter
from datetime import datetime

from ...model.built_in import MEMORY, RELATIONSHIP
from ...model.filters import any_value
from ...model.preferences import SearchPreferences
from ...policy.fields import may_read
from ...policy.scope import Scope
from ..access.views import preferences_of
from ..core.context import RequestContext
from .candidates import Candidate, Pool, best_first
from .question import Question
from .signals import score_all, score_matches
from .weights import effective_weight

DEPTH = 100
WITH_CONTEXT = 20
WEIGHT_WORTH = 0.03
MAX_SUCCESSION_LENGTH = 10
JUST_ABOVE = 1e-4


async def ranked(ctx: RequestContext, scope: Scope, question: Question, count: int) -> list[Candidate]:
    """The best `count`. A deeper search only adds to a shallower one's list, so pages never overlap or skip."""
    found: dict[str, Candidate] = {}
    depth = DEPTH
    while True:
        deeper = [each for each in await _ranked_to(ctx, scope, question, depth) if each.hit.id not in found]
        if found and deeper and (excess := deeper[0].score - min(each.score for each in found.values())) > 0:
            for each in deeper:
                each.why["depth"] = -excess
        found |= {each.hit.id: each for each in deeper[: depth - len(found)]}
        if count <= depth or len(found) < depth:
            return list(found.values())[:count]
        depth *= 5


async def _ranked_to(ctx: RequestContext, scope: Scope, question: Question, depth: int) -> list[Candidate]:
    pool = Pool(ctx.services.index, scope, question)
    await pool.add_matches(depth)
    matches = await asyncio.to_thread(_by_match, pool)
    if not matches or scope.collection is RELATIONSHIP:
        return matches
    best = matches[:WITH_CONTEXT]
    await pool.read_relationships(best)
    if question.alpha > 0:
        await pool.add_context(best)
    successors = await _successors(pool) if may_read(scope.view, MEMORY, "supersedes") else []
    preferences = (await preferences_of(ctx, ctx.actor.user_id)).search
    return await asyncio.to_thread(_by_all_signals, pool, successors, preferences, ctx.now)


def _by_match(pool: Pool) -> list[Candidate]:
    score_matches(pool)
    return best_first(pool.candidates.values())


def _by_all_signals(
    pool: Pool, successors: list[Candidate], preferences: SearchPreferences, now: datetime
) -> list[Candidate]:
    score_all(pool)
    _weigh(pool, preferences, now)
    _lift_successors(pool, successors)
    return best_first(pool.candidates.values())


def _weigh(pool: Pool, preferences: SearchPreferences, now: datetime) -> None:
    """Weight adds a few hundredths of a score: enough for a near-tie, and too little to bury the best match."""
    maximum = max(each.row.get("access_count", 0) for each in pool.candidates.values())
    links = Counter(id for each in pool.relationships for id in each["memory_ids"])
    for id, each in pool.candidates.items():
        each.why["weight"] = WEIGHT_WORTH * effective_weight(each.row, now, preferences, maximum, links[id])


async def _successors(pool: Pool) -> list[Candidate]:
    """Adds the memories that supersede candidates, and those that supersede them."""
    successors: dict[str, Candidate] = {}
    asked: set[str] = set()
    for _ in range(MAX_SUCCESSION_LENGTH):
        if not (ids := sorted(pool.candidates.keys() - asked)):
            break
        asked.update(ids)
        found = await pool.add_where(any_value("supersedes", ids), limit=len(pool.candidates))
        successors |= {each.hit.id: each for each in found}
    return list(successors.values())


def _lift_successors(pool: Pool, successors: list[Candidate]) -> None:
    """Whoever asks about what was replaced should hear first of what replaced it."""
    waiting = {each.hit.id: each for each in successors}
    while waiting:
        chain = [waiting.popitem()[1]]
        while older := waiting.pop(chain[-1].row["supersedes"], None):
            chain.append(older)
        for each in reversed(chain):
            if (behind := pool.candidates[each.row["supersedes"]].score + JUST_ABOVE - each.score) > 0:
                each.why["supersedes"] = behind
