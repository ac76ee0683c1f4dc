"""Which of Weaviate's nodes are up."""

import asyncio
from dataclasses import dataclass

from .connection import Connection, WeaviateError

ANSWER_SECONDS = 2


@dataclass(frozen=True, slots=True)
class Nodes:
    up: frozenset[str]
    down: frozenset[str]

    def __len__(self) -> int:
        return len(self.up) + len(self.down)


async def read_nodes(connection: Connection) -> Nodes:
    """Weaviate stops listing a node some seconds after it has gone. Only its Raft group still names it."""
    listed = (await connection.rest("GET", "/cluster/statistics") or {}).get("statistics") or ()
    up = frozenset(each["name"] for each in listed if each.get("status") == "HEALTHY" and each.get("ready"))
    members = {server["id"] for each in listed for server in (each.get("raft") or {}).get("latestConfiguration") or ()}
    return Nodes(up, frozenset(members | {each["name"] for each in listed}) - up)


async def is_whole(connection: Connection) -> bool:
    """A node that hangs holds up the answer, and counts as down."""
    try:
        async with asyncio.timeout(ANSWER_SECONDS):
            nodes = await read_nodes(connection)
    except (TimeoutError, WeaviateError):
        return False
    return bool(nodes.up) and not nodes.down
