"""Puts what is true now above what it replaces: by the writer's links, and without any, by a guess."""

import asyncio
from collections.abc import Iterator

from ...model.filters import Condition, Operator, all_of, any_value, is_null
from ..core.context import RequestContext
from ..query.succession import begun_by, current_of, may_follow
from .candidates import CandidateReader
from .order import Ranked, lifted
from .pool import Candidate
from .question import Question
from .stages.changes import answer_of, asks_what_holds, is_statement, likely_successor, where_to_look

QUESTIONED = 2  # So many of the best hits are looked at for being out of date.
MIN_RELEVANCE = 0.4
MAX_CHANGES = 4
RIVALS = 20
RIVALS_BY_WORDS = 5
LINKS = ("supersedes", "topic_key")


async def later_and_near(reader: CandidateReader, question: Question, earlier: Candidate) -> list[Candidate]:
    if question.meaning is None or not is_statement(earlier):
        return []
    since = Condition("valid_from", Operator.GREATER_THAN_EQUAL, earlier.begins)
    among = all_of(since, begun_by(question.at), is_null("deleted_at"), may_follow(earlier.row))
    near = await reader.nearest(where_to_look(question.meaning, earlier), among, RIVALS, earlier.view.tenant)
    return near + await reader.having(answer_of(question, earlier), among, RIVALS_BY_WORDS, earlier.view.tenant)


def _may_match(each: Ranked, ranking: list[Ranked]) -> bool:
    """The guess goes by meaning, so it says nothing of a memory that only shares a stray word with the question."""
    return each is ranking[0] and (each.candidate.relevance or 0.0) >= MIN_RELEVANCE


async def likely_current_first(reader: CandidateReader, question: Question, ranking: list[Ranked]) -> list[Ranked]:
    questioned = [each.candidate for each in ranking[:QUESTIONED] if each.is_match or _may_match(each, ranking)]
    for earlier in questioned if asks_what_holds(question) else ():
        for _ in range(MAX_CHANGES):
            if not (later := likely_successor(question, earlier, await later_and_near(reader, question, earlier))):
                break
            ranking, earlier = lifted(ranking, [(later, earlier.id)], "more_recent"), later
    return ranking


def _links(question: Question, ranking: list[Ranked]) -> Iterator[tuple[Candidate, str]]:
    """Each memory with the one that it names in `supersedes`, oldest first; then what holds with what is yet to."""
    if all(each.candidate.stored.keys().isdisjoint(LINKS) for each in ranking):
        return
    known = {each.id: each.candidate for each in ranking}
    rows = {id: each.stored for id, each in known.items() if "deleted_at" not in each.row}
    for id, row in rows.items():
        rows[id] = row | {name: row[name] + known[id].suffix for name in LINKS if name in row}
    begun = {id for id in rows if known[id].begins <= question.at}
    waiting = {id: older for id in sorted(begun) if (older := rows[id].get("supersedes")) in known}
    while waiting:
        chain = [waiting.popitem()]
        while (older := chain[-1][1]) in waiting:
            chain.append((older, waiting.pop(older)))
        yield from ((known[id], older) for id, older in reversed(chain))
    on_topic = {rows[id].get("topic_key", id): id for id in sorted(begun, key=lambda id: (known[id].begins, id))}
    for id in sorted(rows.keys() - begun):
        if (holding := on_topic.get(rows[id].get("topic_key"), rows[id].get("supersedes"))) in begun:
            yield known[holding], id


async def _current(
    ctx: RequestContext, reader: CandidateReader, question: Question, candidates: list[Candidate]
) -> list[tuple[str, Candidate | None]]:
    """For candidates of one tenant: the id of each that is replaced, with what is current if the search covers it."""
    view, suffix = candidates[0].view, candidates[0].suffix
    if not (current := await current_of(ctx, view, [each.stored for each in candidates], question.at)):
        return []
    ids = sorted({hit.id for hit in current.values()})
    in_scope = {each.hit.id: each for each in await reader.where(view.tenant, any_value("id", ids), len(ids))}
    return [(id + suffix, in_scope.get(hit.id)) for id, hit in current.items()]


async def current_first(
    ctx: RequestContext, reader: CandidateReader, question: Question, ranking: list[Ranked], count: int
) -> list[Ranked]:
    """Whoever asks about what was replaced should hear first of what is current. The first `count` are looked at."""
    ranking = lifted(ranking, _links(question, ranking), "supersedes")
    looked_at = [each.candidate for each in ranking[:count]]
    tenants = dict.fromkeys(each.view.tenant for each in looked_at)
    reads = (
        _current(ctx, reader, question, [each for each in looked_at if each.view.tenant == name]) for name in tenants
    )
    if not (current := dict(pair for part in await asyncio.gather(*reads) for pair in part)):
        return ranking
    marked = [each._replace(is_replaced=True) if each.id in current else each for each in ranking]
    return lifted(marked, [(successor, id) for id, successor in current.items() if successor], "supersedes")
