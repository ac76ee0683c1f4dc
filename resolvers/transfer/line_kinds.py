"""The kinds of line that are not rows, in the order in which an export has them."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import StringConstraints

from ...model.base import Count, Id, Json, Model, Time, UserId
from ...model.built_in import BUILT_IN
from ...model.collection import Collection
from ...model.document import Document
from ...model.grant import Grant
from ...stores import paths
from ...stores.records import Path
from ..commit.history import HistoryEntry
from ..commit.trust_notes import TrustChange
from ..core.context import RequestContext
from ..preferences.preferences import PreferenceChange
from .preference_lines import PREFERENCES
from .record_lines import Kept, LineKind, Run, require
from .template_lines import TEMPLATE_VERSIONS, TEMPLATES

OrderedId = Annotated[str, StringConstraints(pattern=r"^[0-9a-f]{22}$")]


class _HistoryLine(HistoryEntry):
    id: OrderedId
    row_id: Id


class _PreferenceChangeLine(PreferenceChange):
    id: OrderedId


class _TrustNoteLine(TrustChange):
    id: OrderedId


class _Refusal(Model):
    count: Count
    at: Time


class _RefusalsLine(Model):
    accessor_user_id: UserId
    memories: dict[Id, _Refusal]


class _HintedLine(Model):
    accessor_user_id: UserId
    memories: dict[Id, Count]


@dataclass(frozen=True, kw_only=True)
class History(LineKind):
    collection: Collection

    @classmethod
    def of(cls, collection: Collection) -> "History":
        return cls(paths.history_kind(collection), _HistoryLine, collection=collection)

    @property
    def name(self) -> str:
        return f"{self.collection.noun}_history"

    async def merged(self, ctx: RequestContext, line: Json, stored: Json | None, run: Run) -> Json | Kept:
        if (self.collection.name, line["row_id"]) in run.kept_rows:
            return Kept("is that of the row that was kept")  # A revert would mix the two lines of descent.
        return await super().merged(ctx, line, stored, run)


class Documents(LineKind):
    """A document goes the way of its passages, which are memories."""

    def to_data(self, line: Json) -> Json:
        return line

    async def merged(self, ctx: RequestContext, line: Json, stored: Json | None, run: Run) -> Json | Kept:
        return Kept("has changed since") if stored and (self.name, line["id"]) in run.kept_rows else line


class Grants(LineKind):
    """A stored grant always stays: a revocation, a block or a lowered level may be newer than any file."""

    def from_line(self, ctx: RequestContext, fields: Json) -> Json:
        owner = fields.get("owner_user_id", ctx.tenant)
        by_owner = {name: ctx.tenant for name in ("granted_by", "revoked_by") if fields.get(name) == owner}
        line = super().from_line(ctx, fields | by_owner)
        require(line["accessor_user_id"] != ctx.tenant, "is a grant to the very user who imports it")
        # It was passed on by the user who now owns the memories, and would else become the owner's own word.
        require(line["granted_by"] != ctx.tenant or "granted_by" in by_owner, "was passed on by the importing user")
        return line

    def to_data(self, line: Json) -> Json:
        return line


class Counters(LineKind):
    """Counts by memory, for one accessor. Without them, that accessor would get a fresh set of tries."""

    def to_line(self, path: Path, data: Json) -> Json:
        return super().to_line(path, {"memories": data})

    def to_data(self, line: Json) -> Json:
        return line["memories"]


LINE_KINDS: dict[str, LineKind] = {
    each.name: each
    for each in (
        *map(History.of, BUILT_IN),
        Documents(paths.DOCUMENTS, Document),
        TEMPLATES,
        TEMPLATE_VERSIONS,
        PREFERENCES,
        LineKind(paths.PREFERENCE_CHANGES, _PreferenceChangeLine, "user_id"),
        LineKind(paths.TRUST_NOTES, _TrustNoteLine),
        Grants(paths.GRANTS, Grant, "owner_user_id", widens_access=True),
        Counters(paths.REFUSALS, _RefusalsLine, widens_access=True),
        Counters(paths.HINTED, _HintedLine, widens_access=True),
    )
}
