"""The embedded engine's own arithmetic, over rows that were fetched from Weaviate."""

from collections.abc import Sequence

from ...model.filters import AllMembers, And
from ...model.properties import Kind
from ...policy.rewrite import everything_of
from ...policy.scope import Scope
from ..columnar.loop_budget import Pace
from ..columnar.matching import Matcher
from ..columnar.reads import Reader
from ..columnar.table import Table
from ..hits import Hit


def _table(kind: Kind, hits: Sequence[Hit]) -> Table:
    table = Table(kind)
    documents = (hit.document.encode() if isinstance(hit.document, str) else hit.document for hit in hits)
    table.put([(hit.id, document, None) for hit, document in zip(hits, documents, strict=True)], len(hits))
    return table


def reader_of(scope: Scope, hits: Sequence[Hit]) -> Reader:
    """Reads all of those rows, which have passed the scope's filter already."""
    tables = dict.fromkeys(Kind, _table(scope.kind, hits))
    return Reader(tables, everything_of(scope.owner, scope.kind, scope.view.now), Pace(on_loop=False))


def rechecked(scope: Scope, hits: list[Hit]) -> list[Hit]:
    """Weaviate updates a row and then its indexes one by one, so during a write a filter may pass a hidden row."""
    if scope.view.is_owner or not hits:
        return hits
    table = _table(scope.kind, hits)
    policy = And(tuple(clause.filter for clause in scope.clauses if not isinstance(clause.filter, AllMembers)))
    visible = Matcher(table, table, Pace(on_loop=False)).mask(policy)
    return [hit for hit in hits if visible[table.slot_of[hit.id]]]
