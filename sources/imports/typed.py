"""Fields as people type them in a spreadsheet or in front matter. Whatever has two readings is refused."""

import re
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from decimal import Decimal
from typing import Any
from zoneinfo import ZoneInfo

from dateutil import parser

from ...model.base import UUID, Json
from ...model.errors import quoted
from ...model.times import format_time
from .entry import ReadOptions
from .text import parse_json

TEXTS = {"content", "title", "summary", "type", "category", "hint", "conversation_id", "city", "country"}
TEXTS |= {"deleted_by", "deletion_reason"}
TIMES = {"created_at", "updated_at", "expires_at", "remind_at", "deleted_at", "last_accessed_at"}
SHARES = {"weight", "trust", "confidence"}
COUNTS = {"turn_number", "access_count"}
LISTS = {"tags", "references"}
FIELDS = TEXTS | TIMES | SHARES | COUNTS | LISTS
# Rows without an id are known by what these give, so a name that is added must go in OTHER_NAMES.
SYNONYMS = {
    "created": "created_at",
    "date": "created_at",
    "updated": "updated_at",
    "modified": "updated_at",
    "expires": "expires_at",
    "tag": "tags",
}
CREATED = ("full_date", "created_time", "created_date", "created_on", "date_created", "creation_date", "date_added")
CREATED += ("highlighted_at", "timestamp", "datetime")
UPDATED = ("last_edited_time", "last_edited", "last_modified", "last_updated", "date_modified", "date_updated")
UPDATED += ("modification_date", "modified_at", "lastmod", "last_write")
OTHER_NAMES: dict[str, str] = {name: "created_at" if name in CREATED else "updated_at" for name in CREATED + UPDATED}

MAX_TIME_LENGTH = 100
ISO = re.compile(r"\d{4}-\d\d-\d\d([T ]\d\d:\d\d(:\d\d([.,]\d+)?)?(Z|[+-]\d\d(:?\d\d)?)?)?|\d{8}(T\d{6}Z?)?")
# Seconds or milliseconds from 2001 to 2033. No date in plain digits is that long and starts with a 1.
EPOCH = re.compile(r"1\d{9}(\d{3})?(\.\d+)?", re.ASCII)
# A date that reads the same against both of these has its own year, month and day.
PROBES = (datetime(2000, 1, 1), datetime(2004, 3, 3))


class AmbiguousDate(ValueError):
    pass


def plain_name(name: str) -> str:
    """`Created At`, `created-at` and `createdAt` are all `created_at`."""
    return "_".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()))


def usual_name(name: str) -> str:
    """The field's own name for any that it goes by."""
    plain = plain_name(name)
    return SYNONYMS.get(plain) or OTHER_NAMES.get(plain) or plain


def field_names(names: list[str]) -> list[str | None]:
    """The field that each name stands for, if any. A synonym counts only where the field's own name is absent."""
    plain = [plain_name(name) for name in names]
    fields: list[str | None] = []
    given, taken = set(plain), set[str]()
    for name in plain:
        if name in SYNONYMS and SYNONYMS[name] not in given and SYNONYMS[name] not in taken:
            name = SYNONYMS[name]
        if name in taken:
            raise ValueError(f"has `{name}` twice. Remove or rename one")
        if is_field := name in FIELDS or name == "id":
            taken.add(name)
        fields.append(name if is_field else None)
    return fields


def _zone(name: str | None, offset: int | None) -> tzinfo | None:
    if offset is None and name:
        raise parser.ParserError("%s means different zones in different places", name)
    return None if offset is None else timezone(timedelta(seconds=offset))


def _readings(text: str, options: ReadOptions) -> set[datetime]:
    if len(text) > MAX_TIME_LENGTH:
        return set()
    if EPOCH.fullmatch(text):
        return {datetime.fromisoformat(epoch_time(float(text)))}
    if ISO.fullmatch(text.upper()):
        return {datetime.fromisoformat(text.upper())}
    if text.isdigit() or not re.search(r"(?<![\d+])\d{4}(?!\d)", re.sub(r"(?<=:\d\d)\s*-\d{4}", "", text)):
        return set()
    day_first = {"dmy": [True], "mdy": [False], None: [True, False]}[options.date_order]
    orders = [False] if re.match(r"\d{4}", text) else day_first
    text = re.sub(r"(GMT|UTC)(?=[+-])", "", text)  # dateutil would read GMT+2 as two hours behind.
    found = [{parser.parse(text, default=each, dayfirst=order, tzinfos=_zone) for each in PROBES} for order in orders]
    return set().union(*found) if all(len(each) == 1 for each in found) else set()


def typed_time(text: str, options: ReadOptions) -> str:
    try:
        readings = _readings(text.strip(), options)
        zone = ZoneInfo(options.timezone)
        times = [format_time(each if each.tzinfo else each.replace(tzinfo=zone)) for each in readings]
    except (ValueError, ArithmeticError):
        times = []
    if len(times) > 1:
        advice = "Say which with --date-order dmy or mdy"
        raise AmbiguousDate(f"{quoted(text)} may have the day or the month first. {advice}")
    if not times:
        raise ValueError(f"{quoted(text)} is not a whole date. Write it like 2025-03-01 or 2025-03-01T10:00:00+01:00")
    return times[0]


def optional_time(value: object, options: ReadOptions) -> str | None:
    """A time in JSON, which is text or a number."""
    if not value:
        return None
    return typed_time(str(value), options)


def epoch_time(seconds: float) -> str:
    """A number too large for seconds is of milliseconds."""
    try:
        return format_time(datetime.fromtimestamp(seconds / 1000 if seconds > 1e12 else seconds, UTC))
    except (ValueError, OverflowError, OSError):
        raise ValueError(f"{seconds} is not a time in seconds since 1970") from None


def _share(text: str) -> float:
    # Nothing from 0 to 1 has a thousands separator, so a comma can only be the decimal one.
    if not (match := re.fullmatch(r"\+?((?:\d*+[.,])?\d++(?:[eE][+-]?\d{1,2})?)\s*(%?)", text)):
        raise ValueError(f"{quoted(text)} is not a number from 0 to 1")
    return float(Decimal(match[1].replace(",", ".")) / (100 if match[2] else 1))


def _labels(name: str, text: str) -> list[Any]:
    if text.startswith("[") and not text.startswith("[["):
        return parse_json(text)
    # An address or a citation may have a comma of its own.
    return re.split(r"[,;|\n]|\s(?=#)" if name == "tags" else r"\n|(?:[,;|]|(?<!\s))\s++(?=https?://)", text)


def typed_value(name: str, value: object, options: ReadOptions) -> Any:
    if name in LISTS and isinstance(value, str | list):
        labels = _labels(name, value.strip()) if isinstance(value, str) else value
        if all(isinstance(label, str) for label in labels):
            return [bare for label in labels if (bare := label.strip().removeprefix("#" * (name == "tags")))]
    if not isinstance(value, str) or name in LISTS:
        raise ValueError("must be plain text")
    text = value.strip()
    if name in TIMES:
        return typed_time(text, options)
    if name in COUNTS and not re.fullmatch(r"\d{1,10}(\.0)?", text):
        raise ValueError(f"{quoted(text)} is not a whole number in plain digits")
    return int(float(text)) if name in COUNTS else _share(text) if name in SHARES else text


def typed_fields(names: list[str], fields: list[str | None], values: list[Any], options: ReadOptions) -> Json:
    """Whatever is not a memory's field goes into `structured_content`, as it was written. A row may end early."""
    line: Json = {}
    for name, field, value in zip(names, fields, values, strict=False):
        if not (value := value.strip() if isinstance(value, str) else value):
            continue
        if field == "id" and UUID.fullmatch(str(value).lower()):
            line["id"] = value
        elif field is None or field == "id":  # Another file may well have a row 1 too, so that is no id.
            line.setdefault("structured_content", {})[name] = value
        else:
            try:
                line[field] = typed_value(field, value, options)
            except ValueError as error:
                raise ValueError(f"{name}: {error}") from None
    return line
