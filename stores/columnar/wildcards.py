"""`Like`'s patterns: `?` stands for one character and `*` for any number. As in Weaviate, neither for a newline.

One regular expression would take the product of the two lengths, in a single call during which no other thread runs.
"""

import re

from ...fairness.checkpoints import checkpoint

WINDOW = 1024


class Wildcards:
    def __init__(self, pattern: str) -> None:
        self.literal = max(re.split(r"[*?]", pattern), key=len)
        """A token that lacks this text cannot match."""
        self._parts = [
            (re.compile(".".join(map(re.escape, part.split("?")))), len(part)) for part in re.split(r"\*+", pattern)
        ]

    def match(self, token: str) -> bool:
        checkpoint()
        (first, at), (last, last_length) = self._parts[0], self._parts[-1]
        if len(self._parts) == 1:
            return bool(first.fullmatch(token))
        end = len(token) - last_length
        if end < at or not first.match(token) or not last.match(token, end):
            return False
        for part, length in self._parts[1:-1]:  # The earliest place for each leaves the most room for the rest.
            start = _find(part, length, token, at, end)
            if start is None or token.find("\n", at, start) >= 0:
                return False
            at = start + length
        return token.find("\n", at, end) < 0


def _find(part: re.Pattern[str], length: int, token: str, start: int, end: int) -> int | None:
    for window in range(start, end, WINDOW):
        if found := part.search(token, window, min(window + WINDOW + length, end)):
            return found.start()
        checkpoint()
    return None
