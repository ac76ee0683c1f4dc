"""A filter tree as a mask over a table's slots, with Weaviate's meaning for each operator."""

import operator
from collections.abc import Callable, Iterable
from datetime import datetime
from typing import Any

import numpy as np

from ...fairness.checkpoints import checkpoint
from ...model.collection import DataType
from ...model.filters import CONTAINS, RANGES, AllMembers, And, Condition, Filter, GeoRange, Not, Operator, Or
from ...model.json_paths import JsonPath, json_token
from ...model.times import to_micros
from ...model.tokens import pattern_tokens, value_tokens
from ..ranking.geometry import within
from .columns import Mask, Scalars
from .table import Table, Tables
from .wildcards import Wildcards

COMPARE: dict[Operator, Callable[[Any, Any], Any]] = {
    Operator.EQUAL: operator.eq,
    Operator.GREATER_THAN: operator.gt,
    Operator.GREATER_THAN_EQUAL: operator.ge,
    Operator.LESS_THAN: operator.lt,
    Operator.LESS_THAN_EQUAL: operator.le,
}


def _number(value: Any) -> Any:
    return to_micros(value) if isinstance(value, datetime) else value


class Matcher:
    """`tables` has those in which a row's members are looked up."""

    def __init__(self, table: Table, tables: Tables) -> None:
        self._table = table
        self._tables = tables

    def mask(self, tree: Filter, among: Mask | None = None) -> Mask:
        """The result is a new array, and is right for the rows of `among` at least."""
        checkpoint()
        if isinstance(tree, Condition):
            return self._condition(tree)
        if isinstance(tree, And):
            mask = np.ones(len(self._table), np.bool_) if among is None else among.copy()
            # Members are checked row by row, so that comes when the fewest rows are left.
            for operand in sorted(tree.operands, key=lambda each: isinstance(each, AllMembers)):
                mask &= self.mask(operand, mask)
            return mask
        if isinstance(tree, Or):
            return self._any(self.mask(operand, among) for operand in tree.operands)
        if isinstance(tree, Not):
            return ~self.mask(tree.operand, among)
        return self._all_members(tree, among)

    def _any(self, masks: Iterable[Mask]) -> Mask:
        union = np.zeros(len(self._table), np.bool_)
        for mask in masks:
            union |= mask
        return union

    def _all(self, masks: Iterable[Mask]) -> Mask:
        return ~self._any(~mask for mask in masks)

    def _all_members(self, tree: AllMembers, among: Mask | None) -> Mask:
        mask = np.zeros(len(self._table), np.bool_)
        slots = np.arange(len(mask)) if among is None else np.flatnonzero(among)
        other = self._tables.of(tree.members.collection)
        visible = Matcher(other, self._tables).mask(tree.filter)
        members, slot_of = self._table.coded(tree.members.path), other.slot_of
        mask[slots] = [
            all(id in slot_of and visible[slot_of[id]] for id in members.distinct[code] or ())
            for code in members.codes[slots].tolist()
        ]
        return mask

    def _condition(self, condition: Condition) -> Mask:
        table, name, value = self._table, condition.path, condition.value
        if isinstance(name, JsonPath):
            return self._json(name, condition.operator, value if isinstance(value, tuple) else (value,))
        if condition.operator is Operator.IS_NULL:
            present = self._present(name)
            return ~present if value else present.copy()
        if isinstance(value, GeoRange):
            north, east = (table.degrees(name, axis) for axis in ("latitude", "longitude"))
            return north.present & within(value, north.values, east.values)
        values = value if isinstance(value, tuple) else (value,)
        if condition.on_length:
            return self._scalar(table.lengths(name), condition.operator, values)
        if table.properties[name].has_tokens:
            return self._text(name, condition.operator, values)
        return self._scalar(table.scalars(name), condition.operator, [_number(each) for each in values])

    def _json(self, path: JsonPath, test: Operator, values: Any) -> Mask:
        column, tokens = self._table.at_path(path), [json_token(value) for value in values]
        if test is Operator.IS_NULL:
            return column.null() == values[0]
        if test is Operator.LIKE:
            return column.with_text(Wildcards(values[0]).match)
        if test in RANGES:
            return column.beyond(COMPARE[test], tokens[0])
        if test is Operator.CONTAINS_ALL:
            return self._all(column.with_any([token]) for token in tokens)
        if test in (Operator.EQUAL, Operator.CONTAINS_ANY):
            return column.with_any(tokens)
        return ~column.with_any(tokens) & (column.null() | column.with_type_of(tokens[0]))

    def _present(self, name: str) -> Mask:
        property = self._table.properties[name]
        if property.type is DataType.GEO:
            return self._table.degrees(name, "latitude").present
        if property.has_tokens:
            return self._table.lengths(name).values > 0
        return self._table.scalars(name).present

    def _scalar(self, column: Scalars, test: Operator, values: Any) -> Mask:
        if test in (Operator.NOT_EQUAL, Operator.CONTAINS_NONE):
            return ~self._scalar(column, Operator.CONTAINS_ANY, values)
        if test is Operator.CONTAINS_ALL and len(set(values)) > 1:
            return np.zeros(len(self._table), np.bool_)
        if test in CONTAINS:
            return column.present & np.isin(column.values, values)
        return column.present & COMPARE[test](column.values, values[0])

    def _text(self, name: str, test: Operator, values: Any) -> Mask:
        property = self._table.properties[name]
        if test is Operator.LIKE:
            patterns = map(Wildcards, dict.fromkeys(pattern_tokens(property, values[0])))
            return self._all(self._passing(name, each.match, each.literal) for each in patterns)
        phrases = [tokens for value in values if (tokens := value_tokens(property, value))]
        tokens = {token for phrase in phrases for token in phrase}
        if test is Operator.NOT_EQUAL:
            return ~self._having(name, tokens)
        if test in (Operator.EQUAL, Operator.CONTAINS_ALL):
            return self._all(self._having(name, [token]) for token in tokens)
        if test in CONTAINS:
            found = self._having(name, [phrase[0] for phrase in phrases if len(phrase) == 1])
            for phrase in phrases:
                if len(phrase) > 1:
                    found |= self._all(self._having(name, [token]) for token in phrase)
            return found if test is Operator.CONTAINS_ANY else ~found
        if name == "id":
            return COMPARE[test](self._table.scalars(name).values, values[0].encode())
        return self._all(self._passing(name, lambda each, bound=token: COMPARE[test](each, bound)) for token in tokens)

    def _having(self, name: str, tokens: Iterable[str]) -> Mask:
        table = self._table
        checkpoint()
        if name == "id":
            mask = np.zeros(len(table), np.bool_)
            mask[[table.slot_of[id] for id in tokens if id in table.slot_of]] = True
            return mask
        if table.properties[name].type is DataType.KEYWORD:
            column = table.coded(name)
            return column.having([column.code_of[token] for token in tokens if token in column.code_of])
        return table.postings(name).having(tokens)

    def _passing(self, name: str, test: Callable[[str], object], holding: str = "") -> Mask:
        """The rows that have a token for which the test holds. Only those `holding` that text can pass it."""
        if self._table.properties[name].type is DataType.KEYWORD:
            known = self._table.ids if name == "id" else self._table.coded(name).distinct[1:]
        else:
            known = self._table.postings(name).of_token
        checkpoint()
        return self._having(name, [token for token in known if holding in token and test(token)])
