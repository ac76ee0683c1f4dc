"""Keeps a local model's vectors of Remember's own fixed sentences on disk, since every new process needs them."""

import hashlib
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import orjson
from platformdirs import user_cache_path

from ...model.rows import Vector


def cache_file(texts: Sequence[str], first: Vector) -> Path:
    """`first` is the vector that the first text has now. Other weights or settings would give it another."""
    return user_cache_path("remember") / f"{hashlib.sha256(orjson.dumps(texts) + first.tobytes()).hexdigest()[:32]}.npz"


def read(file: Path) -> Vector | None:
    with suppress(Exception), np.load(file) as kept:  # It is a zip, whose checksum shows damage.
        return kept["vectors"]
    return None


def write(file: Path, vectors: Vector) -> None:
    with suppress(OSError):
        file.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=file.parent) as folder:
            np.savez(draft := Path(folder, file.name), vectors=vectors)
            draft.replace(file)
