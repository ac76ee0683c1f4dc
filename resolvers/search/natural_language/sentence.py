"""A question from which phrases are taken as they are understood. What is left at the end is its topic."""

import re

from ....model.terms import FUNCTION_WORDS
from ....model.tokens import words

TAKEN = "\x00"
QUOTED = "\x01"
_QUOTATION = re.compile(r"\"[^\"]+\"|“[^”]+”|(?<!\w)'[^']+'(?!\w)")
_GLUE = FUNCTION_WORDS | {"please", "ever", "far", "total", "regarding", "s"}
_GLUE |= {verb + ending for verb in ("mention", "contain") for ending in ("", "s", "ing")}


class Sentence:
    """`open` is what patterns see: as long as `text`, in lower case, with quotations and taken phrases masked."""

    def __init__(self, text: str) -> None:
        self.text = " ".join(text.replace(TAKEN, " ").replace(QUOTED, " ").split())
        lowered = "".join(each.lower()[0] for each in self.text).replace("’", "'")
        self.open = _QUOTATION.sub(lambda match: QUOTED * len(match[0]), lowered)

    def take(self, start: int, end: int) -> None:
        self.open = self.open[:start] + TAKEN * (end - start) + self.open[end:]

    def take_match(self, pattern: str, start: int = 0) -> re.Match[str] | None:
        """Takes the pattern if it is what comes next from `start` on."""
        if match := re.compile(rf"[\s,{TAKEN}]*(?:{pattern})(?![\w'-])").match(self.open, start):
            self.take(*match.span())
        return match

    def follows(self, pattern: str, position: int) -> re.Match[str] | None:
        """Whether the words that end just before a position fit the pattern."""
        return re.search(rf"\b(?:{pattern}) $", self.open[:position])

    @property
    def topic(self) -> str:
        """What has not been taken, less the small words at its ends."""
        left = "".join(" " if mark == TAKEN else each for each, mark in zip(self.text, self.open, strict=True)).split()
        meant = [place for place, each in enumerate(left) if not _GLUE.issuperset(words(each))]
        return " ".join(left[meant[0] : meant[-1] + 1]).strip(",.?!") if meant else ""
