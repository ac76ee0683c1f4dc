"""What an operator is told when the data folder fails."""

import errno
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager

from ...model.errors import Unavailable

DAMAGED = "The store is damaged. Bring back a backup with `remember restore`."
BUSY = "Another process has been writing to the store for too long. Try again."
STILL_READ = "Another process is still reading the old data, so it is still in the files. Try again."
FULL = "The disk that holds the data folder is full. Free some space and try again."
READ_ONLY = "The store is read-only. Make the data folder and its files writable, and start again."
FAILING = "The data folder could not be read or written. Check its disk for space and faults."

OF_SQLITE = {
    sqlite3.SQLITE_FULL: FULL,
    sqlite3.SQLITE_READONLY: READ_ONLY,
    sqlite3.SQLITE_CANTOPEN: "The store cannot be opened. Check that the data folder and its files are writable.",
    sqlite3.SQLITE_IOERR: FAILING,
    sqlite3.SQLITE_BUSY: BUSY,
    sqlite3.SQLITE_CORRUPT: DAMAGED,
    sqlite3.SQLITE_NOTADB: DAMAGED,
}
OF_THE_SYSTEM = {
    **dict.fromkeys((errno.ENOSPC, errno.EDQUOT), FULL),
    **dict.fromkeys((errno.EACCES, errno.EPERM, errno.EROFS), READ_ONLY),
    **dict.fromkeys((errno.EMFILE, errno.ENFILE), "Too many files and connections are open. Raise `ulimit -n`."),
}


def message_for(error: sqlite3.Error) -> str | None:
    return OF_SQLITE.get(getattr(error, "sqlite_errorcode", 0) & 0xFF)


def may_be_full(fault: Unavailable) -> bool:
    """SQLite reports a quota, and no room for its side file, as faults of input and output."""
    return fault.message in (FULL, FAILING)


@contextmanager
def explained() -> Iterator[None]:
    try:
        yield
    except sqlite3.DatabaseError as error:
        if message := message_for(error):
            raise Unavailable(message) from error
        raise
    except TimeoutError as error:
        raise Unavailable(BUSY) from error
    except OSError as error:
        raise Unavailable(OF_THE_SYSTEM.get(error.errno or 0, FAILING)) from error
