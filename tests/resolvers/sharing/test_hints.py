"""The three enforcement modes."""

import asyncio
import json

import pytest

SEARCH = """query($query: String!) { searchMemories(query: $query, tenant: "ann") {
  hits { memory { id } } hints { id title summary type month text guidance } } }"""
TEXT = "hospital visit about the knee"
FIELDS = {"content": TEXT, "title": "Knee", "summary": "A visit", "type": "journal", "created_at": "2025-03-09"}
OUTLINE = {"title": "Knee", "summary": "A visit", "type": "journal", "month": "2025-03"}
KIND = {"type": "journal", "month": "2025-03"}


async def hints(user, query=f"Knee {TEXT}"):
    return (await user.one(SEARCH, query=query))["hints"]


async def set_up(ann, mode, level, *rows, **terms):
    await ann.load(*(FIELDS | row for row in rows))
    await ann.share("bob", level, **terms)
    await ann.prefer("privacy.enforcement_mode", mode)


@pytest.mark.parametrize(
    ("mode", "level", "trust", "told"),
    [
        ("query", 0.5, 0.4, None),
        ("prompt", 0.5, 0.25, OUTLINE),
        ("prompt", 0.45, 0.3, OUTLINE),
        ("prompt", 0.5, 0.249999, KIND),
        ("prompt", 0.3, 0.2, KIND),
        ("prompt", 0.3, 0.199999, {}),
        ("prompt", 1, 0, {}),
        ("hybrid", 0.5, 0.25, OUTLINE),
        ("hybrid", 0, 0.01, {}),
        ("hybrid", 1, 0, None),
    ],
)
async def test_a_hint_says_less_the_further_the_level_falls_short(ann, bob, mode, level, trust, told):
    await set_up(ann, mode, level, {"trust": trust, "hint": "Ask me"})
    answer = await bob.one(SEARCH, query=f"Knee {TEXT}")
    assert answer["hits"] == await bob.contents("ann") == await hints(ann) == []
    assert "hospital" not in json.dumps(answer)
    shown = [
        {name: value for name, value in hint.items() if value and name not in ("id", "guidance")}
        for hint in answer["hints"]
    ]
    assert shown == ([] if told is None else [told | {"text": "Ask me"}])
    assert all(hint["guidance"] for hint in answer["hints"])


async def test_only_a_memory_that_fails_on_trust_alone_is_hinted(ann, bob):
    others = [{"tags": ["private"]}, {"type": "ghost"}, {"deleted_at": "2025-04-01"}, {"expires_at": "2025-04-01"}]
    await set_up(ann, "prompt", 0.5, {"trust": 1}, *({"trust": 0.4} | row for row in others), excluded_tags=["private"])
    assert await hints(bob) == []


async def test_a_search_about_something_else_gives_no_hint(ann, bob):
    await set_up(ann, "prompt", 0.5, {"trust": 0.4})
    assert await hints(bob, "sourdough baking times") == []


async def test_three_hints_a_search_and_three_of_each_memory(world, ann, bob):
    await set_up(ann, "prompt", 0.5, *({"trust": 0.4, "weight": n / 10} for n in range(4)))
    impersonated_view = 'query($q: String!, $v: JSON) { viewAs(accessor: "bob", query: $q, variables: $v) }'
    assert len((await ann.one(impersonated_view, q=SEARCH, v={"query": TEXT}))["data"]["searchMemories"]["hints"]) == 3
    answers = await asyncio.gather(*(hints(bob) for _ in range(8)))
    ids = [hint["id"] for answer in answers for hint in answer]
    assert max(map(len, answers)) == 3
    assert [ids.count(id) for id in set(ids)] == [3] * 4
    await ann.share("cy", 0.5)
    assert len(await hints(world.user("cy"))) == 3
    assert "hinted" in [entry["event"] for entry in await ann.one("{ auditTrail { event } }")]
