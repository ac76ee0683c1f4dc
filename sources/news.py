"""Headlines from an RSS or Atom feed."""

from contextlib import suppress
from urllib.parse import urljoin

from ..model.errors import Unavailable
from ..model.volatile import SourceResult
from .isolation import read_isolated
from .replies import rate_limited
from .web import Download, successful

READER = f"{__package__}.feed_reader"
READING_SECONDS = 30


async def read_news(name: str, reply: Download) -> SourceResult:
    if reply.status == 429:
        raise rate_limited(f"The feed {name}", reply.retry_after or 600)
    body, feed = successful(reply).body, None
    site = urljoin(reply.url, "/")  # The path or the query may hold a key, which must not get into an entry's link.
    with suppress(TimeoutError):
        feed = await read_isolated(READER, body, reply.content_type, site, seconds=READING_SECONDS)
    if not feed:
        raise Unavailable(f"The feed {name} could not be read as RSS or Atom. Check the setting news.feeds.{name}.")
    if not feed["entries"]:
        raise Unavailable(f"The feed {name} has no entries now. Try again later.")
    lines = [f"- {': '.join(filter(None, (each['title'], each['summary'])))}" for each in feed["entries"]]
    heading = f"Latest news headlines from {feed['title'] or name}:"
    return SourceResult("feed", "\n".join([heading, *lines]), feed)
