"""The days that an English text speaks of: "7 May 2023", "in June", "yesterday", "two weeks ago"."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta

from dateutil.relativedelta import relativedelta

MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
NUMBERS = {"a": 1, "an": 1, "couple of": 2, "few": 3} | {
    word: number
    for number, word in enumerate("one two three four five six seven eight nine ten".split(), 1)  # noqa: SIM905
}
DAYS_AWAY = {"yesterday": -1, "last night": -1, "today": 0, "tonight": 0, "this morning": 0, "tomorrow": 1}
STEPS = {"last": -1, "past": -1, "this past": -1, "this": 0, "next": 1}
YEARS_BACK = 10

_MONTH = rf"(?:{'|'.join(MONTHS)}|(?:jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec)\.?(?= \d))"
_DAY = r"[0-3]?\d(?=(?:st|nd|rd|th)?\b)"
_YEAR = r"(?:19|20)\d\d"
_MENTION = re.compile(
    rf"""\b(?:
      (?P<iso>{_YEAR}-\d\d-\d\d)
    | (?:(?P<lead>in|of|during|since|last|early|late|mid)[ -])?
      (?:(?P<day>{_DAY})(?:st|nd|rd|th)?[ ](?:of[ ])?)? (?P<month>{_MONTH.replace(" ", "[ ]")})
      (?:[ ](?P<day_after>{_DAY})(?:st|nd|rd|th)?)? (?:(?:,[ ]?|[ ]|[ ]of[ ])(?P<year>{_YEAR}))?
    | (?P<whole_year>{_YEAR})
    | (?P<near>{"|".join(DAYS_AWAY).replace(" ", "[ ]")})
    | (?P<step>last|this[ ]past|past|this|next)[ ](?P<period>weekend|week|month|year|{"|".join(WEEKDAYS)})
      (?![ ]of\b)
    | (?P<count>\d{{1,3}}|{"|".join(NUMBERS).replace(" ", "[ ]")})[ ](?P<unit>day|week|month|year)s?[ ]ago
    )\b""",
    re.VERBOSE,
)


@dataclass(frozen=True, slots=True)
class DateRange:
    first: date
    last: date

    def gap(self, other: "DateRange") -> int:
        """The days between the two, or 0 if they overlap."""
        return max(0, (other.first - self.last).days, (self.first - other.last).days)


def _whole(unit: str, day: date, steps: int = 0) -> DateRange:
    """The day, week, month or year that is so many steps from the one that holds that day."""
    start, length = {
        "day": (day, relativedelta(days=1)),
        "week": (day - timedelta(day.weekday()), relativedelta(weeks=1)),
        "month": (day.replace(day=1), relativedelta(months=1)),
        "year": (day.replace(month=1, day=1), relativedelta(years=1)),
    }[unit]
    return DateRange(start + length * steps, start + length * (steps + 1) - timedelta(1))


def _calendar_days(match: re.Match[str], today: date) -> Iterator[DateRange]:
    day = match["day"] or match["day_after"]
    if not (day or match["year"] or match["lead"]):
        return  # "May", "March" and "April" are other words too.
    month = [name[:3] for name in MONTHS].index(match["month"][:3]) + 1
    years = range(today.year - YEARS_BACK, today.year + 1)
    if match["year"]:
        years = [int(match["year"])]
    elif match["lead"] == "last":
        years = [today.year - (month >= today.month)]
    for year in years:
        with suppress(ValueError):
            yield _whole("day" if day else "month", date(year, month, int(day or 1)))


def _stepped(period: str, step: int, today: date) -> DateRange:
    if period != "weekend" and period not in WEEKDAYS:
        return _whole(period, today, step)
    ahead = WEEKDAYS.index("sunday" if period == "weekend" else period) - today.weekday()
    day = today + timedelta({-1: ahead % 7 - 7, 0: ahead, 1: ahead % 7 or 7}[step])
    return DateRange(day - timedelta(period == "weekend"), day)


def _days(match: re.Match[str], today: date) -> list[DateRange]:
    if match["iso"]:
        return [_whole("day", date.fromisoformat(match["iso"]))]
    if match["month"]:
        return list(_calendar_days(match, today))
    if match["whole_year"]:
        return [_whole("year", date(int(match["whole_year"]), 1, 1))]
    if match["near"]:
        return [_whole("day", today, DAYS_AWAY[match["near"]])]
    if match["step"]:
        return [_stepped(match["period"], STEPS[match["step"]], today)]
    return [_whole(match["unit"], today, -(NUMBERS.get(match["count"]) or int(match["count"])))]


def mentions(text: str, today: date) -> Iterator[tuple[re.Match[str], list[DateRange]]]:
    """Each date phrase of a text that is in lower case with single spaces."""
    for match in _MENTION.finditer(text):
        with suppress(ValueError, OverflowError):  # No such day, as with 31 June.
            if days := _days(match, today):
                yield match, days


def days_named(text: str, today: date) -> list[DateRange]:
    """`today` is when the text was written. A month without a year is that month of each recent year."""
    named = (each for _, days in mentions(" ".join(text.lower().split()), today) for each in days)
    return list(dict.fromkeys(named))
