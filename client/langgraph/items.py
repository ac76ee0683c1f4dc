"""How an item is kept as a memory."""

import hashlib
import json
from collections.abc import Sequence
from typing import Any

from langgraph.store.base import Item, PutOp, SearchItem, get_text_at_path

from ..options import Where
from ..results import Memory
from ..variables import where_of

ITEM_TYPE = "langgraph"
SEPARATOR = "."  # LangGraph allows none in a label.


def address_of(namespace: Sequence[str], key: str) -> str:
    """A hash, since a key may be longer than a filter's value."""
    return hashlib.sha256(json.dumps([*namespace, key]).encode()).hexdigest()


def items_with(**metadata: Any) -> Where:
    where = where_of(metadata, {"path": ["type"], "operator": "Equal", "valueText": ITEM_TYPE})
    assert where
    return where


def under(prefix: Sequence[str]) -> dict[str, Any]:
    return {"prefixes": address_of(prefix, "")} if prefix else {}


def stored_as(op: PutOp, default_fields: Sequence[str]) -> tuple[str, dict[str, Any]]:
    """The memory's text, which is what a search compares, and its metadata."""
    value, namespace = dict(op.value or {}), SEPARATOR.join(op.namespace)
    fields = () if op.index is False else default_fields if op.index is None else op.index
    text = "\n".join(part for field in fields for part in get_text_at_path(value, field))
    metadata = {
        "namespace": namespace,
        "key": op.key,
        "value": value,
        "indexed": bool(text.strip()),
        "address": address_of(op.namespace, op.key),
        "prefixes": [address_of(op.namespace[: end + 1], "") for end in range(len(op.namespace))],
    }
    return text if text.strip() else f"LangGraph item {namespace}/{op.key}", metadata


def _parts(memory: Memory) -> dict[str, Any]:
    stored = memory.metadata
    times = {"created_at": memory.created_at, "updated_at": memory.updated_at}
    return {
        "namespace": tuple(stored["namespace"].split(SEPARATOR)),
        "key": stored["key"],
        "value": stored["value"],
        **times,
    }


def item_of(memory: Memory) -> Item:
    return Item(**_parts(memory))


def found_item(memory: Memory, score: float | None) -> SearchItem:
    return SearchItem(**_parts(memory), score=score)
