"""Chooses the schema that a query is run on.

A query that names no declared class has the built-in schema, so no class can slow it or take one of its types' names.
One that does gets a schema of just those classes, which is quick to build however many classes there are.
Only introspection needs the whole.
"""

import asyncio
from dataclasses import dataclass
from functools import partial

from cachetools import LRUCache

from ..model.classes.declared import DeclaredClass
from ..model.collection import Catalog, Collection
from ..model.limits import Limits
from ..resolvers.core.context import RequestContext
from ..resolvers.core.locks import semaphore_for
from .bound_schema import BoundSchema
from .parsing import CACHED_CHARACTERS, MAX_LENGTH_ON_LOOP, ParsedQueries
from .plans.plan import Plans
from .rules.max_tokens import check_tokens
from .schema import build_schema, schema_for

BEFORE_OTHER_NAMES = frozenset(["on", "query", "mutation", "subscription", "fragment"])
WITH_CLASSES = frozenset(["Get", "Aggregate"])
SEARCH_ROOTS = WITH_CLASSES | {"Explore"}
INTROSPECTION = frozenset(["__schema", "__type"])
CACHED_TYPES = 20_000


@dataclass(frozen=True, slots=True)
class _Names:
    words: frozenset[str]
    classes: frozenset[str]
    """The words that stand where a class could."""


class _NamesByText(LRUCache[str, tuple[_Names, int]]):
    def __init__(self) -> None:
        super().__init__(CACHED_CHARACTERS, lambda each: each[1] + 200)


class _Schemas(LRUCache[object, BoundSchema]):
    def __init__(self) -> None:
        super().__init__(CACHED_TYPES, lambda schema: min(len(schema.core.type_map), CACHED_TYPES // 2))


def _names_in(text: str, limits: Limits) -> _Names:
    tokens = [token for token in check_tokens(text, limits) if token[0] != "#"]
    words = frozenset(filter(str.isidentifier, tokens))
    neighbours = zip(tokens, tokens[1:], tokens[2:], strict=False) if words & WITH_CLASSES else ()
    fields = (name for before, name, after in neighbours if after in "({@" and before not in BEFORE_OTHER_NAMES)
    return _Names(words, frozenset(name for name in fields if name[0].isupper()) - SEARCH_ROOTS)


async def _names(ctx: RequestContext, text: str) -> _Names:
    read = partial(_names_in, text, ctx.services.limits)
    if len(text) > MAX_LENGTH_ON_LOOP:
        return await asyncio.to_thread(read)
    if text not in (known := ctx.services.state.of(_NamesByText)):
        known[text] = (read(), len(text))
    return known[text][0]


def _with_targets(named: list[Collection]) -> list[Collection]:
    found = list(named)
    for each in found:
        if isinstance(each, DeclaredClass):
            targets = (target for name in each.references for target in each.targets(name))
            found += [target for target in dict.fromkeys(targets) if target not in found]
    return found


def _roots(built_in: BoundSchema, words: frozenset[str], named: list[Collection]) -> frozenset[str]:
    """All of Remember's own fields or none, so that few schemas are ever built."""
    own = built_in.root_names if (words & built_in.root_names) - SEARCH_ROOTS else ()
    return SEARCH_ROOTS.union([each.class_name for each in named], own)


def _forget_others(ctx: RequestContext, kept: set[BoundSchema]) -> None:
    """A cached query would keep its schema in memory."""
    plans, parsed = ctx.services.state.of(Plans), ctx.services.state.of(ParsedQueries)
    for key in [key for key in plans if key[0] not in kept]:
        del plans[key]
    for text in [text for text, (_, query) in parsed.items() if query.schema not in kept]:
        del parsed[text]


async def schema_of(ctx: RequestContext, text: str) -> BoundSchema:
    """The query's literals may be left out of `text`."""
    names, built_in = await _names(ctx, text), schema_for(ctx.services.catalog.built_in)
    is_whole = not INTROSPECTION.isdisjoint(names.words)
    if not is_whole and names.classes <= built_in.catalog.by_name.keys():
        return built_in
    catalog = await ctx.services.current_catalog()
    known = catalog.by_class_name
    named = [
        known[name] for name in (known if is_whole else sorted(names.classes & known.keys())) if known[name].is_declared
    ]
    if not named:
        return built_in
    roots = None if is_whole else _roots(built_in, names.words, named)
    schemas, key = ctx.services.state.of(_Schemas), (catalog.revision, roots)
    if key not in schemas:
        async with semaphore_for(ctx, "schema", is_whole):
            if key not in schemas:
                reached = Catalog((*catalog.built_in, *_with_targets(named)))
                schemas[key] = await asyncio.to_thread(build_schema, reached, roots)
                _forget_others(ctx, {built_in, *schemas.values()})
    return schemas[key]
