"""Which segment files belong to the store. One that SQLite does not list is never read.

So a store that is put back to an earlier copy of itself knows none of the files that were made since. The table comes
with the first file, and a release that does not know it loses nothing.
"""

import secrets
import sqlite3
from collections.abc import Iterable
from pathlib import Path

from .rows import lineage_of

PREFIX, SUFFIX, LOCK_SUFFIX = "index-", ".segment", ".lock"
# No row that was removed before `generation` began has left anything in the file.
TABLE = "CREATE TABLE IF NOT EXISTS segments (name TEXT PRIMARY KEY, generation TEXT NOT NULL) WITHOUT ROWID"
STARTING_WITH = "name >= ?1 AND name < ?1 || '~'"


def new_name(generation: str) -> str:
    """It says nothing of the tenant."""
    return f"{PREFIX}{generation}-{secrets.token_hex(8)}{SUFFIX}"


def first_generation(name: str) -> str:
    return name.removeprefix(PREFIX).rpartition("-")[0]


def files_in(folder: Path, lineage: str = "") -> list[Path]:
    return list(folder.glob(f"{PREFIX}{lineage}*{SUFFIX}"))


def lock_file(folder: Path, lineage: str) -> Path:
    return folder / f"{PREFIX}{lineage}{LOCK_SUFFIX}"


def locks_in(folder: Path) -> dict[str, Path]:
    """By lineage."""
    return {each.stem.removeprefix(PREFIX): each for each in folder.glob(lock_file(Path(), "*").name)}


def _exists(connection: sqlite3.Connection) -> bool:
    return bool(connection.execute("SELECT 1 FROM sqlite_master WHERE name = 'segments'").fetchall())


def listed(connection: sqlite3.Connection, lineage: str = "") -> dict[str, str]:
    """Each file's generation, by its name."""
    if not _exists(connection):
        return {}
    return dict(connection.execute(f"SELECT name, generation FROM segments WHERE {STARTING_WITH}", (PREFIX + lineage,)))


def unlist(connection: sqlite3.Connection, names: Iterable[str]) -> None:
    if _exists(connection):
        connection.executemany("DELETE FROM segments WHERE name = ?", [(name,) for name in names])


def replace_list(tenant: str, lineage: str, files: dict[str, str], connection: sqlite3.Connection) -> bool:
    """False if the tenant has been erased, or the store restored, since the files were made."""
    current = connection.execute("SELECT generation FROM owners WHERE owner = ?", (tenant,)).fetchone()
    if not current or lineage_of(current[0]) != lineage:
        return False
    connection.execute(TABLE)
    unlist(connection, listed(connection, lineage))
    connection.executemany("INSERT INTO segments VALUES (?, ?)", files.items())
    return True
