"""ChatGPT's export: a memory for each turn that its user could see."""

import re
from collections.abc import Iterable, Iterator
from typing import Any, Literal

from pydantic import Field

from .entry import Entry, Item, ReadOptions, Remark, stable_id
from .objects import Foreign, converted
from .text import parse_json
from .turns import ATTACHMENTS, NO_MESSAGES, NO_TEXT, UNSPOKEN, Talk
from .typed import epoch_time

SPOKEN = ("text", "multimodal_text", "code")
# An answer has marks in private-use characters, which the app draws as a name, a link, a citation or a widget.
MARK = re.compile("\ue200([^\ue200\ue201]*)\ue201|[\ue203\ue204\ue206]")
# Older answers cite in brackets that Chinese and Japanese also use for words, so only these forms are taken.
CITATION = re.compile(
    r"(?:\u200b|&#8203;)?(?:`{0,2}【oaicite:\d+】`{0,2}|【\d+(?::\d+)?†[^【】\n]{0,300}】"
    r"|:contentReference\[oaicite:\d+\]\{index=\d+\})(?:\u200b|&#8203;)?"
)
ENTITY_NAME = re.compile(r'\["[^"]*", ?("(?:[^"\\]|\\.)*")')


class Author(Foreign):
    role: Literal["user", "assistant", "system", "developer", "tool"]


class Content(Foreign):
    content_type: str = "text"
    parts: list[Any] | None = None
    text: str | None = None


class Message(Foreign):
    author: Author
    content: Content
    create_time: float | None = None
    update_time: float | None = None
    recipient: str | None = None
    weight: float | None = None
    metadata: dict[str, Any] | None = None


class Node(Foreign):
    parent: str | None = None
    message: Message | None = None


class Conversation(Foreign):
    id: str | None = None
    conversation_id: str | None = None
    title: str | None = None
    create_time: float | None = None
    update_time: float | None = None
    current_node: str | None = None
    mapping: dict[str, Node] = Field(default_factory=dict)


def _last_node(talk: Conversation) -> str | None:
    if talk.current_node:
        return talk.current_node
    leaves = talk.mapping.keys() - {node.parent for node in talk.mapping.values()}
    if len(leaves) > 1:
        raise ValueError("has several branches, and no `current_node` to say which one was kept")
    return next(iter(leaves), None)


def _branch(talk: Conversation) -> list[tuple[str, Message]]:
    """The messages that lead to the last one. The others were abandoned by an edit or a retry."""
    walked: dict[str, Node] = {}
    id = _last_node(talk)
    while id:
        if id in walked or id not in talk.mapping:
            raise ValueError("its chain of messages is broken. Ask ChatGPT for the export again")
        walked[id] = talk.mapping[id]
        id = walked[id].parent
    return [(id, node.message) for id, node in reversed(walked.items()) if node.message]


def _is_shown(message: Message) -> bool:
    is_hidden = (message.metadata or {}).get("is_visually_hidden_from_conversation") or message.weight == 0
    is_spoken = message.author.role in ("user", "assistant") and message.content.content_type in SPOKEN
    return is_spoken and message.recipient in (None, "all") and not is_hidden


def _words_of(mark: re.Match[str]) -> str:
    """A name and a link stand in the middle of a sentence. The rest only points to what the export does not hold."""
    match (mark[1] or "").split("\ue202"):
        case ["entity", about, *_]:
            return parse_json(name[1]) if (name := ENTITY_NAME.match(about)) else about
        case ["url", words, address, *_] if address.startswith("http"):
            return f"[{words}]({address})"
        case ["url" | "link_title", words, *_]:
            return words
    return ""


def _text_of(message: Message) -> tuple[str, bool]:
    """With whether the message has more than text."""
    given = message.content.parts or [message.content.text or ""]
    parts = [part.get("text") if isinstance(part, dict) else part for part in given]  # Speech has a transcript.
    texts = [part for part in parts if isinstance(part, str)]
    text = MARK.sub(_words_of, "\n".join(texts)) if message.author.role == "assistant" else "\n".join(texts)
    return text.strip(), len(texts) < len(parts) or bool((message.metadata or {}).get("attachments"))


def _turns(entry: Entry) -> Iterator[Item]:
    talk = Conversation.model_validate(entry.fields)
    talk_id, seconds, turn = talk.conversation_id or talk.id, talk.create_time, 0
    if not talk.mapping and not talk_id:
        raise ValueError("is not a conversation: it has neither a `mapping` nor an `id`")
    if not (branch := _branch(talk)):
        yield NO_MESSAGES
    if len(branch) < sum(bool(node.message) for node in talk.mapping.values()):
        yield Remark("Messages that were replaced by an edit or a retry are left out.")
    turns = Talk("chatgpt", entry.place, talk_id, talk.title)
    for id, message in branch:
        if not _is_shown(message):
            yield UNSPOKEN
            continue
        role, (text, has_more) = message.author.role, _text_of(message)
        if has_more:
            yield ATTACHMENTS
        if role == "assistant" and CITATION.search(text):
            yield Remark("Citation marks are left out.")
        if words := (CITATION.sub("", text).strip() if role == "assistant" else text):
            seconds, turn = message.create_time or seconds or message.update_time or talk.update_time, turn + 1
            if not seconds:
                yield Remark("Messages that have no time are dated today.")
            time = epoch_time(seconds) if seconds else None
            yield turns.turn(stable_id("chatgpt", talk_id or text, id), turn, role, words, time)
        else:
            yield NO_TEXT


def read_chatgpt(objects: Iterable[Item], options: ReadOptions) -> Iterator[Item]:
    return converted(objects, _turns)
