"""The rewrite: from what a caller asks to what an engine may be asked."""

from collections.abc import Iterator
from datetime import datetime

from ..model.collection import Collection
from ..model.errors import Forbidden
from ..model.filters import Filter, conditions
from ..model.json_paths import PropertyPath
from ..model.query import AggregateQuery, DeletedFilter, Hybrid, Keyword, Query
from .clauses import clauses_of, deletion, limited, own_unless_live, owned
from .fields import require_readable
from .scope import Scope, sealed
from .view import View, owner_view


def scope_of(
    view: View, collection: Collection, where: Filter | None = None, deleted: DeletedFilter = DeletedFilter.exclude
) -> Scope:
    """The rows that a search or a list may reach."""
    if deleted is not DeletedFilter.exclude and not view.reaches_trash:
        who = "a space's writers and admins" if view.is_member else "the owner"
        raise Forbidden(f"Only {who} may see deleted rows. Leave out `deleted_filter`.")
    require_readable(view, collection, (condition.path for condition in conditions(where)))
    return sealed(view, collection, clauses_of(view, collection, deleted), where)


def rewrite(view: View, query: Query) -> Scope:
    scope = scope_of(view, query.collection, query.where, query.deleted)
    require_readable(view, query.collection, _properties_beside_where(query))
    return scope


def scope_by_id(
    view: View, collection: Collection, deleted: DeletedFilter = DeletedFilter.exclude, where: Filter | None = None
) -> Scope:
    """The rows that may be fetched by id, which for whoever may change them include the expired."""
    if view.reaches_trash:
        require_readable(view, collection, (condition.path for condition in conditions(where)))
        clauses = [owned(view), *own_unless_live(view, collection.policy), *limited(view, collection)]
        return sealed(view, collection, [*clauses, *deletion(deleted)], where)
    return scope_of(view, collection, where, deleted)


def everything_in(view: View, collection: Collection) -> Scope:
    """All the rows that a view shows in any way. An owner's include the deleted and the expired."""
    return scope_by_id(view, collection, DeletedFilter.include if view.reaches_trash else DeletedFilter.exclude)


def everything_of(tenant: str, collection: Collection, now: datetime) -> Scope:
    """All of one owner's rows, whoever asks: for the server's own decisions, and for an operator's commands."""
    return everything_in(owner_view(tenant, now), collection)


def _properties_beside_where(query: Query) -> Iterator[PropertyPath]:
    keyword = query.search.keyword if isinstance(query.search, Hybrid) else query.search
    if isinstance(keyword, Keyword):
        yield from keyword.boosts
    if isinstance(query, AggregateQuery):
        yield from query.statistics
        if query.group_by:
            yield query.group_by
    else:
        yield from (sort.path for sort in query.sort)
        if query.group_by:
            yield query.group_by.path
