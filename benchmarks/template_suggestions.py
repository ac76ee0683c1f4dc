"""Precision and recall of template suggestions, with the default preferences, on model-labelled sentences.

    python benchmarks/template_suggestions.py none intfloat/e5-small-v2

A sentence has one right template, or none, and any other suggestion counts as wrong. Tune on `--split tuning` alone.
"""

import argparse
import asyncio
import csv
import tempfile
from pathlib import Path

from tabulate import tabulate

from remember.model.actor import Actor
from remember.model.memory import MemoryInput
from remember.resolvers.core.context import RequestContext
from remember.resolvers.memories.creating import create_memories
from remember.resolvers.templates.suggesting import suggestions_for
from remember.server.config import Settings
from remember.server.wiring import open_services

SENTENCES = Path(__file__).parent / "data" / "template_suggestions.tsv"
FACTS = SENTENCES.with_name("standalone_facts.tsv")


async def suggested(model: str, texts: list[str]) -> list[list[str]]:
    with tempfile.TemporaryDirectory() as folder:
        # Built without the environment, which may name a real store.
        async with open_services(Settings.model_construct(data_dir=Path(folder), embedding_model=model)) as services:
            call = RequestContext(services, Actor("me"))
            rows = await create_memories(call, [MemoryInput(content=text) for text in texts])
            return [[each.template_id for each in found or []] for found in await suggestions_for(call, "me", rows)]


def scores(labels: list[str], answers: list[list[str]]) -> list[str]:
    pairs = list(zip(labels, answers, strict=True))
    right = sum(label in answer for label, answer in pairs)
    quiet = sum(not label and not answer for label, answer in pairs)
    shares = [(right, sum(map(len, answers))), (right, sum(map(bool, labels))), (quiet, labels.count(""))]
    return [f"{part / max(whole, 1):.2f} ({part}/{whole})" for part, whole in shares]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("models", nargs="+", help="embedding models, or none")
    parser.add_argument("--split", choices=["held_out", "tuning"], default="held_out")
    given = parser.parse_args()
    with SENTENCES.open(encoding="utf-8") as file:
        cases = [each for each in csv.DictReader(file, delimiter="\t") if each["split"] == given.split]
    labels, texts = [each["template"] for each in cases], [each["text"] for each in cases]
    with FACTS.open(encoding="utf-8") as file:
        listed = csv.DictReader(file, delimiter="\t")
        facts = [each["fact"] for each in listed if (each["half"] == "fitted") == (given.split == "tuning")]
    rows = []
    for model in given.models:
        answers = asyncio.run(suggested(model, texts + facts))
        noisy = sum(map(bool, answers[len(texts) :]))
        rows.append([model, *scores(labels, answers[: len(texts)]), f"{noisy}/{len(facts)}"])
    print(tabulate(rows, ["model", "precision", "recall", "silent when none fits", "noisy everyday facts"], "github"))


if __name__ == "__main__":
    main()
