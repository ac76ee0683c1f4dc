"""To parse the longest query takes a fifth of a second, so what its tokens alone prove too large is refused first."""

from itertools import pairwise

from ...model.limits import Limits
from .max_argument_size import too_many_items, too_many_nodes
from .max_depth_and_aliases import MAX_SPREAD_DEPTH, too_deeply_nested, too_many_aliases


def check_as_written(tokens: list[str], limits: Limits) -> None:
    depth = aliases = objects = 0
    argument, arguments_at = "", None
    for before, token in pairwise(["", *tokens]):
        if token == "{":
            objects += argument == "inputs" and depth == arguments_at
            depth += 1
            if arguments_at is None and depth > MAX_SPREAD_DEPTH:
                raise too_deeply_nested()
        elif token == "}":
            depth -= 1
            aliases *= depth > 0  # The next definition may be another operation.
        elif token in ("(", ")"):
            argument, arguments_at = "", depth if token == "(" else None
        elif token == ":":
            if arguments_at is None:
                aliases += 1
            elif depth == arguments_at:
                argument, objects = before, 0
            else:
                objects += argument == "where" and before == "operator"
        if aliases > limits.max_aliases:
            raise too_many_aliases(limits.max_aliases)
        if argument == "inputs" and objects > limits.max_batch:
            raise too_many_items(limits.max_batch)
        if argument == "where" and objects > limits.max_filter_nodes:
            raise too_many_nodes(limits.max_filter_nodes)
