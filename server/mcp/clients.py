"""The configuration that connects each known MCP client, in the form that its own documentation gives."""

import json
from dataclasses import dataclass

from ...model.base import Json

NAME = "remember"
STARTUP_SECONDS = 60  # Codex waits for ten by default, and a first start downloads the model.
BRIDGE = "mcp-remote@0.18.3"
"""The usual way for a client that only starts programs to reach an address with a key."""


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


def configuration_with_key(client: Client, url: str, key: str) -> str:
    bearer = f"Bearer {key}"
    if client.connects_to_urls:
        headers = "http_headers" if client.is_toml else "headers"
        return configuration(client, {"url": url, headers: {"Authorization": bearer}})
    # The header is in a variable, because on Windows Claude Desktop splits an argument at its spaces.
    args = [
        "-y",
        BRIDGE,
        url,
        "--header",
        "Authorization:${AUTHORIZATION}",
        *["--allow-http"] * url.startswith("http:"),
    ]
    return configuration(client, {"command": "npx", "args": args, "env": {"AUTHORIZATION": bearer}})
