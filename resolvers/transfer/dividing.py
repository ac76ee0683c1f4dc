"""Divides a note or a message that is too long for one memory, so that it does not hold up its folder or export."""

from collections.abc import Iterator
from dataclasses import replace

from ...sources.imports.entry import Entry, stable_id


def _pieces(text: str, max_bytes: int) -> Iterator[str]:
    start = 0
    while start < len(text):
        piece = (
            text[start : start + max_bytes].encode(errors="replace")[:max_bytes].decode(errors="ignore") or text[start]
        )
        if start + len(piece) < len(text):
            ends = (piece.rfind(gap, len(piece) // 2) + 1 for gap in ("\n\n", "\n", " "))
            piece = piece[: next(filter(None, ends), None)]
        start += len(piece)
        yield piece


def divided(entry: Entry, max_bytes: int) -> list[Entry]:
    """The first part keeps the entry's id, and is the parent of the others."""
    if not entry.is_divisible or len((text := entry.fields["content"]).encode(errors="replace")) <= max_bytes:
        return [entry]
    id, parts = entry.fields["id"], []
    for number, piece in enumerate(filter(str.strip, _pieces(text, max_bytes)), 1):
        later = {"id": stable_id("part", id, str(number)), "parent_id": id, "content": piece}
        part = Entry(f"{entry.place}, part {number}", entry.fields | later, entry.saved_at)
        parts.append(part if parts else replace(entry, fields=entry.fields | {"content": piece}))
    return parts
