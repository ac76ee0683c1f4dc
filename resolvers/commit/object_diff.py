"""Which objects of declared classes a change would show to a view that does not see them yet."""

from collections import Counter
from collections.abc import Sequence

from ...model.collection import Collection
from ...model.filters import Not
from ...model.rows import Row
from ...policy.clauses import classes_allowed
from ...policy.matches import matches
from ...policy.rewrite import everything_in, scope_of
from ...policy.view import View
from ..core.context import RequestContext
from .change_set import RowChange


def is_new(change: RowChange) -> bool:
    """An object may take the id of one in the trash, and is no more a restored one than any other."""
    before = change.before
    return before is None or ("deleted_at" in before and before["position"] != change.after["position"])


def gains(view: View, collection: Collection, before: Row, after: Row) -> bool:
    test = everything_in(view, collection).filter
    return matches(test, after, {}) and not matches(test, before, {})


def _terms(counts: Counter[str]) -> list[str]:
    return [f"{count:,} more {name} object{'s' * (count > 1)}" for name, count in counts.items() if count]


def shown_by_edits(view: View, rows: Sequence[RowChange]) -> list[str]:
    edits = (each for each in rows if each.collection.is_declared and not is_new(each))
    shown = (each for each in edits if each.before and gains(view, each.collection, each.before, each.after))
    return _terms(Counter(each.collection.class_name for each in shown))


async def shown_by_terms(ctx: RequestContext, before: View | None, after: View) -> list[str]:
    counts, named = Counter[str](), classes_allowed(after.grants[0].allowed_classes)
    for collection in await ctx.services.current_catalog() if after.grants[0].allowed_classes else ():
        if collection.is_declared and collection.class_name in named:
            scope = scope_of(after, collection).narrowed(before and Not(scope_of(before, collection).visible))
            counts[collection.class_name] = await ctx.services.index.count(scope)
    return _terms(counts)
