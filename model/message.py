"""A message of a conversation, which is stored as a memory."""

from .base import JsonObject, Label, Labels, Line, Model, Text, Time
from .memory import Trust

MESSAGE_TYPE = "conversation"


class MessageInput(Model):
    """One turn of a conversation."""

    role: Label
    """The speaker's part, such as user or assistant."""
    content: Text
    """What was said."""
    name: Label | None = None
    """The speaker's name."""
    at: Time | None = None
    """When it was said, in ISO 8601. The default is now."""
    structured_content: JsonObject | None = None
    """Any JSON object of your own, which a filter can reach into."""


class MessageOptions(Model):
    conversation_title: Line | None = None
    """The conversation's title."""
    trust: Trust | None = None
    tags: Labels | None = None
    """Labels for each of the messages."""
    extract_facts: bool = True
    """Whether the server's language model, if it has one, draws facts from them in the background."""
    idempotency_key: Label | None = None
    """Any text that names this call. For seven days, a retry with the same key stores nothing twice."""
