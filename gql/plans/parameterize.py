"""Splits a query's text into its shape and its literals."""

import re
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

import orjson

from ..rules.max_tokens import STRING, UNCLOSED
from . import Unplannable

NUMBERS = r"\[[-\d][-+\d.eE, ]*+\]"
NUMBER = r"(?<![\w.])-?\d[-+\d.eE]*+"
LITERAL = re.compile(f"({STRING}|{UNCLOSED}|{NUMBERS}|{NUMBER})", re.ASCII)


@dataclass(frozen=True, slots=True)
class ParameterizedQuery:
    """Two queries of one `shape` differ only in the values of their literals."""

    fingerprint: tuple[Any, ...]
    literals: list[Any]

    @property
    def shape(self) -> str:
        """The text, with a 0 for each literal."""
        return " 0 ".join(self.fingerprint[: len(self.literals) + 1])

    @property
    def listed_numbers(self) -> int:
        return sum(len(literal) for literal in self.literals if type(literal) is list)


def parameterize(text: str) -> ParameterizedQuery:
    """Each string, number and list of numbers that is valid JSON means the same in GraphQL."""
    parts = LITERAL.split(text)
    between, texts = parts[::2], parts[1::2]
    try:
        literals = orjson.loads(f"[{','.join(texts)}]")
    except orjson.JSONDecodeError:
        raise Unplannable from None
    # Literals that touch could read as a block string.
    if len(literals) != len(texts) or not all(between):
        raise Unplannable
    return ParameterizedQuery((*between, *map(type, literals)), literals)


def literal_spans(text: str) -> dict[tuple[int, int], int]:
    """Where each literal starts and ends, and its number."""
    ends = list(accumulate(map(len, LITERAL.split(text))))
    return {span: number for number, span in enumerate(zip(ends[::2], ends[1::2], strict=False))}
