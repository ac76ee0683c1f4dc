"""What the frame adds to a tool's own result, and how results and errors go on the wire."""

import orjson
from mcp_types import CallToolResult, TextContent

from ...fairness.in_flight import hold_answer
from ...gql.rules.max_answer_size import size_of
from ...model.base import Json, Model
from ...model.errors import LimitExceeded, RememberError

MAX_RESULT_BYTES = 32 * 2**20  # The SDK copies a result several times, on the event loop.


class Notes(Model):
    """What any result may have."""

    warnings: list[str] | None = None
    """What you should know, although the call succeeded."""


class ConfirmationResult(Notes):
    """What the result of any change may have."""

    success: bool | None = None
    """False if the change was declined, or waits for the person."""
    message: str | None = None
    """What happened, and what to do next."""
    action: str | None = None
    """The action that needed a yes."""
    memory_id: str | None = None
    """The memory that it was about."""
    token: str | None = None
    """Present if the action still waits for a yes."""
    expires_at: str | None = None
    """When the token stops working."""
    needs_person: bool | None = None
    """Whether only the person can say that yes."""
    preview: Json | None = None
    """What the action would do."""
    held: list[Json] | None = None
    """Parts of the change that needed the person's yes while the rest went ahead, each with these same keys."""


def _text(value: Json) -> TextContent:
    return TextContent(text=orjson.dumps(value).decode())


def success(result: Json) -> CallToolResult:
    if (size := size_of(result, MAX_RESULT_BYTES)) > MAX_RESULT_BYTES:
        message = f"A tool's result may have {MAX_RESULT_BYTES:,} bytes. Ask for fewer rows or fields."
        raise LimitExceeded(f"{message} A change stays made.", limit="max_answer_bytes")
    hold_answer(2 * size)  # It goes as text and as structured content.
    return CallToolResult(content=[_text(result)], structured_content=result)


def failure(error: RememberError) -> CallToolResult:
    """Text alone, because some clients hold even an error's structured content to the output schema."""
    message = error.message.replace("`tenant`", "`owner`").replace("that tenant's", "that user's")  # the tools' words
    said = {"success": False, "error": error.code, "message": message, **error.details}
    return CallToolResult(content=[_text(said)], is_error=True)
