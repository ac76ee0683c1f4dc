"""Tells apart the releases that may make different columns of the same rows, so that none reads another's files.

It is taken from the code itself, since a version number is something that one can forget to raise.
"""

import hashlib
import sys
import unicodedata
from pathlib import Path

import numpy as np
import Stemmer
import stop_words

from ...model import json_paths, languages, terms, times, tokens
from ..columnar import columns, mapped, mapped_columns, merging, postings, segment, segment_file, signs, vectors
from ..ranking import ordering

_TOKENS = (json_paths, languages, terms, times, tokens, ordering)
_COLUMNS = (columns, mapped, mapped_columns, merging, postings, segment, segment_file, signs, vectors)


def _recipe() -> str:
    # Another numpy may draw other hyperplanes from the same seed.
    versions = (unicodedata.unidata_version, Stemmer.version(), stop_words.get_version(), np.__version__, sys.byteorder)
    sources = (Path(str(module.__file__)).read_bytes() for module in (*_TOKENS, *_COLUMNS))
    return hashlib.sha256(repr(versions).encode() + b"".join(sources)).hexdigest()[:32]


RECIPE = _recipe()  # At import, since the files may be replaced while this process runs.
