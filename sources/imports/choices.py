"""What a user can say about a file. It imports nothing heavy, as the command line's help lists these."""

from typing import Literal

Format = Literal["jsonl", "mem0", "openmemory", "mcp-memory", "chatgpt", "claude", "markdown", "csv", "remember-mcp"]
DateOrder = Literal["dmy", "mdy"]
TrustScale = Literal["higher-is-private", "lower-is-private", "levels"]

WHAT_IS_READ = (
    "Remember reads its own JSON Lines; the exports of ChatGPT, Claude, mem0 and OpenMemory; the MCP memory server's "
    "file; Markdown notes, also as a folder or a zip from Obsidian, Logseq, Dendron or Notion; CSV; and dumps of "
    "remember-mcp."
)
