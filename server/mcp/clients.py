"""The configuration that connects each known MCP client, in the form that its own documentation gives."""

import json
from dataclasses import dataclass

from ...model.base import Json

NAME = "remember"
STARTUP_SECONDS = 60  # Codex waits for ten by default, and a first start downloads the model.


@dataclass(frozen=True)
class Client:
    title: str
    place: str
    """Where its configuration goes."""
    section: str = "mcpServers"
    names_type: bool = False
    is_toml: bool = False
    connects_to_urls: bool = True
    """False if an address cannot go in that file."""


CLIENTS = {
    "claude-desktop": Client(
        "Claude Desktop", "claude_desktop_config.json (Settings, Developer, Edit Config)", connects_to_urls=False
    ),
    "claude-code": Client("Claude Code", ".mcp.json in your project", names_type=True),
    "cursor": Client("Cursor", "~/.cursor/mcp.json"),
    "vscode": Client("VS Code", ".vscode/mcp.json in your workspace", section="servers", names_type=True),
    "codex": Client("Codex", "~/.codex/config.toml", section="mcp_servers", is_toml=True),
}


def _toml(value: object) -> str:
    """For text, numbers and lists of those, JSON's spelling is TOML's too."""
    if isinstance(value, dict):
        return f"{{ {', '.join(f'{name} = {_toml(each)}' for name, each in value.items())} }}"
    return json.dumps(value, ensure_ascii=False)


def configuration(client: Client, server: Json) -> str:
    """`server` has either `command`, `args` and `env`, or `url`."""
    if client.is_toml:
        settings = server if "url" in server else server | {"startup_timeout_sec": STARTUP_SECONDS}
        return "\n".join([f"[{client.section}.{NAME}]", *(f"{key} = {_toml(each)}" for key, each in settings.items())])
    kind = {"type": "http" if "url" in server else "stdio"} if client.names_type else {}
    return json.dumps({client.section: {NAME: kind | server}}, indent=2, ensure_ascii=False)
