"""Asking outright for a memory, and what each refusal costs."""

import asyncio
from collections import Counter

import pytest

from support.mcp import connect

ACCESS = """mutation($id: ID!, $tenant: String) { accessMemory(id: $id, tenant: $tenant) { __typename
  ... on AccessGranted { access_level memory { content access_count } }
  ... on InsufficientTrust { required_trust actual_trust new_trust_level attempts_remaining message }
  ... on AccessBlocked { blocked_at }
} }"""
RESET = 'mutation($id: ID!) { resetBlock(accessor_user_id: "bob", memory_id: $id) { trust_level blocked_memory_ids } }'
MISSING = "00000000-0000-4000-8000-000000000000"


async def access(user, id):
    return await user.one(ACCESS, id=id, tenant="ann")


async def outcome(user, id):
    return (await access(user, id))["__typename"]


async def level(ann):
    return (await ann.one("{ grants { trust_level } }"))[0]["trust_level"]


async def test_what_may_be_read_is_granted(ann, bob):
    id = await ann.remember("it")
    assert await outcome(bob, id) == "NoPermission"
    await ann.share("bob", 0.5)
    granted = {
        "__typename": "AccessGranted",
        "access_level": "trusted",
        "memory": {"content": "it", "access_count": None},
    }
    assert await access(bob, id) == granted
    assert (await access(ann, id))["access_level"] == "owner"


@pytest.mark.parametrize(
    "hidden",
    [{"tags": ["private"]}, {"type": "ghost"}, {"deleted_at": "2025-01-01"}, {"expires_at": "2025-01-01"}],
    ids=lambda fields: next(iter(fields)),
)
async def test_a_memory_hidden_for_another_cause_is_not_found_and_costs_nothing(ann, bob, hidden):
    await ann.share("bob", 0.5, excluded_tags=["private"])
    assert await outcome(bob, MISSING) == await outcome(ann, MISSING) == "MemoryNotFound"
    await ann.load({"id": MISSING, "content": "it", "trust": 0.1, **hidden})
    assert await outcome(bob, MISSING) == "MemoryNotFound"
    assert await level(ann) == 0.5
    assert await outcome(ann, MISSING) == ("MemoryDeleted" if "deleted_at" in hidden else "AccessGranted")


async def test_the_third_refusal_blocks_until_the_owner_resets(ann, bob):
    id = await ann.remember("it", trust=0.2)
    await ann.share("bob", 0.7)
    first, second = await access(bob, id), await access(bob, id)
    assert first.pop("message") != second.pop("message")
    refused = {"__typename": "InsufficientTrust", "required_trust": 0.8}
    assert first == refused | {"actual_trust": 0.7, "new_trust_level": 0.6, "attempts_remaining": 2}
    assert second == refused | {"actual_trust": 0.6, "new_trust_level": 0.5, "attempts_remaining": 1}
    assert await ann.one("{ notifications { kind } }") == []

    third = await access(bob, id)
    assert third["__typename"] == "AccessBlocked"
    assert await access(bob, id) == third
    assert await level(ann) == 0.4
    details = {"accessor_user_id": "bob", "memory_id": id}
    assert await ann.one("{ notifications { kind details } }") == [{"kind": "trust_violation", "details": details}]
    assert [each["event"] for each in await ann.one("{ auditTrail(limit: 3) { event } }")] == [
        "blocked",
        "refused",
        "refused",
    ]
    assert await ann.one("{ trustNotes { rating } }") == [{"rating": 0.4}]

    await ann.share("bob", 1)
    assert await bob.contents("ann") == []
    assert (await bob.error(RESET, id=id))["code"] == "NOT_FOUND"
    await ann.share("bob", 0.4)
    assert await ann.one(RESET, id=id) == {"trust_level": 0.4, "blocked_memory_ids": []}
    assert (await access(bob, id))["attempts_remaining"] == 2


async def test_trust_0_is_refused_at_level_1_and_the_level_stops_at_0(ann, bob):
    id = await ann.remember("it", trust=0)
    await ann.share("bob", 1)
    assert await outcome(bob, id) == "InsufficientTrust"
    await ann.share("bob", 0.05)
    assert (await access(bob, id))["new_trust_level"] == 0


async def test_attempts_at_once_are_each_counted_once(ann, bob):
    one, other = [await ann.remember("it", trust=0) for _ in range(2)]
    await ann.share("bob", 1)
    await ann.prefer("notifications.trust_violations", False)
    outcomes = await asyncio.gather(*(outcome(bob, id) for id in [one] * 6 + [other] * 2))
    assert Counter(outcomes) == {"InsufficientTrust": 4, "AccessBlocked": 4}
    assert await level(ann) == 0.5
    assert await ann.one("{ notifications { kind } }") == []


async def test_passed_on_access_shares_its_sources_blocks_and_reductions(world, ann, bob):
    id = await ann.remember("secret", trust=0.1)
    await ann.remember("half", trust=0.5)
    await ann.share("bob", 0.6, access_level="admin")
    await bob.data(
        'mutation { grantAccess(tenant: "ann", input: {accessor_user_id: "cy", trust_level: 0.6}) { revoked } }'
    )
    for _ in range(3):
        await access(bob, id)
    assert await world.user("cy").contents("ann") == []
    assert await outcome(world.user("cy"), id) == "AccessBlocked"


async def test_a_read_only_key_can_neither_lower_the_grant_nor_ask_for_free(world, ann):
    id = await ann.remember("it", trust=0)
    await ann.share("bob", 1)
    reader = world.user("bob", read_only=True)
    assert (await reader.error(ACCESS, id=id, tenant="ann"))["code"] == "FORBIDDEN"
    async with connect(world, reader) as client:
        answers = [await client.attempt("access_memory", memory_id=each, owner="ann") for each in (id, MISSING)]
    assert answers[0] == answers[1]
    assert await level(ann) == 1
