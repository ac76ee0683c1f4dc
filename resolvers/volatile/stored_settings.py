"""Stored settings. A user's own value hides the global one, which hides the built-in one.

They are read anew for each use, so a change needs no restart. A `user_id` of None means the global scope.
"""

from dataclasses import dataclass
from typing import Any

import orjson

from ...model.base import Json, JsonValue, Model
from ...model.errors import BadInput, Forbidden, LimitExceeded, NotFound, quoted
from ...model.stored_settings import BUILT_IN, MASK, OPERATOR_ONLY, Setting, SettingKey, definition_of, masked
from ...model.times import format_time
from ...stores import paths
from ...stores.records import Path, Record, RecordWrite, retrying
from ..core.context import RequestContext
from ..core.locks import version_guard
from ..core.services import Services

MAX_SETTINGS = 200
MAX_BYTES = 16 * 2**10


class _Given(Model):
    key: SettingKey
    value: JsonValue = None


@dataclass(frozen=True, slots=True)
class Effective:
    """A setting with its secrets. Only `shown` may leave the server."""

    key: str
    own: Json
    common: Json

    @property
    def _chosen(self) -> Json:
        return self.own or self.common

    @property
    def value(self) -> Any:
        built_in = definition_of(self.key)
        return self._chosen.get("value", built_in and built_in.default)

    @property
    def by_operator(self) -> bool:
        return self._chosen.get("by_operator", False)

    @property
    def schema(self) -> Json | None:
        built_in = definition_of(self.key)
        return built_in.schema if built_in else self.own.get("schema", self.common.get("schema"))

    def shown(self) -> Setting:
        built_in, both = definition_of(self.key), self.common | self.own
        return Setting(
            key=self.key,
            value=MASK if self._chosen.get("secret") else masked(self.value, self.key, self.schema),
            scope="user" if self.own else "global" if self.common else "default",
            json_schema=self.schema,
            description=both.get("description", built_in and built_in.description),
            updated_at=both.get("updated_at"),
        )


def _parent(user_id: str | None) -> Path:
    return paths.GLOBAL_SETTINGS() if user_id is None else paths.USER_SETTINGS(user_id)


def _data(record: Record | None) -> Json:
    return record.data if record else {}


async def effective(services: Services, user_id: str | None, key: str) -> Effective:
    common, own = await services.records.get_many([(*_parent(scope), key) for scope in (None, user_id)])
    return Effective(key, _data(own) if user_id else {}, _data(common))


async def effective_under(services: Services, user_id: str | None, prefix: str = "") -> list[Effective]:
    async def stored(scope: str | None) -> dict[str, Json]:
        return {each.id: each.data for each in await services.records.children(_parent(scope), prefix=prefix)}

    prefix = prefix.strip().lower()
    common, own = await stored(None), await stored(user_id) if user_id else {}
    keys = {*common, *own, *(key for key in BUILT_IN if key.startswith(prefix))}
    return [Effective(key, own.get(key, {}), common.get(key, {})) for key in sorted(keys)]


async def find_setting(services: Services, user_id: str | None, key: str) -> Setting | None:
    found = await effective(services, user_id, _Given.parse({"key": key}).key)
    return found.shown() if found.own or found.common or found.key in BUILT_IN else None


async def list_settings(services: Services, user_id: str | None, prefix: str = "") -> list[Setting]:
    return [each.shown() for each in await effective_under(services, user_id, prefix)]


def _validate(key: str, value: Any, schema: Json) -> None:
    from jsonschema import Draft202012Validator, SchemaError
    from jsonschema.exceptions import best_match
    from jsonschema.validators import validator_for
    from referencing import Registry
    from referencing.exceptions import Unresolvable

    # Under another draft, some of a schema's rules would be passed over.
    draft = validator_for({"$schema": str(schema.get("$schema"))}, Draft202012Validator)
    try:
        draft.check_schema(schema)
        # Without a registry of its own, the validator would download what a $ref names.
        fault = best_match(draft(schema, registry=Registry()).iter_errors(value))
    except SchemaError as error:
        raise BadInput(f"The schema of {key} is not a JSON Schema: {error.message}.") from None
    except (Unresolvable, RecursionError):
        raise BadInput(f"The schema of {key} has a $ref that leads nowhere. It may refer only to its parts.") from None
    if fault:
        # The validator's own message quotes the value, which may be a secret.
        place, rule = ".".join([key, *map(str, fault.absolute_path)]), {str(fault.validator): fault.validator_value}
        if fault.validator == "additionalProperties" and isinstance(fault.schema, dict):
            rule = {"properties": list(fault.schema.get("properties", {}))} | rule
        raise BadInput(f"{place} must fit {orjson.dumps(rule).decode()}.")


async def _store(services: Services, user_id: str | None, given: _Given, by_operator: bool, **terms: Any) -> Setting:
    """Of the `terms` (schema, description, secret), one that is None stays as it was."""
    key, records, parent = given.key, services.records, _parent(user_id)
    if given.value is None:
        raise BadInput("A setting needs a value. To have none, remove the setting.")
    if len(text := orjson.dumps([given.value, terms])) > MAX_BYTES:
        raise LimitExceeded(f"A setting may have {MAX_BYTES:,} bytes of JSON. Keep longer text in a memory.")
    if MASK.encode() in text:
        raise BadInput("The value has the asterisks that stand for a secret. Give the secret itself.")

    async def attempt() -> Setting:
        guard = await version_guard(records, user_id, "settings")
        before = await records.get((*parent, key))
        if not before and not by_operator and len(await records.children(parent)) >= MAX_SETTINGS:
            raise LimitExceeded(f"You may have {MAX_SETTINGS} settings. Remove one first.")
        data = _data(before) | {name: term for name, term in terms.items() if term is not None}
        data |= {"value": given.value, "by_operator": by_operator, "updated_at": format_time(services.clock())}
        after = Effective(key, {}, data)
        if user_id:
            after = Effective(key, data, (await effective(services, None, key)).common)
            data["secret"] = bool(data.get("secret") or after.common.get("secret"))
        if after.schema is not None:
            _validate(key, given.value, after.schema)
        data["secret"] = bool(data.get("secret"))
        await records.commit([RecordWrite((*parent, key), data), guard])
        return after.shown()

    return await retrying(attempt)


def _own(ctx: RequestContext, key: str, value: Any = None) -> _Given:
    ctx.require_writable()
    given = _Given.parse({"key": key, "value": value})
    if given.key.startswith(OPERATOR_ONLY):
        raise Forbidden(f"Only the operator changes {given.key}, with `remember settings`.")
    return given


async def set_own(ctx: RequestContext, key: str, value: Any, secret: bool | None = None) -> Setting:
    return await _store(ctx.services, ctx.actor.user_id, _own(ctx, key, value), False, secret=secret)


async def set_as_operator(
    services: Services,
    user_id: str | None,
    key: str,
    value: Any,
    *,
    schema: Json | None = None,
    description: str | None = None,
    secret: bool | None = None,
) -> Setting:
    given = _Given.parse({"key": key, "value": value})
    if schema is not None and definition_of(given.key):
        raise BadInput(f"{given.key} is built in, and keeps its own schema.")
    if given.key.startswith("sources.") and given.key not in BUILT_IN:
        known = ", ".join(each for each in BUILT_IN if each.startswith("sources."))
        raise BadInput(f"There is no setting {given.key}. There are {known}.")
    return await _store(services, user_id, given, True, schema=schema, description=description, secret=secret)


async def remove_as_operator(services: Services, user_id: str | None, key: str) -> None:
    path = (*_parent(user_id), _Given.parse({"key": key}).key)
    if not await services.records.get(path):
        raise NotFound(f"{quoted(key)} has no {'value for this user' if user_id else 'global value'} to remove.")
    await services.records.put(path, None)


async def remove_own(ctx: RequestContext, key: str) -> Setting | None:
    """Gives the value that holds from now on, if there is one."""
    await remove_as_operator(ctx.services, ctx.actor.user_id, _own(ctx, key).key)
    return await find_setting(ctx.services, ctx.actor.user_id, key)
