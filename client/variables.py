"""From a method's keyword arguments to the variables of its query."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from datetime import UTC, datetime
from typing import Any
from uuid import uuid4

from ..model.errors import BadInput
from .options import Message, Metadata, Where
from .transport import Json


def _conditions(path: list[str], value: object) -> Iterator[Json]:
    def test(operator: str, **operand: object) -> Json:
        return {"path": path, "operator": operator, **operand}

    if value is None or (isinstance(value, Collection) and not value):
        yield test("IsNull", valueBoolean=True)
    elif isinstance(value, Mapping):
        for key, inner in value.items():
            yield from _conditions([*path, str(key)], inner)
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _conditions(path, item)
    elif isinstance(value, bool):
        yield test("Equal", valueBoolean=value)
    elif isinstance(value, int | float):
        yield test("Equal", valueNumber=value)
    elif isinstance(value, datetime):
        yield test("Equal", valueDate=value if value.tzinfo else value.replace(tzinfo=UTC))
    else:
        yield test("Equal", valueText=value)


def where_of(metadata: Metadata | None, where: Where | None) -> Where | None:
    """A nested object names deeper keys, and a list needs each of its items."""
    if not isinstance(metadata, Mapping | None):
        raise BadInput('`metadata` must be a dict, as in {"project": "trip"}.')
    operands = [*(_conditions(["structured_content"], metadata) if metadata else ()), *([where] if where else ())]
    return {"operator": "And", "operands": operands} if len(operands) > 1 else next(iter(operands), None)


def require_known(options: Mapping[str, Any], known: Any) -> None:
    """A server ignores a variable that the query does not declare, and a misspelt filter must not match everything."""
    if unknown := sorted(options.keys() - known.__annotations__.keys()):
        raise TypeError(f"There is no argument {unknown[0]!r}. These are known: {', '.join(known.__annotations__)}.")


def selecting(options: Mapping[str, Any], known: Any) -> Json:
    """With `metadata` made part of `where`."""
    require_known(options, known)
    rest = {name: value for name, value in options.items() if name != "metadata"}
    return rest | {"where": where_of(options.get("metadata"), options.get("where"))}


def stored(fields: Mapping[str, Any]) -> Json:
    return {"structured_content" if name == "metadata" else name: value for name, value in fields.items()}


def message_inputs(messages: Iterable[Message], shared: Metadata | None) -> list[Json]:
    given = list(messages)
    if not all(isinstance(each, Mapping) for each in given):
        raise BadInput('`messages` must be a list of dicts, as in [{"role": "user", "content": "Hi"}].')
    return [stored({**each, "metadata": {**(shared or {}), **(each.get("metadata") or {})} or None}) for each in given]


def with_idempotency_key(options: Mapping[str, Any]) -> Json:
    return {**options, "idempotency_key": options.get("idempotency_key") or uuid4().hex}
