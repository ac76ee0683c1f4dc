"""Claude's export: a memory for each turn, for what Claude remembers of its user, and for each project's texts."""

from collections.abc import Iterable, Iterator
from typing import Any, Literal

from pydantic import Field

from ...model.base import Json
from .entry import Entry, Item, ReadOptions, Remark, stable_id
from .objects import Foreign, converted
from .turns import ATTACHMENTS, NO_MESSAGES, NO_TEXT, UNSPOKEN, Talk

SOURCE = {"source": {"type": "import", "client": "claude"}}


class Block(Foreign):
    """Reasoning, and a tool's call or answer, keep their words in other fields."""

    text: str | None = None


class Message(Foreign):
    uuid: str | None = None
    parent_message_uuid: str | None = None
    sender: Literal["human", "user", "assistant"]
    text: str | None = None
    content: list[Block] | None = None
    created_at: str | None = None
    attachments: list[Any] | None = None
    files: list[Any] | None = None


class Conversation(Foreign):
    uuid: str
    name: str | None = None
    summary: str | None = None
    created_at: str | None = None
    updated_at: str | None = None
    chat_messages: list[Message] | None


class File(Foreign):
    uuid: str | None = None
    filename: str | None = None
    path: str | None = None
    content: str | None = None
    created_at: str | None = None
    updated_at: str | None = None


class Project(Foreign):
    uuid: str
    name: str | None = None
    description: str | None = None
    prompt_template: str | None = None
    created_at: str | None = None
    docs: list[File] = Field(default_factory=list)


class Memories(Foreign):
    account_uuid: str = ""
    conversations_memory: str | None = None
    project_memories: dict[str, str] | None = None
    memory_files: list[File] | None = None


def _is_plain(message: Message) -> bool:
    return all(block.text is not None for block in message.content or [])


def _text_of(message: Message) -> str:
    """`text` also has the reasoning, and a notice for each call of a tool, so the blocks come first."""
    spoken = [(block.text or "").strip() for block in message.content or []]
    return "\n\n".join(filter(None, spoken)) or ((message.text or "").strip() if _is_plain(message) else "")


def _turns(entry: Entry) -> Iterator[Item]:
    given = Conversation.model_validate(entry.fields)
    talk, time, turn = Talk("claude", entry.place, given.uuid, given.name), given.created_at or given.updated_at, 0
    if not (messages := given.chat_messages or []):
        yield NO_MESSAGES
    if given.summary:
        yield Remark("Claude's summaries of conversations are left out.")
    if len(parents := [each.parent_message_uuid for each in messages if each.parent_message_uuid]) > len(set(parents)):
        yield Remark("Claude does not say which side of an edit or a retry was kept, so both are imported.")
    for number, message in enumerate(messages):
        if not _is_plain(message):
            yield UNSPOKEN
        if message.attachments or message.files:
            yield ATTACHMENTS
        if not (text := _text_of(message)):
            yield NO_TEXT
        else:
            time, turn = message.created_at or time, turn + 1
            role = "assistant" if message.sender == "assistant" else "user"
            yield talk.turn(stable_id("claude", given.uuid, message.uuid or str(number)), turn, role, text, time)


def _text(place: str, names: tuple[str, ...], text: str | None, **fields: Any) -> Iterator[Entry]:
    if text and text.strip():
        line: Json = {"id": stable_id("claude", *names), "content": text.strip(), "context": SOURCE}
        yield Entry(place, line | fields, is_divisible=True)


def _files(place: str, owner: str, files: list[File]) -> Iterator[Entry]:
    for number, file in enumerate(files, 1):
        title, times = file.filename or file.path, {"created_at": file.created_at, "updated_at": file.updated_at}
        names = (owner, file.uuid or title or str(number))
        yield from _text(f"{place}, file {number}", names, file.content, title=title, **times)


def _project(entry: Entry) -> Iterator[Item]:
    given = Project.model_validate(entry.fields)
    text = "\n\n".join(filter(None, (given.description, given.prompt_template))) or given.name
    yield from _text(entry.place, (given.uuid,), text, title=given.name, created_at=given.created_at)
    yield from _files(entry.place, given.uuid, given.docs)


def _memories(entry: Entry) -> Iterator[Item]:
    given = Memories.model_validate(entry.fields)
    yield from _text(entry.place, (given.account_uuid, "memory"), given.conversations_memory, title="Claude's memory")
    for project, text in (given.project_memories or {}).items():
        yield from _text(entry.place, (project, "memory"), text, title="Claude's memory of a project")
    yield from _files(entry.place, given.account_uuid, given.memory_files or [])


def _convert(entry: Entry) -> Iterator[Item]:
    if entry.fields.keys() & {"conversations_memory", "project_memories", "memory_files"}:
        return _memories(entry)
    return _project(entry) if "docs" in entry.fields else _turns(entry)


def read_claude(objects: Iterable[Item], options: ReadOptions) -> Iterator[Item]:
    return converted(objects, _convert)
