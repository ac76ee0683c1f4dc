"""A Markdown document: its title, and passages that never span two sections."""

from collections.abc import Iterator
from itertools import islice

from ..markdown import front_matter, headings
from .passages import ParsedDocument, Passage, one_line, split


def _passages(text: str, body: int) -> Iterator[Passage]:
    start, section = 0, None
    for heading in headings(text, body):
        # Front matter, and a heading with nothing under it, go with the next section.
        if text[body : heading.start].strip():
            yield from split(text[start : heading.start], heading=section)
            start = heading.start
        body, section = heading.end, one_line(heading.words)
    yield from split(text[start:], heading=section)


def read_markdown(text: str, max_passages: int) -> ParsedDocument:
    """Stops one passage beyond the most."""
    try:
        values, body = front_matter(text)
    except ValueError:  # Its words are stored all the same, so only a title is lost.
        values, body = {}, 0
    titles = [value for key, value in values.items() if key.lower() == "title" and isinstance(value, str)]
    titles += [first.words for first in islice(headings(text, body), 1) if first.level == 1]
    title = next(filter(None, map(one_line, titles)), None)
    return ParsedDocument("markdown", list(islice(_passages(text, body), max_passages + 1)), title)
