"""The GraphQL that a plain question came to. The asker's words stand in it only as escaped strings."""

import orjson

from ..model.filters import Filter
from ..model.query import DeletedFilter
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


def plan_text(plan: Ranking | Listing) -> str:
    if isinstance(plan, Ranking):
        own = {"query": _string(plan.query), "limit": plan.limit, "min_relevance": plan.min_relevance}
        arguments = _arguments(plan.where, plan.tenant, plan.deleted, **own)
        return f"{{ searchMemories{arguments} {{ hits {{ relevance memory {{ {FIELDS} }} }} }} }}"
    rows, count = plan.rows, plan.count
    keys = [f"{{path: {path_text(key.path)}, order: {'desc' if key.descending else 'asc'}}}" for key in rows.sort]
    listed = _arguments(rows.where, rows.tenant, rows.deleted, sort=f"[{', '.join(keys)}]", limit=rows.limit)
    counted = _arguments(count.where, count.tenant, count.deleted)
    return f"{{ Get {{ Memory{listed} {{ {FIELDS} }} }} Aggregate {{ Memory{counted} {{ meta {{ count }} }} }} }}"
