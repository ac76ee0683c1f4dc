"""Filters, batches, lists and rows, with variables put in. Nothing is validated yet, so any shape may come."""

from collections.abc import Iterable, Iterator
from itertools import accumulate
from typing import Any

from ...model.base import Json
from ...model.collection import Catalog, DataType
from ...model.errors import BadInput, LimitExceeded, quoted
from ...model.filters import RANGES, Operator
from ...model.limits import Limits
from ...model.rows import MAX_DIMENSIONS
from ...model.tokens import words_with_wildcards
from ...resolvers.core.context import too_many_rows
from .max_tokens import check_tokens, too_many_tokens

ROW_COUNTS = ("limit", "first", "objectLimit")
# Each word of their value is compared with every word that the owner has ever used.
SCANNING = [Operator.LIKE, *RANGES]
MAX_VALUE_LENGTH = 4096
TAKING_ANY_JSON = {"content", "data", "default_value", "preferences", "structured_content", "value", "variables"}


def too_many_items(maximum: int) -> LimitExceeded:
    return LimitExceeded(f"A batch may have {maximum:,} items. Send them in several requests.", limit="max_batch")


def too_many_nodes(maximum: int) -> LimitExceeded:
    message = f"A filter may have {maximum:,} nodes. ContainsAny tests many values in one."
    return LimitExceeded(message, limit="max_filter_nodes")


def check_arguments(fields: Iterable[Json], limits: Limits, catalog: Catalog) -> None:
    """`fields` has the arguments of each field of an operation."""
    rows, items, scans, queries = 0, 0, 0, []
    for arguments in fields:
        if isinstance(where := arguments.get("where"), dict):
            scans += _check_filter(where, limits, catalog)
        if isinstance(inputs := arguments.get("inputs"), list) and (items := items + len(inputs)) > limits.max_batch:
            raise too_many_items(limits.max_batch)
        _check_lists(arguments)
        if isinstance(query := arguments.get("query"), str):
            queries.append(query)
        # One field that asks for too many says so itself, in words that fit it.
        counts = [count for name in ROW_COUNTS if isinstance(count := arguments.get(name), int | float)]
        rows += sum(min(count, limits.max_results) for count in counts if count > 0)
    if rows > limits.max_rows:
        raise too_many_rows(limits.max_rows)
    if scans > limits.max_filter_nodes:
        message = f"A request may test {limits.max_filter_nodes:,} words by Like or by their order. Split it."
        raise LimitExceeded(message, limit="max_filter_nodes")
    if len(queries) > 1:  # Those inside `explain` and `viewAs` have one query's tokens between them.
        totals = accumulate(len(check_tokens(query, limits)) for query in queries)
        if any(total > limits.max_tokens for total in totals):
            raise too_many_tokens(limits.max_tokens)


def _check_lists(arguments: Json) -> None:
    """Coercion would otherwise come first, and spend seconds on the items of one that is far too long."""
    waiting: list[Any] = [arguments]
    while waiting:
        holder = waiting.pop()
        for name, value in holder.items() if isinstance(holder, dict) else ():
            if name in TAKING_ANY_JSON or name == "where":
                continue
            if isinstance(value, dict):
                waiting.append(value)
            elif isinstance(value, list):
                if len(value) > MAX_DIMENSIONS and name != "inputs":
                    message = f"A vector may have {MAX_DIMENSIONS:,} numbers, and no other list may be longer."
                    raise BadInput(f"{quoted(name)} has {len(value):,} items. {message}")
                if value and isinstance(value[0], dict):
                    waiting += value


def _nodes_of(where: Json, limits: Limits) -> Iterator[Json]:
    level, nodes = [where], 1
    for _ in range(limits.max_filter_depth):
        below = []
        for node in (each for each in level if isinstance(each, dict)):
            if (operands := node.get("operands")) is not None:
                operands = operands if isinstance(operands, list) else [operands]
                if (nodes := nodes + len(operands)) > limits.max_filter_nodes:
                    raise too_many_nodes(limits.max_filter_nodes)
                below += operands
            yield node
        if not (level := below):
            return
    raise LimitExceeded(f"A filter may nest {limits.max_filter_depth} deep.", limit="max_filter_depth")


def _words_in(text: Any) -> int:
    return max(len(words_with_wildcards(text[:MAX_VALUE_LENGTH])), 1) if isinstance(text, str) else 1


def _check_filter(where: Json, limits: Limits, catalog: Catalog) -> int:
    """Gives the number of its scans."""
    values = scans = 0
    texts = [each.label(name) for each in catalog for name, its in each.properties.items() if its.type is DataType.TEXT]
    for node in _nodes_of(where, limits):
        before, path = values, node.get("path")
        is_text = (path[-1] if isinstance(path, list) and path else path) in texts
        for name, value in node.items():
            if name.startswith("value"):
                listed = value if isinstance(value, list) else [value]
                values += len(listed)
                for each in listed if is_text else ():
                    if (values := values + _words_in(each) - 1) > limits.max_tokens:
                        break
                if values > limits.max_tokens:
                    message = f"A filter may have {limits.max_tokens:,} values, in which each word of a text counts."
                    raise LimitExceeded(message, limit="max_tokens")
        if node.get("operator") in SCANNING and ("valueText" in node or "valueString" in node):
            scans += values - before
    return scans
