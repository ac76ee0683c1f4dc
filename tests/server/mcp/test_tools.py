"""The tools, with the argument names and result keys of remember-mcp 3.x."""

import pytest

from support.mcp import connect

MEMORY_KEYS = {"id", "user_id", "doc_type", "content", "content_type", "weight", "base_weight", "trust_score"}
MEMORY_KEYS |= {"confidence", "relationship_ids", "created_at", "updated_at", "version", "tags", "references"}
MEMORY_KEYS |= {"valid_from"}
PARIS = {"gps": {"latitude": 48.857, "longitude": 2.352}, "address": {"city": "Paris"}}


async def create(agent, content, **fields):
    return (await agent.use("create_memory", content=content, **fields))["memory_id"]


async def relate(agent, *ids, **fields):
    given = {"relationship_type": "pairs_with", "observation": "Both are for breakfast", **fields}
    return (await agent.use("create_relationship", memory_ids=list(ids), **given))["relationship_id"]


async def found(agent, query, **arguments):
    return [each["content"] for each in (await agent.use("search_memory", query=query, **arguments))["memories"]]


async def test_a_memory_comes_back_under_the_old_keys(world, ann):
    fields = {"title": "Tea", "tags": ["drink"], "references": ["a book"], "weight": 0.8, "parent_id": "p"}
    async with connect(world, ann) as agent:
        made = await agent.use("create_memory", content="Green tea", type="recipe", trust=0.3, **fields)
        page = await agent.use("search_memory", query="tea", alpha=0.7, limit=10, offset=0, include_relationships=True)
        bare = await agent.use("search_memory", query="tea", include_relationships=False)
    assert made.keys() >= {"memory_id", "created_at", "message"}
    assert page.keys() == {"memories", "relationships", "total", "offset", "limit"}
    assert "relationships" not in bare
    [hit] = page["memories"]
    assert hit.keys() >= MEMORY_KEYS | {"computed_weight", "access_count"}
    assert hit.items() >= {"id": made["memory_id"], "content_type": "recipe", "trust_score": 0.3, **fields}.items()


async def test_an_update_changes_only_what_it_names(world, ann):
    async with connect(world, ann) as agent:
        id = await create(agent, "Green tea", title="Tea", tags=["drink"], weight=0.9, category="food")
        result = await agent.use("update_memory", memory_id=id, content="Black tea", type="idea", trust=0.4, title=None)
        await agent.use("update_memory", memory_id=id, clear=["category"])
        [hit] = (await agent.use("search_memory", query="tea"))["memories"]
        stale = await agent.error("update_memory", memory_id=id, content="White tea", expected_version=1)
        empty = await agent.error("update_memory", memory_id=id)
    assert (result["version"], result["updated_fields"]) == (2, ["content", "content_type", "trust_score"])
    assert (hit["content"], hit["title"], hit["tags"], hit["weight"]) == ("Black tea", "Tea", ["drink"], 0.9)
    assert "category" not in hit
    assert (stale["error"], stale["current_version"]) == ("CONFLICT", 3)
    assert empty["error"] == "BAD_USER_INPUT"


async def test_history_and_revert(world, ann, bob):
    async with connect(world, ann) as agent:
        id = await create(agent, "Green tea")
        await agent.use("update_memory", memory_id=id, content="Black tea", reason="She changed her mind")
        [entry] = (await agent.use("get_history", memory_id=id))["history"]
        assert (await agent.use("revert_memory", memory_id=id, version=1))["version"] == 3
    assert entry["changes"] == [{"field": "content", "old_value": "Green tea", "new_value": "Black tea"}]
    assert (entry["by_agent"], entry["channel"], entry["reason"]) == (True, "mcp_tool", "She changed her mind")
    assert await ann.contents() == ["Green tea"]
    async with connect(world, bob) as agent:
        assert (await agent.error("get_history", memory_id=id))["error"] == "NOT_FOUND"


async def test_a_retried_create_stores_one_memory(world, ann):
    async with connect(world, ann) as agent:
        assert len({await create(agent, "Tea", idempotency_key="k") for _ in range(2)}) == 1


async def test_the_life_of_a_relationship(world, ann):
    async with connect(world, ann) as agent:
        ids = [await create(agent, "Green tea"), await create(agent, "Toast")]
        id = await relate(agent, *ids, strength=0.9)
        updated = await agent.use("update_relationship", relationship_id=id, relationship_type="follows", tags=["am"])
        page = await agent.use("search_relationship", query="breakfast", relationship_types=["follows"], tags=["am"])
        beside = await agent.use("search_memory", query="tea")
        too_weak = await agent.use("search_relationship", query="breakfast", strength_min=0.95)
        deleted = await agent.use("delete_relationship", relationship_id=id)
        left = await agent.use("search_relationship", query="breakfast")
        trash = await agent.use("search_relationship", query="breakfast", deleted_filter="only")
    assert set(updated["updated_fields"]) == {"relationship_type", "tags"}
    assert page.keys() == {"relationships", "total", "offset", "limit", "message"}
    [hit] = page["relationships"]
    assert (hit["memory_ids"], hit["relationship_type"], hit["strength"]) == (ids, "follows", 0.9)
    assert beside["relationships"][0]["related_memory_ids"] == ids
    assert beside["memories"][0]["relationship_ids"] == [id]
    assert (deleted["deleted"], deleted["memories_updated"]) == (True, 2)
    assert (too_weak["total"], left["total"], trash["total"]) == (0, 0, 1)


async def test_find_similar(world, ann):
    async with connect(world, ann) as agent:
        id = await create(agent, "green tea with mint and honey")
        twin = await create(agent, "green tea with mint and honey too")
        await create(agent, "a flat tyre")
        by_id = await agent.use("find_similar", memory_id=id)
        by_text = await agent.use("find_similar", text="a flat tyre", min_similarity=0.9)
        neither = await agent.error("find_similar")
    assert [each["id"] for each in by_id["similar_memories"]] == [twin]
    assert (by_id["query"], by_id["total"], by_id["min_similarity"]) == ({"memory_id": id}, 1, 0.7)
    assert by_text["similar_memories"][0]["similarity"] == pytest.approx(1, abs=1e-3)
    assert "exactly one" in neither["message"]


async def test_preferences(world, ann):
    async with connect(world, ann) as agent:
        assert (await agent.use("get_preferences"))["is_default"]
        change = await agent.use("update_preferences", preference_path="search.default_limit", value=1, reason="Brief")
        merged = await agent.use("set_preference", preferences={"search": {"default_alpha": 0}})
        current = await agent.use("get_preferences", category="search")
        wrong = await agent.error("update_preferences", preference_path="search.limit", value=3)
        await create(agent, "Green tea"), await create(agent, "Black tea")
        assert len(await found(agent, "tea")) == 1
    assert (change["success"], change["old_value"], change["new_value"]) == (True, 10, 1)
    assert current["preferences"] == {"search": merged["updated_preferences"]["search"]}
    assert current["preferences"]["search"].items() >= {"default_limit": 1, "default_alpha": 0}.items()
    assert not current["is_default"]
    assert "search.default_limit" in wrong["message"]


@pytest.mark.parametrize(
    ("start", "end"),
    [
        ("2025-03-01", "2025-03-01"),
        ("2025-03-01T00:00:00Z", "2025-03-01T23:59:59Z"),
        ("2025-02-28T16:00:00-08:00", "2025-03-02T05:29:59+05:30"),
    ],
)
async def test_a_range_keeps_both_bounds_in_any_offset(world, ann, start, end):
    times = ["2025-02-28T23:00:00Z", "2025-03-01T02:00:00Z", "2025-03-02T01:00:00Z"]
    await ann.load(*({"content": f"tea {time}", "created_at": time} for time in times))
    async with connect(world, ann) as agent:
        assert await found(agent, "tea", filters={"date_from": start, "date_to": end}) == [f"tea {times[1]}"]


async def test_operators_are_just_text(world, ann):
    text = 'tier1-test AND "x'
    await ann.remember(text)
    async with connect(world, ann) as agent:
        assert await found(agent, text, alpha=0) == [text]


async def test_a_token_budget_gives_text_for_a_prompt(world, ann):
    await ann.load(*({"content": f"Tea tasting number {number} was pleasant"} for number in range(30)))
    async with connect(world, ann) as agent:
        small, large = [await agent.use("search_memory", query="tea", max_tokens=most) for most in (60, 5000)]
    assert "memories" not in small
    assert 0 < small["total"] == small["prompt"].count("pleasant") < 5
    assert large["total"] == 30


async def test_a_long_memory_is_cut_and_says_so(world, ann):
    await ann.remember("tea " * 5000)
    async with connect(world, ann) as agent:
        page = await agent.use("search_memory", query="tea")
    assert (len(page["memories"][0]["content"]), page["memories"][0]["content_length"]) == (8000, 20_000)
    assert "cut short" in page["warnings"][0]


async def test_private_memories_are_withheld_and_counted(world, ann):
    await ann.remember("secret tea", trust=0.1)
    async with connect(world, ann) as agent:
        assert (await agent.use("search_memory", query="tea"))["withheld_low_trust"] == 1
        assert await found(agent, "tea", include_low_trust=True) == ["secret tea"]


async def test_meta_carries_location_and_locale(world):
    traveller = world.user("ann", client_context={"location": PARIS, "locale": {"timezone": "Europe/Paris"}})
    async with connect(world, traveller) as agent:
        await create(agent, "A croissant")
        [hit] = (await agent.use("search_memory", query="croissant", filters={"near_here": True}))["memories"]
        display = (await agent.use("get_preferences", category="display"))["preferences"]["display"]
    assert (hit["city"], display["timezone"]) == ("Paris", "Europe/Paris")


async def test_a_bad_location_is_dropped_and_the_memory_kept(world, ann):
    lost = world.user("ann", client_context={"location": {"gps": {"latitude": 100, "longitude": 0}}})
    async with connect(world, lost) as agent:
        assert "location was ignored" in (await agent.use("create_memory", content="Tea"))["warnings"][0]
    assert await ann.contents() == ["Tea"]


async def test_a_grantee_gets_only_redacted_rows(world, ann, bob):
    private = {"location": PARIS, "context": {"summary": "At the doctor"}, "parent_id": "p", "hint": "h"}
    shared = await ann.remember("green tea", trust=0.9, **private)
    hidden = await ann.remember("green tea secret", trust=0.3)
    await ann.relate(shared, hidden, observation="green tea")
    async with connect(world, bob) as agent:
        assert (await agent.error("search_memory", query="tea", owner="ann"))["error"] == "FORBIDDEN"
        await ann.share("bob", 0.5)
        page = await agent.use("search_memory", query="green tea", owner="ann")
        alike = await agent.use("find_similar", text="green tea", owner="ann", include_relationships=True)
        links = await agent.use("search_relationship", query="green tea", owner="ann")
        trash = await agent.error("search_memory", query="tea", owner="ann", deleted_filter="only")
    [hit] = page["memories"]
    assert (hit.keys(), hit["id"], hit["relationship_ids"]) == (MEMORY_KEYS | {"is_match"}, shared, [])
    assert [each.keys() for each in alike["similar_memories"]] == [MEMORY_KEYS | {"similarity"}]
    assert page["relationships"] == alike["relationships"] == links["relationships"] == []
    assert trash["error"] == "FORBIDDEN"


async def test_a_create_reports_duplicates_and_memories_worth_relating(world, ann):
    async with connect(world, ann) as agent:
        first = await agent.use("create_memory", content="green tea with mint and honey")
        await create(agent, "a flat tyre")
        second = await agent.use("create_memory", content="green tea with mint and honey too")
    assert first["near_duplicates"] == first["relationship_suggestions"] == []
    assert [each["memory_id"] for each in second["near_duplicates"]] == [first["memory_id"]]
    assert [each["memory_id"] for each in second["relationship_suggestions"]] == [first["memory_id"]]


async def test_a_plain_question_comes_back_with_its_graphql(world, ann):
    id = await ann.remember("Bean stew", type="recipe", context={"summary": "Dinner"})
    await ann.remember("A flat tyre")
    async with connect(world, ann) as agent:
        answer = await agent.use("query_memory", query="how many recipes did I save today?", min_relevance=0.6)
        again = await agent.use("query_memory", graphql=answer["graphql"])
        compact = await agent.use("query_memory", query="bean stew", format="compact", limit=1)
        bare = await agent.use("query_memory", query="bean stew", include_context=False)
        for wrong in ({}, {"query": "x", "graphql": "{ __typename }"}, {"graphql": "{ __typename }", "owner": "bob"}):
            assert (await agent.error("query_memory", **wrong))["error"] == "BAD_USER_INPUT"
    assert answer.keys() == {"query", "memories", "total", "min_relevance", "context_summary", "count", "graphql"}
    [hit] = answer["memories"]
    assert (answer["count"], hit["id"], hit["relevance"], hit["context_summary"]) == (1, id, 1, "Dinner")
    assert [row["id"] for row in again["data"]["Get"]["Memory"]] == [id]
    assert compact["memories"].endswith(f"Bean stew (id {id})")
    assert "context_summary" not in bare["memories"][0]


async def test_graphql_takes_variables_and_only_reads(world, ann):
    id = await ann.remember("Tea")
    async with connect(world, ann) as agent:
        query = "query($id: ID!) { memory(id: $id) { content title } }"
        answer = await agent.use("query_memory", graphql=query, variables={"id": id})
        wrong = await agent.use("query_memory", graphql="{ Get { Memory { contents } } }")
        write = await agent.error("query_memory", graphql='mutation { createMemory(input: {content: "x"}) { id } }')
    assert answer == {"data": {"memory": {"content": "Tea", "title": None}}}
    assert "Did you mean" in wrong["errors"][0]["message"]
    assert write["error"] == "FORBIDDEN"
    assert await ann.contents() == ["Tea"]


async def test_a_create_suggests_templates_unless_told_not_to(world, ann):
    text = "Recipe for pancakes. Ingredients: 2 cups of flour, 3 eggs. Mix, then bake. Serves four."
    async with connect(world, ann) as agent:
        plain = await agent.use("create_memory", content=text, type="recipe")
        skipped = await agent.use("create_memory", content=text, type="recipe", skip_template_suggestion=True)
    assert "recipe" in plain["template_suggestions"][0]["template_name"].lower()
    assert skipped["template_suggestions"] == []


@pytest.mark.parametrize("tool", ["search_memory", "query_memory"])
async def test_a_grantee_gets_hints_and_never_the_content(world, ann, bob, tool):
    await ann.remember("green tea stash", title="Green tea", trust=0.3)
    await ann.share("bob", 0.5)
    await ann.prefer("privacy.enforcement_mode", "prompt")
    async with connect(world, bob) as agent:
        answer = await agent.use(tool, query="green tea", owner="ann")
    assert (answer["memories"], [hint["title"] for hint in answer["hints"]]) == ([], ["Green tea"])
    assert "stash" not in str(answer)
