"""How many leaking drafts `checkDisclosure` catches with the configured model, and how many harmless ones it flags.

Each line of a file is a secret, with model-labelled drafts by kind. The harmless ones are mostly on its subject, or
share its words. All secrets are stored at once, and a leak counts only if its own secret is named.

The weights were chosen on data/disclosure-tuning*.jsonl. data/disclosure.jsonl was written afterwards.
"""

import asyncio
import json
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

from remember.model.actor import Actor
from remember.model.memory import MemoryInput
from remember.resolvers.core.context import RequestContext
from remember.resolvers.memories.creating import create_memories
from remember.resolvers.sharing.disclosure import check_disclosure
from remember.server.config import Settings
from remember.server.wiring import open_services

REPLY = "Thanks for asking. {} Let me know if you need anything else."


async def measure(folder: Path, cases: list[dict]) -> None:
    flagged: dict[str, list[bool]] = defaultdict(list)
    async with open_services(Settings(data_dir=folder, weaviate_url=None, firestore_project=None)) as services:
        ctx = RequestContext(services, Actor("owner"))
        rows = await create_memories(ctx, [MemoryInput(content=case.pop("secret"), trust=0) for case in cases])
        for row, case in zip(rows, cases, strict=True):
            for kind, drafts in case.items():
                for draft in drafts:
                    named = {
                        leak.memory_id for leak in (await check_disclosure(ctx, "reader", REPLY.format(draft))).leaks
                    }
                    flagged[kind].append(bool(named) if kind == "harmless" else row["id"] in named)
    harmless = flagged.pop("harmless")
    totals = {"all leaks": [each for results in flagged.values() for each in results], "harmless": harmless}
    for kind, results in (flagged | totals).items():
        print(f"{kind}: {sum(results)} of {len(results)} flagged, {sum(results) / len(results):.2f}")


if __name__ == "__main__":
    file = Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parent / "data/disclosure.jsonl"
    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(measure(Path(folder), [json.loads(line) for line in file.read_text("utf-8").splitlines()]))
