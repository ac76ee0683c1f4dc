"""Validation compares every two fields that share a name, and every two fragments, so their number is bounded."""

from collections import Counter

from graphql import FieldNode, InlineFragmentNode, SelectionSetNode

from ...model.errors import LimitExceeded

MAX_REPEATS = 300


def check_repeats(selection_sets: list[SelectionSetNode]) -> None:
    uses: Counter[str] = Counter()
    waiting = list(selection_sets)
    while waiting:
        for node in waiting.pop().selections:
            uses[(node.alias or node.name).value if isinstance(node, FieldNode) else "..."] += 1
            if isinstance(node, FieldNode | InlineFragmentNode) and node.selection_set:
                waiting.append(node.selection_set)
    if sum(count**2 for count in uses.values()) > MAX_REPEATS**2:
        message = f"The query repeats `{uses.most_common(1)[0][0][:60]}` too often. Put repeated fields in a fragment."
        raise LimitExceeded(message, limit="max_tokens")
