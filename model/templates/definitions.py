"""Checks a template's own definition, so that its faults are found before any memory uses it."""

from collections.abc import Iterator, Sequence
from datetime import datetime

import orjson

from ..errors import BadInput, quoted
from .checking import Allowance, Check, FieldMessage, in_words, is_derived, subfields
from .formulas import names_in
from .models import MAX_FIELDS, FieldValidation, TemplateField, TemplateSubfield
from .patterns import compiled

MAX_BYTES = 64 * 2**10
TEXT_TYPES = ("string", "text", "url", "enum", "datetime", None)


def _contradictions(field: TemplateSubfield) -> Iterator[str]:
    rules, is_array = field.validation or FieldValidation(), field.type == "array"
    held = field.item_type if is_array else field.type
    if (field.type == "computed") != (field.formula is not None):
        yield "a `formula` and the type computed go together"
    if field.type == "computed" and (field.required or field.validation or field.default_value is not None):
        yield "a computed field is not required, and has no default or validation"
    if held == "enum" and not field.options:
        yield "an enum needs `options`"
    if field.options and held not in ("enum", "string", None):
        yield "`options` are for an enum"
    if not is_array and (field.item_type or rules.max_items is not None):
        yield "`item_type` and `max_items` are for an array"
    if subfields(field) and held not in ("object", None):
        yield "`fields` are for an object, or an array of objects"
    if rules.pattern and held not in TEXT_TYPES:
        yield "a `pattern` is for text"
    if (rules.min, rules.max) != (None, None) and held in ("boolean", "datetime", "object"):
        yield "`min` and `max` are for numbers and text"
    if rules.min is not None and rules.max is not None and rules.min > rules.max:
        yield "`min` is above `max`"


def _require_sound(field: TemplateSubfield, readable: set[str], check: Check) -> None:
    if contradiction := next(_contradictions(field), None):
        raise ValueError(contradiction)
    if field.validation and field.validation.pattern:
        compiled(field.validation.pattern)
    for formula in (field.formula, field.conditional and field.conditional.show_if):
        if formula and (unknown := names_in(formula) - readable):
            raise ValueError(
                f"its formula reads {quoted(min(unknown))}, which is neither a plain field beside it nor one before it"
            )
    if field.default_value is not None:
        check.value(field, field.type, field.default_value, "")
        if check.errors:
            raise ValueError(f"its default does not fit: {check.errors[0].message}")


def _faults(
    fields: Sequence[TemplateSubfield], now: datetime, allowance: Allowance, prefix: str = ""
) -> Iterator[FieldMessage]:
    plain, earlier = {field.name for field in fields if not is_derived(field)}, set[str]()
    for field in fields:
        path = prefix + field.name
        if inner := list(_faults(subfields(field), now, allowance, f"{path}.")):
            yield from inner
        else:
            try:
                if field.name in earlier:
                    raise ValueError("two fields have this name")
                _require_sound(field, plain | earlier, Check(now, allowance))
            except ValueError as error:
                yield FieldMessage(field=path, message=str(error))
        earlier.add(field.name)


def require_sound(name: str, fields: Sequence[TemplateField], now: datetime, allowance: Allowance) -> None:
    count = sum(1 + len(subfields(field)) for field in fields)
    if not 1 <= count <= MAX_FIELDS:
        raise BadInput(f"A template has 1 to {MAX_FIELDS} fields in all, and {quoted(name)} would have {count}.")
    if len(orjson.dumps([field.to_json() for field in fields])) > MAX_BYTES:
        raise BadInput(f"The fields of {quoted(name)} may take {MAX_BYTES:,} bytes. Shorten their texts and defaults.")
    if faults := list(_faults(fields, now, allowance)):
        message = f"The template {quoted(name)} cannot be used. {in_words(faults)}."
        raise BadInput(message, fields=[each.to_json() for each in faults])


def overlaid(fields: Sequence[TemplateField], others: Sequence[TemplateField]) -> list[TemplateField]:
    """Each of `others` takes the place of the field with its name, or else goes last."""
    replacing, names = {field.name: field for field in others}, {field.name for field in fields}
    if len(replacing) < len(others):
        twice = next(field.name for field in others if replacing[field.name] is not field)
        raise BadInput(f"Two fields are named {quoted(twice)}. Rename one.")
    return [replacing.get(field.name, field) for field in fields] + [each for each in others if each.name not in names]
