"""Aliases and hops can repeat one text in an answer thousands of times, so it is measured before it is written."""

from typing import Any

import orjson

SIGNS = 4
"""The quotes, colon and comma around a key or a value."""


def _text_size(text: str) -> int:
    """A character takes up to six bytes."""
    try:
        return len(orjson.dumps(text)) + SIGNS - 2
    except TypeError:  # It is not valid Unicode, and will be refused for that.
        return len(text)


def size_of(value: Any, maximum: int) -> int:
    """About how long its JSON is. Measuring stops beyond `most`."""
    kind, size = type(value), SIGNS
    if kind is str:
        return _text_size(value)
    if kind is dict:
        last, last_size = None, SIGNS
        for key, each in value.items():
            if each is not last:  # Aliases of one field hold the same object.
                last, last_size = each, size_of(each, maximum - size)
            size += len(key) + last_size
            if size > maximum:
                break
    elif kind is list:
        if value and type(value[0]) is float:  # A vector, or part of one stored value.
            return len(orjson.dumps(value))
        for each in value:
            if (size := size + size_of(each, maximum - size)) > maximum:
                break
    return size
