"""One value against its field's type, choices, bounds and pattern."""

from typing import Any

from ..errors import quoted
from ..times import parse_time
from .formulas import is_number
from .models import FieldValidation, TemplateSubfield
from .patterns import matches

WEB_ADDRESS = r"(?i)^https?://[^\s/?#]+\S*$"
EXPECTED = {
    "string": "text",
    "text": "text",
    "url": "an address that starts with http:// or https://",
    "number": "a number",
    "float": "a number",
    "integer": "a whole number",
    "boolean": "true or false",
    "datetime": "an ISO 8601 date or time, such as 2025-03-01 or 2025-03-01T10:00:00Z",
    "array": "a list",
    "object": "an object",
}


def _is_time(text: str) -> bool:
    try:
        parse_time(text)
    except ValueError:
        return False
    return True


def _has_type(type: str, value: Any) -> bool:
    match value:
        case bool():
            return type == "boolean"
        case int() | float():
            return type in ("number", "float") or (type == "integer" and value % 1 == 0)
        case str() if type == "url":
            return matches(WEB_ADDRESS, value)
        case str():
            return type in ("string", "text") or (type == "datetime" and _is_time(value))
    return isinstance(value, list) if type == "array" else type == "object" and isinstance(value, dict)


def _choice(options: list[str], value: Any) -> str:
    """The option as the template spells it."""
    if value in options:
        return value
    for option in options:
        if isinstance(value, str) and option.casefold() == value.strip().casefold():
            return option
    raise ValueError(f"must be one of {', '.join(options)}, not {quoted(value)}")


def _broken_rule(rules: FieldValidation, value: Any) -> str | None:
    if isinstance(value, list) and rules.max_items is not None and len(value) > rules.max_items:
        return f"may have at most {rules.max_items:,} items, and has {len(value):,}"
    if isinstance(value, str) or is_number(value):
        size, unit = (len(value), " characters long") if isinstance(value, str) else (value, "")
        if rules.min is not None and size < rules.min:
            return f"must be at least {rules.min:.15g}{unit}"
        if rules.max is not None and size > rules.max:
            return f"must be at most {rules.max:.15g}{unit}"
    if isinstance(value, str) and rules.pattern and not matches(rules.pattern, value):
        return f"must match the pattern {rules.pattern}"
    return None


def checked_value(definition: TemplateSubfield, type: str | None, value: Any) -> Any:
    """`type` is the field's or its items'. Raises `ValueError` with the message for the field."""
    if definition.options and type != "array":
        value = _choice(definition.options, value)
    elif type and not _has_type(type, value):
        raise ValueError(f"must be {EXPECTED[type]}, not {quoted(value)}")
    if (rules := definition.validation) and (broken := _broken_rule(rules, value)):
        raise ValueError(rules.error_message or broken)
    return value
