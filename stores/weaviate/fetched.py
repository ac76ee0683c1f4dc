"""The columnar tables' arithmetic, over rows that were fetched from Weaviate."""

from collections.abc import Sequence

from ...model.collection import Collection
from ...model.filters import AllMembers, And
from ...policy.rewrite import everything_of
from ...policy.scope import Scope
from ..columnar.matching import Matcher
from ..columnar.reads import Reader
from ..columnar.table import Tables
from ..hits import Hit


def _tables(collection: Collection, hits: Sequence[Hit]) -> Tables:
    table = (tables := Tables()).of(collection)
    fetcher = (hit.row_json.encode() if isinstance(hit.row_json, str) else hit.row_json for hit in hits)
    table.put([(hit.id, row_json, None) for hit, row_json in zip(hits, fetcher, strict=True)])
    return tables


def reader_of(scope: Scope, hits: Sequence[Hit]) -> Reader:
    """Reads all of those rows, which have passed the scope's filter already."""
    return Reader(_tables(scope.collection, hits), everything_of(scope.tenant, scope.collection, scope.view.now))


def rechecked(scope: Scope, hits: list[Hit]) -> list[Hit]:
    """Weaviate updates a row and then its indexes one by one, so during a write a filter may pass a hidden row."""
    if scope.view.sees_every_row or not hits:
        return hits
    table = (tables := _tables(scope.collection, hits)).of(scope.collection)
    policy = And(tuple(clause.filter for clause in scope.clauses if not isinstance(clause.filter, AllMembers)))
    visible = Matcher(table.segments, tables).mask(policy)[table.slots_of([hit.id for hit in hits])]
    return [hit for hit, is_visible in zip(hits, visible, strict=True) if is_visible]
