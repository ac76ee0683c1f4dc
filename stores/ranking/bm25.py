"""Weaviate's BM25, over statistics that the engine gathers from visible rows alone."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from ...model.collection import Collection, Tokenization
from ...model.query import Keyword, Match

Amount = TypeVar("Amount", float, NDArray[np.number])


@dataclass(frozen=True, slots=True)
class Occurrences:
    """The visible rows that have one term in one property: their numbers, its count in each, and their lengths."""

    rows: NDArray[np.integer]
    counts: NDArray[np.number]
    lengths: NDArray[np.number]
    total: int = 0
    """How many such rows there are, if these are only some of them."""


def rarities(
    collection: Collection, having: Mapping[tuple[str, str], int], visible_rows: int
) -> dict[tuple[str, str], float]:
    """By property and term, from the visible rows that have it there. Properties of one tokenization share a mean."""
    alike: dict[tuple[Tokenization, str], list[int]] = {}
    groups = {key: alike.setdefault((collection.properties[key[0]].tokenization, key[1]), []) for key in having}
    for key, count in having.items():
        groups[key].append(count)
    means = {key: sum(counts) // len(counts) for key, counts in groups.items()}
    return {key: math.log(1 + (max(visible_rows, mean) - mean + 0.5) / (mean + 0.5)) for key, mean in means.items()}


def saturation(collection: Collection, counts: Amount, lengths: Amount, mean_length: float) -> Amount:
    """The share of a term's weight that a row gets."""
    k1, b = collection.bm25_k1, collection.bm25_b
    return counts / (counts + k1 * (1 - b) + k1 * b / mean_length * lengths)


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
    having = {(name, term): max(each.total, len(each.rows)) for name in found for term, each in found[name].items()}
    rarity, scores = rarities(collection, having, visible_rows), np.zeros(size, np.float32)
    for name, terms in found.items():
        weights = keyword.terms_in(name)
        needed = len(weights) if keyword.match is Match.AND else keyword.minimum if keyword.match is Match.OR else 1
        matched = _terms_matched([each.rows for each in terms.values()], size) if needed > 1 else None
        for term, each in terms.items():
            share = saturation(collection, each.counts, each.lengths, mean_lengths[name])
            gain = keyword.boosts[name] * weights[term] * rarity[name, term] * share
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
