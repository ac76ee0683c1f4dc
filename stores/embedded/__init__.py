"""The engine that needs no set-up: SQLite has the rows, and numpy searches their columns."""

from .database import Database
from .index import EmbeddedIndex
from .records import SqliteRecords

__all__ = ["Database", "EmbeddedIndex", "SqliteRecords"]
