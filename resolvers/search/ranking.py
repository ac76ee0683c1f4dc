"""From a question to memories in order: gather candidates, score them in stages, and put what is true now first."""

import asyncio
from collections.abc import Callable, Sequence

import numpy as np

from ...model.built_in import RELATIONSHIP
from ...model.preferences import SearchPreferences
from ...policy.scope import Scope
from ..access.views import preferences_of
from ..core.context import RequestContext
from .candidates import CandidateReader
from .currency import current_first, likely_current_first
from .order import JUST_ABOVE, Ranked, best_first
from .pool import Pool, Signals
from .question import Question
from .stages.dialogue import dialogue
from .stages.fitted import WEIGHTS
from .stages.match import own_match, standalone
from .stages.standing import standing
from .stages.timing import timing
from .stages.verdicts import real_matches

DEPTH = 100
FITTED_STAGES: tuple[Callable[[Pool], Signals], ...] = (standalone, dialogue, timing)


def strengths(pool: Pool) -> Signals:
    """The signals whose weights are fitted."""
    return {name: strength for stage in FITTED_STAGES for name, strength in stage(pool).items()}


def _in_order(pool: Pool, parts: Signals) -> list[Ranked]:
    matches, table = real_matches(pool), np.array(list(parts.values())).T.tolist()
    return best_first(
        Ranked(each, sum(why), dict(zip(parts, why, strict=True)), each.id in matches, each.relevance)
        for each, why in zip(pool.candidates, table, strict=True)
    )


def _scored(pool: Pool, preferences: SearchPreferences) -> list[Ranked]:
    parts = {name: WEIGHTS["meaning"] * each for name, each in standing(pool, preferences).items()}
    for name, strength in strengths(pool).items():
        shown = name.removeprefix("turn_")  # Such a signal has one weight for turns, and one for other memories.
        parts[shown] = parts.get(shown, 0.0) + WEIGHTS[name] * strength
    return _in_order(pool, parts)


def _deepened(found: list[Ranked], deeper: list[Ranked]) -> list[Ranked]:
    known = {each.id for each in found}
    new = [each for each in deeper if each.id not in known]
    excess = new[0].score - found[-1].score + JUST_ABOVE if found and new else 0.0
    return found + [each.plus("depth", -excess) if excess > 0 else each for each in new]


def _through(ranking: list[Ranked], count: int, min_trust: float | None) -> list[Ranked]:
    """Up to the last of the first `count` that are not withheld."""
    shown = [place for place, each in enumerate(ranking) if not each.candidate.is_withheld(min_trust)]
    return ranking[: shown[count - 1] + 1 if count else 0] if count <= len(shown) else ranking


async def ranked(
    ctx: RequestContext, scopes: Sequence[Scope], question: Question, count: int, min_trust: float | None = None
) -> list[Ranked]:
    """The best `count`, and among them in their places any of the caller's own whose trust is below `min_trust`.

    A deeper search only adds to a shallower one's list, so pages never overlap or skip.
    """
    reader = CandidateReader(ctx, scopes, question)
    preferences = (await preferences_of(ctx, ctx.actor.user_id)).search

    async def to_depth(depth: int) -> list[Ranked]:
        pool = await reader.matches(depth, min_trust)
        if not pool.candidates:
            return []
        if scopes[0].collection is RELATIONSHIP:
            scores = zip(pool.candidates, own_match(pool).tolist(), strict=True)
            return best_first(Ranked(each, score, {"match": score}) for each, score in scores)
        ranking = await asyncio.to_thread(_scored, await reader.with_context(pool), preferences)
        return await likely_current_first(reader, question, ranking)

    found: list[Ranked] = []
    depth = DEPTH
    while True:
        found = _through(_deepened(found, await to_depth(depth)), depth, min_trust)
        shown = sum(not each.candidate.is_withheld(min_trust) for each in found)
        if shown >= count or len(found) < depth or 2 * shown < depth:  # With so few, there are no more.
            break
        depth *= 5
    if scopes[0].collection is not RELATIONSHIP:
        found = await current_first(ctx, reader, question, found, len(_through(found, count, min_trust)))
    return _through(found, count, min_trust)
