"""Fits the ranker's weights, and prints them for resolvers/search/stages/fitted.py.

    python benchmarks/ranking/fit.py LOCOMO.json REALTALK.json --cache FOLDER

Each file holds conversations in LoCoMo's format. The model-labelled facts in benchmarks/data set how lone memories
stand beside turns, and when a later statement replaces an earlier one. The weight `match` is that of each of
`SAME_WEIGHT`. Each figure is by cross-validation over conversations.
"""

import argparse
import asyncio
from dataclasses import replace
from pathlib import Path

import numpy as np
from bench import bench, new_user
from regression import Case, Problem
from samples import Sample, changing_facts, conversations, facts, table

from remember.model.built_in import MEMORY
from remember.model.filters import any_value
from remember.policy.rewrite import scope_of
from remember.resolvers.access.views import open_view
from remember.resolvers.core.context import RequestContext
from remember.resolvers.core.services import Services
from remember.resolvers.search.candidates import CandidateReader
from remember.resolvers.search.currency import later_and_near
from remember.resolvers.search.pool import Candidate
from remember.resolvers.search.question import Question, read_question
from remember.resolvers.search.ranking import DEPTH, strengths
from remember.resolvers.search.stages.changes import asks_what_holds, evidence, rivals_of

FOLDS = 5
# To miss a change hides what is true, while a wrong guess only puts it second.
CHANGE_SHARES = {"changed": 1.0, "unchanged": 0.3, "unrelated": 0.2, "talk": 0.2}
SAME_WEIGHT = ("meaning", "keywords", "exact_words")  # Outside conversations, only `alpha` balances these.


async def _reading(ctx: RequestContext, text: str) -> tuple[Question, CandidateReader]:
    question = await read_question(ctx, text, None)
    return question, CandidateReader(ctx, [scope_of(await open_view(ctx), MEMORY)], question)


async def ranking_cases(services: Services, sample: Sample, fold: int) -> list[Case]:
    request, cases = await new_user(services, sample.rows), []
    for asked in sample.questions:
        _, reader = await _reading(request(), asked.text)
        pool = await reader.with_context(await reader.matches(DEPTH))
        wanted = {asked.replaced} if asked.replaced else asked.evidence  # What replaced it is found from there.
        signals = dict(strengths(pool))
        signals["match"] = sum(signals.pop(name) for name in SAME_WEIGHT)
        labels = pool.each(each.id in wanted for each in pool.candidates) / len(wanted)
        cases.append(Case(sample.group, fold, signals, labels, sample.cutoff))
    return cases


def _change_case(
    group: str, fold: int, question: Question, earlier: Candidate, rivals: list[Candidate], right: frozenset[str]
) -> Case:
    """Beside the rivals there is one more candidate, with no signals, which stands for "nothing has changed"."""
    assert question.meaning
    found, labels = evidence(question, question.meaning, earlier, rivals), [each.id in right for each in rivals]
    signs = {sign: np.append(each, 0) for sign, each in found.items()}
    return Case(group, fold, signs, np.array([*labels, not any(labels)], np.float64))


async def change_cases(services: Services, sample: Sample, fold: int) -> list[Case]:
    """Each pair is also tried without its later statement, and beside only a few others, as in a small store."""
    request, cases = await new_user(services, sample.rows), []
    for asked in sample.questions:
        question, reader = await _reading(request(), asked.text)
        ids = [asked.replaced] if asked.replaced else asked.evidence
        [earlier] = await reader.where(request().tenant, any_value("id", ids), 1)
        near = rivals_of(earlier, await later_and_near(reader, question, earlier))
        own = [each for each in near if each.id in (*asked.evidence, asked.rival)]
        others, group = [each for each in near if each not in own], "changed" if asked.replaced else "unchanged"
        for name, rivals in (
            (group, near),
            (group, own + others[-2:]),
            ("unrelated", others),
            ("unrelated", others[-2:]),
        ):
            if rivals:
                cases.append(_change_case(name, fold, question, earlier, rivals, asked.evidence))
    return cases


async def talk_cases(services: Services, sample: Sample, fold: int) -> list[Case]:
    """In the conversations, nothing is taken to replace a piece of evidence."""
    request, cases = await new_user(services, sample.rows), []
    for asked in sample.questions:
        question, reader = await _reading(request(), asked.text)
        cited = await reader.where(request().tenant, any_value("id", asked.evidence), 1)
        for earlier in cited if asks_what_holds(question) else ():
            if rivals := rivals_of(earlier, await later_and_near(reader, question, earlier)):
                cases.append(_change_case("talk", fold, question, earlier, rivals, frozenset()))
    return cases


def report(name: str, problem: Problem, ablate: bool) -> None:
    weights, figures = problem.solve(problem.names)
    print(f"{name} =", {signal: round(float(each), 2) for signal, each in zip(problem.names, weights, strict=True)})
    print(f"{'recall, loss':<30}{figures}")
    for dropped in problem.names if ablate else ():
        print(f"  without {dropped:<20}{problem.solve([each for each in problem.names if each != dropped])[1]}")


async def problems(files: list[Path], cache: Path | None) -> tuple[Problem, Problem]:
    pairs, lone = table("changing_facts.tsv", "fitted"), facts("fitted")
    talks = [conversations(file) for file in files]
    ranking, changes = [], []
    async with bench(cache) as services:
        for fold in range(FOLDS):
            own_talks = [sample for samples in talks for sample in samples[fold::FOLDS]]
            own_facts = replace(lone, questions=lone.questions[fold::FOLDS])
            talk = own_talks[fold % len(own_talks)]
            mixed = [
                replace(own_facts, group="facts+turns", rows=lone.rows + talk.rows),
                replace(talk, group="turns+facts", rows=lone.rows + talk.rows, questions=talk.questions[::4]),
            ]
            chats, statements = (changing_facts(pairs[fold::FOLDS], in_chats) for in_chats in (True, False))
            crowded = replace(changing_facts(pairs, False), questions=statements.questions)
            for sample in (*own_talks, own_facts, *mixed, chats):
                ranking += await ranking_cases(services, sample, fold)
            for sample in own_talks:
                changes += await talk_cases(services, sample, fold)
            for sample in (chats, statements, crowded):
                changes += await change_cases(services, sample, fold)
    shares = dict.fromkeys(("facts", "facts+turns", "turns+facts", "chats"), 0.1) | {file.stem: 1.0 for file in files}
    return Problem(ranking, shares), Problem(changes, CHANGE_SHARES)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--cache", type=Path, help="a folder to keep the vectors in")
    parser.add_argument("--ablate", action="store_true", help="also fit without each signal in turn")
    options = parser.parse_args()
    fitted = asyncio.run(problems(options.files, options.cache))
    for name, problem in zip(("WEIGHTS", "CHANGE_WEIGHTS"), fitted, strict=True):
        report(name, problem, options.ablate)
