"""The background job that draws facts from new messages.

A job is stored with its messages, and ends in the write that stores its facts, so a kill neither loses nor doubles any.
"""

import secrets
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta
from functools import partial
from typing import Literal

from pydantic import Field

from ...model.base import Id, Json, Model, Time
from ...model.built_in import MEMORY, bare
from ...model.errors import RememberError, Unavailable
from ...model.filters import any_value
from ...model.memory import MemoryInput, OnDuplicate
from ...model.rows import Row
from ...model.times import format_time, ordered_id
from ...policy.rewrite import scope_of
from ...stores import paths
from ...stores.chat_model import TIMEOUT_SECONDS, ChatModel
from ...stores.records import Expect, Path, Record, RecordWrite
from ..access.views import open_view
from ..commit.apply import ChangeSet
from ..core.context import RequestContext
from ..core.log_pagination import newest
from ..memories.creating import create_memories
from .facts import Fact, facts_in

FACT_TYPE = "fact"
MESSAGES_A_JOB = 10
LEASE = timedelta(seconds=TIMEOUT_SECONDS + 60)
PAUSES = tuple(timedelta(minutes=each) for each in (0.25, 1, 5, 30, 120, 480, 1440))
KEPT = timedelta(days=7)

State = Literal["waiting", "running", "done", "failed"]


class Extraction(Model):
    """A job in which the language model draws facts from some messages."""

    id: str
    """Its id. Later ones sort higher."""
    state: State
    """One of waiting, running, done and failed. The messages are kept whatever it is."""
    message_ids: list[Id]
    """The messages."""
    fact_ids: list[Id] = Field(default_factory=list)
    """The facts that it stored."""
    attempts: int
    """How often it has been started."""
    error: str | None = None
    """Why the last attempt failed."""
    due_at: Time | None = None
    """When it is next tried, unless it has ended by then."""
    created_at: Time
    """When the messages came."""


class _DerivedInput(MemoryInput):
    source_ids: list[Id]


class _Overtaken(Exception):
    """Another process has the job now, or its user has been erased."""


def extraction_jobs(ctx: RequestContext, messages: Sequence[Row]) -> list[RecordWrite]:
    job = {"state": "waiting", "attempts": 0, "created_at": ctx.timestamp, "due_at": ctx.timestamp}
    ids = [row["id"] for row in messages] if ctx.services.chat_model else []
    parts = (ids[start : start + MESSAGES_A_JOB] for start in range(0, len(ids), MESSAGES_A_JOB))
    return [
        RecordWrite(paths.EXTRACTIONS(ctx.tenant, ordered_id()), job | {"message_ids": part}, Expect.ABSENT)
        for part in parts
    ]


async def extractions(ctx: RequestContext, limit: int, before: str | None, state: State | None) -> list[Extraction]:
    wanted = (lambda job: job["state"] == state) if state else None
    found = await newest(ctx, paths.EXTRACTIONS(ctx.tenant), limit, before, wanted)
    return [Extraction.model_validate(each, extra="ignore") for each in found]


async def _outcome(ctx: RequestContext, path: Path, claim: Json, state: State, **details: object) -> RecordWrite:
    job = await ctx.services.records.get(path)
    if not job or job.data != claim:
        raise _Overtaken
    now = ctx.services.clock()
    data = {name: claim[name] for name in ("message_ids", "attempts", "created_at")} | {"state": state} | details
    if state == "waiting":
        return RecordWrite(path, data | {"due_at": format_time(now + PAUSES[claim["attempts"] - 1])}, job.revision)
    return RecordWrite(path, data | {"expires_at": format_time(now + KEPT)}, job.revision)


async def _live_messages(ctx: RequestContext, ids: Sequence[str]) -> list[Row]:
    hits = await ctx.services.index.fetch(scope_of(await open_view(ctx), MEMORY), ids)
    return [hits[id].row() for id in ids if id in hits]


async def _inputs(ctx: RequestContext, facts: Sequence[Fact], messages: Sequence[Row]) -> list[MemoryInput]:
    """A fact is as private as its most private source, and cannot replace what someone has pinned."""
    on_topics = any_value("topic_key", filter(None, (bare(each.topic) for each in facts)))
    scope = scope_of(await open_view(ctx), MEMORY).narrowed(on_topics).narrowed(any_value("pinned", [True]))
    pinned = {hit.row()["topic_key"] async for hit in ctx.services.index.scan(scope)}
    common = {
        "type": FACT_TYPE,
        "trust": min(row["trust"] for row in messages),
        "tags": list(dict.fromkeys(tag for row in messages for tag in row["tags"])),
        "context": {"timestamp": messages[-1]["valid_from"], "source": {"type": "inference"}},
        "source_ids": [row["id"] for row in messages],
        "on_duplicate": OnDuplicate.skip,
    }
    topics = (None if bare(each.topic) in {"", *pinned} else each.topic for each in facts)
    pairs = zip(facts, topics, strict=True)
    return [_DerivedInput.parse(common | {"content": each.content, "topic": topic}) for each, topic in pairs]


async def _with_end_of_job(
    ctx: RequestContext, path: Path, claim: Json, messages: Sequence[Row], change: ChangeSet
) -> ChangeSet:
    now = await _live_messages(ctx, claim["message_ids"])
    if [(row["id"], row["version"]) for row in now] != [(row["id"], row["version"]) for row in messages]:
        raise Unavailable("A message changed while the model was reading it.")
    end = await _outcome(ctx, path, claim, "done", fact_ids=[each.after["id"] for each in change.rows])
    return replace(change, action="extract_facts", records=[*change.records, end])


async def _attempt(ctx: RequestContext, model: ChatModel, path: Path, claim: Json) -> RecordWrite:
    try:
        messages = await _live_messages(ctx, claim["message_ids"])
        if messages and (facts := await facts_in(model, messages)):
            complete = partial(_with_end_of_job, ctx, path, claim, messages)
            await create_memories(ctx, await _inputs(ctx, facts, messages), complete)
    except RememberError as error:
        state = "waiting" if claim["attempts"] <= len(PAUSES) else "failed"
        return await _outcome(ctx, path, claim, state, error=error.message)
    return await _outcome(ctx, path, claim, "done")  # There was nothing to store, or this raises `_Overtaken`.


async def run_extraction(ctx: RequestContext, job: Record) -> None:
    """The claim plans another attempt, which stands if this process dies."""
    if not (model := ctx.services.chat_model):
        return
    claim = job.data | {"state": "running", "attempts": job.data["attempts"] + 1, "claim": secrets.token_hex(8)}
    claim["due_at"] = format_time(ctx.now + LEASE)
    await ctx.services.records.put(job.path, claim, job.revision)
    with suppress(_Overtaken):
        await ctx.services.records.commit([await _attempt(ctx, model, job.path, claim)])
