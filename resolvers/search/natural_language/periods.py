"""The periods that a question names, in the user's calendar: "last March", "since 3/4/2025", "the past ten days"."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from dateutil.relativedelta import relativedelta

from ....model.errors import BadInput, quoted
from ....model.filters import Condition, Filter, Operator, all_of
from ..dates import MONTHS, NUMBERS, DateRange, days_named, mentions
from .sentence import TAKEN, Sentence

NUMBER_WORDS = {word: number for word, number in NUMBERS.items() if word not in ("a", "an")}
NUMBER_WORDS |= {"eleven": 11, "twelve": 12, "fifteen": 15, "twenty": 20, "thirty": 30, "fifty": 50}
NUMBER = rf"[1-9][0-9]{{0,2}}|{'|'.join(NUMBER_WORDS)}"
DAY = timedelta(days=1)

_NUMERIC = re.compile(r"(?<![\w./-])([0-9]{1,4})([-/.])([0-9]{1,2})\2([0-9]{1,4})(?![\w/-]|\.\d)")
_ROLLING = re.compile(
    rf"\b(?:(?:the )?(?:last|past) (?P<count>{NUMBER}) |(?:the |this )?past |the last )"
    r"(?P<unit>hour|day|week|month|year)s?\b(?! of\b)"
)
_LEADS = "from|between|before|after|until|till|and|to|through|this"
_BARE_MONTH = re.compile(rf"\b(?:{_LEADS}) ({'|'.join(MONTHS)})\b")
_RELATION = "between|from|since|before|after|until|till|up to|in|on|during|over|within|of"
_JOINT = re.compile(r" ?(?:and|to|until|till|through|-|–) ?")


def number_of(text: str) -> int:
    return NUMBER_WORDS.get(text) or int(text)


@dataclass(frozen=True, slots=True)
class Period:
    """A phrase, and the days that it may mean: several if it has no year, and none if it is no date."""

    start: int
    end: int
    choices: list[DateRange]
    relation: str = ""
    hours: int = 0

    def days(self, latest: date) -> DateRange | None:
        """The last choice that has begun by that day."""
        return max((each for each in self.choices if each.first <= latest), key=lambda each: each.first, default=None)


def _numeric(match: re.Match[str], date_format: str) -> list[DateRange]:
    order = "YMD" if len(match[1]) == 4 else "".join(dict.fromkeys(re.findall("[YMD]", date_format)))
    parts = dict(zip(order, map(int, match.group(1, 3, 4)), strict=True))
    try:
        day = date(parts["Y"] + 2000 * (parts["Y"] < 100), parts["M"], parts["D"])
    except ValueError:
        return []
    return [DateRange(day, day)] if 1900 <= day.year < 3000 else []


def _phrases(text: str, today: date, date_format: str) -> Iterator[Period]:
    """Of two that overlap, the one that comes first here is meant."""
    for match in _NUMERIC.finditer(text):
        yield Period(*match.span(), _numeric(match, date_format))
    for match in _ROLLING.finditer(text):
        count = number_of(match["count"] or "1")
        first = today - relativedelta(**{f"{match['unit']}s": count})  # pyright: ignore[reportArgumentType]
        is_hours = match["unit"] == "hour"
        yield Period(*match.span(), [DateRange(today if is_hours else first, today)], hours=count * is_hours)
    for match, choices in mentions(text, today):
        yield Period(*match.span(), choices, "since" * match[0].startswith("since "))
    for match in _BARE_MONTH.finditer(text):
        start = match.start(0 if match[0].startswith("this ") else 1)
        yield Period(start, match.end(), days_named(f"in {match[1]}", today))


def _whole_phrases(text: str, today: date, date_format: str) -> list[Period]:
    """In order, with "March last year" as one."""
    apart: list[Period] = []
    for each in _phrases(text, today, date_format):
        if all(each.end <= other.start or other.end <= each.start for other in apart):
            apart.append(each)
    whole: list[Period] = []
    for each in sorted(apart, key=lambda each: each.start):
        if whole and text[whole[-1].end : each.start] in (" ", " of ") and each.choices:
            within = [days for days in whole[-1].choices if not days.gap(each.choices[-1])]
            whole[-1] = replace(whole[-1], end=each.end, choices=within)
        else:
            whole.append(each)
    return whole


def periods_in(sentence: Sentence, today: date, date_format: str) -> list[Period]:
    """In order, each with the word before it that says how it bounds, and with "from X to Y" as one."""
    periods: list[Period] = []
    for each in _whole_phrases(sentence.open, today, date_format):
        opened = periods[-1] if periods and periods[-1].relation in ("between", "from") else None
        if opened and _JOINT.fullmatch(sentence.open, opened.end, each.start):
            last = each.days(today) or next(iter(each.choices), None)
            first = last and opened.days(last.last)
            periods[-1] = Period(
                opened.start, each.end, [DateRange(first.first, last.last)] if first and last else [], "in"
            )
        elif lead := sentence.follows(rf"({_RELATION})(?: the)?", each.start):
            periods.append(replace(each, start=lead.start(), relation=lead[1]))
        else:
            periods.append(each)
    return periods


def take_period(sentence: Sentence, period: Period) -> None:
    sentence.take(period.start, period.end + 2 * sentence.open.startswith("'s", period.end))
    if joint := re.search(rf"{TAKEN} (?:and|or) $", sentence.open[: period.start]):
        sentence.take(*joint.span())


def made_in(sentence: Sentence, period: Period, now: datetime, zone: ZoneInfo, date_format: str) -> Filter:
    """A day runs from midnight to midnight where the user is."""
    if period.hours:
        return Condition("created_at", Operator.GREATER_THAN_EQUAL, now - timedelta(hours=period.hours))
    if not (days := period.days(now.astimezone(zone).date()) or next(iter(period.choices), None)):
        phrase = quoted(sentence.text[period.start : period.end])
        raise BadInput(f"{phrase} names no days. Your dates are read as {date_format}; 2025-03-01 always works.")
    start, end = {
        "since": (days.first, None),
        "after": (days.last + DAY, None),
        "before": (None, days.first),
        **dict.fromkeys(("until", "till", "up to"), (None, days.last + DAY)),
    }.get(period.relation, (days.first, days.last + DAY))
    bounds = ((Operator.GREATER_THAN_EQUAL, start), (Operator.LESS_THAN, end))
    return all_of(
        *(
            Condition("created_at", how, datetime.combine(day, time(), zone).astimezone(UTC))
            for how, day in bounds
            if day
        )
    )
