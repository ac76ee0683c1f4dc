"""From a note's properties to a memory's fields. What fits no field is kept in `structured_content`."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import count
from typing import Any

from ....model.base import UUID, Json
from ....model.errors import quoted
from ..entry import ReadOptions, Remark
from ..typed import FIELDS, OTHER_NAMES, SHARES, SYNONYMS, AmbiguousDate, plain_name, typed_value, usual_name

Property = tuple[str, Any]
# A memory has one of each. A vault may have a list, which is then kept like any other property.
ONE_TEXT = ("title", "summary", "type", "category")


def field_of(key: str) -> str | None:
    field = usual_name(key)
    return field if field in FIELDS - {"content"} or field == "id" else None


def _precedence(property: Property) -> int:
    name = plain_name(property[0])
    return (name in SYNONYMS) + 2 * (name in OTHER_NAMES)


def texts_in(value: object) -> Iterator[str]:
    """To YAML, `[[A link]]` is a list in a list."""
    if isinstance(value, list):
        yield from (text for each in value for text in texts_in(each))
    elif isinstance(value, str) and value.strip():
        yield value.strip().removeprefix("[[").removesuffix("]]")


def distinct_tags(tags: Iterable[str]) -> list[str]:
    """To spell accents one way takes quadratic time, so what is too long for a tag anyway is left as it is."""
    return list(dict.fromkeys(unicodedata.normalize("NFC", tag) if len(tag) <= 2048 else tag for tag in tags))


def _typed(field: str, value: Any, options: ReadOptions) -> Any:
    if field == "tags" and isinstance(value, str):
        value = value.replace("]]", "]],").replace(", - ", ", ")  # As in `[[One]] - [[Two]]`.
    elif field == "tags" and isinstance(value, list) and not any(isinstance(each, dict) for each in value):
        value = list(texts_in(value))
    elif field.endswith("_at") and len(texts := list(texts_in(value))) == 1:
        value = texts[0]
    typed = typed_value(field, value, options)
    if field in SHARES and typed > 1:
        raise ValueError(f"{quoted(value)} is not a number from 0 to 1")
    return [re.sub(r"^\[\[(.+)\]\]$", r"\1", tag) for tag in typed] if field == "tags" else typed


def note_fields(
    properties: list[Property], place: str, options: ReadOptions, is_strict: bool = False
) -> tuple[Json, list[Remark]]:
    """A trust that cannot be read is an error, since any guess might show too much."""
    line: Json = {}
    others: Json = {}
    remarks, numbers = [], count(2)
    for key, value in sorted(properties, key=_precedence):
        if not (value := value.strip() if isinstance(value, str) else value):
            continue
        field = field_of(key)
        try:
            if field == "id" and field not in line and UUID.fullmatch(str(value).lower()):
                line["id"] = value.lower()
                continue
            if field == "tags":
                line.setdefault("tags", []).extend(_typed(field, value, options))
                continue
            if field == "trust" and field in line:
                raise ValueError("stands twice. Remove one")
            if field and field not in (*line, "id") and (field not in ONE_TEXT or isinstance(value, str)):
                line[field] = _typed(field, value, options)
                continue
        except ValueError as error:
            is_ambiguous = isinstance(error, AmbiguousDate)
            if field == "trust" or (is_strict and is_ambiguous):
                raise ValueError(f"{field}: {error}") from None
            why = "may have the day or the month first, which --date-order tells" if is_ambiguous else "does not fit"
            remarks.append(Remark(f"`{plain_name(key)}` {why}, so it is kept in `structured_content`", place))
        others[f"{key} ({next(numbers)})" if key in others else key] = value
    return line | ({"structured_content": others} if others else {}), remarks
