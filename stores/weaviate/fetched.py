"""What is worked out here, over rows that were fetched from Weaviate."""

from collections.abc import Sequence

from ...model.filters import AllMembers, And
from ...policy.matches import matches
from ...policy.rewrite import everything_of
from ...policy.scope import Scope
from ..columnar.reads import Reader
from ..columnar.table import Tables
from ..hits import Hit


def reader_of(scope: Scope, hits: Sequence[Hit]) -> Reader:
    """Reads all of those rows, which have passed the scope's filter already."""
    texts = (hit.row_json.encode() if isinstance(hit.row_json, str) else hit.row_json for hit in hits)
    tables = Tables()
    tables.of(scope.collection).put([(hit.id, text, None) for hit, text in zip(hits, texts, strict=True)])
    return Reader(tables, everything_of(scope.tenant, scope.collection, scope.view.now))


def rechecked(scope: Scope, hits: list[Hit]) -> list[Hit]:
    """Weaviate updates a row and then its indexes one by one, so during a write a filter may pass a hidden row."""
    if scope.view.sees_every_row:
        return hits
    policy = And(tuple(clause.filter for clause in scope.clauses if not isinstance(clause.filter, AllMembers)))
    return [hit for hit in hits if matches(policy, hit.row(), {})]
