"""How one kind of record is written as a line, read back, and merged with what is stored."""

from dataclasses import dataclass, field

from ...model.base import Json, Model
from ...model.errors import BadInput
from ...model.times import parse_time
from ...stores import paths
from ...stores.records import Path, RecordWrite
from ..core.context import RequestContext
from .report import ImportOptions, Tally


@dataclass(frozen=True)
class Kept:
    """The stored record stays, for this reason."""

    reason: str


@dataclass(frozen=True)
class LineKind:
    """A part of the record's path that is in braces is the line's field of that name. `owner` names the user."""

    record: paths.RecordKind
    model: type[Model]
    owner: str | None = None
    widens_access: bool = False

    @property
    def name(self) -> str:
        return self.record.exported_as or ""

    def keys_of(self, path: Path) -> Json:
        return {
            part[1:-1]: id
            for part, id in zip(self.record.pattern, path, strict=True)
            if part[0] == "{" and part != paths.TENANT
        }

    def path_of(self, user_id: str, fields: Json) -> Path:
        return tuple(part.format_map(fields | {"tenant": user_id}) for part in self.record.pattern)

    def to_line(self, path: Path, data: Json) -> Json:
        return self.model.model_validate(data | self.keys_of(path)).to_json()

    def from_line(self, ctx: RequestContext, fields: Json) -> Json:
        """The line, checked and made the importing user's. It runs in a thread."""
        return self.model.parse(fields | ({self.owner: ctx.tenant} if self.owner else {})).to_json()

    def to_data(self, line: Json) -> Json:
        """What is stored for a line. Readers of a log expect its nulls, and take its id from the path."""
        return self.model.model_validate(line).model_dump(exclude=set(self.keys_of(self.record.pattern)))

    async def merged(self, ctx: RequestContext, line: Json, stored: Json | None, run: "Run") -> Json | Kept:
        """The line to store in place of one that differs or is absent."""
        return line if stored is None else Kept("differs")


@dataclass
class Run:
    """One attempt to fit a file to what is stored."""

    options: ImportOptions
    tally: Tally
    kept_rows: set[tuple[str, str]] = field(default_factory=set)
    """The kind and id of each stored row that stays although its line differs, and of its document."""
    writes: dict[Path, RecordWrite] = field(default_factory=dict)


@dataclass(slots=True)
class IncomingRecord:
    place: str
    kind: LineKind
    line: Json


def is_later(line: Json, stored: Json) -> bool:
    times = [each.get("updated_at") for each in (line, stored)]
    return bool(times[0]) and (not times[1] or parse_time(line["updated_at"]) > parse_time(stored["updated_at"]))


def require(condition: object, message: str) -> None:
    if not condition:
        raise BadInput(message)
