"""How a record is laid out as a Firestore document.

Firestore cannot hold every id or every JSON value, so the record travels as text, and the rest is there to find it by:

| Field | Holds |
| --- | --- |
| `_path`, `_json` | The record's path and data, as JSON. |
| `_key` | The start of its id, to order by: Firestore does not list names backwards without an index made for that. |
| `_write` | A new value on each write, since writing the same fields would keep the update time. |
| `_parts` | In place of `_json`, how many documents of the `_parts` collection below hold it, named after `_write`. |
| any other | A copy of a `Findable` field: a number, or the start of a text. A time's name begins with `_`. |
| `_shard` | Beside a time, one of `SHARDS` numbers. |

Times rise, so an index of them alone has all its writes at one end, where Firestore takes about 500 a second. Our
indexes begin with the shard, which gives each as many ends.

Firestore indexes every field twice unless it is exempted, and the entries count toward a commit's 10 MiB.
"""

import hashlib
import json
import re
import secrets
import zlib
from dataclasses import dataclass, field
from typing import get_args

import orjson

from ...model.base import Json
from ..records import Findable, Path
from .connection import Document

PATH, DATA, KEY, WRITE, PARTS = "_path", "_json", "_key", "_write", "_parts"
SHARD = "_shard"
SHARDS = 30  # as many values as one query may ask for
TIMES: dict[Findable, str] = {name: f"_{name}" for name in ("expires_at", "due_at", "next_run_at", "until")}
PART_FIELD = "_bytes"
PART_BYTES = 1_000_000
# Firestore compares no more than the first 1,500 bytes of a value.
KEY_BYTES = 1200
COPIED_CHARACTERS = 100
HASHED = "~"
PLAIN_NAME = re.compile(rf"(?!{HASHED}|\.\.?$|__.*__$)[^/]{{1,128}}")


def utf8(text: str) -> bytes:
    return text.encode(errors="surrogatepass")


def segment(text: str) -> str:
    """An id as it is, wherever Firestore allows that, and otherwise its hash."""
    if text.isprintable() and PLAIN_NAME.fullmatch(text):
        return text
    return HASHED + hashlib.sha256(utf8(text)).hexdigest()


def name_of(root: str, path: Path) -> str:
    return "/".join([root, *map(segment, path)])


def path_of(document: Document) -> Path:
    return tuple(json.loads(document.fields[PATH].string_value))


def key_value(key: bytes) -> Json:
    return {"bytes_value": key[:KEY_BYTES]}


def copied_value(value: object) -> Json | None:
    if isinstance(value, str):
        return {"string_value": value[:COPIED_CHARACTERS]}
    if isinstance(value, int | float) and not isinstance(value, bool):
        return {"double_value": float(value)}
    return None


def part_names(name: str, write: str, count: int) -> list[str]:
    return [f"{name}/{PARTS}/{write}-{number}" for number in range(count)]


@dataclass(frozen=True, slots=True)
class Revision:
    """A document's update time, and where its parts are, so that whoever replaces it can remove them."""

    micros: int
    write: str
    parts: int

    @classmethod
    def of(cls, document: Document) -> "Revision":
        parts = document.fields[PARTS].integer_value if PARTS in document.fields else 0
        return cls(document.update_time.ToMicroseconds(), document.fields[WRITE].string_value, parts)

    @classmethod
    def parse(cls, text: str) -> "Revision | None":
        match = re.fullmatch(r"(\d+)-(\w+)-(\d+)", text)
        return match and cls(int(match[1]), match[2], int(match[3]))

    def __str__(self) -> str:
        return f"{self.micros}-{self.write}-{self.parts}"

    def precondition(self) -> Json:
        seconds, micros = divmod(self.micros, 1_000_000)
        return {"update_time": {"seconds": seconds, "nanos": micros * 1000}}

    def part_names(self, name: str) -> list[str]:
        return part_names(name, self.write, self.parts)


@dataclass(slots=True)
class Draft:
    """A record on its way to Firestore. `in_parts` moves its data out of the document."""

    name: str
    path: Path
    data: Json
    in_parts: bool = False
    write: str = field(default_factory=lambda: secrets.token_hex(8))
    body: bytes = field(init=False)

    def __post_init__(self) -> None:
        self.body = orjson.dumps(self.data)

    def part_names(self) -> list[str]:
        return part_names(self.name, self.write, -(-len(self.body) // PART_BYTES) if self.in_parts else 0)

    def parts(self) -> list[Json]:
        return [
            {"name": name, "fields": {PART_FIELD: {"bytes_value": self.body[start : start + PART_BYTES]}}}
            for name, start in zip(self.part_names(), range(0, len(self.body), PART_BYTES), strict=False)
        ]

    def document(self) -> Json:
        values = {TIMES.get(name, name): copied_value(self.data.get(name)) for name in get_args(Findable)}
        copies = {name: value for name, value in values.items() if value}
        if not copies.keys().isdisjoint(TIMES.values()):
            copies[SHARD] = {"integer_value": zlib.crc32(utf8(self.name)) % SHARDS}
        fields = copies | {
            PATH: {"string_value": json.dumps(self.path)},
            KEY: key_value(utf8(self.path[-1])),
            WRITE: {"string_value": self.write},
        }
        if self.in_parts:
            fields[PARTS] = {"integer_value": len(self.part_names())}
        else:
            fields[DATA] = {"string_value": self.body.decode()}
        return {"name": self.name, "fields": fields}
