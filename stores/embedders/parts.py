"""Cuts a text into parts that fit a model's window, without the model's tokenizer.

Ollama cuts a text off at the window and does not say so. So the count errs on the high side: a vocabulary made for
English has a token for each digit, sign, and letter of another script, and one for every two or three Dutch letters.
"""

import re
import unicodedata
from itertools import pairwise

from .vectors import windows

PIECE = re.compile(r"[a-z]{1,2}|\S|\s{4}")


def _token_starts(text: str) -> list[int]:
    """A Korean syllable comes apart into its letters, and each is a token."""
    return [
        piece.start()
        for piece in PIECE.finditer(text)
        for _ in range(1 if piece[0].isascii() else len(unicodedata.normalize("NFKD", piece[0])))
    ]


def parts_of(text: str, prefix: str, window: int) -> list[str]:
    """Each begins with the prefix. None is empty, which OpenAI refuses."""
    text = text.encode(errors="replace").decode() or " "
    starts, room = _token_starts(text), window - len(_token_starts(prefix)) - 2  # The model adds a token at each end.
    cuts = [0, *(starts[each.start] for each in windows(len(starts), room)[1:]), len(text)]
    return [prefix + text[start:end] for start, end in pairwise(cuts)]
