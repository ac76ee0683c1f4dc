"""The GraphQL that a plain question came to. The asker's words stand in it only as escaped strings."""

import orjson

from ..model.filters import Filter
from ..model.query import DeletedFilter, GetQuery
from ..resolvers.search.natural_language.answering import Listing, Ranking
from .weaviate.printing import path_text, where_text

FIELDS = "id type title content tags created_at"


def _string(text: str) -> str:
    return orjson.dumps(text).decode()


def _arguments(where: Filter | None, tenant: str | None, deleted: DeletedFilter, **others: object) -> str:
    given = others | {
        "where": where and where_text(where),
        "tenant": tenant and _string(tenant),
        "deleted_filter": None if deleted is DeletedFilter.exclude else deleted,
    }
    text = ", ".join(f"{name}: {value}" for name, value in given.items() if value is not None)
    return text and f"({text})"


def _alias(place: int) -> str:
    """`Get` reads one tenant, so each space after the caller's own is a field of its own."""
    return f"space{place}: " if place else ""


def _listing(rows: GetQuery) -> str:
    keys = [f"{{path: {path_text(key.path)}, order: {'desc' if key.descending else 'asc'}}}" for key in rows.sort]
    return _arguments(rows.where, rows.tenant, rows.deleted, sort=f"[{', '.join(keys)}]", limit=rows.limit)


def plan_text(plan: Ranking | Listing) -> str:
    if isinstance(plan, Ranking):
        own = {"query": _string(plan.query), "limit": plan.limit, "min_relevance": plan.min_relevance}
        arguments = _arguments(plan.where, plan.tenant, plan.deleted, **own)
        return f"{{ searchMemories{arguments} {{ hits {{ relevance memory {{ {FIELDS} }} }} }} }}"
    listed = " ".join(f"{_alias(at)}Memory{_listing(rows)} {{ {FIELDS} }}" for at, rows in enumerate(plan.rows))
    counted = " ".join(
        f"{_alias(at)}Memory{_arguments(each.where, each.tenant, each.deleted)} {{ meta {{ count }} }}"
        for at, each in enumerate(plan.counts)
    )
    return f"{{ Get {{ {listed} }} Aggregate {{ {counted} }} }}"
