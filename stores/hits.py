"""What an index answers with."""

from collections.abc import Callable
from dataclasses import dataclass, field

import orjson

from ..model.base import Json
from ..model.rows import Row, Vector


@dataclass(slots=True)
class Hit:
    """One row, not yet redacted. It stays JSON until it is needed, because most candidates of a search never are."""

    id: str
    row_json: bytes | str
    score: float | None = None
    distance: float | None = None
    vector: Vector | None = None
    explanation: Callable[[], str] | None = field(default=None, compare=False)

    def row(self) -> Row:
        return orjson.loads(self.row_json)

    def with_row_of(self, stored: "Hit") -> "Hit":
        return Hit(self.id, stored.row_json, self.score, self.distance, stored.vector, self.explanation)


@dataclass(slots=True)
class Group:
    """One result of an aggregation. `statistics` has what `ranking.statistics` gives for each property."""

    value: str | None
    count: int
    statistics: dict[str, Json] = field(default_factory=dict)
