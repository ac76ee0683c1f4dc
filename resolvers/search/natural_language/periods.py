"""When the memories were saved: "in March", "since Monday", "December 20-25", "older than a year"."""

from dataclasses import dataclass, replace
from datetime import UTC, datetime, time, timedelta
from zoneinfo import ZoneInfo

from ....model.filters import Condition, Filter, Operator, all_of
from .days import COUNT, UNITS, NamedDays, Span, count_of, named_days
from .sentence import NotUnderstood, Sentence
from .vocabulary import any_of
from .wording import NUMBER

MONTH = timedelta(days=31)
HOURS = {"morning": (0, 12), "afternoon": (12, 18), "evening": (17, 24), "night": (17, 30)}

_UNIT = "|".join(UNITS)
_LENGTH = rf"(?P<count>{COUNT}) (?P<unit>{_UNIT})s?"
_BEFORE = "before|prior to|earlier than|older than"
_AFTER = "after|later than|newer than|more recent than"
_UNTIL = "until|till|up (?:to|until|through)|through|(?:on|in) or before"
_SINCE = "since|starting(?: from| on| in)?|(?:on|in) or after"
_TO = "to|until|till|through|thru|up to|[-–—]"


@dataclass(frozen=True, slots=True)
class Period:
    """Any of some spans. An open end is `datetime.min` or `datetime.max`."""

    spans: tuple[Span, ...]
    years: frozenset[int]
    """Those of the days that were named."""
    is_guessed: bool = False
    """Whether a year was not said, so that the latest one was taken."""
    named: NamedDays | None = None

    def overlaps(self, other: "Period") -> bool:
        return any(one.start < two.end and two.start < one.end for one in self.spans for two in other.spans)

    def agrees_with(self, other: "Period") -> bool:
        """In "2024 except March", the latest March is not the one that is meant."""
        return not (self.is_guessed or other.is_guessed) or len(self.years | other.years) == 1


def _period(span: Span, is_guessed: bool = False) -> Period:
    return Period((span,), frozenset([span.start.year]), is_guessed)


def _reaching(period: Period, start: datetime = datetime.min, end: datetime = datetime.max) -> Period:
    return replace(period, spans=(Span(start, end),))


class Calendar:
    """Reads periods on the user's clock. Each method takes nothing from the sentence when it gives None."""

    def __init__(self, now: datetime, zone: ZoneInfo, date_format: str) -> None:
        self._zone, self._date_format = zone, date_format
        self.now = now.astimezone(zone).replace(tzinfo=None)
        self._today = datetime.combine(self.now, time())

    def filter(self, period: Period) -> Filter:
        def of(span: Span) -> Filter:
            bounds = ((Operator.GREATER_THAN_EQUAL, span.start), (Operator.LESS_THAN, span.end))
            closed = ((how, at) for how, at in bounds if datetime.min < at < datetime.max)
            return all_of(
                *(Condition("created_at", how, at.replace(tzinfo=self._zone).astimezone(UTC)) for how, at in closed)
            )

        return any_of([of(span) for span in period.spans])

    def period(self, sentence: Sentence) -> Period | None:
        start = sentence.position
        for read in (self._age, self._bound, self._spans):
            if (period := read(sentence)) and all(span.start <= self.now for span in period.spans):
                return period
            sentence.position = start
        return None

    def _ago(self, count: str, unit: str) -> datetime:
        if (length := UNITS[unit] * count_of(count)).years > 200:
            raise NotUnderstood
        return self.now - length

    def _since_ago(self, count: str, unit: str) -> datetime:
        """Days are counted whole."""
        moment = self._ago(count, unit)
        return moment if unit in ("minute", "hour") else datetime.combine(moment, time())

    def _age(self, sentence: Sentence) -> Period | None:
        sentence.take("from")
        age = sentence.take(rf"(?P<how>older|newer|younger|more recent) than {_LENGTH}(?: ago| old)?")
        age = age or sentence.take(rf"(?P<how>more than|over|at least|less than|under|at most) {_LENGTH} (?:ago|old)")
        if not age:
            return None
        moment = self._ago(age["count"], age["unit"])
        is_older = age["how"] in ("older", "more than", "over", "at least")
        return _reaching(_period(Span(moment, moment)), **{"end" if is_older else "start": moment})

    def _bound(self, sentence: Sentence) -> Period | None:
        sentence.take("from")
        how = sentence.take(rf"(?P<until>{_UNTIL})|(?P<since>{_SINCE})|(?P<before>{_BEFORE})|{_AFTER}")
        if not how:
            return None
        edge = sentence.take("the (?:(?P<start>start|beginning)|end) of")
        if ago := sentence.take(rf"{_LENGTH} ago"):
            moment = self._since_ago(ago["count"], ago["unit"])
            period = _period(Span(moment, moment))
        elif not (period := self._single(sentence)):
            return None
        [span] = period.spans
        if how["since"] and period.named == NamedDays(weekday=self._today.weekday()):  # "Since Monday", on a Monday.
            span = Span(span.start - UNITS["week"], span.end - UNITS["week"])
        at = span.start if (edge["start"] if edge else how["since"] or how["before"]) else span.end
        return _reaching(period, **{"end" if how["until"] or how["before"] else "start": at})

    def _spans(self, sentence: Sentence) -> Period | None:
        lead = sentence.take("(?:from |dated )?(?:between|within|during)|from|in|on|over|of|dated")
        start, word = sentence.position, lead["phrase"].split()[-1] if lead else ""
        if span := self._range(sentence, f"and|{_TO}" if word == "between" else _TO):
            return span
        sentence.position = start
        if word == "between" or not (period := self._single(sentence)):
            return None
        [span] = period.spans
        if word == "on" and span.end - span.start > timedelta(days=2):  # "Notes on 1984" has a topic.
            return None
        if sentence.take(r"onwards?|on(?=$|,)|(?:or|and) (?:later|after|newer)(?=$|,)"):
            return _reaching(period, start=span.start)
        if sentence.take(r"(?:or|and) (?:earlier|before|older)(?=$|,)"):
            return _reaching(period, end=span.end)
        return self._listed(sentence, period)

    def _listed(self, sentence: Sentence, period: Period) -> Period:
        start = sentence.position
        if not (sentence.take("(?:, )?(?:or|and|nor)(?: from| in| on)?|,") and (other := self._single(sentence))):
            sentence.position = start
            return period
        others = self._listed(sentence, self._beside(other, period))
        period = self._beside(period, others)
        if not period.agrees_with(others):
            raise NotUnderstood
        return Period(
            period.spans + others.spans,
            period.years | others.years,
            period.is_guessed or others.is_guessed,
            period.named,
        )

    def _beside(self, period: Period, neighbour: Period) -> Period:
        """A list says its month or its year once: "March 3rd or 5th", "March and April 2025"."""
        days, other = period.named, neighbour.named
        if not days or days.within or not (days.day or days.months) or not other or not other.months:
            return period
        days = replace(days, months=days.months or other.months, within=other.within)
        if not (span := self._latest(days)):
            raise NotUnderstood
        return replace(_period(span, is_guessed=not days.within), named=days)

    def _single(self, sentence: Sentence) -> Period | None:
        rolling = rf"(?:the |this )?(?:last|past|previous) (?P<count>{NUMBER})|(?:the |this )?past|the last"
        if past := sentence.take(rf"(?:{rolling}) (?P<unit>{_UNIT})s?|(?P<hour>last hour)", in_compound=True):
            return _period(Span(self._since_ago(past["count"] or "a", past["unit"] or "hour"), datetime.max))
        if part := sentence.take(rf"this (?P<part>{'|'.join(HOURS)})|tonight|(?P<last>last night)", in_compound=True):
            return _period(_hours(self._today - timedelta(days=bool(part["last"])), part["part"] or "night"))
        days = named_days(sentence, self._today, self._date_format)
        if not days or not (span := self._latest(days)):
            return None
        if part := span.end - span.start == timedelta(days=1) and sentence.take("|".join(HOURS)):
            span = _hours(span.start, part["phrase"])
        return replace(_period(span, is_guessed=not days.within), named=None if part else days)

    def _latest(self, days: NamedDays) -> Span | None:
        choices = days.choices(self._today)
        is_unclear = (days.is_bare and not days.months) or (days.months and days.weekday is not None and not days.day)
        if is_unclear or (days.within and len(choices) > 1):
            return None
        return next((each for each in reversed(choices) if each.start <= self.now), None)

    def _range(self, sentence: Sentence, joint: str) -> Period | None:
        """An end takes what it leaves unsaid from the other: it is the latest start, and the first end after that."""
        first = named_days(sentence, self._today, self._date_format)
        last = first and sentence.take(joint) and named_days(sentence, self._today, self._date_format)
        if not first or not last or ((first.is_bare or last.is_bare) and not (first.months or last.months)):
            return None
        known = first.within or last.within
        near = known.start + timedelta(days=(known.end - known.start).days // 2) if known else self._today
        starts, ends = first.choices(near), last.choices(near)
        if not first.within and not first.months and last.months:  # The month of "20-25 December" is said once.
            starts = [each for each in starts if any(timedelta() <= end.start - each.start < MONTH for end in ends)]
        for start in reversed(starts):
            end = next((each for each in ends if each.start >= start.start and each.end >= start.end), None)
            if end and start.start <= self.now:
                return Period((Span(start.start, end.end),), frozenset([start.start.year, end.start.year]), not known)
        return None


def _hours(day: datetime, part: str) -> Span:
    return Span(*(day + timedelta(hours=hour) for hour in HOURS[part]))
