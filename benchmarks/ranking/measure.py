"""Measures ranked search from end to end. REMEMBER_EMBEDDING_MODEL chooses the model.

python benchmarks/ranking/measure.py                         the model-labelled sets in benchmarks/data
python benchmarks/ranking/measure.py --conversations FILE…   files in LoCoMo's format
python benchmarks/ranking/measure.py --xquad FOLDER de ru    a sample of XQuAD in those languages
"""

import argparse
import asyncio
import json
import time
from dataclasses import replace
from pathlib import Path
from statistics import mean, median, quantiles

from bench import bench, new_user
from samples import Asked, Sample, changing_facts, conversations, facts, id_of, table

from remember.resolvers.core.services import Services
from remember.resolvers.search.search import SearchHit, search_memories

HALVES = ("fitted", "held out")
XQUAD_STEP = 3  # Every third paragraph, with two of its questions.

Answers = list[tuple[Asked, list[SearchHit]]]


async def answers(services: Services, sample: Sample, alpha: float | None = None) -> Answers:
    request = await new_user(services, sample.rows)
    found = [
        await search_memories(request(), each.text, limit=sample.cutoff, alpha=alpha, track_access=False)
        for each in sample.questions
    ]
    return [(asked, result.hits) for asked, result in zip(sample.questions, found, strict=True)]


def recall(found: Answers, cutoff: int | None = None) -> float:
    return mean(
        len(asked.evidence & {hit.memory["id"] for hit in hits[:cutoff]}) / len(asked.evidence) for asked, hits in found
    )


def is_true_now(asked: Asked, hits: list[SearchHit]) -> bool:
    """Whether the statement that holds is among the hits, and above the other one."""
    pair = {*asked.evidence, asked.replaced, asked.rival}
    return next((id for hit in hits if (id := hit.memory["id"]) in pair), None) in asked.evidence


async def own_sets(services: Services) -> None:
    for half in HALVES:
        pairs = table("changing_facts.tsv", half)
        found = [
            each for in_chats in (False, True) for each in await answers(services, changing_facts(pairs, in_chats))
        ]
        changed, unchanged = (
            mean(is_true_now(*each) for each in found if bool(each[0].replaced) is kind) for kind in (True, False)
        )
        print(f"{len(pairs)} pairs, {half}: changed {changed:.2f}, unchanged {unchanged:.2f}")
    for half in HALVES:
        sample = replace(facts(half), cutoff=3)
        for alpha in (None, 1, 0):
            found = await answers(services, sample, alpha)
            print(f"facts, {half}, alpha {alpha}: first {recall(found, 1):.2f}, in three {recall(found):.2f}")
        asked_for = {id for each in sample.questions for id in each.evidence}
        without = replace(sample, rows=[row for row in sample.rows if row["id"] not in asked_for])
        matched = [
            mean(any(hit.is_match for hit in hits) for _, hits in await answers(services, each))
            for each in (sample, without)
        ]
        print(f"facts, {half}: a real match for {matched[0]:.2f} with the answer stored, {matched[1]:.2f} without")


def xquad(folder: Path, stored: str, asked: str) -> Sample:
    def paragraphs(language: str) -> list[dict]:
        articles = json.loads((folder / f"xquad.{language}.json").read_text(encoding="utf-8"))["data"]
        return [paragraph for article in articles for paragraph in article["paragraphs"]][::XQUAD_STEP]

    rows = [{"id": id_of(str(place)), "content": each["context"]} for place, each in enumerate(paragraphs(stored))]
    questions = [
        Asked(question["question"], frozenset([id_of(str(place))]))
        for place, each in enumerate(paragraphs(asked))
        for question in each["qas"][:2]
    ]
    return Sample(stored, rows, questions, 1)


def _apart(row: dict, place: int) -> dict:
    """Every sample names its turns and conversations alike."""
    context = row["context"] | {"conversation_id": f"{place} {row['context']['conversation_id']}"}
    return row | {"id": id_of(f"{place} {row['id']}"), "context": context}


async def cost(services: Services, samples: list[Sample]) -> None:
    """With all the turns in one store. The questions have been embedded before, so the model's time is left out."""
    rows = [_apart(row, place) for place, each in enumerate(samples) for row in each.rows]
    request, times = await new_user(services, rows), []
    for asked in [each for sample in samples for each in sample.questions][::5]:
        start = time.process_time()
        await search_memories(request(), asked.text, track_access=False)
        times.append((time.process_time() - start) * 1000)
    print(
        f"{len(rows):,} turns: median {median(times):.0f} ms of CPU, one in ten over {quantiles(times, n=10)[-1]:.0f}"
    )


async def main(options: argparse.Namespace) -> None:
    async with bench(options.cache) as services:
        for file in options.conversations:
            found = [each for sample in conversations(file) for each in await answers(services, sample)]
            print(f"{file.stem}: recall@10 {recall(found):.3f} of {len(found)} questions")
        if options.conversations:
            await cost(services, [sample for file in options.conversations for sample in conversations(file)])
        for language in options.xquad[1:]:
            own, english = (xquad(Path(options.xquad[0]), language, asked) for asked in (language, "en"))
            figures = [recall(await answers(services, *each)) for each in ((own,), (own, 0), (english,))]
            print(
                f"{language}, {len(own.questions)} questions:",
                "first {:.2f}, by keywords {:.2f}, asked in English {:.2f}".format(*figures),
            )
        if not (options.conversations or options.xquad):
            await own_sets(services)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--conversations", type=Path, nargs="+", default=[])
    parser.add_argument("--xquad", nargs="+", default=[])
    parser.add_argument("--cache", type=Path, help="a folder to keep the vectors in")
    asyncio.run(main(parser.parse_args()))
