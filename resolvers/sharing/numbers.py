"""Writes each number of a text in one way, so that 90k, 90,000 and ninety thousand compare equal."""

import re
from decimal import Decimal

from text_to_num import alpha2digit

SCALES = {"k": 10**3, "grand": 10**3, "1000": 10**3, "m": 10**6, "mn": 10**6, "1000000": 10**6}
SCALES |= {"bn": 10**9, "1000000000": 10**9}
FRACTIONS = {"half a": "0.5", "quarter of a": "0.25", "and a half": ".5"}
MAX_DIGITS = 20

_FRACTION = re.compile(r"(?:\b(?:an? )?(half a|quarter of a)|(?<=\d) (and a half))(?= 1000)", re.I)
_THOUSANDS = re.compile(r"(?<![\d.,])[1-9]\d{0,2}([,.'’ \u00a0\u202f])\d{3}(?:\1\d{3})*(?!\d)")
_SCALED = re.compile(r"(?<![\d.,])(\d{1,6}(?:[.,]\d{1,6})?)(?:\s?(k|grand|m|mn|bn)|\s(10{3}|10{6}|10{9}))\b", re.I)
_NO_CENTS = re.compile(r"(?<=\d)[.,]00\b")
_ORDINAL = re.compile(r"(?<=\d)(?:st|nd|rd|th)\b")
_IN_GROUPS = re.compile(r"(?<!\d)\d++(?:[ ,-]{1,2}\d+)+")
_DIGIT_WORDS = re.compile(r"\b(?:(?:zero|oh|one|two|three|four|five|six|seven|eight|nine)\b[ ,-]{0,2}){3,}", re.I)


def _scaled(match: re.Match[str]) -> str:
    value = Decimal(match[1].replace(",", ".")) * SCALES[(match[2] or match[3]).lower()]
    return f"{value.normalize():f}"


def in_digits(text: str) -> str:
    """Number words are read in English alone."""
    text = _DIGIT_WORDS.sub(lambda match: match[0].lower().replace("-", " ").replace("oh", "zero"), text)
    text = _THOUSANDS.sub(lambda match: match[0].replace(match[1], ""), text)
    # The 0 has release 3 read "two" as well. Release 2, the last for Intel Macs, does so by itself and ignores it.
    text = _ORDINAL.sub("", alpha2digit(text, "en", 0))
    text = _FRACTION.sub(lambda match: FRACTIONS[(match[1] or match[2]).lower()], text)
    return _SCALED.sub(_scaled, _NO_CENTS.sub("", text)).replace("%", " percent")


def joined_groups(text: str) -> list[str]:
    """Each code or telephone number that is written in groups, as one run of digits."""
    return [re.sub(r"\D", "", groups) for groups in _IN_GROUPS.findall(text)]


def pieces_of(digits: str) -> list[str]:
    """The search terms that a number may have been stored under: 94,000 is found by `94` and `000`."""
    short = digits[:MAX_DIGITS]
    groups = [short[start : start + size] for size in (2, 3, 4) for start in range(len(short) - size + 1)]
    scaled = [f"{digits[:-3]}k", "thousand" if len(digits) < 7 else "million", *digits.rstrip("0")[:3]]
    return [digits, *groups, *(scaled if digits.endswith("00") else [])]
