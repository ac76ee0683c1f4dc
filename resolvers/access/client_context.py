"""Reads what the platform sent beside a request. What cannot be used is dropped with a warning, and never fails it."""

from contextlib import suppress

import orjson

from ...model.base import Json
from ..core.context import RequestContext


def sent(ctx: RequestContext, name: str) -> Json | None:
    value = ctx.client_context.get(name)
    if isinstance(value, str):
        with suppress(orjson.JSONDecodeError):
            value = orjson.loads(value)
    if value is None or isinstance(value, dict):
        return value
    ctx.warn(f"The request's {name} was ignored: it is not a JSON object.")
    return None
