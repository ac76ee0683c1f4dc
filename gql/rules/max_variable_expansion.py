"""A variable counts each time that it is used, so a small body cannot stand for a huge one."""

from collections import Counter
from collections.abc import Iterable

from graphql import FieldNode, ListValueNode, ObjectValueNode, VariableNode

from ...model.base import Json
from ...model.errors import LimitExceeded
from ...model.limits import Limits
from .max_answer_size import size_of


def check_uses(fields: Iterable[FieldNode], variables: Json, limits: Limits) -> None:
    uses: Counter[str] = Counter()
    waiting = [argument.value for node in fields for argument in node.arguments or ()]
    while waiting:
        match waiting.pop():
            case VariableNode(name=name):
                uses[name.value] += 1
            case ListValueNode(values=values):
                waiting += values
            case ObjectValueNode(fields=inner):
                waiting += (each.value for each in inner)
    left = limits.max_body_bytes
    for name, count in uses.items():
        if count > 1 and (left := left - count * size_of(variables.get(name), left // count)) < 0:
            message = (
                f"With `${name[:60]}` put in {count:,} times, the request is over {limits.max_body_bytes:,} bytes."
            )
            raise LimitExceeded(message, limit="max_body_bytes")
