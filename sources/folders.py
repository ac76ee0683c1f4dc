"""The files of a folder that a user hands over."""

import os
from pathlib import Path

from ..model.errors import BadInput, quoted


def _refuse(error: OSError) -> None:
    raise BadInput(f"The folder {quoted(error.filename, 200)} cannot be read: {error.strerror}.")


def files_in(folder: Path) -> tuple[list[Path], list[Path]]:
    """The visible files at any depth, in order, and what is hidden, such as an editor's settings and its trash.

    A link to a folder is listed, and not followed. An unreadable folder is an error, where `rglob` would skip it.
    """
    found, hidden = [], []
    for parent, folders, files in os.walk(folder, onerror=_refuse):
        hidden += [Path(parent, name) for name in (*folders, *files) if name.startswith(".")]
        folders[:] = [name for name in folders if not name.startswith(".")]
        links = [name for name in folders if Path(parent, name).is_symlink()]
        found += [Path(parent, name) for name in (*files, *links) if not name.startswith(".")]
    return sorted(found), sorted(hidden)


def visible_files(folder: Path) -> list[Path]:
    return files_in(folder)[0]
