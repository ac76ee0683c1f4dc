"""The formulas of computed and conditional fields.

They have no loops, powers, attributes or indexes, and every step's result is bounded, so each is quick and small.
"""

import ast
import operator
from collections.abc import Callable
from datetime import datetime, timedelta
from functools import lru_cache
from typing import Any, TypeGuard

from simpleeval import DEFAULT_OPERATORS, InvalidExpression, SimpleEval

from ..base import Json
from ..errors import quoted
from ..times import format_time, parse_time

MAX_NODES = 150
MAX_TEXT_LENGTH = 16_384
GREATEST_NUMBER = 2**63 - 1
CONSTANTS = {"true": True, "false": False, "null": None}
UNITS = ("seconds", "minutes", "hours", "days", "weeks")


class NoValue(Exception):
    """A formula needs a field that is empty."""


def is_number(value: object) -> TypeGuard[float]:
    return isinstance(value, int | float) and not isinstance(value, bool)


def _bounded(value: Any) -> Any:
    if isinstance(value, str) and len(value) > MAX_TEXT_LENGTH:
        raise ValueError(f"its text would have more than {MAX_TEXT_LENGTH:,} characters")
    if is_number(value) and not abs(value) <= GREATEST_NUMBER:
        raise ValueError("its number would be too large")
    return value


def _needing_values(function: Callable[..., Any]) -> Callable[..., Any]:
    def step(*values: Any) -> Any:
        if None in values:
            raise NoValue
        return _bounded(function(*values))

    return step


def _on_numbers(function: Callable[..., Any]) -> Callable[..., Any]:
    def step(*values: Any) -> Any:
        if not all(map(is_number, values)):
            raise ValueError("arithmetic takes numbers, and concat joins text")
        return function(*values)

    return _needing_values(step)


def _text(value: Any) -> str:
    if isinstance(value, list):
        return _bounded(", ".join(map(_text, value)))
    if isinstance(value, dict):
        raise ValueError("an object is not text")
    return "" if value is None else str(value).lower() if isinstance(value, bool) else _bounded(str(value))


def _date_diff(later: Any, earlier: Any, unit: Any = "days") -> int:
    if unit not in UNITS:
        raise ValueError(f"date_diff counts in {', '.join(UNITS)}")
    return int((parse_time(_text(later)) - parse_time(_text(earlier))) / timedelta(**{unit: 1}))


def _over_items(function: Callable[[Any], Any]) -> Callable[..., Any]:
    """Takes an array, or the numbers one by one."""
    on_numbers = _on_numbers(lambda *numbers: function(numbers))
    return lambda *values: on_numbers(*(values[0] if len(values) == 1 and isinstance(values[0], list) else values))


_ARITHMETIC = (ast.Add, ast.Sub, ast.Mult, ast.Div, ast.FloorDiv, ast.Mod, ast.USub)
_ORDERING = (ast.Lt, ast.LtE, ast.Gt, ast.GtE, ast.In, ast.NotIn)
_OPERATORS = {
    **{node: _on_numbers(DEFAULT_OPERATORS[node]) for node in _ARITHMETIC},
    **{node: _needing_values(DEFAULT_OPERATORS[node]) for node in _ORDERING},
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Not: operator.not_,
}
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "concat": lambda *values: _bounded("".join(map(_text, values))),
    "count": lambda value: 0 if value is None else len(value),
    "date_diff": _needing_values(_date_diff),
    "sum": _over_items(sum),
    "min": _over_items(min),
    "max": _over_items(max),
    "abs": _on_numbers(abs),
    "round": _on_numbers(lambda number, digits=0: round(number, max(-18, min(digits, 18)) or None)),
    "lower": _needing_values(lambda text: _text(text).lower()),
    "upper": _needing_values(lambda text: _text(text).upper()),
}
FUNCTION_NAMES = (*_FUNCTIONS, "now")
_SYNTAX = (ast.BinOp, ast.UnaryOp, ast.BoolOp, ast.And, ast.Or, ast.Compare, ast.IfExp, ast.Call, ast.Name, ast.Load)


def _is_allowed(node: ast.AST) -> bool:
    if isinstance(node, ast.Constant):
        return isinstance(node.value, str | int | float | None)
    if isinstance(node, ast.Call):
        return isinstance(node.func, ast.Name) and node.func.id in FUNCTION_NAMES
    return isinstance(node, _SYNTAX) or type(node) in _OPERATORS


@lru_cache(maxsize=1024)
def _parsed(formula: str) -> ast.expr:
    try:
        tree = ast.parse(formula.strip(), mode="eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        raise ValueError(f"{quoted(formula)} is not a formula, such as price * quantity or status == 'done'") from None
    nodes = list(ast.walk(tree))
    if len(nodes) > MAX_NODES:
        raise ValueError("its formula is too long; split it over several computed fields")
    if not all(map(_is_allowed, nodes)):
        raise ValueError(
            "a formula may have only fields, numbers, quoted text, + - * / // %, comparisons, and, or, not, "
            f"if … else, and the functions {', '.join(FUNCTION_NAMES)}"
        )
    return tree


def names_in(formula: str) -> set[str]:
    """The fields that it reads. Raises `ValueError` unless it is a formula."""
    nodes = list(ast.walk(_parsed(formula)))
    called = [node.func for node in nodes if isinstance(node, ast.Call)]
    return {node.id for node in nodes if isinstance(node, ast.Name) and node not in called} - CONSTANTS.keys()


def evaluate(formula: str, values: Json, now: datetime) -> Any:
    """None if it needs a field that is empty. Raises `ValueError` with the cause if it cannot be worked out."""
    names = {name: values.get(name) for name in names_in(formula)} | CONSTANTS
    evaluator = SimpleEval(_OPERATORS, _FUNCTIONS | {"now": lambda: format_time(now)}, names)
    try:
        result = _bounded(evaluator.eval(formula, _parsed(formula)))
    except NoValue:
        return None
    except ZeroDivisionError:
        raise ValueError("it divides by zero") from None
    except (TypeError, ArithmeticError, InvalidExpression):
        raise ValueError("a function or an operator got the wrong number or kind of values") from None
    if isinstance(result, list | dict):
        raise ValueError("its result is not a number, text, true or false")
    if isinstance(result, str):
        result.encode()  # An escape can spell half a character, which cannot be stored.
    return result
