"""LangGraph's filters. They are stricter than `where`, in which a list matches if an item does, so they run here."""

import operator
from collections.abc import Mapping
from typing import Any

from langgraph.store.base import MatchCondition

from ...model.errors import BadInput, quoted

RANGES = {"$gt": operator.gt, "$gte": operator.ge, "$lt": operator.lt, "$lte": operator.le}
LONGEST_SENT = 1000


def _has_operators(wanted: Mapping[str, Any]) -> bool:
    return any(key.startswith("$") for key in wanted)


def _passes(value: Any, name: str, operand: Any) -> bool:
    if name in ("$eq", "$ne"):
        return (value == operand) == (name == "$eq")
    if name not in RANGES:
        raise BadInput(f"A filter has no operator {quoted(name)}. It has $eq, $ne, {', '.join(RANGES)}.")
    try:
        return RANGES[name](float(value), float(operand))
    except (TypeError, ValueError):  # Text such as a date compares as text, and a missing value matches nothing.
        return isinstance(value, str) and isinstance(operand, str) and RANGES[name](value, operand)


def _matches(value: Any, wanted: Any) -> bool:
    if isinstance(wanted, Mapping):
        if _has_operators(wanted):
            return all(_passes(value, *each) for each in wanted.items())
        return isinstance(value, dict) and item_matches(value, wanted)
    if isinstance(wanted, list | tuple):
        return isinstance(value, list) and len(value) == len(wanted) and all(map(_matches, value, wanted))
    return value == wanted


def item_matches(value: Mapping[str, Any], filter: Mapping[str, Any]) -> bool:
    return all(_matches(value.get(key), wanted) for key, wanted in filter.items())


def narrowing(filter: Mapping[str, Any]) -> dict[str, Any]:
    """The part of a filter that the server can apply first, as `metadata`, without losing a match."""
    sent: dict[str, Any] = {}
    for key, wanted in filter.items():
        if isinstance(wanted, Mapping):
            inner = None if _has_operators(wanted) else narrowing(wanted)
            sent |= {key: inner} if inner else {}
        elif isinstance(wanted, str):
            sent |= {key: wanted} if wanted.strip() and len(wanted) <= LONGEST_SENT else {}
        elif isinstance(wanted, int | float) and wanted not in (0, 1):  # To Python those two equal False and True.
            sent[key] = wanted
    return sent


def namespace_matches(namespace: tuple[str, ...], condition: MatchCondition) -> bool:
    size = len(condition.path)
    labels = namespace[:size] if condition.match_type == "prefix" else namespace[len(namespace) - size :]
    return len(namespace) >= size and all(
        each in ("*", label) for each, label in zip(condition.path, labels, strict=True)
    )
