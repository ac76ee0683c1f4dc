"""One condition as a mask over a segment's slots, with Weaviate's meaning for each operator."""

from collections.abc import Callable, Iterable
from datetime import datetime
from typing import Any

import numpy as np

from ...fairness.checkpoints import checkpoint
from ...model.collection import DataType
from ...model.filters import COMPARE, CONTAINS, RANGES, Condition, GeoRange, Operator
from ...model.json_paths import JsonPath, json_token
from ...model.times import to_micros
from ...model.tokens import pattern_tokens, value_tokens
from ..ranking.geometry import within
from .columns import Mask, Scalars
from .segment import Segment
from .wildcards import Wildcards


def _number(value: Any) -> Any:
    return to_micros(value) if isinstance(value, datetime) else value


class ConditionMatcher:
    """Its masks are right for the rows of `among` at least."""

    def __init__(self, segment: Segment, among: Mask | None = None) -> None:
        self._segment = segment
        self._among = among

    def _all(self, masks: Iterable[Mask]) -> Mask:
        common = np.ones(len(self._segment), np.bool_)
        for mask in masks:
            common &= mask
        return common

    def mask(self, condition: Condition) -> Mask:
        segment, name, value = self._segment, condition.path, condition.value
        if isinstance(name, JsonPath):
            return self._json(name, condition.operator, value if isinstance(value, tuple) else (value,))
        if condition.operator is Operator.IS_NULL:
            present = self._present(name)
            return ~present if value else present.copy()
        if isinstance(value, GeoRange):
            north, east = (segment.degrees(name, axis) for axis in ("latitude", "longitude"))
            return north.present & within(value, north.values, east.values)
        values = value if isinstance(value, tuple) else (value,)
        if condition.on_length:
            return self._scalar(segment.lengths(name), condition.operator, values)
        if segment.properties[name].has_tokens:
            return self._text(name, condition.operator, values)
        return self._scalar(segment.scalars(name), condition.operator, [_number(each) for each in values])

    def _json(self, path: JsonPath, test: Operator, values: Any) -> Mask:
        column, tokens = self._segment.at_path(path), [json_token(value) for value in values]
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
        property = self._segment.properties[name]
        if property.type is DataType.GEO:
            return self._segment.degrees(name, "latitude").present
        if property.has_tokens:
            return self._segment.lengths(name).values > 0
        return self._segment.scalars(name).present

    def _scalar(self, column: Scalars, test: Operator, values: Any) -> Mask:
        if test in (Operator.NOT_EQUAL, Operator.CONTAINS_NONE):
            return ~self._scalar(column, Operator.CONTAINS_ANY, values)
        if (test is Operator.CONTAINS_ALL and len(set(values)) > 1) or not column.present.any():
            return np.zeros(len(self._segment), np.bool_)
        if test in CONTAINS:
            mask = column.present.copy() if self._among is None else column.present & self._among
            slots = np.flatnonzero(mask)
            mask[slots] = np.isin(column.values.take(slots), values)
            return mask
        return column.present & COMPARE[test](column.values, values[0])

    def _text(self, name: str, test: Operator, values: Any) -> Mask:
        property = self._segment.properties[name]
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
            return COMPARE[test](self._segment.scalars(name).values, values[0].encode())
        return self._all(self._passing(name, lambda each, bound=token: COMPARE[test](each, bound)) for token in tokens)

    def _having(self, name: str, tokens: Iterable[str]) -> Mask:
        segment = self._segment
        checkpoint()
        if name == "id":
            mask, slots = np.zeros(len(segment), np.bool_), segment.slots_of(list(tokens))
            mask[slots[slots >= 0]] = True
            return mask
        if segment.properties[name].type is DataType.KEYWORD:
            return segment.coded(name).equal_to_any(tokens)
        return segment.postings(name).having(tokens)

    def _passing(self, name: str, test: Callable[[str], object], holding: str = "") -> Mask:
        """The rows that have a token for which the test holds. Only those `holding` that text can pass it."""
        segment = self._segment

        def passes(token: str) -> bool:
            return holding in token and bool(test(token))

        checkpoint()
        if name == "id":
            return np.fromiter(map(passes, segment.ids(np.arange(len(segment)))), np.bool_, len(segment))
        if segment.properties[name].type is DataType.KEYWORD:
            return segment.coded(name).passing(passes)
        return segment.postings(name).passing(test, holding)
