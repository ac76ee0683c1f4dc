"""Depth, aliases and size, with fragments expanded."""

from dataclasses import dataclass

from graphql import FieldNode, FragmentSpreadNode, GraphQLError, InlineFragmentNode, SelectionSetNode

from ...model.errors import LimitExceeded
from ...model.limits import Limits
from ..errors import VALIDATION_FAILED, InvalidQuery
from ..selections import Fragments
from .max_tokens import too_many_tokens

INTROSPECTION = ("__schema", "__type")
MAX_INTROSPECTION_DEPTH = 24
MAX_SPREAD_DEPTH = 100


@dataclass(frozen=True, slots=True)
class Extent:
    depth: int = 0
    introspection_depth: int = 0
    aliases: int = 0
    fields: int = 0


class _Measure:
    def __init__(self, fragments: Fragments) -> None:
        self._fragments = fragments
        self._known: dict[str, Extent | None] = {}

    def of(self, selection_set: SelectionSetNode | None, nesting: int) -> Extent:
        if nesting > MAX_SPREAD_DEPTH:
            raise too_deeply_nested()
        parts = []
        for node in selection_set.selections if selection_set else ():
            if isinstance(node, FieldNode):
                below = self.of(node.selection_set, nesting + 1)
                depths = (0, below.depth + 1) if node.name.value in INTROSPECTION else (below.depth + 1, 0)
                deepest = max(depths[1], below.introspection_depth)
                parts.append(Extent(depths[0], deepest, below.aliases + bool(node.alias), below.fields + 1))
            elif isinstance(node, InlineFragmentNode):
                parts.append(self.of(node.selection_set, nesting + 1))
            elif isinstance(node, FragmentSpreadNode) and (name := node.name.value) in self._fragments:
                if name not in self._known:
                    self._known[name] = None
                    self._known[name] = self.of(self._fragments[name].selection_set, nesting + 1)
                if (known := self._known[name]) is None:
                    raise InvalidQuery(VALIDATION_FAILED, GraphQLError(f"Cannot spread '{name}' within itself.", node))
                parts.append(known)
        return Extent(
            max((part.depth for part in parts), default=0),
            max((part.introspection_depth for part in parts), default=0),
            sum(part.aliases for part in parts),
            sum(part.fields for part in parts),
        )


def too_deeply_nested() -> LimitExceeded:
    return LimitExceeded(f"Fields and fragments may nest {MAX_SPREAD_DEPTH} deep in all.", limit="max_depth")


def too_many_aliases(maximum: int) -> LimitExceeded:
    return LimitExceeded(f"A query may have {maximum:,} aliases. Split it.", limit="max_aliases")


def check_extent(selection_sets: list[SelectionSetNode], fragments: Fragments, limits: Limits) -> int:
    """Gives the most aliases that one of them has."""
    measure, aliases = _Measure(fragments), 0
    for selection_set in selection_sets:
        extent = measure.of(selection_set, 0)
        if extent.depth > limits.max_depth or extent.introspection_depth > MAX_INTROSPECTION_DEPTH:
            raise LimitExceeded(f"Fields may nest {limits.max_depth} deep. Ask in several steps.", limit="max_depth")
        if extent.aliases > limits.max_aliases:
            raise too_many_aliases(limits.max_aliases)
        if extent.fields > limits.max_tokens:
            raise too_many_tokens(limits.max_tokens)
        aliases = max(aliases, extent.aliases)
    return aliases
