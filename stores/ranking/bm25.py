"""Weaviate's BM25, over statistics that the engine gathers from visible rows alone."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ...model.collection import Collection, Tokenization
from ...model.query import Keyword, Match


@dataclass(frozen=True, slots=True)
class Occurrences:
    """The visible rows that have one term in one property: their numbers, its count in each, and their lengths."""

    rows: NDArray[np.integer]
    counts: NDArray[np.number]
    lengths: NDArray[np.number]


def _rarity(having: list[int], visible_rows: int) -> float:
    mean = sum(having) // len(having)
    return math.log(1 + (max(visible_rows, mean) - mean + 0.5) / (mean + 0.5))


def bm25_scores(
    collection: Collection,
    keyword: Keyword,
    found: Mapping[str, Mapping[str, Occurrences]],
    mean_lengths: Mapping[str, float],
    visible_rows: int,
    size: int,
) -> NDArray[np.float32]:
    """A score for each row number below `size`, which is 0 where the row does not match.

    `found` goes from property to term, and leaves out a term that no visible row has there. A mean length counts the
    visible rows that have tokens in that property.
    """
    having: dict[tuple[Tokenization, str], list[int]] = {}
    for name, terms in found.items():
        for term, each in terms.items():
            having.setdefault((collection.properties[name].tokenization, term), []).append(len(each.rows))

    k1, b, scores = collection.bm25_k1, collection.bm25_b, np.zeros(size, np.float32)
    for name, terms in found.items():
        weights, tokenization = keyword.terms_in(name), collection.properties[name].tokenization
        needed = len(weights) if keyword.match is Match.AND else keyword.minimum if keyword.match is Match.OR else 1
        matched = _terms_matched([each.rows for each in terms.values()], size) if needed > 1 else None
        for term, each in terms.items():
            saturation = each.counts / (each.counts + k1 * (1 - b) + k1 * b / mean_lengths[name] * each.lengths)
            gain = keyword.boosts[name] * weights[term] * _rarity(having[tokenization, term], visible_rows) * saturation
            scores[each.rows] += gain if matched is None else gain * (matched[each.rows] >= needed)
    if keyword.match is Match.AND_CROSS:
        anywhere = [
            np.unique(np.concatenate([terms[term].rows for terms in found.values() if term in terms]))
            for term in {term for _, term in having}
        ]
        scores[_terms_matched(anywhere, size) < len(keyword.terms)] = 0
    return scores


def _terms_matched(rows_of_terms: list[NDArray[np.integer]], size: int) -> NDArray[np.int32]:
    matched = np.zeros(size, np.int32)
    for rows in rows_of_terms:
        matched[rows] += 1
    return matched
