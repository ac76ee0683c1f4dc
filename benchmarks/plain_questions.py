"""How `queryMemories` reads model-labelled questions, asked of a small store on Thursday 15 April 2027 in Dublin.

    python benchmarks/plain_questions.py

A reading is wrong if its filter hides a wanted memory, or if it lists others than the wanted ones. It is right if it
lists or counts just those, or, for a question with a topic, ranks them first. Any other ranking is vague.
Tune on the split `tuning` alone.
"""

import argparse
import asyncio
import csv
import tempfile
from collections import Counter, defaultdict
from datetime import UTC, datetime
from pathlib import Path

from tabulate import tabulate

from remember.model.actor import Actor
from remember.model.base import Json
from remember.model.built_in import MEMORY
from remember.model.query import GetQuery
from remember.resolvers.core.context import RequestContext
from remember.resolvers.query import querying
from remember.resolvers.search.natural_language.answering import Ranking, query_memories
from remember.resolvers.transfer.importing import import_rows
from remember.server.config import Settings
from remember.server.wiring import open_services

DATA = Path(__file__).parent / "data"
NOW = datetime(2027, 4, 15, 10, tzinfo=UTC)
VERDICTS = ("right", "vague", "wrong")


def table(name: str) -> list[dict[str, str]]:
    with (DATA / name).open(encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def memory(row: dict[str, str]) -> Json:
    place = {"address": {"city": row["city"], "country": row["country"]}} if row["city"] else None
    fields = {name: row[name] for name in ("title", "type", "created_at", "content")}
    return fields | {"tags": row["tags"].replace(",", " ").split(), "location": place}


async def verdict(ctx: RequestContext, kind: str, question: str, wanted: list[str]) -> str:
    answer = await query_memories(ctx, question, limit=50)
    found = [row["title"] for row in answer.memories]
    if not isinstance(answer.plan, Ranking):
        return "right" if (found == wanted if kind == "order" else set(found) == set(wanted)) else "wrong"
    passing = await querying.get(ctx, GetQuery(MEMORY, 100, where=answer.plan.where))
    if not set(wanted) <= {row["title"] for row, _ in passing}:
        return "wrong"
    return "right" if kind == "topic" and set(found[: len(wanted)]) == set(wanted) else "vague"


async def measure(model: str) -> None:
    tally: dict[str, Counter[str]] = defaultdict(Counter)
    with tempfile.TemporaryDirectory() as folder:
        # Built without the environment, which may name a real store.
        async with open_services(Settings.model_construct(data_dir=Path(folder), embedding_model=model)) as services:
            services.clock = lambda: NOW

            def request() -> RequestContext:
                return RequestContext(services, Actor("me"), {"locale": {"timezone": "Europe/Dublin"}})

            await import_rows(request(), [memory(row) for row in table("plain_questions_store.tsv")])
            for case in table("plain_questions.tsv"):
                result = await verdict(request(), case["kind"], case["question"], case["wanted"].split())
                tally[case["split"]][result] += 1
                if result != "right":
                    print(f"{case['split']}, {result}: {case['question']}")
    rows = [[split, *(counts[each] for each in VERDICTS)] for split, counts in tally.items()]
    print(tabulate(rows, ["split", *VERDICTS], "github"))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--model", default="none", help="the embedding model, which only orders rankings")
    asyncio.run(measure(parser.parse_args().model))
