"""The words that hold a request together, as patterns."""

import re

from ....model.terms import FUNCTION_WORDS

_COUNTED = "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen"
NUMBERS = {word: number for number, word in enumerate(_COUNTED.split(), 1)}
NUMBERS |= {"twenty": 20, "thirty": 30, "forty": 40, "fifty": 50, "sixty": 60, "ninety": 90}
NUMBERS |= {"couple of": 2, "couple": 2, "few": 3}
NUMBER = rf"[1-9][0-9]{{0,2}}|{'|'.join(NUMBERS)}"

ANYTHING = "memor(?:y|ies)|things?|entr(?:y|ies)|items?"
EVERYTHING = "everything|anything|stuff"
SAVED = (
    r"(?:saved?|stored?|noted?|recorded|record|remember(?:ed)?|logged|log|add(?:ed)?|created?|captured?"
    r"|bookmark(?:ed)?|wr(?:ote|ite|itten)|jot(?:ted)?)(?: down)?"
)
I_SAVED = rf"(?:(?:did|have|had) (?:i|we)|(?:i|we)(?:'ve| have| had)?)(?: ever| just)? {SAVED}"

NOT = r"not|never|neither|(?:are|is|was|were|do|did|does|have|has)n'?t"
WITHOUT = "without|(?:with|containing|using) (?:neither|no)|no|lacking|missing"
EXCEPT = (
    "except(?: for)?|excluding|not (?:counting|including)|other than|apart from|aside from|besides|outside(?: of)?"
    "|minus"
)
ABOUT = r"about|regarding|concerning|(?:related|relating) to|mention(?:s|ing)?"
WITH = r"with|contain(?:s|ing)?|includ(?:es?|ing)|us(?:es?|ing)|have|has|having"
TAGGED = "tagged|label+ed"

MONTH = (
    r"jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?"
    r"|nov(?:ember)?|dec(?:ember)?"
)
WEEKDAY = r"mon(?:day)?|tue(?:s|sday)?|wed(?:nesday)?|thu(?:rs?|rsday)?|fri(?:day)?|sat(?:urday)?|sun(?:day)?"
# A topic that has one of these may be the rest of a time phrase.
TIME = re.compile(
    rf"{MONTH}|(?:mon|tues|wednes|thurs|fri|satur|sun)days?|today|tonight|yesterday|tomorrow|ago|noon|midnight"
    r"|(?:minute|hour|day|night|morning|afternoon|evening|week|weekend|weekday|fortnight|month|quarter|year|decade)s?"
    r"|spring|summer|autumn|winter|recently|lately|last|next|past|\d+(?:[ap]m|st|nd|rd|th)|\d{4}s?|\d+[-/.:][\d/.:-]+"
)
# These can turn round or widen a filter that was read beside them.
TURNING = re.compile(
    rf"{NOT}|\w+n't|no|non|nor|none|nothing|without|but|except|exclud\w*|other|others|else|elsewhere|outside|besides"
    r"|apart|aside|minus|unless|instead|rather|than|only|either|plus|also|ignor(?:e|ing)|skip(?:ping)?|omit(?:ting)?"
    r"|most|least|more|less|fewer"
)
# A memory "without a location" is not one that lacks that word.
PROPERTY = re.compile(
    r"(?:location|place|city|country|date|deadline|due|link|url|reference|relationship|attachment|photo|picture|image"
    r"|file|summary|content|text|word|type|category|template|reminder|trust|weight|importance|priority|confidence)s?"
)
# These begin a clause, so a name or a date that stands before one is complete.
_CLAUSES = re.compile(
    rf"{SAVED}|{ABOUT}|{WITH}|{TAGGED}|{EXCEPT}|{WITHOUT}|tags?|since|until|till|through|up|prior|between|within|over"
    r"|near|nearby|around|here|older|newer|oldest|newest|latest|earliest|earlier|later|first|sorted|ordered|please"
    r"|something|anything|ever|dated|made|taken|marked|i've|we've|that's"
)


def number_of(text: str) -> int:
    return NUMBERS.get(text) or int(text)


def is_keyword(word: str) -> bool:
    """Whether it has a part in the grammar, and so is not taken for a name that no memory has."""
    return word in FUNCTION_WORDS or any(each.fullmatch(word) for each in (_CLAUSES, TURNING, TIME))
