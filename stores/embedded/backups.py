"""A backup is one SQLite file with one moment of the whole store. Both ways work while others read and write."""

import os
import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePath
from urllib.parse import quote

from ...model.built_in import BUILT_IN
from ...model.errors import BadInput, NotFound, Unavailable
from ..layouts import require_known
from .database import BUSY_SECONDS, EMPTY_THE_LOG, FILE_NAME, FORMAT_VERSION, PARTIAL, remove_partial_copies, write_lock
from .faults import BUSY, DAMAGED, message_for
from .layouts import read_layouts
from .segment_list import files_in, listed, unlist


@dataclass(frozen=True, slots=True)
class Contents:
    rows: int
    records: int


def back_up(folder: Path, backup: Path) -> Contents:
    """The file appears whole and checked, or not at all."""
    store = folder / FILE_NAME
    if not store.is_file():
        raise NotFound(f"There is no store in {folder}. Set REMEMBER_DATA_DIR to the folder that the server uses.")
    if backup.exists():
        raise BadInput(f"{backup} exists already. Give the backup a new name.")
    with _faults_of(f"{backup} could not be made"), _scratch(backup.parent) as copy:
        with _readable(store, backup.parent) as file, closing(_open(file)) as source:
            contents = _checked_copy(source, copy, store)
        copy.rename(backup)
    return contents


def restore(folder: Path, backup: Path) -> tuple[Contents, Path | None]:
    """Replaces the store in one step. One that is too damaged for that is moved to the folder that is returned."""
    store = folder / FILE_NAME
    with _faults_of(f"{backup} could not be restored"):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with _scratch(folder) as copy:
            with closing(_open(backup, "ro")) as source:
                contents = _checked_copy(source, copy, backup)
            with closing(_open(copy)) as source:
                # Running processes drop what they hold of an owner whose generation is new.
                source.execute("UPDATE owners SET generation = hex(randomblob(8))")
                unlist(source, listed(source))
            with write_lock(folder):
                damaged = None
                if not (store.exists() and _overwritten(store, copy)):
                    damaged = _set_aside(store)
                    copy.rename(store)
                for file in files_in(folder):
                    file.unlink(missing_ok=True)
        remove_partial_copies(folder)  # Only now, since the backup may be one of them.
    return contents, damaged


def sqlite_uri(file: PurePath) -> str:
    """`as_uri` puts a network share's server in the place of the host, and SQLite refuses that."""
    path = file.as_posix()
    return "file://" + quote(os.fsencode(path if path.startswith("/") else f"/{path}"), safe="/:")


def _open(file: Path, mode: str = "rw") -> sqlite3.Connection:
    uri = f"{sqlite_uri(file.resolve())}?mode={mode}"
    return sqlite3.connect(uri, timeout=BUSY_SECONDS, isolation_level=None, uri=True)


def _stamps(store: Path) -> dict[Path, tuple[int, int]]:
    files = [each for each in (store, store.with_name(f"{store.name}-wal")) if each.exists()]
    return {each: (each.stat().st_size, each.stat().st_mtime_ns) for each in files}


@contextmanager
def _readable(store: Path, writable: Path) -> Iterator[Path]:
    """Even to read, SQLite needs a side file, which only a running server has. A read-only folder is copied first."""
    if os.access(store.parent, os.W_OK) or store.with_name(f"{store.name}-shm").exists():
        yield store
        return
    with _scratch(writable) as copy:
        before = _stamps(store)
        for file in before:
            shutil.copyfile(file, copy.with_name(file.name))
        if _stamps(store) != before:
            raise Unavailable("The store was changed while it was being copied. Run `remember backup` again.")
        yield copy


def _checked_copy(source: sqlite3.Connection, copy: Path, origin: Path) -> Contents:
    unusable = BadInput(f"{origin} is damaged, or is not a Remember store. Nothing was changed; use another backup.")
    with closing(_open(copy)) as target:
        try:
            source.backup(target)
            target.execute("PRAGMA journal_mode = DELETE")
            version = target.execute("PRAGMA user_version").fetchone()[0]
            tables = {name for (name,) in target.execute("SELECT name FROM sqlite_master")}
            intact = target.execute("PRAGMA integrity_check(1)").fetchone()[0] == "ok"
        except sqlite3.DatabaseError as error:
            if message_for(error) == DAMAGED:
                raise unusable from error
            raise
        if version > FORMAT_VERSION:
            raise BadInput(f"{origin} comes from a newer Remember. Nothing was changed; upgrade and try again.")
        if not intact or not version or not {"owners", "rows", "records"} <= tables:
            raise unusable
        require_known(read_layouts(target), BUILT_IN)
        rows = "SELECT count(*) FROM rows JOIN owners USING (owner) WHERE rows.change <= owners.change"
        counts = f"SELECT ({rows}), (SELECT count(*) FROM records)"
        return Contents(*target.execute(counts).fetchone())


def _overwritten(store: Path, copy: Path) -> bool:
    try:
        with closing(_open(copy)) as source, closing(_open(store)) as target:
            source.backup(target)
            target.execute(EMPTY_THE_LOG)
    except sqlite3.DatabaseError as error:
        if message_for(error) == DAMAGED:
            return False
        raise
    return True


def _set_aside(store: Path) -> Path | None:
    """The log goes too, or SQLite would apply it to the restored file."""
    if not (files := list(store.parent.glob(f"{store.name}*"))):
        return None
    folder = Path(tempfile.mkdtemp(prefix="damaged-", dir=store.parent))
    for file in files:
        file.rename(folder / file.name)
    return folder


@contextmanager
def _scratch(folder: Path) -> Iterator[Path]:
    """An empty file that only its owner can read, on the same disk as the folder."""
    with tempfile.TemporaryDirectory(prefix=PARTIAL, dir=folder) as scratch:
        (file := Path(scratch) / FILE_NAME).touch(mode=0o600)
        yield file
    if os.name == "posix":  # Makes the rename out of it durable.
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


@contextmanager
def _faults_of(failure: str) -> Iterator[None]:
    try:
        yield
    except TimeoutError as error:
        raise Unavailable(f"{failure}. {BUSY}") from error
    except (OSError, sqlite3.Error) as error:
        cause = getattr(error, "strerror", error)
        raise Unavailable(f"{failure}: {cause}. Check that the folder exists, is writable and has room.") from error
