"""What the generated tests of the one rule share: who sees a row, and running a script to compare its answers."""

import os
import re
import secrets
import uuid
from itertools import count

import orjson

from remember.stores import paths
from support.anything import Caller
from support.mcp import connect

NOW = "2026-01-01T00:00:00Z"
REQUESTS_A_SEED = 300
SEEDS = range(-(-int(os.environ.get("REMEMBER_TEST_QUERIES", 1200)) // REQUESTS_A_SEED))
# What the server makes at random: tokens, the ids of records, and an export's cursor, which has the time of insertion.
RANDOM = re.compile(rb'\b(?:[0-9a-f]{22}|[0-9a-f]{32})\b|(?<="next":")[^"]+')


def has_the_tags(row, terms):
    tags = set(row["tags"])
    is_allowed = "allowed_tags" not in terms or bool(tags & set(terms["allowed_tags"]))
    return is_allowed and not tags & set(terms.get("excluded_tags", ()))


def is_visible(row, terms):
    """Terms with no `trust_level` are the limits of a key of the owner's."""
    if "trust_level" not in terms:
        return row["trust"] >= terms.get("min_trust", 0) and has_the_tags(row, terms) and "source_ids" not in row
    return (
        row["trust"] > 0
        and round(1 - row["trust"], 6) <= terms["trust_level"]
        and row["type"] in terms.get("allowed_memory_types", [row["type"]])
        and has_the_tags(row, terms)
        and "deleted_at" not in row
        and row.get("expires_at", "9") > NOW
        and row["type"] not in ("action", "audit", "history", "system", "ghost")
        and row["id"] not in terms["blocked"]
        and "source_ids" not in row
    )


def memory(make, **fixed):
    often = make.optional(0.4, topic=make.choice(["home", "Job"])) | make.optional(0.1, pinned=True, speaker="Ann")
    return make.memory(**often | fixed)


async def start_again(world, rows):
    services = world.services
    spaces = [each.id for each in await services.records.children(paths.SPACES())]
    for user in ("ann", "bob", "cy", *spaces):
        await services.index.erase(user)
        for tree in paths.tenant_trees(user):
            await services.records.delete_tree(tree)
    for key in await services.records.children(("api_keys",)):
        await services.records.put(key.path, None)
    await world.user("ann").load(*rows)
    # A third user has the same ids and words, all of them as open as can be.
    await world.user("cy").load(*(row | {"trust": 1} for row in rows[:20]))


async def answers_to(world, caller, script, monkeypatch):
    answers, tokens = [], count()  # The clock stands still, so confirmations come in the order of their tokens.
    async with connect(world, caller) as agent:
        for number, step in enumerate(script):
            ids = Caller(number)
            monkeypatch.setattr(uuid, "uuid4", lambda ids=ids: uuid.UUID(ids.new_id()))
            monkeypatch.setattr(secrets, "token_urlsafe", lambda size, ids=ids: ids.new_id())
            monkeypatch.setattr(secrets, "token_hex", lambda size: f"{next(tokens):0{2 * size}x}")
            answer = await (caller.ask(step) if isinstance(step, str) else agent.attempt(step[0], **step[1]))
            monkeypatch.undo()
            await world.services.flush()
            answers.append(RANDOM.sub(b"RANDOM", orjson.dumps(answer)))
    return answers


def assert_the_same(script, answers, other_answers):
    for step, answer, other in zip(script, answers, other_answers, strict=True):
        assert b'"INTERNAL"' not in answer, step
        assert orjson.loads(answer) == orjson.loads(other), step
        assert answer == other, step
    assert sum(b'"errors"' not in answer for answer in answers[:130]) > 50
