"""Who is asking. It comes from a credential, and never from an argument."""

from dataclasses import dataclass
from typing import Literal

Channel = Literal["api", "mcp_tool", "ui", "cli"]


@dataclass(frozen=True, slots=True)
class Actor:
    user_id: str
    is_agent: bool = False
    read_only: bool = False
    channel: Channel = "api"
    key_id: str | None = None
