"""Declared classes get the answers that a real Weaviate 1.39.0 gave: see support/class_answers.py."""

import pytest

from support.class_answers import queries, query_answers, recorded, rest_answers
from support.rest_steps import STEPS


async def test_the_rest_routes(app):
    compared = zip(STEPS, await rest_answers(app), recorded()["rest"], strict=True)
    # Weaviate answers some bad input with 500.
    differing = [(step, ours, its) for step, ours, its in compared if ours != its and not 500 == its[0] > ours[0]]
    assert differing == []


def in_any_order(rows):
    return sorted(rows, key=repr)


def comparable(answer):
    """Weaviate leaves the order of equal scores and counts to chance, and rounds to 32 bits at every step."""
    if isinstance(answer, list):
        rows = list(map(comparable, answer))
        is_ranked = any(name in repr(rows[:1]) for name in ("'score'", "'groupedBy'", "'occurs'"))
        return in_any_order(rows) if is_ranked else rows
    if not isinstance(answer, dict):
        return answer
    return {
        name: pytest.approx(float(each), rel=1e-4, abs=1e-5)
        if name in ("score", "distance", "mean") and each
        else comparable(each)
        for name, each in sorted(answer.items())
    }


async def test_generated_queries(app):
    compared = zip(queries(), await query_answers(app), recorded()["queries"], strict=True)
    assert [(query, ours, its) for query, ours, its in compared if comparable(ours) != comparable(its)] == []
