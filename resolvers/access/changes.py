"""Old and new values, as history, previews and the audit trail give them."""

import orjson

from ...model.base import Json, JsonValue, Model


class FieldChange(Model):
    """One field, before and after a change."""

    field: str
    """Its name."""
    old_value: JsonValue = None
    """What it was."""
    new_value: JsonValue = None
    """What it became."""


class Change(FieldChange):
    """One field of some memories, some relationships, a grant or the preferences, before and after a change."""

    subject: str
    """memory, relationship, grant or preferences."""
    ids: list[str]
    """The rows that change in this way, or the user whose grant or preferences do."""


def _as_json(value: object) -> bytes:
    """To Python, true equals 1."""
    return orjson.dumps(value, option=orjson.OPT_SORT_KEYS)


def differences(before: Json, after: Json) -> list[Json]:
    """The fields of a `FieldChange` for each name whose value differs."""
    return [
        {"field": name, "old_value": before.get(name), "new_value": after.get(name)}
        for name in sorted(before.keys() | after.keys())
        if _as_json(before.get(name)) != _as_json(after.get(name))
    ]
