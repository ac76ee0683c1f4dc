"""OpenMemory's backup: `memories.json`, which has its tables, or `memories.jsonl`, which has a memory a line."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import Annotated, Any, Literal

from pydantic import AliasChoices, BeforeValidator, Field

from .entry import Entry, Item, ReadOptions, Remark
from .mem0 import mem0_id
from .objects import Foreign, converted
from .typed import optional_time

State = Annotated[Literal["active", "paused", "archived", "deleted"], BeforeValidator(lambda state: str(state).lower())]


class OpenMemory(Foreign):
    id: str | None = None
    content: str
    state: State = "active"
    metadata: dict[str, Any] | None = Field(None, validation_alias=AliasChoices("metadata", "metadata_"))
    categories: list[str] | None = None
    app: str | None = Field(None, validation_alias=AliasChoices("app", "app_name"))
    created_at: str | float | None = None
    updated_at: str | float | None = None
    deleted_at: str | float | None = None


class Named(Foreign):
    id: str
    name: str


class Filed(Foreign):
    app_id: str | None = None
    category_ids: list[str] = Field(default_factory=list)


class Backup(Foreign):
    memories: list[dict[str, Any]]
    apps: list[Named] = Field(default_factory=list)
    categories: list[Named] = Field(default_factory=list)
    status_history: list[Any] | None = None
    access_controls: list[Any] | None = None


def _lines(entry: Entry) -> Iterator[Item]:
    """The backup's tables, joined into what its JSON Lines have."""
    if "memories" not in entry.fields:
        yield entry
        return
    backup = Backup.model_validate(entry.fields)
    apps, categories = ({each.id: each.name for each in table} for table in (backup.apps, backup.categories))
    if backup.status_history or backup.access_controls:
        yield Remark("OpenMemory's history of states, and its rules for which app may read what, are left out.")
    for number, fields in enumerate(backup.memories, 1):
        filed = Filed.model_validate(fields)
        names = [categories[id] for id in filed.category_ids if id in categories]
        yield Entry(
            f"{entry.place}, memories {number}", {"app": apps.get(filed.app_id or ""), "categories": names} | fields
        )


def _memory(entry: Entry, options: ReadOptions) -> Iterator[Item]:
    given = OpenMemory.model_validate(entry.fields)
    created, updated = optional_time(given.created_at, options), optional_time(given.updated_at, options)
    line = {
        "id": mem0_id(given.id),
        "content": given.content,
        "tags": given.categories,
        "structured_content": given.metadata or None,
        "context": {"source": {"type": "import", "client": "openmemory", "platform": given.app or None}},
        "created_at": created,
        "updated_at": updated,
    }
    if given.state == "deleted":
        yield Remark("Memories that were deleted in OpenMemory are deleted here too, and can be restored.")
        if not (deleted := optional_time(given.deleted_at, options) or updated or created):
            raise ValueError("is deleted, and has no time at all")
        line["deleted_at"] = deleted
    elif given.state != "active":
        yield Remark("Paused and archived memories, which OpenMemory shows to no app, get the trust 0.")
        line |= {"trust": 0, "structured_content": {"state": given.state} | (given.metadata or {})}
    yield Entry(entry.place, line)


def read_openmemory(objects: Iterable[Item], options: ReadOptions) -> Iterator[Item]:
    return converted(converted(objects, _lines), partial(_memory, options=options))
