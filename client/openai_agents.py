"""A session for the OpenAI Agents SDK, kept as a conversation. It needs the extra `openai-agents`."""

from collections.abc import Mapping
from typing import Any

from agents import TResponseInputItem
from agents.memory import SessionSettings

from ..model.errors import BadInput, Conflict
from .asynchronous import AsyncRemember
from .options import Message, Where
from .results import Memory
from .synchronous import Remember, as_async

LATEST_FIRST = [{"path": ["turn_number"], "order": "desc"}]
DELETED_AT_ONCE = 500


def _text_of(content: object) -> str:
    parts = content if isinstance(content, list) else [{"text": content}]
    texts = (part.get("text") for part in parts if isinstance(part, Mapping))
    return "\n".join(text for text in texts if isinstance(text, str))


def _message_of(item: Mapping[str, Any]) -> Message:
    """An item that is more than a role and its words, such as a tool's call, is also kept whole."""
    role, text = item.get("role") or "tool", _text_of(item.get("content", item.get("output")))
    if text.strip() and item == {"role": role, "content": text}:
        return {"role": role, "content": text}
    label = " ".join(filter(None, [item.get("type") or "message", item.get("name")]))
    return {"role": role, "content": text if text.strip() else f"[{label}]", "metadata": {"item": item}}


def _item_of(turn: Memory) -> Any:
    return turn.metadata.get("item") or {"role": turn.role or "user", "content": turn.content}


class RememberSession:
    """The conversation `session_id` of the client's user. Each item is a memory, which a later search can find."""

    def __init__(
        self, session_id: str, memory: Remember | AsyncRemember, session_settings: SessionSettings | None = None
    ) -> None:
        self.session_id, self.session_settings, self._memory = session_id, session_settings, as_async(memory)

    async def get_items(self, limit: int | None = None) -> list[TResponseInputItem]:
        if limit is None and self.session_settings:
            limit = self.session_settings.limit
        return [_item_of(turn) for turn in reversed(await self._latest(limit and max(limit, 0)))]

    async def add_items(self, items: list[TResponseInputItem]) -> None:
        if items:
            await self._memory.add_messages(self.session_id, map(_message_of, items))

    async def pop_item(self) -> TResponseInputItem | None:
        """It goes to the trash."""
        while latest := await self._latest(1):
            try:
                await self._memory.delete(latest[0].id)
                return _item_of(latest[0])
            except (BadInput, Conflict):
                if await self._memory.get(latest[0].id):  # Or else another caller has just taken it.
                    raise
        return None

    async def clear_session(self) -> None:
        """Its items go to the trash."""
        while turns := await self._latest(DELETED_AT_ONCE):
            await self._memory.delete_many([turn.id for turn in turns])

    async def _latest(self, limit: int | None) -> list[Memory]:
        turns: Where = {
            "operator": "And",
            "operands": [
                {"path": ["conversation_id"], "operator": "Equal", "valueText": self.session_id.strip()},
                {"path": ["role"], "operator": "IsNull", "valueBoolean": False},
            ],
        }
        return await self._memory.memories(where=turns, sort=LATEST_FIRST, limit=limit)
