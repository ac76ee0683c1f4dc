"""A feed's newest entries. It runs in a process of its own: some inputs keep feedparser busy for hours."""

import io
from contextlib import suppress
from html.parser import HTMLParser
from typing import Any
from urllib.parse import urljoin

import feedparser
from feedparser.encodings import convert_to_utf8

MAX_ENTRIES = 15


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


def _entry(entry: Any, base: str) -> dict[str, str | None]:
    moment = entry.get("published_parsed") or entry.get("updated_parsed")
    return {
        "title": _plain(entry, "title", 200),
        "summary": _plain(entry, "summary", 300),
        "url": _link(entry, base),
        "published_at": "{:04}-{:02}-{:02}T{:02}:{:02}:{:02}Z".format(*moment) if moment else None,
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
