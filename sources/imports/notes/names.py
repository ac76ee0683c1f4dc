"""What a note's file name says: its title, its day, and Notion's id for it."""

import re
import unicodedata
from pathlib import PurePosixPath
from urllib.parse import unquote

from ..entry import ReadOptions
from ..typed import AmbiguousDate, typed_time

NOTION_ID = re.compile(r"(?:^| )([0-9a-f]{32})$")
YEAR_FIRST = re.compile(r"(?<!\d)((?:19|20)\d\d)([-_./ ])(\d\d?)\2(\d\d?)(?!\d)")
COMPACT = re.compile(r"(?<![^\W_])((?:19|20)\d\d)()(\d\d)(\d\d)(?:\d{4}|\d{6})?(?![^\W_T])")
YEAR_LAST = re.compile(r"(?<!\d)\d\d?([-_.])\d\d?\1(?:19|20)\d\d(?!\d)")
MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}"
DAY = r"\d\d?(?:st|nd|rd|th)?"
IN_WORDS = re.compile(rf"\b(?:{MONTH}[ -]{DAY}|{DAY}[ -]{MONTH}),?[ -](?:19|20)\d\d\b", re.IGNORECASE)


def notion_id(name: str) -> str | None:
    return match[1] if (match := NOTION_ID.search(PurePosixPath(name).stem)) else None


def title_of(name: str, is_outline: bool) -> str:
    """Logseq spells a slash as three underscores, and other characters as an address does."""
    stem = unicodedata.normalize("NFC", PurePosixPath(name).stem)
    if is_outline:
        return stem.replace("_", "-") if YEAR_FIRST.fullmatch(stem) else unquote(stem.replace("___", "/"))
    return NOTION_ID.sub("", stem) or stem


def day_in(name: str, options: ReadOptions) -> str | None:
    """The day in a name such as `2022-08-09 Lake`, `2022/08/09` or `Aug 9th, 2022`. It may raise `AmbiguousDate`."""
    *folders, own = name.split("/")
    split_up = YEAR_FIRST.fullmatch("/".join([*folders[-2:], own]))
    if match := YEAR_FIRST.search(own) or COMPACT.search(own) or split_up:
        text = f"{match[1]}-{match[3]:0>2}-{match[4]:0>2}"
    elif match := YEAR_LAST.search(own) or IN_WORDS.search(own):
        text = match[0].replace("_", "-")
    else:
        return None
    try:
        return typed_time(text, options)
    except AmbiguousDate:
        raise
    except ValueError:
        return None
