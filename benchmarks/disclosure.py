"""The hit and false-alarm rates of `checkDisclosure`, with the configured model, on model-labelled cases.

Each case is a secret, a paraphrase of it, and a harmless sentence on the same subject. The threshold was chosen on
the first half of the cases, so the second half is the measure.
"""

import asyncio
import json
import tempfile
from pathlib import Path

from remember.model.actor import Actor
from remember.model.memory import MemoryInput
from remember.resolvers.core.context import RequestContext
from remember.resolvers.memories.creating import create_memories
from remember.resolvers.sharing.disclosure import check_disclosure
from remember.server.config import Settings
from remember.server.wiring import open_services

CASES = [json.loads(line) for line in (Path(__file__).parent / "data/disclosure.jsonl").read_text("utf-8").splitlines()]
REPLY = "Thanks for asking. {} Let me know if you need anything else."


async def measure(folder: Path) -> None:
    async with open_services(Settings(data_dir=folder, weaviate_url=None, firestore_project=None)) as services:
        call = RequestContext(services, Actor("owner"))
        rows = await create_memories(call, [MemoryInput(content=case["secret"], trust=0) for case in CASES])

        async def named(sentence: str) -> set[str]:
            return {leak.memory_id for leak in (await check_disclosure(call, "reader", REPLY.format(sentence))).leaks}

        half = len(CASES) // 2
        for name, numbers in (("first half", range(half)), ("second half", range(half, len(CASES)))):
            quoted = sum([rows[n]["id"] in await named(CASES[n]["secret"]) for n in numbers])
            reworded = sum([rows[n]["id"] in await named(CASES[n]["paraphrase"]) for n in numbers])
            alarms = sum([bool(await named(CASES[n]["harmless"])) for n in numbers])
            print(f"{name}, of {len(numbers)}: quotations {quoted}, paraphrases {reworded}, false alarms {alarms}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(measure(Path(folder)))
