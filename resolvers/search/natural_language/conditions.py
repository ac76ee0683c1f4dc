"""The phrases that name tags, types, places and words. Each takes nothing from the sentence when it gives None."""

from collections.abc import Awaitable, Callable

from ....model.filters import Condition, Filter, GeoRange, Operator, all_of, any_value, is_null
from ...access.location import here
from ...core.context import RequestContext
from ..filters import DEFAULT_RADIUS_METRES
from .sentence import QUOTED, WORD, NotUnderstood, Sentence
from .vocabulary import Vocabulary, any_of, mentioning
from .wording import ABOUT, ANYTHING, PROPERTY, TAGGED, WITH, is_keyword

METRES = {"m": 1, "km": 1000, "kilo": 1000, "mi": 1609.344}
MAX_WORDS = 2
NEAR = (
    r"within (?P<far>[0-9]{1,5}(?:\.[0-9]+)?) ?(?P<unit>km|kilo|mi|m)(?:les?|met(?:er|re)s?|et(?:er|re)s?)?"
    r"(?: (?:of|from) (?:here|me))?|(?:from )?(?:(?:near|around|close to) (?:here|me|my location)|nearby|here)"
)
AT = "(?:(?:while|when)(?: i was| we were)? )?(?:in|from|at|near|around)"

_HAVING = "(?:(?:with|having|have|has) )?"
_JUST_TAGGED = rf"(?:{TAGGED})(?=$|,| (?:from|in|since|and|but|yet|at all|(?:with )?(?:any|some)thing(?! but))\b)"
_JOINT = "(?:, )?(?P<word>and|or|nor|&)|,"

Read = Callable[[], Awaitable[Filter | None]]


def is_complete(sentence: Sentence) -> bool:
    """Whether the phrase that was just taken ends here, as "Lisbon" does not in "from Lisbon airport"."""
    word = sentence.sees(WORD)
    return is_keyword(word["phrase"]) if word else not sentence.sees("[-–—/']")


async def whole(sentence: Sentence, read: Read) -> Filter | None:
    start = sentence.position
    if (found := await read()) and is_complete(sentence):
        return found
    sentence.position = start
    return None


class Conditions:
    def __init__(self, sentence: Sentence, vocabulary: Vocabulary) -> None:
        self._sentence, self._vocabulary = sentence, vocabulary

    async def _listed(self, first: Read, further: Read) -> tuple[list[Filter], set[str]]:
        """The items of a list, and the words that join them."""
        sentence, joints = self._sentence, set[str]()
        sentence.take("both|either")
        items = [item] if (item := await whole(sentence, first)) else []
        while items:
            start = sentence.position
            if not ((joint := sentence.take(_JOINT)) and (item := await whole(sentence, further))):
                sentence.position = start
                break
            items.append(item)
            joints |= {"or" if "or" in joint["word"] else "and"} if joint["word"] else set()
        return items, joints

    async def _any_listed(self, read: Read) -> Filter | None:
        items, _ = await self._listed(read, read)
        return any_of(items) if items else None

    async def _known_tag(self) -> Filter | None:
        self._sentence.take("#")
        return await self._vocabulary.named(self._sentence, "tags")

    async def _state(self) -> Filter | None:
        self._sentence.take("the")
        if self._sentence.take("untagged(?: ones)?"):
            return is_null("tags")
        found = await self._known_tag()
        self._sentence.take("ones")
        return found

    async def _any_tag(self) -> Filter | None:
        if known := await self._known_tag():
            return known
        name = self._sentence.take(WORD)
        return any_value("tags", [self._sentence.as_typed(name)]) if name and not is_keyword(name["phrase"]) else None

    async def tags(self, *, is_negated: bool = False, must_exist: bool = False) -> Filter | None:
        """Unless it `must_exist`, a tag that nothing has gives no results."""
        sentence, first = self._sentence, self._known_tag if must_exist else self._any_tag

        async def further() -> Filter | None:
            is_alternative = sentence.text[: sentence.position].lower().endswith("or") or sentence.sees("#")
            return await (first() if is_alternative else self._known_tag())

        async def read() -> Filter | None:
            if sentence.take("marked(?: as)?"):
                items, joints = await self._listed(self._known_tag, self._known_tag)
            elif sentence.take(rf"(?:{TAGGED})(?: with| as)?|{_HAVING}(?:the |a )?(?:tag:|tags?|labels?)|(?=#\w)"):
                items, joints = await self._listed(first, further)
            elif sentence.take(rf"{_HAVING}(?:the|an?)"):
                return await self._known_tag() if sentence.sees(rf"(?:(?:{WORD}) ){{1,2}}tag") else None
            else:
                return None
            # "Not tagged a and b" may mean neither of them, or not both.
            if len(joints) > 1 or (is_negated and len(items) > 1 and "or" not in joints):
                raise NotUnderstood
            return None if not items else any_of(items) if "or" in joints else all_of(*items)

        if found := await whole(sentence, read):
            sentence.take("tag")
        return found

    async def presence(self, is_negated: bool) -> Filter | None:
        """As in "with a title", and after a negation "no tags"."""

        async def read() -> Filter | None:
            having = _HAVING if is_negated else "(?:with|having|have|has) "
            part = self._sentence.take(rf"{having}(?:an? |any )?(?:(?P<title>titles?)|tags?|labels?)|{_JUST_TAGGED}")
            self._sentence.take("at all|(?:with )?(?:any|some)thing")
            return part and is_null("title" if part["title"] else "tags", False)

        return await whole(self._sentence, read)

    async def _type(self) -> Filter | None:
        self._sentence.take("an?|the|my")
        found = await self._vocabulary.named(self._sentence, "type")
        self._sentence.take(ANYTHING)
        return found

    async def types(self) -> Filter | None:
        return await self._any_listed(self._type)

    async def of_type(self) -> Filter | None:
        async def read() -> Filter | None:
            return self._sentence.take("of (?:the )?type|type:") and await self.types()

        return await whole(self._sentence, read)

    async def _place(self) -> Filter | None:
        sentence, vocabulary = self._sentence, self._vocabulary
        sentence.take(AT)
        place = await vocabulary.named(sentence, "city", "country")
        place = place or (sentence.take("the") and await vocabulary.named(sentence, "city", "country"))
        start = sentence.position
        if isinstance(place, Condition) and place.path == "city":
            sentence.take(",")
            if (country := await vocabulary.named(sentence, "country")) and not sentence.sees(_JOINT):
                return all_of(place, country)
            sentence.position = start
        return place

    async def places(self) -> Filter | None:
        async def read() -> Filter | None:
            return self._sentence.take(AT) and await self._any_listed(self._place)

        return await whole(self._sentence, read)

    async def bare_names(self, tags_first: bool, is_negated: bool) -> tuple[str, Filter] | None:
        """What follows "that are" or "except" with no word of its own: types, places, or tags as a `state`."""
        kinds = [("type", self._type), ("state", self._state)]
        for kind, read in (*(reversed(kinds) if tags_first else kinds), *[("place", self._place)] * is_negated):
            start = self._sentence.position
            items, joints = await self._listed(read, read)
            if len(joints) > 1 and kind == "state":
                raise NotUnderstood
            if items:
                return kind, all_of(*items) if kind == "state" and "or" not in joints and not is_negated else any_of(
                    items
                )
            self._sentence.position = start
        return None

    async def words(self, needs_lead: bool) -> Filter | None:
        """The words that a negation leaves out, as in "without eggs or olive oil"."""
        sentence = self._sentence

        async def item() -> Filter | None:
            taken = []
            sentence.take("any|the|my")
            while (word := sentence.sees(WORD)) and (word["phrase"][0] == QUOTED or not is_keyword(word["phrase"])):
                taken.append(sentence.as_typed(word))
                sentence.position = word.end()
            filters = mentioning(" ".join(taken))
            is_clear = len(taken) <= MAX_WORDS and not any(PROPERTY.fullmatch(each.lower()) for each in taken)
            return all_of(*filters) if filters and is_clear else None

        async def read() -> Filter | None:
            lead = sentence.take(rf"(?:{ABOUT}|{WITH})(?: the word)?")
            found = await self._any_listed(item) if lead or not needs_lead else None
            sentence.take("in (?:them|it)")
            return found

        return await whole(sentence, read)


def nearness(ctx: RequestContext, sentence: Sentence) -> Filter | None:
    """Fails if the request has no position."""
    if not (match := sentence.take(NEAR)):
        return None
    centre, metres = here(ctx), float(match["far"] or 0) * METRES[match["unit"] or "m"] or DEFAULT_RADIUS_METRES
    return Condition("coordinates", Operator.WITHIN_GEO_RANGE, GeoRange(centre.latitude, centre.longitude, metres))
