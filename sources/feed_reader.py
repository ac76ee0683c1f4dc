"""A feed's newest entries. It runs in a process of its own: some inputs keep feedparser busy for hours."""

import io
import re
from contextlib import suppress
from datetime import UTC, datetime
from html.parser import HTMLParser
from typing import Any
from urllib.parse import urljoin

import feedparser
from dateutil import parser as dates
from feedparser.encodings import convert_to_utf8

MAX_ENTRIES = 15
# RFC 822's zones, and other abbreviations that have one meaning in feeds.
ZONE_HOURS = {"UT": 0, "EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}
ZONE_HOURS |= {"WET": 0, "WEST": 1, "BST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "MSK": 3, "JST": 9, "KST": 9}
ZONE_HOURS |= {"AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13}


class _Text(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.parts: list[str] = []

    def handle_data(self, data: str) -> None:
        self.parts.append(data)

    def handle_starttag(self, tag: str, attrs: object) -> None:
        if tag in ("p", "br", "li", "div", "td", "h1", "h2", "h3"):
            self.parts.append(" ")


def _plain(holder: Any, name: str, maximum: int) -> str:
    text = holder.get(name) or ""
    if "html" in holder.get(f"{name}_detail", {}).get("type", "html"):
        parser = _Text()
        parser.feed(text.replace("<![", "&lt;!["))  # The parser fails an assertion on most of these.
        parser.close()
        text = "".join(parser.parts)
    text = " ".join(text.split()).encode(errors="replace").decode()
    return text if len(text) <= maximum else f"{text[:maximum]}…"


def _link(entry: Any, base: str) -> str | None:
    with suppress(ValueError):  # One entry's bad link must not cost the whole feed.
        link = urljoin(base, entry["link"]) if entry.get("link") else ""
        if link.startswith(("http://", "https://")) and link.isprintable() and len(link) <= 1000:
            return link
    return None


def _offset(zone: str | None, seconds: int | None) -> int:
    return 3600 * ZONE_HOURS[zone] if zone and seconds is None else seconds or 0


def _time(entry: Any, name: str) -> str | None:
    """None rather than a guess. feedparser overlooks "PM", and takes a zone that it does not know for UTC."""
    if name not in entry:
        return None
    text = re.sub(r"(GMT|UTC)(?=[+-])", "", entry[name][:100])  # dateutil reads GMT+2 as two hours behind.
    try:
        # The two readings differ if a part of the date is missing, or if day and month could be either way round.
        one, other = (
            dates.parse(text, default=default, dayfirst=day_first and not text[:4].isdigit(), tzinfos=_offset)
            for default, day_first in ((datetime(2000, 1, 1), False), (datetime(2004, 3, 3), True))
        )
        moment = one.astimezone(UTC).timetuple() if one == other else None
    except (ValueError, ArithmeticError, KeyError):
        moment = None if text.isascii() else entry.get(f"{name}_parsed")  # feedparser knows a few other languages.
    return "{:04}-{:02}-{:02}T{:02}:{:02}:{:02}Z".format(*moment) if moment else None


def _entry(entry: Any, base: str) -> dict[str, str | None]:
    return {
        "title": _plain(entry, "title", 200),
        "summary": _plain(entry, "summary", 300),
        "url": _link(entry, base),
        "published_at": _time(entry, "published") or _time(entry, "updated"),
    }


def read(body: bytes, content_type: str, base: str) -> dict[str, Any] | None:
    """None if it is not a feed."""
    headers = {"content-type": content_type}
    try:
        if b"<!ENTITY" in convert_to_utf8(headers, body, {}):  # A small feed could grow without bound.
            return None
        # Given bytes and not a stream, feedparser would try them as the name of a file.
        parsed: Any = feedparser.parse(io.BytesIO(body), response_headers=headers)
    except Exception:  # A damaged feed can raise anything.
        return None
    if not parsed.get("version"):
        return None
    entries = [entry for each in parsed.entries if (entry := _entry(each, base))["title"] or entry["summary"]]
    entries.sort(key=lambda entry: entry["published_at"] or "", reverse=True)
    return {"title": _plain(parsed.feed, "title", 200), "entries": entries[:MAX_ENTRIES]}
