"""Whether a model can read a script, such as Cyrillic or kana. One that cannot finds all its texts alike."""

import re
from collections import Counter
from functools import cache

import numpy as np
from fontTools.unicodedata import script

from ..model.rows import Vector
from .calibration import Calibration

LATIN = "Latn"
READ = 400  # characters of a text that are looked at
MIN_PAIRED = 7
MAX_LIKENESS = 0.3

_LETTER = re.compile(r"[^\W\d_]")
_BEYOND_LATIN = re.compile(r"[^\W\d_\x00-\u02ff\u1e00-\u1eff]")
_NO_SCRIPT = ("Zyyy", "Zinh", "Zzzz")
_WRITTEN_AS = {"Hani": "Hans", "Hira": "Kana"}


def main_script(text: str) -> str:
    """That of most of its letters. They count by their bytes, since a Chinese character says more than a Latin one."""
    if text.isascii() or not _BEYOND_LATIN.search(text, 0, READ):
        return LATIN
    sizes: Counter[str] = Counter()
    for letter, count in Counter(_LETTER.findall(text, 0, READ)).items():
        if (name := script(letter)) not in _NO_SCRIPT:
            sizes[_WRITTEN_AS.get(name, name)] += count * len(letter.encode())
    if 2 * sizes[LATIN] >= sizes.total():
        return LATIN
    return next(name for name, _ in sizes.most_common() if name != LATIN)


@cache
def sample_names(script: str) -> list[str]:
    """The names of the same eight things, in the main language of a script. There are none for a rare one."""
    from babel import Locale, UnknownLocaleError

    try:
        locale = Locale.parse(f"und_{script}")
        names = [locale.territories[code] for code in ("DE", "EG", "CN", "BR")]
        names += [locale.days["format"]["wide"][6], locale.months["stand-alone"]["wide"][1]]
        names += [locale.currencies["USD"], locale.languages["es"]]
    except (UnknownLocaleError, KeyError, ValueError):
        return []
    return names if (main_script(" ".join(names)) == LATIN) == (script == LATIN) else []


def understands(names: Vector, in_english: Vector, calibration: Calibration) -> bool:
    """Whether the model pairs the names with the English ones or, if it has one language only, tells them apart."""
    nearest = ((names - names.mean(axis=0)) @ (in_english - in_english.mean(axis=0)).T).argmax(axis=1)
    among_themselves = float((names @ names.T)[np.triu_indices(len(names), 1)].mean())
    paired = int((nearest == np.arange(len(names))).sum())
    return paired >= MIN_PAIRED or calibration.similarity(among_themselves) < MAX_LIKENESS
