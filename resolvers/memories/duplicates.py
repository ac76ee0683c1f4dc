"""`on_duplicate: skip`. Only the same text counts: likeness in meaning never drops a write."""

from collections.abc import Sequence

from ...model.built_in import MEMORY
from ...model.filters import any_value
from ...model.rows import Row
from ...policy.rewrite import scope_of
from ..access.views import open_view
from ..core.context import RequestContext
from ..query.succession import begun_by, current_of


def _identity(row: Row) -> tuple[object, ...]:
    """A fact that a model drew goes when its sources do, so it cannot stand in for what someone wrote."""
    return row["text_digest"], row.get("topic_key"), row["trust"], frozenset(row["tags"]), "source_ids" in row


class Originals:
    """The current memories that new ones may repeat."""

    def __init__(self, rows: Sequence[Row] = ()) -> None:
        self._rows = {_identity(row): row for row in rows}

    def repeated_by(self, row: Row) -> Row | None:
        original = self._rows.get(_identity(row))
        adds_a_link = original and row.get("supersedes") not in (None, original.get("supersedes"))
        return None if adds_a_link else original

    def add(self, row: Row) -> None:
        """An earlier memory of the same batch is an original too, and what it replaces no longer is."""
        if "topic_key" in row or "supersedes" in row:
            self._rows = {
                key: each
                for key, each in self._rows.items()
                if each["id"] != row.get("supersedes") and each.get("topic_key", "") != row.get("topic_key")
            }
        self._rows.setdefault(_identity(row), row)


async def originals_of(ctx: RequestContext, rows: Sequence[Row]) -> Originals:
    if not rows:
        return Originals()
    view, wanted = await open_view(ctx), set(map(_identity, rows))
    scope = scope_of(view, MEMORY).narrowed(any_value("text_digest", (row["text_digest"] for row in rows)))
    found = [hit.row() async for hit in ctx.services.index.scan(scope.narrowed(begun_by(ctx.services.clock())))]
    same = sorted((row for row in found if _identity(row) in wanted), key=lambda row: -row["position"])
    replaced = await current_of(ctx, view, same, ctx.services.clock())
    return Originals([row for row in same if row["id"] not in replaced])
