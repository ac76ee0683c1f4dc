"""Saving excluded tags so that a slip of spelling hides more, and never less. It serves whatever excludes tags."""

from collections.abc import Sequence

from ...model.built_in import BUILT_IN, MEMORY
from ...model.errors import quoted_list
from ...model.query import DeletedFilter
from ...policy.exclusions import Doubt, doubts, with_lookalikes
from ...policy.rewrite import scope_of
from ...policy.scope import Scope
from ...policy.view import View
from ..core.context import RequestContext

MAX_DISTINCT_TAGS = 100_000
MAX_WARNINGS = 10


class _Tags(dict[str, tuple[set[str], set[str]]]):
    """By tenant: the tags of live memories, and those of every row."""


async def _tags_in(ctx: RequestContext, scope: Scope) -> set[str]:
    groups = await ctx.services.index.aggregate(scope, statistics={}, group_by="tags", limit=MAX_DISTINCT_TAGS)
    return {group.value for group in groups if group.value}


async def _doubts(ctx: RequestContext, view: View, excluded: Sequence[str]) -> list[Doubt]:
    """Only rows in the caller's view count, or an admin could probe for the owner's hidden tags."""
    if not excluded:
        return []
    known = ctx.cache.of(_Tags)
    if view.tenant not in known:
        deleted = DeletedFilter.include if view.is_owner else DeletedFilter.exclude
        stored = [await _tags_in(ctx, scope_of(view, collection, deleted=deleted)) for collection in BUILT_IN]
        known[view.tenant] = await _tags_in(ctx, scope_of(view, MEMORY)), set[str]().union(*stored)
    return doubts(excluded, *known[view.tenant])


def _warning(doubt: Doubt, are_added: bool) -> str:
    tag, others = quoted_list([doubt.tag]), quoted_list(doubt.lookalikes)
    verb = "is" if len(doubt.lookalikes) == 1 else "are"
    if not doubt.lookalikes:
        return f"The excluded tag {tag} is on none of the memories. Check its spelling: tags match exactly."
    if are_added:
        return f"The excluded tag {tag} is on none of the memories, so {others} {verb} excluded too."
    return f"The tag {tag} is excluded, but {others} {verb} not: tags match exactly."


def _warnings(doubted: list[Doubt], saving: bool) -> list[str]:
    said = [_warning(each, saving and not each.is_used) for each in doubted[:MAX_WARNINGS]]
    rest = len(doubted) - MAX_WARNINGS
    return [*said, f"{rest:,} more excluded tags may be misspelt."] if rest > 0 else said


async def fail_safe_exclusions(ctx: RequestContext, view: View, excluded: Sequence[str]) -> list[str]:
    """The tags to save in place of `excluded`. The request gets a warning for each that may be misspelt."""
    doubted = await _doubts(ctx, view, excluded)
    for warning in _warnings(doubted, saving=True):
        ctx.warn(warning)
    return with_lookalikes(excluded, doubted)


async def exclusion_warnings(ctx: RequestContext, view: View, saved: Sequence[str]) -> list[str]:
    """Which tags slip past exclusions that are saved already: a memory may have been given a new spelling since."""
    return _warnings([each for each in await _doubts(ctx, view, saved) if each.lookalikes], saving=False)
