"""The days that a phrase names: "yesterday", "Q1", "Monday last week", "the 20th of December"."""

from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import partial

from dateutil import parser
from dateutil.relativedelta import relativedelta

from .sentence import Sentence
from .wording import MONTH, NUMBER, WEEKDAY, number_of

DAY = timedelta(days=1)
NEARBY = timedelta(days=400)
UNITS = {
    "minute": relativedelta(minutes=1),
    "hour": relativedelta(hours=1),
    "day": relativedelta(days=1),
    "week": relativedelta(weeks=1),
    "fortnight": relativedelta(weeks=2),
    "month": relativedelta(months=1),
    "quarter": relativedelta(months=3),
    "year": relativedelta(years=1),
}
COUNT = rf"(?:a )?(?:{NUMBER})|an?"
ORDINALS = {"first": 1, "1st": 1, "second": 2, "2nd": 2, "third": 3, "3rd": 3, "fourth": 4, "4th": 4}
NAMES = parser.parserinfo()

_YEAR = r"(?:19|20)[0-9]{2}"
_CALENDAR_UNIT = "weekend|week|month|quarter|year"


@dataclass(frozen=True, slots=True)
class Span:
    """On the user's clock. `end` is the first moment after it."""

    start: datetime
    end: datetime


@dataclass(frozen=True, slots=True)
class NamedDays:
    """The parts that a phrase gave. Without `within`, it names days that come round again."""

    within: Span | None = None
    months: range | None = None
    day: int | None = None
    weekday: int | None = None
    is_bare: bool = False
    """Its day is a mere number, which is a date only beside a month."""

    def _begins_on(self, day: datetime) -> bool:
        if not self.day and self.weekday is None:
            return day.day == 1 and day.month == (self.months or [0])[0]
        in_month = day.month in (self.months or [day.month])
        return in_month and self.day in (None, day.day) and self.weekday in (None, day.weekday())

    def choices(self, near: datetime) -> list[Span]:
        """In order. `near` is a midnight."""
        window = self.within or Span(near - NEARBY, near + NEARBY)
        if self == NamedDays(window):
            return [window]
        is_day = self.day or self.weekday is not None
        length = UNITS["day"] if is_day else UNITS["month"] * len(self.months or ())
        days = (window.start + DAY * number for number in range((window.end - window.start).days))
        return [Span(day, day + length) for day in filter(self._begins_on, days) if day + length <= window.end]


def count_of(text: str) -> int:
    return 1 if text in ("a", "an") else number_of(text.removeprefix("a "))


def _whole(unit: str, today: datetime, back: int = 0) -> Span:
    """The day, week, month, quarter or year that is so many before this one. A week begins on Monday."""
    if unit == "weekend":
        week = _whole("week", today, back)
        return Span(week.end - 2 * DAY, week.end)
    start = {
        "day": today,
        "week": today - DAY * today.weekday(),
        "month": today.replace(day=1),
        "quarter": today.replace(day=1, month=today.month - (today.month - 1) % 3),
        "year": today.replace(day=1, month=1),
    }[unit]
    return Span(start - UNITS[unit] * back, start - UNITS[unit] * (back - 1))


def _relative(sentence: Sentence, today: datetime) -> Span | None:
    take = partial(sentence.take, in_compound=True)
    if take("(?:the )?day before (?:yesterday|last)"):
        return _whole("day", today, 2)
    if day := take("yesterday|(?:earlier )?today|now"):
        return _whole("day", today, day["phrase"] == "yesterday")
    if before := take(rf"the (?P<unit>{_CALENDAR_UNIT}) before last"):
        return _whole(before["unit"], today, 2)
    if take("(?:the|this|this past|the past) weekend"):
        return _whole("weekend", today, today.weekday() < 5)
    if step := take(rf"(?P<step>last|(?:the )?previous|(?:earlier )?this|the current|the) (?P<unit>{_CALENDAR_UNIT})"):
        return _whole(step["unit"], today, step["step"].endswith(("last", "previous")))
    # "A few days ago" is no one day.
    if ago := take(rf"(?!(?:a )?(?:few|couple))(?P<count>{COUNT}) (?P<unit>day|week|month|year)s? (?:ago|back)"):
        return _whole(ago["unit"], today, count_of(ago["count"]))
    if step := take(rf"(?P<step>last|this past|this) (?P<name>{WEEKDAY}|{MONTH})"):
        month, is_this = NAMES.month(step["name"]), step["step"] == "this"
        if month:
            return _whole("month", today, today.month - month if is_this else (today.month - month - 1) % 12 + 1)
        back = today.weekday() - (NAMES.weekday(step["name"][:3]) or 0)
        return _whole("day", today, back if is_this else (back - 1) % 7 + 1)
    return None


def _in_figures(sentence: Sentence, date_format: str) -> NamedDays | None:
    """A number that no month has is the day, whatever the user's format."""
    start, dots = sentence.position, r"\." if "." in date_format else ""
    figures = sentence.take(
        rf"(?P<iso>{_YEAR}[-/.][01]?[0-9](?P<day>[-/.][0-3]?[0-9])?)|[0-9]{{1,2}}[-/.][0-9]{{1,2}}[-/.]{_YEAR}"
        rf"|[0-9]{{1,2}}[/{dots}][0-9]{{1,2}}(?:[/{dots}][0-9]{{2}}|(?P<yearless>))",
        in_compound=True,
    )
    if not figures:
        return None
    first = "" if figures["iso"] else date_format[0]
    try:
        text = figures["phrase"].replace(".", "/")
        day = parser.parse(text, default=datetime(2000, 1, 1), dayfirst=first == "D", yearfirst=first == "Y")
    except ValueError:
        sentence.position = start
        return None
    if figures["yearless"] is not None:
        return NamedDays(months=range(day.month, day.month + 1), day=day.day)
    return NamedDays(_whole("month" if figures["iso"] and not figures["day"] else "day", day))


def _part(sentence: Sentence, today: datetime, date_format: str) -> NamedDays | None:
    take = partial(sentence.take, in_compound=True)
    if span := _relative(sentence, today):
        return NamedDays(span)
    if days := _in_figures(sentence, date_format):
        return days
    if year := take(rf"(?:the year )?(?P<year>{_YEAR})"):
        return NamedDays(_whole("year", datetime(int(year["year"]), 1, 1)))
    if part := take(rf"(?:the )?(?P<nth>{'|'.join(ORDINALS)}) (?P<of>quarter|half(?= of))|(?P<short>q[1-4]|h[12])"):
        length = 3 if (part["of"] or part["short"])[0] == "q" else 6
        first = (ORDINALS[part["nth"]] if part["nth"] else int(part["short"][1])) * length - length + 1
        return NamedDays(months=range(first, first + length))
    if name := take(rf"(?:the month of )?(?P<name>{MONTH})\.?"):
        month = NAMES.month(name["name"]) or 0
        return NamedDays(months=range(month, month + 1))
    if name := take(WEEKDAY):
        return NamedDays(weekday=NAMES.weekday(name["phrase"][:3]))
    if day := take(r"(?:the )?(?P<day>0?[1-9]|[12][0-9]|3[01])(?P<nth>st|nd|rd|th)?(?![:/.]\d)"):
        return NamedDays(day=int(day["day"]), is_bare=not day["nth"])
    if holiday := take(r"christmas(?: day| eve)?|new year'?s (?:day|eve)"):
        name = holiday["phrase"]
        month, day = (12, 25 - ("eve" in name)) if "christmas" in name else (12, 31) if "eve" in name else (1, 1)
        return NamedDays(months=range(month, month + 1), day=day)
    return None


def named_days(sentence: Sentence, today: datetime, date_format: str) -> NamedDays | None:
    """Each further part narrows it, as in "Monday, 4 May of last year". A part that it already has ends it."""
    days = _part(sentence, today, date_format)
    while days:
        start = sentence.position
        is_listed = bool(sentence.take(","))
        sentence.take("of|in")
        more = _part(sentence, today, date_format)
        parts = ("within", "months", "day", "weekday")
        given = {name: value for name in parts if (value := getattr(more, name, None)) is not None}
        is_repeat = any(getattr(days, name) is not None for name in given)
        if not more or is_repeat or (is_listed and days.within):
            sentence.position = start
            break
        days = replace(days, **given, is_bare=days.is_bare or more.is_bare)
    return days
