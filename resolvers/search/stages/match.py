"""How well each candidate matches by itself: by meaning, and by keywords."""

import numpy as np

from ..pool import Pool, Scores, Signals

FEW = 3  # So many candidates may share a word, and it is still rare.
SHARED_BY_CHANCE = 0.25
FAINT_MATCH, GOOD_MATCH = 0.1, 0.4


def _exact_words(pool: Pool) -> Scores:
    """Near 1 for one of the few that have all the words, and near 0 for one that has a stray word."""
    share = (pool.has @ pool.rarity).round(9)
    as_good = len(share) - np.searchsorted(np.sort(share), share)
    return np.maximum(share - SHARED_BY_CHANCE, 0) / (1 - SHARED_BY_CHANCE) * np.minimum(FEW / as_good, 1)


def _meaning(pool: Pool) -> Scores:
    """In the model's calibrated units, and not stretched to the best hit: a faint lead stays faint."""
    if (meaning := pool.question.meaning) is None:
        return np.zeros(len(pool.candidates))
    lead = np.where(np.isnan(pool.similarity), 0, pool.similarity - pool.background) / meaning.relevance.answered
    # A vector leaves out tags and fields, and loses a word in a long text. Against a keyword it only breaks ties.
    return np.where(pool.bm25 > 0, np.maximum(lead, lead / 100), lead)


def _keywords(pool: Pool) -> Scores:
    """Outside a conversation, one stray word in common must not outweigh the meaning."""
    relative = pool.bm25 / (pool.bm25.max(initial=0) or 1)
    doubtful = ~np.isnan(pool.similarity) * (1 - pool.is_turn) * pool.is_read_whole
    return relative * np.where(doubtful, pool.has.sum(axis=1) / max(len(pool.question.words), 1), 1)


def match(pool: Pool) -> Signals:
    alpha, meaning = pool.question.alpha, _meaning(pool)
    unseen = np.where(pool.bm25 > 0, np.maximum(_exact_words(pool) - meaning, 0), 0) * (1 - pool.is_turn)
    return {"meaning": alpha * meaning, "keywords": (1 - alpha) * _keywords(pool), "exact_words": alpha * unseen}


def own_match(pool: Pool) -> Scores:
    """About 1 for a plain answer, and 0 for an unrelated text."""
    return np.sum(list(match(pool).values()), axis=0)


def standalone(pool: Pool) -> Signals:
    """A memory outside any conversation has only its own match. A good one also gets what a turn gets from context."""
    is_alone = 1 - pool.is_turn
    is_good = np.interp(own_match(pool), (FAINT_MATCH, GOOD_MATCH), (0, 1)) * pool.is_turn.any()
    return {name: each * is_alone for name, each in {**match(pool), "stands_alone": is_good}.items()}
