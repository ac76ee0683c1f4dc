import asyncio
from datetime import timedelta

import pytest

from remember.model.times import parse_time
from support.life import CONFIRM, DELETE, DENY, RESTORE, UPDATE, delete, read, restore, vector_of

MARKS = "deleted_at deleted_by deletion_reason version updated_at"
SEARCHES = ["limit: 9", 'bm25: {query: "apples"}', 'nearText: {concepts: ["apples"]}', 'hybrid: {query: "apples"}']


async def test_deleting_only_asks_and_previews_the_impact(ann):
    id, other, third = [await ann.remember(text) for text in ("x" * 300, "other", "third")]
    links = [await ann.relate(id, other), await ann.relate(third, other, id)]
    await ann.relate(other, third)
    await ann.data("mutation($id: ID!) { deleteRelationship(id: $id) { id } }", id=await ann.relate(id, third))
    asked = await ann.one(DELETE, id=id)
    preview = {"memory_id": id, "content": "x" * 200, "relationships_count": 2, "will_orphan": sorted(links)}
    assert asked["preview"] == preview
    assert "2 relationships would lose a member" in asked["message"]
    assert parse_time(asked["expires_at"]) - parse_time(asked["created_at"]) == timedelta(minutes=5)
    assert len(await ann.contents()) == 3


async def test_confirming_marks_who_when_and_why_and_restoring_takes_it_back(ann):
    id = await ann.remember("apples")
    made, vector = await read(ann, id, MARKS), await vector_of(ann, id)
    await delete(ann, id, "out of date")
    gone = await read(ann, id, MARKS)
    assert (gone["deleted_by"], gone["deletion_reason"], gone["version"]) == ("ann", "out of date", 2)
    assert gone["deleted_at"] == gone["updated_at"] != made["updated_at"]
    await ann.data(RESTORE, id=id)
    assert await ann.contents() == []
    await restore(ann, id)
    back = await read(ann, id, MARKS)
    assert back == made | {"version": 3, "updated_at": back["updated_at"]}
    assert parse_time(back["updated_at"]) > parse_time(gone["updated_at"])
    assert await vector_of(ann, id) == vector


async def test_a_token_works_once_even_in_a_race(ann):
    id = await ann.remember("apples")
    token = (await ann.one(DELETE, id=id))["token"]
    outcomes = await asyncio.gather(*(ann.one(CONFIRM, token=token) for _ in range(4)))
    assert [each["success"] for each in outcomes].count(True) == 1
    await restore(ann, id)
    assert not (await ann.one(CONFIRM, token=token))["success"]
    assert await ann.contents() == ["apples"]


async def test_a_token_lasts_five_minutes(world, ann):
    early, late = [(await ann.one(DELETE, id=await ann.remember(text)))["token"] for text in ("early", "late")]
    world.clock.advance(minutes=4, seconds=30)
    assert (await ann.one(CONFIRM, token=early))["success"]
    world.clock.advance(seconds=30)
    assert "expired" in (await ann.one(CONFIRM, token=late))["message"]
    assert await ann.contents() == ["late"]


async def test_a_token_is_one_users(world, ann, bob):
    id = await ann.remember("apples")
    await ann.share("bob", 1, access_level="admin")
    token = (await ann.one(DELETE, id=id))["token"]
    for answer in (CONFIRM, DENY):
        assert await bob.one(answer, token=token) == await bob.one(answer, token="never/made")
    assert (await bob.error(DELETE, id=id))["code"] == "NOT_FOUND"
    assert (await world.user("ann", read_only=True).error(CONFIRM, token=token))["code"] == "FORBIDDEN"
    assert (await world.user("ann", agent=True).one(CONFIRM, token=token))["success"]


@pytest.mark.parametrize("token", ["", " ", "..", "__x__", "é" * 5000])
async def test_any_text_is_just_an_unknown_token(ann, token):
    assert "unknown" in (await ann.one(CONFIRM, token=token))["message"]


async def test_denying_spends_the_token(ann):
    token = (await ann.one(DELETE, id=await ann.remember("apples")))["token"]
    assert (await ann.one(DENY, token=token))["success"]
    assert not (await ann.one(CONFIRM, token=token))["success"]
    assert await ann.contents() == ["apples"]


async def test_a_memory_is_not_deleted_or_restored_twice(ann):
    id = await ann.remember("apples")
    assert "not deleted" in (await ann.error(RESTORE, id=id))["message"]
    second = (await ann.one(DELETE, id=id, reason="second"))["token"]
    await delete(ann, id, "first")
    assert await ann.one(CONFIRM, token=second) == {"success": False, "message": f"Memory {id} is already deleted."}
    assert "already deleted" in (await ann.error(DELETE, id=id))["message"]
    assert await read(ann, id, "deletion_reason version") == {"deletion_reason": "first", "version": 2}
    assert await ann.one("{ pendingConfirmations { token } }") == []


async def test_a_deleted_memory_can_be_neither_updated_nor_related(ann):
    id, other = await ann.remember("apples"), await ann.remember("pears")
    await delete(ann, id)
    assert "Cannot update deleted memory" in (await ann.error(UPDATE, id=id, input={"title": "x"}))["message"]
    query = (
        'mutation($ids: [ID!]!) { createRelationship(input: {memory_ids: $ids, type: "t", observation: "o"}) { id } }'
    )
    assert f"Cannot create relationship: memory {id} is deleted" in (await ann.error(query, ids=[other, id]))["message"]


@pytest.mark.parametrize("search", SEARCHES)
async def test_deleted_filter_leaves_out_mixes_in_or_singles_out(ann, search):
    await ann.remember("fresh apples")
    await delete(ann, await ann.remember("rotten apples"))
    for choice, texts in (
        ("", ["fresh apples"]),
        ("deleted_filter: exclude", ["fresh apples"]),
        ("deleted_filter: include", ["fresh apples", "rotten apples"]),
        ("deleted_filter: only", ["rotten apples"]),
    ):
        found = await ann.one(f"{{ Get {{ Memory({search} {choice}) {{ content }} }} }}")
        assert sorted(row["content"] for row in found["Memory"]) == texts


async def test_deleted_filter_is_checked_and_is_the_owners(ann, bob):
    await ann.share("bob", 1)
    invalid = await ann.error("{ Get { Memory(deleted_filter: all) { id } } }")
    refused = await bob.error('{ Get { Memory(tenant: "ann", deleted_filter: only) { id } } }')
    assert (invalid["code"], refused["code"]) == ("GRAPHQL_VALIDATION_FAILED", "FORBIDDEN")


async def test_a_deleted_memory_is_in_no_result_of_any_kind(ann):
    kept = await ann.remember("fresh apples", tags=["kept"])
    gone = await ann.remember("fresh apples rotten", tags=["rotten"])
    await ann.relate(kept, gone)
    await delete(ann, gone)
    data = await ann.data(f"""{{
        memory(id: "{gone}") {{ id }}
        Get {{ Memory {{ id relationships {{ memories {{ id }} }} }} Relationship {{ memories {{ id }} }} }}
        Aggregate {{ Memory {{ meta {{ count }} tags {{ topOccurrences {{ value }} }} }} }}
        Explore(nearText: {{concepts: ["apples"]}}) {{ beacon }}
        searchMemories(query: "rotten apples") {{ hits {{ memory {{ id near_duplicates {{ memory {{ id }} }} }} }} }}
        findSimilar(text: "rotten apples", min_similarity: 0) {{ memory {{ id }} }}
    }}""")
    assert kept in str(data)
    assert gone not in str(data)
    assert data["Aggregate"]["Memory"] == [{"meta": {"count": 1}, "tags": {"topOccurrences": [{"value": "kept"}]}}]


async def test_an_agents_restore_of_a_shared_memory_waits_for_the_person(world, ann, bob):
    agent, id = world.user("ann", agent=True), await ann.remember("apples")
    await ann.share("bob", 1)
    await delete(agent, id)
    waiting = await agent.error(CONFIRM, token=(await agent.one(RESTORE, id=id))["token"])
    assert await bob.contents("ann") == []
    await ann.data(CONFIRM, token=waiting["confirmation"]["token"])
    assert await bob.contents("ann") == ["apples"]
