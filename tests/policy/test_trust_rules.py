"""The rules of who sees what, each at its boundary."""

from datetime import timedelta

import pytest

from remember.model.times import format_time
from support.mcp import connect

PLACE = {"address": {"city": "Oslo", "country": "Norway"}, "gps": {"latitude": 59.9, "longitude": 10.7}}
COUNT = '{ Aggregate { Memory(tenant: "ann") { meta { count } } } }'
RELATIONSHIPS = '{ Get { Relationship(tenant: "ann") { observation } } }'


def soon(world, **span):
    return format_time(world.clock() + timedelta(**span))


async def observations(user):
    return sorted(row["observation"] for row in (await user.one(RELATIONSHIPS))["Relationship"])


@pytest.mark.parametrize(
    ("trust", "level", "visible"),
    [
        (0.7, 0.3, True),  # 1 - 0.7 is 0.30000000000000004 in floating point.
        (0.699999, 0.3, False),
        (0.6999999, 0.3, True),  # The required trust is rounded to six places.
        (0.5, 0.5, True),
        (0.49, 0.5, False),
        (1, 0, True),
        (0.99, 0, False),
        (0, 1, False),
        (0.0000001, 1, True),
    ],
)
async def test_trust_against_level(ann, bob, trust, level, visible):
    await ann.remember("it", trust=trust)
    await ann.share("bob", level)
    assert await bob.contents("ann") == ["it"] * visible
    assert await ann.contents() == ["it"]


async def test_scope_by_type_and_tag(ann, bob):
    await ann.load(
        {"content": "shown", "type": "recipe", "tags": ["food"], "trust": 1},
        {"content": "other type", "type": "note", "tags": ["food"], "trust": 1},
        {"content": "other tag", "type": "recipe", "tags": ["Food"], "trust": 1},
        {"content": "no tag", "type": "recipe", "trust": 1},
        {"content": "excluded", "type": "recipe", "tags": ["food", " private "], "trust": 1},
    )
    await ann.share("bob", 1, allowed_memory_types=["recipe"], allowed_tags=["food"], excluded_tags=["private"])
    assert await bob.contents("ann") == ["shown"]


@pytest.mark.parametrize("type", ["action", "audit", "history", "system", "ghost"])
async def test_some_types_are_never_shared(ann, bob, type):
    await ann.load({"content": "it", "type": type, "trust": 1})
    await ann.share("bob", 1, allowed_memory_types=[type])
    assert await bob.contents("ann") == []


async def test_a_relationship_needs_every_member_and_no_excluded_tag(ann, bob):
    one, two, hidden = [await ann.remember("it", trust=trust) for trust in (1, 1, 0)]
    await ann.relate(one, two, observation="shown", tags=["other"])
    await ann.relate(one, two, hidden, observation="hidden member")
    await ann.relate(one, two, observation="excluded", tags=["private"])
    await ann.share("bob", 1, excluded_tags=["private"])
    assert await observations(bob) == ["shown"]
    assert len(await observations(ann)) == 3


async def test_every_way_to_lack_access_reads_the_same(world, ann):
    await ann.remember("it", trust=1)
    await ann.share("revoked", 1)
    await ann.data('mutation { revokeAccess(accessor_user_id: "revoked") { revoked } }')
    await ann.share("expired", 1, expires_at=soon(world, minutes=1))
    await ann.share("bob", 1)
    world.clock.advance(minutes=2)
    errors = [await world.user(name).error(COUNT) for name in ("revoked", "expired", "stranger")]
    errors.append(await world.user("bob").error(COUNT.replace("ann", "eve")))
    await ann.prefer("privacy.allow_cross_user_access", False)
    errors.append(await world.user("bob").error(COUNT))
    assert errors == [errors[0]] * 5
    assert errors[0]["code"] == "FORBIDDEN"


async def test_a_revocation_holds_from_the_next_request(ann, bob):
    await ann.remember("it")
    await ann.share("bob", 1)
    assert await bob.contents("ann") == ["it"]
    await ann.data('mutation { revokeAccess(accessor_user_id: "bob") { revoked } }')
    assert (await bob.error(COUNT))["code"] == "FORBIDDEN"


async def test_expiry_in_the_middle_of_paging(world, ann, bob):
    ids = [f"00000000-0000-4000-8000-00000000000{n}" for n in range(4)]
    rows = [{"id": id, "content": "it", "trust": 1} for id in ids]
    rows[1]["expires_at"] = soon(world, minutes=1)
    await ann.load(*rows)
    await ann.share("bob", 1, expires_at=soon(world, minutes=3))
    page = 'query($after: String) { Get { Memory(tenant: "ann", after: $after, limit: 1) { id } } }'
    assert await bob.one(page, after="") == {"Memory": [{"id": ids[0]}]}
    world.clock.advance(minutes=2)
    assert await bob.one(page, after=ids[0]) == {"Memory": [{"id": ids[2]}]}
    world.clock.advance(minutes=2)
    assert (await bob.error(page, after=ids[2]))["code"] == "FORBIDDEN"


async def test_user_ids_that_are_alike_stay_apart(world):
    names = ["ann", "Ann", "ANN", "ann-lee", "ann lee", "an", "ann/", "ann%2F", "ann/../bob", "änn", "..", "__ann__"]
    for name in names:
        await world.user(name).remember(f"of {name}", trust=1)
    await world.user("ann").share("an", 1)
    for name in names:
        assert await world.user(name).contents() == [f"of {name}"]
        if name not in ("ann", "an"):
            assert (await world.user(name).error(COUNT))["code"] == "FORBIDDEN"
            assert (await world.user("an").error(COUNT.replace("ann", name)))["code"] == "FORBIDDEN"


@pytest.mark.parametrize("level", [0.99, 1])
async def test_a_grantee_reads_only_the_allowlist(ann, bob, level):
    context = {"conversation_id": "talk", "notes": "private"}
    row = {"content": "it", "trust": 1, "location": PLACE, "context": context, "hint": "h", "access_count": 3}
    await ann.load(row | {"structured_content": {"a": 1}})
    await ann.share("bob", level)
    fields = "city coordinates { latitude } location { address { city } } context { notes }"
    query = f'{{ Get {{ Memory(tenant: "ann") {{ {fields} conversation_id structured_content hint access_count }} }} }}'
    [seen] = (await bob.one(query))["Memory"]
    placed = {
        "city": "Oslo",
        "coordinates": {"latitude": 59.9},
        "location": {"address": {"city": "Oslo"}},
        "context": {"notes": "private"},
    }
    always = {"conversation_id": "talk", "structured_content": {"a": 1}, "hint": None, "access_count": None}
    assert seen == (placed if level == 1 else dict.fromkeys(placed)) | always


@pytest.mark.parametrize(
    "field",
    [
        'Get { Memory(tenant: "ann", where: {path: ["location", "address", "city"], operator: Like, valueText: "O*"})',
        'Get { Memory(tenant: "ann", where: {operator: Not, operands: [{operator: Or, operands: [{path: '
        '["len(country)"], operator: Equal, valueInt: 1}]}]})',
        'Get { Memory(tenant: "ann", sort: [{path: ["weight"]}, {path: ["access_count"]}])',
        'Get { Memory(tenant: "ann", bm25: {query: "it"}, groupBy: {path: ["city"], groups: 1, objectsPerGroup: 1})',
        'Get { Memory(tenant: "ann", deleted_filter: include)',
        'Get { Relationship(tenant: "ann", deleted_filter: only)',
        'Aggregate { Memory(tenant: "ann", groupBy: ["supersedes"])',
        'Aggregate { Memory(tenant: "ann") { ... on AggregateMemory { n: last_accessed_at { count } } } Relationship',
    ],
)
async def test_a_grantee_cannot_ask_by_what_they_cannot_read(ann, bob, field):
    await ann.share("bob", 0.9)
    query = f"{{ {field} {{ __typename }} }} }}"
    assert (await bob.error(query))["code"] == "FORBIDDEN"
    await ann.data(query)


@pytest.mark.parametrize("tag", ["private\x1f", "\x1c", "private\x85", "\u3000private", "private\u200b"], ids=ascii)
async def test_an_excluded_tag_is_trimmed_just_as_a_memorys_is(ann, bob, tag):
    await ann.remember("it", tags=[tag])
    await ann.share("bob", 1, excluded_tags=[tag])
    assert await bob.contents("ann") == []


async def test_true_is_not_taken_for_the_least_private_trust(world, ann):
    async with connect(world, ann) as agent:
        await agent.attempt("create_memory", content="it", trust=True)
    assert await ann.contents() == []
