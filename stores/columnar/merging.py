"""The columns of a new file, from the live rows of some segments. Nothing of a dead row is carried over."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import orjson
from numpy.typing import NDArray

from ...model.collection import Collection, DataType, Property
from .columns import NULL_KEY, Arrays, DictionaryColumn, Mask, Scalars
from .mapped import CHANGES, IDS, VECTORS, column_key
from .mapped_columns import Lexicon
from .postings import Postings
from .segment import AXES, Form, Segment
from .vectors import Vectors


def _forms(property: Property) -> tuple[Form, ...]:
    """Whole texts and JSON paths are left out. Few queries need those, and the first that does builds them."""
    if property.name == "id":
        return ("lengths",)
    if property.type is DataType.JSON:
        return ()
    if property.type is DataType.TERMS:
        return ("postings",)
    if property.type is DataType.TEXT:
        return ("postings", "lengths")
    if property.type is DataType.KEYWORD:
        return ("coded", "lengths")
    if property.has_tokens:
        return ("postings", "coded", "lengths")
    return AXES if property.type is DataType.GEO else ("scalars",)


def stored_columns(collection: Collection) -> list[tuple[Form, Property]]:
    return [(form, each) for each in collection.properties.values() for form in _forms(each)]


def _kept(arrays: Sequence[NDArray[Any]], lives: Sequence[Mask]) -> NDArray[Any]:
    return np.concatenate([each.compress(live, axis=0) for each, live in zip(arrays, lives, strict=True)])


def _narrowed(counts: NDArray[Any]) -> NDArray[Any]:
    return counts.astype(np.min_scalar_type(counts.max(initial=0)))


def _numbered(lists: Sequence[Sequence[bytes]]) -> tuple[list[bytes], list[list[int]]]:
    """All the items in order, and the new number of each item of each list."""
    items = sorted(dict.fromkeys(item for each in lists for item in each))
    number_of = {item: number for number, item in enumerate(items)}
    return items, [[number_of[item] for item in each] for each in lists]


def _scalars(columns: Sequence[Scalars], lives: Sequence[Mask]) -> Arrays:
    values, present = [each.values for each in columns], [each.present for each in columns]
    return {"values": _kept(values, lives), "present": _kept(present, lives)}


def _coded(columns: Sequence[DictionaryColumn], lives: Sequence[Mask]) -> Arrays:
    used = [np.setdiff1d(each.codes[live], [0]) for each, live in zip(columns, lives, strict=True)]
    texts = [
        [orjson.dumps(column.value_of(code)) for code in codes.tolist()]
        for column, codes in zip(columns, used, strict=True)
    ]
    items, numbers = _numbered(texts)
    prefixes, codes = np.full(len(items) + 1, NULL_KEY, np.int64), []
    for column, old, new in zip(columns, used, numbers, strict=True):
        recoded = np.zeros(len(column.prefixes), np.int32)
        recoded[old] = np.array(new, np.int32) + 1
        prefixes[recoded[old]] = column.prefixes[old]
        codes.append(recoded[column.codes])
    return {"codes": _kept(codes, lives), "prefixes": prefixes, **Lexicon.arrays(items)}


def _postings(columns: Sequence[Postings], lives: Sequence[Mask]) -> Arrays:
    tokens, sizes, slots, counts, first = [], [], [], [], 0
    for column, live in zip(columns, lives, strict=True):
        entries = column.entries()
        kept = live[entries.slots]
        left = np.add.reduceat(kept, np.cumsum(entries.sizes) - entries.sizes, dtype=np.intp)
        tokens.append([token for token, size in zip(entries.tokens, left.tolist(), strict=True) if size])
        sizes.append(left[left > 0])
        slots.append((np.cumsum(live, dtype=np.int32) + np.int32(first - 1))[entries.slots[kept]])
        counts.append(entries.counts[kept])
        first += int(np.count_nonzero(live))
    items, numbers = _numbered(tokens)
    owners = np.concatenate([np.array(new, np.int32).repeat(size) for new, size in zip(numbers, sizes, strict=True)])
    order = np.argsort(owners, kind="stable")
    return {
        "starts": np.searchsorted(owners[order], np.arange(len(items) + 1, dtype=np.int32)),
        "slots": _narrowed(np.concatenate(slots))[order],
        "counts": _narrowed(np.concatenate(counts))[order],
        "lengths": _narrowed(_kept([each.lengths for each in columns], lives)),
        **Lexicon.arrays(items),
    }


def _vectors(segments: Sequence[Segment], dimensions: int) -> Arrays:
    def arrays(segment: Segment) -> Arrays:
        if dimensions in segment.dimensions:
            return segment.vectors(dimensions).arrays
        (absent := Vectors(dimensions)).grow_to(len(segment))
        return absent.arrays

    parts, lives = list(map(arrays, segments)), [each.live for each in segments]
    return {name: _kept([each[name] for each in parts], lives) for name in parts[0]}


def merged_columns(
    collection: Collection, segments: Sequence[Segment], changes: Sequence[NDArray[np.int64]]
) -> Iterator[tuple[str, Arrays]]:
    """One at a time, so that memory never holds the whole file. `changes` has each segment's change numbers."""
    lives = [each.live for each in segments]
    for segment in segments:
        segment.properties = collection.properties
    yield CHANGES, {"values": _kept(changes, lives)}
    ids = _kept([each.scalars("id").values for each in segments], lives)
    yield IDS, {"values": ids, "order": np.argsort(ids)}
    for form, property in stored_columns(collection):
        merge = _postings if form == "postings" else _coded if form == "coded" else _scalars
        yield column_key(form, property), merge([each.column(form, property.name) for each in segments], lives)
    for dimensions in {dimensions for each in segments for dimensions in each.dimensions}:
        if (arrays := _vectors(segments, dimensions))["present"].any():
            yield f"{VECTORS}{dimensions}", arrays
