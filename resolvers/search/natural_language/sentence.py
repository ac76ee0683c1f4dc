"""A question, read from left to right. A phrase is taken whole or not at all."""

import re

QUOTED = "\x01"
_QUOTATION = re.compile(r"\"[^\"]+\"|“[^”]+”|(?<!\w)'[^']+'(?!\w)")
WORD = rf"{QUOTED}+|[^\W_](?:[\w:/+.'-]*[\w+])?"


class NotUnderstood(Exception):
    """The question asks for stored things in a way that the rules cannot be sure of."""


class Sentence:
    """Patterns see it in lower case and with its quotations masked. To give a phrase back, reset `position`."""

    def __init__(self, text: str) -> None:
        self.text = " ".join(text.replace(QUOTED, " ").replace("’", "'").split()).rstrip(" ?!.")
        lowered = "".join(each.lower()[0] for each in self.text)
        self._masked = _QUOTATION.sub(lambda match: QUOTED * len(match[0]), lowered)
        self.position = 0

    def sees(self, pattern: str, *, in_compound: bool = False) -> re.Match[str] | None:
        """The pattern, if it comes next and ends where a word does, or `in_compound` before a hyphen or an 's."""
        edge = r"(?!\w)" if in_compound else r"(?![\w'-])"
        return re.compile(rf" ?(?P<phrase>{pattern})(?:(?<!\w)|{edge})").match(self._masked, self.position)

    def take(self, pattern: str, *, in_compound: bool = False) -> re.Match[str] | None:
        if match := self.sees(pattern, in_compound=in_compound):
            self.position = match.end()
        return match

    def as_typed(self, match: re.Match[str]) -> str:
        """A phrase in its own case, and without its quotation marks."""
        text = self.text[match.start("phrase") : match.end()]
        return (text[1:-1].strip() or text) if match["phrase"].startswith(QUOTED) else text

    @property
    def rest(self) -> str:
        return self.text[self.position :].strip()
