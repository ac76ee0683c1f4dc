"""The files of a folder that a user hands over."""

import os
from pathlib import Path

from ..model.errors import BadInput, quoted


def _refuse(error: OSError) -> None:
    raise BadInput(f"The folder {quoted(error.filename, 200)} cannot be read: {error.strerror}.")


def visible_files(folder: Path) -> list[Path]:
    """At any depth, in order. Hidden folders hold an editor's settings and its trash.

    A link to a folder is listed, and not followed. An unreadable folder is an error, where `rglob` would skip it.
    """
    found = []
    for parent, folders, files in os.walk(folder, onerror=_refuse):
        folders[:] = [name for name in folders if not name.startswith(".")]
        links = [name for name in folders if Path(parent, name).is_symlink()]
        found += [Path(parent, name) for name in (*files, *links) if not name.startswith(".")]
    return sorted(found)
