"""Who is asking. It comes from a credential, and only a service key may choose its user."""

from dataclasses import dataclass
from typing import Literal

from .key_limits import KeyLimits

Channel = Literal["api", "mcp_tool", "ui", "cli"]


@dataclass(frozen=True, slots=True)
class Actor:
    user_id: str
    is_agent: bool = False
    read_only: bool = False
    channel: Channel = "api"
    key_id: str | None = None
    key_label: str | None = None
    """What history, the audit trail and waiting requests call the key."""
    is_service: bool = False
    """Whether the key is a backend's, and not the user's own."""
    owns_every_tenant: bool = False
    """A service key's reach, until a request names the user that it acts for."""
    limits: KeyLimits | None = None
    """What narrows every view of a limited key."""
    is_oauth: bool = False
    """Whether the key is somebody else's app's, which got it through OAuth."""

    @property
    def can_approve(self) -> bool:
        """Whether it stands for the person in full, and so may widen anyone's access."""
        return not self.is_agent and self.limits is None

    @property
    def relays_approval(self) -> bool:
        """Whether its MCP client is believed that the person said yes. Whoever holds the key could make that up."""
        return self.limits is None and not self.is_oauth

    def own_name(self, name: str) -> str:
        """A limited key has its own set of the names that callers choose, or a taken one would tell of a hidden row."""
        return f"{self.key_id}\0{name}" if self.limits else name
