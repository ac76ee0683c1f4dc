"""A filter tree as a mask over the slots of some segments, one after another."""

from collections.abc import Sequence
from itertools import accumulate, pairwise

import numpy as np

from ...fairness.checkpoints import checkpoint
from ...model.filters import AllMembers, And, Condition, Filter, Not, Or
from .columns import Mask, joined
from .conditions import ConditionMatcher
from .segment import Segment
from .table import Tables


class Matcher:
    """`tables` has those in which a row's members are looked up. A row that is no longer live may match."""

    def __init__(self, segments: Sequence[Segment], tables: Tables) -> None:
        self._segments = segments
        self._bounds = [0, *accumulate(map(len, segments))]
        self._size = self._bounds[-1]
        self._tables = tables

    def mask(self, tree: Filter, among: Mask | None = None) -> Mask:
        """The result is a new array, and is right for the rows of `among` at least."""
        checkpoint()
        if isinstance(tree, Condition):
            parts = (None if among is None else among[start:end] for start, end in pairwise(self._bounds))
            return joined([ConditionMatcher(*each).mask(tree) for each in zip(self._segments, parts, strict=True)])
        if isinstance(tree, And):
            mask = np.ones(self._size, np.bool_) if among is None else among.copy()
            # Members are checked row by row, so that comes when the fewest rows are left.
            for operand in sorted(tree.operands, key=lambda each: isinstance(each, AllMembers)):
                mask &= self.mask(operand, mask)
            return mask
        if isinstance(tree, Or):
            mask = np.zeros(self._size, np.bool_)
            for operand in tree.operands:
                mask |= self.mask(operand, among)
            return mask
        if isinstance(tree, Not):
            return ~self.mask(tree.operand, among)
        assert isinstance(tree, AllMembers), "references are looked up before an engine is asked"
        return self._all_members(tree, np.ones(self._size, np.bool_) if among is None else among)

    def kept_mask(self, tree: Filter) -> Mask:
        """For a tree that comes again and again, and that looks at no other table. A write costs only the tail's."""
        for segment in self._segments:
            if tree not in segment.masks:
                segment.masks[tree] = Matcher([segment], self._tables).mask(tree)
        return np.concatenate([segment.masks[tree] for segment in self._segments])

    def _all_members(self, tree: AllMembers, among: Mask) -> Mask:
        mask, lists, start = np.zeros(self._size, np.bool_), [], 0
        if not among.any():
            return mask
        for segment in self._segments:
            members = segment.coded(tree.members.path)
            codes = members.codes[among[start : start + len(segment)]]
            lists += [members.value_of(code) or () for code in codes.tolist()]
            start += len(segment)
        other, ids = self._tables.of(tree.members.collection), list({id for each in lists for id in each})
        # The slot of an id that no row has is -1.
        visible = np.append(Matcher(other.segments, self._tables).mask(tree.filter), False)
        passing = {id for id, passes in zip(ids, visible[other.slots_of(ids)].tolist(), strict=True) if passes}
        mask[among] = [passing.issuperset(each) for each in lists]
        return mask
