from unittest.mock import Mock

import pytest

from support.life import delete, read, restore, vector_of

CREATE = "mutation($input: RelationshipInput!) { createRelationship(input: $input) { id } }"
UPDATE = """mutation($id: ID!, $input: RelationshipPatch!, $expected: Int) {
    updateRelationship(id: $id, input: $input, expected_version: $expected) { version } }"""
DELETE = 'mutation($id: ID!) { deleteRelationship(id: $id, reason: "wrong") { deleted_by deletion_reason version } }'
RESTORE = "mutation($id: ID!) { restoreRelationship(id: $id) { deleted_at deletion_reason version } }"
FIELDS = """memory_ids type observation strength confidence tags
    context { conversation_id conversation_title turn_number summary discovered_in timestamp source
        participants { user_id role } }"""


@pytest.fixture
async def abc(ann):
    return [await ann.remember(text) for text in "abc"]


async def observations(user, arguments="limit: 99"):
    found = await user.one(f"{{ Get {{ Relationship({arguments}) {{ observation }} }} }}")
    return [row["observation"] for row in found["Relationship"]]


async def test_a_relationship_keeps_every_field_and_each_member_knows_it(ann, abc):
    context = {"conversation_id": "c", "conversation_title": "T", "turn_number": 2, "summary": "S", "source": "agent"}
    context |= {"discovered_in": "a chat", "timestamp": "2025-03-01T10:00:00Z"}
    given = {"type": "any words at all", "observation": "All three", "strength": 0, "confidence": 1, "tags": ["t"]}
    given["context"] = context | {"participants": [{"user_id": "ann", "role": "user"}]}
    id = await ann.relate(*abc, **given)
    assert await read(ann, id, FIELDS, "relationship") == given | {"memory_ids": abc}
    for member in abc:
        assert await read(ann, member, "relationships { id }") == {"relationships": [{"id": id}]}


async def test_members_are_two_or_more_of_ones_own(ann, bob, abc):
    his = await bob.remember("his")
    await bob.share("ann", 1, access_level="admin")
    for ids, code in (([abc[0]], "BAD_USER_INPUT"), ([abc[0]] * 2, "BAD_USER_INPUT"), ([abc[0], his], "NOT_FOUND")):
        assert (await ann.error(CREATE, input={"memory_ids": ids, "type": "t", "observation": "o"}))["code"] == code


async def test_an_update_changes_what_it_names_and_is_searched_and_recorded(ann, abc):
    id = await ann.relate(*abc[:2], observation="rain causes floods", strength=0.9, tags=["weather"])
    before, vector = await read(ann, id, FIELDS, "relationship"), await vector_of(ann, id, "Relationship")
    await ann.data(UPDATE, id=id, input={"strength": None, "memory_ids": abc[1:]}, expected=1)
    assert await read(ann, id, FIELDS, "relationship") == before | {"strength": 0.5, "memory_ids": abc[1:]}
    assert await vector_of(ann, id, "Relationship") == vector
    assert await read(ann, abc[0], "relationships { id }") == {"relationships": []}
    await ann.data(UPDATE, id=id, input={"observation": "drought"})
    assert await observations(ann, 'nearText: {concepts: ["drought"], distance: 0.01}') == ["drought"]
    assert await observations(ann, 'bm25: {query: "floods"}') == []
    history = (await read(ann, id, "history { version changes { field old_value } }", "relationship"))["history"]
    assert history[0] == {"version": 3, "changes": [{"field": "observation", "old_value": "rain causes floods"}]}
    assert (await ann.error(UPDATE, id=id, input={"type": "x"}, expected=1))["code"] == "CONFLICT"


async def test_an_update_keeps_a_deleted_member_but_adds_none(ann, abc):
    id = await ann.relate(*abc[:2])
    await delete(ann, abc[0])
    await ann.data(UPDATE, id=id, input={"memory_ids": abc})
    await ann.data(UPDATE, id=id, input={"memory_ids": abc[1:]})
    assert "is deleted" in (await ann.error(UPDATE, id=id, input={"memory_ids": abc}))["message"]
    for patch in ({}, {"type": None}, {"observation": None}, {"memory_ids": None}):
        assert (await ann.error(UPDATE, id=id, input=patch))["code"] == "BAD_USER_INPUT"


async def test_deleting_is_soft_needs_no_confirmation_and_is_the_owners(ann, bob, abc):
    id = await ann.relate(*abc, observation="linked")
    await ann.share("bob", 1, access_level="admin")
    assert (await bob.error(DELETE, id=id))["code"] == "NOT_FOUND"
    assert await ann.one(DELETE, id=id) == {"deleted_by": "ann", "deletion_reason": "wrong", "version": 2}
    assert (await observations(ann), await observations(ann, "deleted_filter: only")) == ([], ["linked"])
    assert await read(ann, abc[0], "relationships { id }") == {"relationships": []}
    assert "Restore it first" in (await ann.error(UPDATE, id=id, input={"type": "x"}))["message"]
    assert await ann.one(RESTORE, id=id) == {"deleted_at": None, "deletion_reason": None, "version": 3}
    assert await observations(ann, 'nearText: {concepts: ["linked"]}') == ["linked"]


async def test_a_relationship_is_orphaned_while_a_member_is_deleted(ann, bob, abc):
    id = await ann.relate(*abc, observation="linked")
    await ann.share("bob", 1)
    fields = "orphaned memory_ids memories { content }"
    whole = await read(ann, id, fields, "relationship")
    assert whole == {"orphaned": False, "memory_ids": abc, "memories": [{"content": text} for text in "abc"]}
    await delete(ann, abc[0])
    assert await read(ann, id, fields, "relationship") == whole | {"orphaned": True, "memories": whole["memories"][1:]}
    assert await observations(bob, 'tenant: "ann"') == []
    await restore(ann, abc[0])
    assert await read(ann, id, fields, "relationship") == whole
    assert await observations(bob, 'tenant: "ann"') == ["linked"]


async def test_a_ranked_search_takes_an_orphan_as_deleted(ann, abc):
    await ann.relate(*abc[:2], observation="linked orphan")
    await ann.relate(*abc[1:], observation="linked whole")

    async def found(deleted):
        query = (
            f'{{ searchRelationships(query: "linked" deleted_filter: {deleted}) {{ relationship {{ observation }} }} }}'
        )
        return {hit["relationship"]["observation"].split()[1] for hit in await ann.one(query)}

    assert await found("exclude") == {"orphan", "whole"}
    await delete(ann, abc[0])
    assert [await found(each) for each in ("exclude", "only", "include")] == [
        {"whole"},
        {"orphan"},
        {"orphan", "whole"},
    ]
    assert len(await observations(ann)) == 2
    await restore(ann, abc[0])
    assert (await found("exclude"), await found("only")) == ({"orphan", "whole"}, set())


async def test_the_policy_holds_at_every_hop(ann, bob, abc):
    secret = await ann.remember("secret", trust=0)
    for pair in (abc[:2], abc[1:], (abc[1], secret)):
        await ann.relate(*pair)
    await ann.share("bob", 0.5)
    hops = "relationships { memories { content relationships { memories { content history { id } } } } }"
    query = f'{{ memory(id: "{abc[0]}", tenant: "ann") {{ {hops} }} }}'
    for user, reached in ((ann, {"a", "b", "c", "secret"}), (bob, {"a", "b", "c"})):
        [first] = (await user.one(query))["relationships"]
        far = [each for member in first["memories"] for link in member["relationships"] for each in link["memories"]]
        assert {each["content"] for each in far} == reached
        assert {each["history"] is None for each in far} == {user is bob}


async def test_a_walk_reads_by_level_and_not_by_row(world, ann, monkeypatch):
    ids = [f"00000000-0000-4000-8000-{number:012}" for number in range(20)]
    ring = [
        {"kind": "relationship", "memory_ids": [ids[n - 1], ids[n]], "type": "t", "observation": "o"} for n in range(20)
    ]
    await ann.load(*({"id": id, "content": id} for id in ids), *ring)
    reads = [Mock(wraps=getattr(world.services.index, name)) for name in ("scan", "fetch")]
    monkeypatch.setattr(world.services.index, "scan", reads[0])
    monkeypatch.setattr(world.services.index, "fetch", reads[1])
    found = await ann.one("{ Get { Memory { relationships { memories { relationships { id } } } } } }")
    assert [len(row["relationships"]) for row in found["Memory"]] == [2] * 20
    assert 3 <= sum(each.call_count for each in reads) <= 5  # On Weaviate, a scan fetches too.


async def test_a_repeated_relationship_is_made_with_a_warning(ann):
    a, b, c = [await ann.remember(text) for text in "abc"]
    first = await ann.relate(a, b, type="uses")
    create = "mutation($input: RelationshipInput!) { createRelationship(input: $input) { id } }"

    async def warnings(type, *ids):
        answer = await ann.ask(create, input={"memory_ids": ids, "type": type, "observation": "Again"})
        assert answer["data"]["createRelationship"]["id"] != first
        return answer.get("extensions", {}).get("warnings", [])

    assert await warnings("causes", a, b) == await warnings("uses", a, b, c) == await warnings("uses", a, c) == []
    assert first in "".join(await warnings("Uses", b, a))
