"""Checks a whole file before any of it is stored."""

import copy
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from ...model.base import Json
from ...model.built_in import MEMORY, RELATIONSHIP
from ...model.collection import Collection
from ...model.errors import BadInput, LimitExceeded, quoted
from ...model.rows import Vector, to_vector
from ...policy.rewrite import everything_of
from ...sources.imports.entry import Entry, Fault, Item
from ...stores.records import Path
from ..core.class_vectors import expected_length, require_length_of, uses_model
from ..core.context import RequestContext
from . import FORMAT_VERSION
from .dividing import divided
from .line_kinds import LINE_KINDS, History
from .merging import says_the_same
from .object_lines import OBJECT, class_of_line, object_fields
from .record_lines import IncomingRecord, LineKind
from .report import Tally
from .row_ids import RowIds, renamed, stored_ids
from .row_lines import ROW_COLLECTIONS, Incoming, incoming

NOWHERE = "is neither stored nor on a good line of the file"


def _require_known_version(entry: Entry) -> None:
    version = entry.fields.get("format_version")
    if version is not None and version not in range(1, FORMAT_VERSION + 1):
        raise BadInput(
            f"{entry.place}: has format version {quoted(version)}, and this Remember reads up to {FORMAT_VERSION}. "
            "Upgrade Remember. Nothing was stored."
        )


@dataclass
class EarlierParts:
    """What a file that is taken in parts has brought so far."""

    tally: Tally = field(default_factory=Tally)
    kept_rows: set[tuple[str, str]] = field(default_factory=set)
    """As in `Run`."""
    ids: dict[Collection, set[str]] = field(default_factory=dict)
    """The rows that a dry run would have stored."""


class Staging:
    """The good lines of a file. `trust` is for the memories that have none."""

    def __init__(self, ctx: RequestContext, trust: float, with_grants: bool, earlier: EarlierParts) -> None:
        self.ctx = ctx
        self.earlier = earlier
        self.tally = copy.deepcopy(earlier.tally)
        self._catalog = ctx.services.catalog
        self.rows: dict[Collection, dict[str, Incoming]] = {collection: {} for collection in self._catalog}
        self.records: dict[Path, IncomingRecord] = {}
        self._trust = trust
        self._with_grants = with_grants
        self._ids = RowIds()

    def take(self, items: Iterable[Item]) -> int:
        """Does no I/O on the stores, so it can run in a thread. Gives the number of items."""
        taken = 0
        for item in items:
            taken += 1
            if isinstance(item, Entry):
                _require_known_version(item)
                try:
                    for part in (parts := divided(item, self.ctx.services.limits.max_content_bytes)):
                        self._add(part)
                    if len(parts) > 1:
                        self.tally.note("Texts that are too long for one memory are stored in parts", item.place)
                except (BadInput, LimitExceeded) as error:
                    self.tally.fault(item.place, error.message)
            elif isinstance(item, Fault):
                self.tally.fault(item.place, item.message)
            else:
                self.tally.note(item.message, item.subject)
        return taken

    def _add(self, entry: Entry) -> None:
        fields = {name: value for name, value in entry.fields.items() if value is not None}
        fields.pop("format_version", None)
        kind = str(fields.pop("kind", "memory")).strip().lower()
        if kind in ROW_COLLECTIONS:
            self._add_row(entry, ROW_COLLECTIONS[kind], fields)
        elif kind == OBJECT:
            declared = class_of_line(self._catalog, fields)
            vector = {name: fields.pop(name) for name in ("vector", "embedding_model") if name in fields}
            self._add_row(entry, declared, object_fields(declared, fields) | vector)
        elif kind == f"{OBJECT}_history":
            history = History.of(class_of_line(self._catalog, fields))
            self._add_record(entry.place, history, {name: value for name, value in fields.items() if name != "class"})
        elif kind not in LINE_KINDS:
            raise BadInput(f"kind: {quoted(kind)} is none of {', '.join([*ROW_COLLECTIONS, OBJECT, *LINE_KINDS])}")
        elif LINE_KINDS[kind].widens_access and not self._with_grants:
            self.tally.count(kind, "left_out")
            self.tally.note("Grants are left out. Bring them back with --with-grants.")
        else:
            self._add_record(entry.place, LINE_KINDS[kind], fields)

    def _add_record(self, place: str, kind: LineKind, fields: Json) -> None:
        record = IncomingRecord(place, kind, kind.from_line(self.ctx, fields))
        first = self.records.setdefault(kind.path_of(self.ctx.tenant, record.line), record)
        if first is not record:
            self._count_repeat(kind.name, first.place, first.line == record.line)

    def _count_repeat(self, kind: str, first_place: str, is_same: bool) -> None:
        if not is_same:
            raise BadInput(f"has the same id as {first_place}, and differs from it")
        self.tally.count(kind, "unchanged")
        self.tally.note("Lines that repeat an earlier one, id and all, are stored once.")

    def _add_row(self, entry: Entry, collection: Collection, fields: Json) -> None:
        fields.pop("user_id", None)
        vector = self._vector(collection, fields)
        ids = self._ids.of(entry.known_by or (() if "id" in fields else (fields,)), vector)
        if "id" not in fields:
            fields["id"] = ids[0]
        line = incoming(self.ctx, entry, collection, fields, vector, self._trust)
        line.known_ids = ids if entry.known_by else ()
        first = self.rows[collection].setdefault(line.row["id"], line)
        if first is not line:
            self._count_repeat(collection.noun, first.place, says_the_same(line, first.row, first.vector))

    def _vector(self, collection: Collection, fields: Json) -> Vector | None:
        values, model = fields.pop("vector", None), fields.pop("embedding_model", None)
        if values is None:
            return None
        embedder = self.ctx.services.embedder
        if model not in (None, embedder.name) and collection.has_vectorizer:
            origin = f"The file has vectors of the model {quoted(model)}, and this store's model is {embedder.name}"
            if embedder.reads_text:
                self.tally.note(f"{origin}: they are left out, and the text is embedded again.")
                return None
            self.tally.note(f"{origin}: they are kept, so bring only vectors of that model from now on.")
        return to_vector(values, may_be_zero=collection.is_declared)

    async def find_stored_ids(self) -> None:
        """A line takes the id under which an earlier import stored its row."""
        ids: dict[str, str] = {}
        for collection, lines in self.rows.items():
            ids |= await stored_ids(self.ctx, collection, lines)
        if ids:
            self.rows = {collection: renamed(lines, ids) for collection, lines in self.rows.items()}

    def _reject(self, line: Incoming, message: str) -> None:
        del self.rows[line.collection][line.row["id"]]
        self.tally.fault(line.place, message)

    async def check_vectors(self) -> None:
        services, spaces = self.ctx.services, defaultdict[Collection, list[tuple[Incoming, Vector]]](list)
        for collection, lines in self.rows.items():
            space = MEMORY if uses_model(services, collection) else collection
            spaces[space] += [(line, line.vector) for line in lines.values() if line.vector is not None]
        for space, brought in spaces.items():
            lengths = Counter(len(vector) for _, vector in brought).most_common(1)
            length = (await expected_length(services, space) or lengths[0][0]) if brought else None
            for line, vector in brought:
                try:
                    require_length_of(services, line.collection, vector, length)
                except BadInput as error:
                    self._reject(line, error.message)

    async def _unknown(self, collection: Collection, ids: Iterable[str]) -> set[str]:
        elsewhere = set(ids) - self.rows[collection].keys() - self.earlier.ids.get(collection, set())
        scope = everything_of(self.ctx.tenant, collection, self.ctx.now)
        return elsewhere - (await self.ctx.services.index.fetch(scope, elsewhere)).keys()

    async def check_references(self) -> None:
        """A relationship needs its members and a history its row, deleted or not."""
        links = list(self.rows[RELATIONSHIP].values())
        unknown = await self._unknown(MEMORY, (id for line in links for id in line.row["memory_ids"]))
        for line in links:
            if missing := unknown.intersection(line.row["memory_ids"]):
                self._reject(line, f"memory_ids: {min(missing)} {NOWHERE}")
        for collection in self.rows:
            entries = {
                path: each
                for path, each in self.records.items()
                if isinstance(each.kind, History) and each.kind.collection is collection
            }
            unknown = await self._unknown(collection, (each.line["row_id"] for each in entries.values()))
            for path, each in entries.items():
                if each.line["row_id"] in unknown:
                    del self.records[path]
                    self.tally.fault(each.place, f"row_id: {each.line['row_id']} {NOWHERE}")
