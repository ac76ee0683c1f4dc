"""Tests one row against the policy's clauses without an engine, such as a row that is not stored yet."""

import operator
from collections.abc import Callable, Mapping
from datetime import datetime
from typing import Any

from ..model.filters import AllMembers, And, Condition, Filter, Not, Operator, Or
from ..model.rows import Row
from ..model.times import parse_time

# Only what `clauses` uses. A caller's filter never comes here.
_TESTS: dict[Operator, Callable[[Any, Any], bool]] = {
    Operator.EQUAL: operator.eq,
    Operator.GREATER_THAN: operator.gt,
    Operator.GREATER_THAN_EQUAL: operator.ge,
    Operator.LESS_THAN_EQUAL: operator.le,
    Operator.CONTAINS_ANY: lambda value, wanted: value in wanted,
}


def matches(tree: Filter, row: Row, members: Mapping[str, Row]) -> bool:
    """`members` has the row's members by id, if its collection has any."""
    match tree:
        case And(operands):
            return all(matches(each, row, members) for each in operands)
        case Or(operands):
            return any(matches(each, row, members) for each in operands)
        case Not(operand):
            return not matches(operand, row, members)
        case AllMembers(listed, test):
            return all(id in members and matches(test, members[id], {}) for id in row[listed.path])
        case Condition(str(path), Operator.IS_NULL, null):
            return (row.get(path) in (None, "", [])) == null
        case Condition(str(path), test, wanted):
            stored = row.get(path, [])
            values = stored if isinstance(stored, list) else [stored]
            return any(
                _TESTS[test](parse_time(each) if isinstance(wanted, datetime) else each, wanted) for each in values
            )
    raise TypeError("No clause of the policy looks inside JSON.")
