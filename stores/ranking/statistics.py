"""What `Aggregate` says about one property, from the values that are not null."""

import heapq
import math
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from ...model.base import Json
from ...model.collection import DataType
from ...model.times import format_time, from_micros


def _mode(ordered: NDArray[np.number]) -> float:
    values, counts = np.unique(ordered, return_counts=True)
    return values[counts.argmax()].item()


def number_statistics(type: DataType, values: NDArray[np.number]) -> Json:
    summary: Json = {"count": len(values), "type": "int" if type is DataType.INT else "number"}
    if not len(values):
        return summary
    ordered = np.sort(values.astype(np.float64))
    total = math.fsum(ordered.tolist())
    return summary | {
        "sum": total,
        "mean": total / len(ordered),
        "median": float(ordered[(len(ordered) - 1) // 2] + ordered[len(ordered) // 2]) / 2,
        "mode": _mode(ordered),
        "minimum": float(ordered[0]),
        "maximum": float(ordered[-1]),
    }


def date_statistics(micros: NDArray[np.number]) -> Json:
    if not len(micros):
        return {"count": 0}
    ordered = np.sort(micros)
    median = (int(ordered[(len(ordered) - 1) // 2]) + int(ordered[len(ordered) // 2])) // 2
    moments = {"minimum": ordered[0], "maximum": ordered[-1], "median": median, "mode": _mode(ordered)}
    return {"count": len(ordered)} | {name: format_time(from_micros(int(value))) for name, value in moments.items()}


def boolean_statistics(values: NDArray[np.number]) -> Json:
    count, true = len(values), int(np.count_nonzero(values))
    shares = {"percentageTrue": true / count, "percentageFalse": (count - true) / count} if count else {}
    return {"count": count, "type": "boolean", "totalTrue": true, "totalFalse": count - true} | shares


def value_statistics(type: DataType, values: NDArray[np.number]) -> Json:
    """Of what is not text. Dates are given in microseconds."""
    if type is DataType.BOOLEAN:
        return boolean_statistics(values)
    return date_statistics(values) if type is DataType.DATE else number_statistics(type, values)


def text_statistics(counts: Iterable[tuple[str, int]], top: int) -> Json:
    """`counts` has each whole value, or each element of a list, with how often it occurs."""
    pairs = list(counts)
    commonest = heapq.nsmallest(top, pairs, key=lambda pair: (-pair[1], pair[0]))
    return {
        "count": sum(count for _, count in pairs),
        "type": "text",
        "topOccurrences": [{"value": value, "occurs": count} for value, count in commonest],
    }


def group_label(type: DataType, value: str | float) -> str:
    """A group's value as Weaviate prints it. A date may be given in microseconds."""
    if isinstance(value, str):
        return value
    if type is DataType.DATE:
        return format_time(from_micros(int(value)))
    if type is DataType.BOOLEAN:
        return "true" if value else "false"
    if abs(value) >= 1e6:  # Go's way with a float
        return np.format_float_scientific(float(value), trim="-", exp_digits=2)
    return repr(float(value)).removesuffix(".0")
