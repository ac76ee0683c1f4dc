"""Where the SQLite file says which version of each collection it has. Format 2 adds this table to format 1."""

import sqlite3

from ..layouts import Layout

FORMAT_1 = {"Memory": Layout(1), "Relationship": Layout(1)}
TABLE = "CREATE TABLE layouts (collection TEXT PRIMARY KEY, version INTEGER NOT NULL, complete INTEGER NOT NULL)"


def _is_format_1(connection: sqlite3.Connection) -> bool:
    return connection.execute("PRAGMA user_version").fetchone()[0] < 2


def read_layouts(connection: sqlite3.Connection) -> dict[str, Layout]:
    if _is_format_1(connection):
        return dict(FORMAT_1)
    return {name: Layout(version, bool(done)) for name, version, done in connection.execute("SELECT * FROM layouts")}


def write_layout(connection: sqlite3.Connection, name: str, layout: Layout) -> None:
    layouts = read_layouts(connection) | {name: layout}
    if _is_format_1(connection):
        connection.execute(TABLE)
        connection.execute("PRAGMA user_version = 2")
    values = [(name, each.version, each.complete) for name, each in layouts.items()]
    connection.executemany("INSERT OR REPLACE INTO layouts VALUES (?, ?, ?)", values)
