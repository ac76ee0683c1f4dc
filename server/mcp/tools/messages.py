"""Conversations."""

from ....model.base import Label, Model
from ....model.message import MessageInput, MessageOptions
from ....resolvers.core.context import RequestContext
from ....resolvers.ingest import messages
from ..declare import tool


class _Turns(Model):
    conversation_id: Label
    """Any text that names the conversation."""
    messages: list[MessageInput]
    """The next turns, in order."""


class AddMessagesArguments(MessageOptions, _Turns):
    pass


class AddedMessages(Model):
    memory_ids: list[str]
    last_turn: int


@tool()
async def add_messages(ctx: RequestContext, args: AddMessagesArguments) -> AddedMessages:
    """Stores the next turns of a conversation word for word, so that searches find who said what, and when."""
    rows = await messages.add_messages(ctx, args.conversation_id, args.messages, args)
    return AddedMessages(memory_ids=[row["id"] for row in rows], last_turn=rows[-1].get("turn_number", 0))
