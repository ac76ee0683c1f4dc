"""The words of a context's summary, which serve the owner's ranked search and nobody else's."""

import pytest

from support.mcp import connect

SEARCH = """query($alpha: Float, $tenant: String) {
  searchMemories(query: "plumber quote", alpha: $alpha, tenant: $tenant, track_access: false) {
    hits { why { signal score } memory { content } } } }"""


@pytest.mark.parametrize("alpha", [0, 0.7])
async def test_the_owner_finds_what_an_agent_gave_as_context(world, ann, alpha):
    for text in ("Bins go out on Monday", "The shed key is blue"):
        await ann.remember(text)
    async with connect(world, ann) as agent:
        context = {"summary": "Comparing the plumbers' quotes"}
        await agent.use("create_memory", content="Go with the second one", context=context, conversation_id="c")
    assert (await ann.one(SEARCH, alpha=alpha))["hits"][0]["memory"]["content"] == "Go with the second one"


@pytest.mark.parametrize("alpha", [0, 0.7])
async def test_a_summary_changes_nothing_for_a_grantee(ann, bob, alpha):
    ids = [await ann.remember(text) for text in ("A quote for the roof", "Go with the second one")]
    await ann.share("bob", 1)
    before = await bob.one(SEARCH, alpha=alpha, tenant="ann")
    for id in ids:
        await ann.one(
            'mutation($id: ID!) { updateMemory(id: $id, input: {context: {summary: "plumber"}}) { id } }', id=id
        )
    assert await bob.one(SEARCH, alpha=alpha, tenant="ann") == before
