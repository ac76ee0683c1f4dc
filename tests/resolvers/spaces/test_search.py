import pytest

from remember.resolvers.search.merging import best_of
from support.mcp import connect
from support.spaces import CONFIRM, REMOVE, invite, team, write

SEARCH = """query($query: String!, $tenants: [String!], $limit: Int, $offset: Int, $alpha: Float) {
    searchMemories(query: $query, tenants: $tenants, limit: $limit, offset: $offset, alpha: $alpha) {
        hits { tenant is_replaced memory { id content } } prompt withheld_low_trust also_shared_by
    }
}"""


async def found(user, query, **given):
    return [(hit["tenant"], hit["memory"]["content"]) for hit in (await user.one(SEARCH, query=query, **given))["hits"]]


@pytest.fixture
async def space(ann, bob):
    space = await team(bob, ann="writer")
    await ann.remember("Green tea after lunch")
    await write(bob, space, "The tea order goes out on Friday")
    return space


async def test_a_search_covers_joined_spaces_and_nothing_that_was_only_offered(world, ann, bob, space):
    cy = world.user("cy")
    await write(cy, offered := await team(cy), "The tea order is mine", pinned=True)
    await invite(cy, offered, "ann", "reader")
    await cy.remember("The tea order is late", trust=1)
    await cy.share("ann", 1)
    assert [tenant for tenant, _ in await found(ann, "tea order")] == [space, "ann"]
    result = await ann.one(SEARCH, query="tea order")
    assert result["also_shared_by"] == ["cy"] and "mine" not in result["prompt"]
    assert {tenant for tenant, _ in await found(ann, "tea order", tenants=["cy", space])} == {"cy", space}
    assert (await ann.error(SEARCH, query="tea", tenants=["ann", offered]))["code"] == "FORBIDDEN"
    assert (await ann.error(SEARCH, query="tea", tenants=[]))["code"] == "BAD_USER_INPUT"
    await bob.data(REMOVE, space=space, user="ann")
    assert await found(ann, "tea order") == [("ann", "Green tea after lunch")]


async def test_a_prompt_says_whose_each_line_is(ann, bob, space):
    await write(bob, space, "Be brief", pinned=True)
    await bob.remember("Black tea", trust=1)
    await bob.share("ann", 1)
    prompt = (await ann.one(SEARCH, query="tea", tenants=["ann", space, "bob"]))["prompt"]
    first, *others = [line.partition("] ")[2] for line in prompt.splitlines()]
    assert first == "(from bob in 'Team') Be brief"
    theirs = {"(from bob in 'Team') The tea order goes out on Friday", "(from bob) Black tea"}
    assert set(others) == {"Green tea after lunch", *theirs}


async def test_only_the_callers_own_private_memories_are_withheld(ann, bob, space):
    await ann.remember("My secret tea", trust=0)
    await write(bob, space, "Our secret tea", trust=0)
    result = await ann.one(SEARCH, query="secret tea")
    assert result["withheld_low_trust"] == 1 and "Our secret" in result["prompt"] and "My" not in result["prompt"]


async def test_the_same_id_or_topic_in_two_tenants_is_two_memories(ann, bob, space):
    id = await write(bob, space, "Coffee on Monday", topic="coffee")
    await ann.load({"id": id, "content": "Coffee at home", "topic": "coffee"})
    await write(bob, space, "Coffee on Sunday", supersedes=id)
    hits = (await ann.one(SEARCH, query="coffee", alpha=0))["hits"]
    replaced = {hit["memory"]["content"]: hit["is_replaced"] for hit in hits}
    assert replaced == {"Coffee at home": False, "Coffee on Monday": True, "Coffee on Sunday": False}


async def test_a_small_space_does_not_lose_to_a_large_tenants_rarer_words(ann, bob):
    await write(bob, space := await team(bob, ann="reader"), "Apollo launch")
    await ann.load(*({"content": f"Note {number}"} for number in range(100)), {"content": "Apollo statue"})
    assert await found(ann, "apollo launch", alpha=0) == [(space, "Apollo launch"), ("ann", "Apollo statue")]


async def test_pages_neither_overlap_nor_skip(ann, bob, space, steady_ranks):
    for number in range(4):
        await ann.remember(f"Tea {number}")
        await write(bob, space, f"Tea {number}")
    pages = [hit for offset in (0, 4, 8) for hit in await found(ann, "tea", limit=4, offset=offset)]
    assert pages == await found(ann, "tea", limit=12) and len(set(pages)) == 10


@pytest.mark.parametrize("step", [1, 2, 40])
async def test_merging_gives_the_best_however_they_are_spread(step):
    def source(part):
        async def read(size):
            return [[number] for number in range(240) if number // step % 6 == part][:size]

        return read

    assert await best_of([source(part) for part in range(6)], sorted, 30) == [[number] for number in range(30)]


async def test_plain_questions_and_recall_cover_spaces(ann, space):
    ask = "query($query: String!) { queryMemories(query: $query) { count graphql memories { user_id } } }"
    for query in ("tea order", "my latest notes"):
        answer = await ann.one(ask, query=query)
        assert [each["user_id"] for each in answer["memories"]] == [space, "ann"]
    counts = (await ann.data(answer["graphql"]))["Aggregate"].values()
    assert answer["count"] == sum(each[0]["meta"]["count"] for each in counts) == 2
    hits = await ann.one('{ recall(query: "tea order") { tenant created_by } }')
    assert hits == [{"tenant": space, "created_by": "bob"}, {"tenant": None, "created_by": None}]


async def test_an_agent_works_in_a_space_by_its_name_and_a_memorys_id(world, ann, space):
    async with connect(world, world.user("ann", agent=True)) as agent:
        held = await agent.use("remember_create_memory", content="Oolong is out", space="team")
        await ann.data(CONFIRM, token=held["token"])
        id = (await agent.use("remember_create_memory", content="Sencha is in", space=space))["memory_id"]
        await agent.use("remember_update_memory", memory_id=id, content="Sencha is out")
        assert len((await agent.use("remember_get_history", memory_id=id))["history"]) == 1
        hits = (await agent.use("remember_search_memory", query="tea order", limit=4))["memories"]
        assert hits[0]["created_by"] == "bob" and len(hits) == 4
        token = (await agent.use("remember_delete_memory", memory_id=id))["token"]
        await agent.use("remember_confirm", token=token)
        assert (await agent.use("remember_list_spaces"))["spaces"][0]["id"] == space
    assert await ann.contents(space) == ["Oolong is out", "The tea order goes out on Friday"]


async def test_a_tool_that_finds_nothing_says_that_a_grantor_has_a_match(world, ann, bob):
    await bob.remember("The tea order goes out on Friday", trust=1)
    await bob.share("ann", 1)
    async with connect(world, world.user("ann", agent=True)) as agent:
        answer = await agent.use("remember_search_memory", query="tea order")
    assert "seems to match: 1" in answer["warnings"][0] and "bob" not in str(answer)
