"""The clauses of a request for stored things. Every word must belong to one, or no filter is made at all."""

import re
from dataclasses import dataclass, replace

from ....model.filters import Filter, Not, Or, all_of
from ...core.context import RequestContext
from .conditions import Conditions, is_complete, nearness
from .periods import Calendar, Period
from .sentence import NotUnderstood, Sentence
from .subject import OLDEST, Subject, order_of
from .topics import Topic, read_topic
from .vocabulary import Vocabulary
from .wording import EVERYTHING, EXCEPT, I_SAVED, NOT, SAVED, WITHOUT

# "Events in June" take place then, and "people from Spain" are Spanish, whenever and wherever they were saved.
SCHEDULED_TYPES = frozenset({"event", "appointment", "meeting", "reminder", "trip", "birthday", "deadline"})
PERSON_TYPES = frozenset({"person", "contact"})

_BEING = "are|is|were|was|that's"
_FILLER = (
    r"(?:do|did) (?:i|we) (?:still )?have|(?:are|were|is) there|have i got|(?:did|have) i(?= not| never)"
    r"|i(?: have|'ve)(?: got| had)|i have|that|which|i've|i|we"
    r"|(?:(?:have|has|had) )?been|have(?= no| never| neither| not)|(?:do|does|did)(?= not)|still|also|ever|yet"
    r"|so far|in total|altogether|please|(?:the )?ones|those|them|all|any(?:thing)?(?! tag)"
)
_NOT_THERE = r"(?:(?:from|in) )?(?:(?:any|every|some)where (?:else )?(?:but|except|other than)|outside(?: of)?)"
_SORTING = (
    rf"(?:(?:sorted|ordered)(?: by date)?,? )?(?:with the )?(?P<first>newest|latest|most recent|{OLDEST}) first"
    r"|(?:sorted |ordered )?(?:by date|by (?P<by>newest|oldest))"
    r"|(?:sorted |ordered )?(?:from )?(?P<start>newest|oldest) to (?:newest|oldest)"
    r"|(?:in )?(?P<forward>chronological order|chronologically)|(?:most )?recently|lately"
)


@dataclass(frozen=True, slots=True)
class Clause:
    kind: str
    filter: Filter
    period: Period | None = None
    is_negated: bool = False


class RequestReader:
    def __init__(
        self, ctx: RequestContext, sentence: Sentence, vocabulary: Vocabulary, calendar: Calendar, subject: Subject
    ) -> None:
        self._ctx, self._sentence, self._vocabulary, self._calendar = ctx, sentence, vocabulary, calendar
        self._conditions = Conditions(sentence, vocabulary)
        self._types = {each.lower() for each in subject.types}
        self._said_saved = bool(re.search(rf"\b(?:did|have) i {SAVED}", sentence.text[: sentence.position].lower()))
        self.subject = replace(subject)
        self.topic: Topic | None = None
        self.clauses = [Clause("time", calendar.filter(subject.period), subject.period)] if subject.period else []

    def _take_fillers(self) -> set[str]:
        """Says which were there of `saved`, `being` and `joint`."""
        # Notes are made by writing them, and recipes by cooking.
        made = "|made|make|took|take|taken" * bool(re.match("note|memor|entr|todo", self.subject.noun))
        pattern = rf"(?P<saved>{I_SAVED}|{SAVED}{made})(?<!note)|{_FILLER}|(?P<being>{_BEING})|(?P<joint>and|but|[,;])"
        found = set[str]()
        while filler := self._sentence.take(rf"(?P<noted>(?:did )?i note(?: down)?)|{pattern}"):
            found |= {name for name, text in filler.groupdict().items() if text}
        self._said_saved |= not found.isdisjoint(["saved", "noted"])
        return found

    def _time(self) -> Clause | None:
        sentence, start = self._sentence, self._sentence.position
        is_of_saving = self._said_saved or sentence.sees("from|since|older|newer")
        if (period := self._calendar.period(sentence)) and is_complete(sentence):
            is_of_state = self.clauses and self.clauses[-1].kind == "state"  # As in "todos that were done last week".
            if (is_of_state or self._types & SCHEDULED_TYPES) and not is_of_saving:
                raise NotUnderstood
            return Clause("time", self._calendar.filter(period), period)
        sentence.position = start
        return None

    async def _condition(self, *, is_negated: bool, is_bare: bool) -> Clause | None:
        """`is_bare` says that a name may stand alone here."""
        conditions = self._conditions
        if found := await conditions.tags(is_negated=is_negated) or await conditions.presence(is_negated):
            return Clause("tags", found)
        if found := await conditions.of_type():
            return Clause("type", found)
        if clause := self._time():
            return clause
        if found := nearness(self._ctx, self._sentence) or await conditions.places():
            if self._types & PERSON_TYPES and not self._said_saved:
                raise NotUnderstood
            return Clause("place", found)
        tags_first = bool(self._types or (self.clauses and self.clauses[-1].kind in ("tags", "state")))
        named = await conditions.bare_names(tags_first, is_negated) if is_bare else None
        return named and Clause(*named)

    async def _negated(self, *, is_exception: bool, is_lack: bool = False) -> Clause:
        """What follows "not", or "except", or, if it `is_lack`, "without"."""
        self._take_fillers()
        clause = await self._condition(is_negated=True, is_bare=not is_lack)
        if not clause and not self._types and (types := await self._conditions.types()):  # As in "no recipes".
            clause = Clause("type", types)
        if not clause and (words := await self._conditions.words(needs_lead=not is_lack)):
            clause = Clause("words", words)
        if not clause:
            raise NotUnderstood
        if is_exception and (narrower := await self._exception(clause)):
            clause = Clause("several", all_of(clause.filter, narrower))
        return replace(clause, filter=Not(clause.filter), is_negated=True)

    async def _exception(self, first: Clause) -> Filter | None:
        """The rest of "except recipes from Lisbon", which leaves out only what is both."""
        start = self._sentence.position
        if first.kind == "type" and "joint" not in self._take_fillers():
            more = await self._condition(is_negated=True, is_bare=False)
            if found := more.filter if more else await self._conditions.words(needs_lead=True):
                return found
        self._sentence.position = start
        return None

    def _add(self, clause: Clause) -> None:
        for earlier in self.clauses:
            are_wanted = not (clause.is_negated or earlier.is_negated)
            if clause.period and earlier.period:
                if not clause.period.agrees_with(earlier.period) or not clause.period.overlaps(earlier.period):
                    raise NotUnderstood
            elif are_wanted and clause.kind == earlier.kind == "place":
                raise NotUnderstood
        if clause.kind == "type" and self._types and not clause.is_negated:
            raise NotUnderstood
        self.clauses.append(clause)

    async def _alternative(self, start: int) -> None:
        """What "or" joins is clear only between the request's two conditions."""
        self._take_fillers()
        other = await self._condition(is_negated=False, is_bare=False)
        if not other or self.topic or len(self.clauses) != 1 or self.clauses[0].is_negated or self._sentence.rest:
            self._sentence.position = start
            raise NotUnderstood
        self.clauses = [Clause("several", Or((self.clauses[0].filter, other.filter)))]

    def _take_order(self) -> bool:
        if sorting := self._sentence.take(_SORTING):
            said = sorting["first"] or sorting["by"] or sorting["start"] or ("oldest" if sorting["forward"] else "")
            self.subject.order = order_of(said) if said else self.subject.order or "newest"
        elif self._said_saved and (sorting := self._sentence.take("(?:first|last)$")):
            self.subject.order, self.subject.limit = order_of(sorting["phrase"]), self.subject.limit or 1
        return bool(sorting)

    async def read(self) -> None:
        sentence, open_negation = self._sentence, None
        negations = rf"(?P<but>{_NOT_THERE}|{EXCEPT})|(?P<without>{WITHOUT})|(?:from|in|tagged) neither|{NOT}"
        if re.fullmatch(EVERYTHING, self.subject.noun) and sentence.sees(f"but(?! (?:{negations}|only)\\b)"):
            sentence.take("but")
            self._add(await self._negated(is_exception=True))
            open_negation = "but"
        while True:
            between = self._take_fillers()
            if not sentence.rest:
                return
            if self._take_order():
                continue
            if negation := sentence.take(negations):
                # A second negation is beside the first only if a word says so. "Except those not…" is within it.
                if open_negation == "but" and "joint" not in between:
                    raise NotUnderstood
                clause = await self._negated(is_exception=bool(negation["but"]), is_lack=bool(negation["without"]))
                self._add(clause)
                open_negation = "but" if negation["but"] else clause.kind
                continue
            start = sentence.position
            if sentence.take("or"):
                await self._alternative(start)
            elif clause := await self._condition(is_negated=False, is_bare="being" in between):
                # "Not from Lisbon in 2025" and "except those tagged a from 2025" may negate one thing or both.
                is_within = open_negation in ("but", "place", "time", "type") and "joint" not in between
                if is_within and (open_negation == "but" or not between):
                    sentence.position = start
                    raise NotUnderstood
                self._add(clause)
            elif self.topic or open_negation == "but":
                raise NotUnderstood
            else:
                is_dated = any(each.period for each in self.clauses)
                self.topic = await read_topic(sentence, self._vocabulary, self._calendar, is_dated)
                if not self.topic:
                    raise NotUnderstood
            open_negation = None
