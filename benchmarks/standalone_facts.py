"""Ranked search on facts that belong to no conversation, beside simpler searches. The set is model-labelled.

Tune on the half marked `fitted` only. REMEMBER_EMBEDDING_MODEL chooses the model.
"""

import asyncio
import csv
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory

from remember.gql.execution import run
from remember.gql.parsing import Request
from remember.model.actor import Actor
from remember.resolvers.core.context import RequestContext
from remember.resolvers.transfer.importing import import_rows
from remember.server.config import Settings
from remember.server.wiring import open_services

RANKED = "searchMemories(query: $q, limit: 3, track_access: false %s) { hits { memory { content } } }"
GET = "Get { Memory(limit: 3, %s) { content } }"
METHODS = {
    "searchMemories": RANKED % "",
    "  alpha 1": RANKED % "alpha: 1",
    "  alpha 0": RANKED % "alpha: 0",
    "Get nearText": GET % "nearText: {concepts: [$q]}",
    "Get hybrid": GET % "hybrid: {query: $q}",
}


async def first_three(call: RequestContext, field: str, question: str) -> list[str]:
    [found] = (await run(call, Request(f"query($q: String!) {{ {field} }}", {"q": question})))["data"].values()
    return [row["content"] for row in found.get("Memory") or (hit["memory"] for hit in found["hits"])]


async def measure(pairs: list[dict[str, str]], folder: Path) -> None:
    me = Actor("standalone-facts")
    async with open_services(Settings(data_dir=folder, weaviate_url=None, firestore_project=None)) as services:
        await import_rows(RequestContext(services, me), [{"content": pair["fact"]} for pair in pairs])
        for half in ("fitted", "held out"):
            asked = [pair for pair in pairs if pair["half"] == half]
            print(f"{half}: {len(asked)} questions")
            for name, field in METHODS.items():
                found = [
                    (each["fact"], await first_three(RequestContext(services, me), field, each["question"]))
                    for each in asked
                ]
                first, in_three = (mean(fact in contents[:count] for fact, contents in found) for count in (1, 3))
                print(f"{name:<16}recall@1 {first:.2f}  recall@3 {in_three:.2f}")


if __name__ == "__main__":
    lines = (Path(__file__).parent / "data/standalone_facts.tsv").read_text(encoding="utf-8").splitlines()
    with TemporaryDirectory() as folder:
        asyncio.run(measure(list(csv.DictReader(lines, delimiter="\t")), Path(folder)))
