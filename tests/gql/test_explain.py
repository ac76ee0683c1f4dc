"""Each query beside what the policy makes of it."""

import json
import re

from remember.model.built_in import BUILT_IN
from remember.model.filters import And, Condition, Operator
from remember.model.query import DeletedFilter
from remember.policy.rewrite import scope_by_id, scope_of
from remember.resolvers.access.views import open_view

EXPLAIN = """query($query: String!, $variables: JSON) { explain(query: $query, variables: $variables) {
  rewritten fields { path className tenant where clauses { name reason filter } } } }"""
RECIPES = '{path: ["type"], operator: Equal, valueText: "recipe"}'
OWNER = '{path: ["user_id"], operator: Equal, valueText: "ann"}'
ALIVE = '{path: ["deleted_at"], operator: IsNull, valueBoolean: true}'
UNEXPIRED = '{operator: Not, operands: [{path: ["expires_at"], operator: LessThanEqual, valueDate: "NOW"}]}'


def clauses(field):
    return {
        each["name"]: each["filter"] and re.sub(r"20\d\d-[^\"]*", "NOW", each["filter"]) for each in field["clauses"]
    }


async def test_the_owners_rewrite(ann):
    [field] = (await ann.one(EXPLAIN, query=f"{{ Get {{ m: Memory(where: {RECIPES}) {{ id }} }} }}"))["fields"]
    assert (field["path"], field["className"], field["tenant"]) == ("Get.m", "Memory", "ann")
    assert clauses(field) == {"owner": OWNER, "deleted": ALIVE, "expiry": UNEXPIRED}
    assert field["where"].startswith(f"{{operator: And, operands: [{OWNER}, ")
    assert field["where"].endswith(f", {RECIPES}]}}")
    assert all(each["reason"] for each in field["clauses"])


async def test_a_grantee_is_shown_their_level_and_none_of_the_owners_terms(ann, bob):
    query = '{ Aggregate { Memory(tenant: "ann") { meta { count } } Relationship(tenant: "ann") { meta { count } } } }'
    await ann.share("bob", 0.5)
    unscoped = await bob.one(EXPLAIN, query=query)
    await ann.share("bob", 0.5, excluded_tags=["affair"], allowed_memory_types=["recipe"], trust_reason="gossips")
    answer = await bob.one(EXPLAIN, query=query)
    assert not re.search("affair|recipe|gossips", json.dumps(answer))
    memories, relationships = map(clauses, answer["fields"])
    assert [memories, relationships] == [clauses(field) for field in unscoped["fields"]]
    assert list(memories) == ["owner", "trust", "type", "scope", "blocks", "derived", "deleted", "expiry"]
    assert '{path: ["required_trust"], operator: LessThanEqual, valueNumber: 0.5}' in memories["trust"]
    assert relationships == {"owner": OWNER, "members": None, "scope": None, "deleted": ALIVE}


async def test_the_rewritten_query_runs_and_gives_the_same_answer(ann):
    await ann.remember("soup", type="recipe")
    await ann.remember("rain")
    query = f"{{ Get {{ ...rows }} }} fragment rows on GetObjectsObj {{ Memory(where: {RECIPES}) {{ content }} }}"
    rewritten = (await ann.one(EXPLAIN, query=query))["rewritten"]
    assert "user_id" in rewritten
    assert await ann.data(rewritten) == await ann.data(query) == {"Get": {"Memory": [{"content": "soup"}]}}


async def test_fields_beside_weaviates_are_explained(ann):
    query = """query($id: ID!) {
      memory(id: $id) { id } Explore(nearText: {concepts: ["a"]}) { beacon } preferences { user_id } }"""
    fields = (await ann.one(EXPLAIN, query=query, variables={"id": "x"}))["fields"]
    assert [(each["path"], each["className"]) for each in fields] == [
        ("memory", "Memory"),
        ("Explore", "Memory"),
        ("Explore", "Relationship"),
    ]


async def test_what_would_be_refused_is_refused(bob):
    assert (await bob.error(EXPLAIN, query='{ Get { Memory(tenant: "ann") { id } } }'))["code"] == "FORBIDDEN"
    for query in ("{ nope }", "{", 'mutation { deny(token: "x") { success } }'):
        assert (await bob.error(EXPLAIN, query=query))["code"] == "BAD_USER_INPUT"


async def test_every_scope_starts_with_the_owner(ann, bob):
    """The engines keep users apart too, so no answer would show that this clause was lost."""
    await ann.share("bob", 1)
    for user in (ann, bob):
        view = await open_view(user.context(), "ann")
        for collection in BUILT_IN:
            for scope in (scope_of(view, collection), scope_by_id(view, collection, DeletedFilter.exclude)):
                for tree in (scope.filter, scope.visible):
                    assert isinstance(tree, And)
                    assert tree.operands[0] == Condition("user_id", Operator.EQUAL, "ann")
