import asyncio

import pytest

from remember.model.errors import Unavailable
from remember.stores.embedders.none import NoEmbedder
from support.mcp import Person, connect

SARAH = "Met Sarah at the conference"
MANY = "Met Sarah at a restaurant. Remind me to send her the recipe, and my idea for a film."
MAKE = """mutation($input: MemoryInput!) { createMemory(input: $input) {
  template_suggestions { template_id fields required_fields } } }"""
DISMISS = """mutation($id: String!, $all: Boolean) {
  dismissTemplateSuggestion(template_id: $id, whole_category: $all) { remembered } }"""
CREATE = "mutation($input: TemplateInput!) { createTemplate(input: $input) { id } }"


async def suggestions(user, content, **more):
    return (await user.one(MAKE, input={"content": content, **more}))["template_suggestions"]


async def suggested(user, content, **more):
    return [each["template_id"] for each in await suggestions(user, content, **more)]


@pytest.mark.parametrize("has_model", [True, False])
async def test_the_defaults(world, ann, has_model):
    if not has_model:
        world.services.embedder = NoEmbedder()
    best = (await suggestions(ann, SARAH))[0]
    assert (best["template_id"], best["required_fields"]) == ("person", ["name"]) and "company" in best["fields"]
    assert await suggested(ann, "ok thanks") == []
    assert await suggested(ann, SARAH, skip_template_suggestion=True) == []
    assert await suggested(ann, SARAH, template_id="person") == []
    assert await suggested(ann, "ok thanks", type="todo") == ["task"]


async def test_the_words_decide_while_the_model_is_out_of_reach(world, ann):
    id = await ann.remember(SARAH)

    async def refuse(texts, progress=None):
        raise Unavailable("The model does not answer.")

    world.services.embedder.embed_documents = refuse
    read = await ann.one("query($id: ID!) { memory(id: $id) { template_suggestions { template_id } } }", id=id)
    assert read["template_suggestions"] == [{"template_id": "person"}]


@pytest.mark.parametrize(
    ("preference", "value"),
    [
        ("auto_suggest", False),
        ("suggestion_threshold", 1),
        ("suppressed_categories", ["Contacts"]),
        ("suppressed_templates", ["person"]),
    ],
)
async def test_a_preference_that_silences(ann, preference, value):
    await ann.prefer(f"templates.{preference}", value)
    assert "person" not in await suggested(ann, SARAH)


async def test_how_many_are_suggested_and_how(ann):
    assert len(await suggested(ann, MANY)) == 3
    await ann.prefer("templates.max_suggestions", 1)
    await ann.prefer("templates.show_preview", False)
    assert [each["fields"] for each in await suggestions(ann, MANY)] == [None]
    await ann.prefer("templates.always_suggest", ["Inventory Item"])
    assert await suggested(ann, MANY) == await suggested(ann, "ok thanks") == ["inventory_item"]
    await ann.prefer("templates.auto_suggest", False)
    assert await suggested(ann, "ok thanks") == []


async def test_a_dismissal_is_remembered_only_if_the_user_wants_that(ann):
    await ann.prefer("templates.remember_choice", False)
    assert not (await ann.one(DISMISS, id="person"))["remembered"] and "person" in await suggested(ann, SARAH)
    await ann.prefer("templates.remember_choice", True)
    await asyncio.gather(
        *(ann.one(DISMISS, id=id) for id in ("person", "idea", "goal")), ann.one(DISMISS, id="task", all=True)
    )
    kept = (await ann.one("{ preferences { templates { suppressed_templates suppressed_categories } } }"))["templates"]
    assert (sorted(kept["suppressed_templates"]), kept["suppressed_categories"]) == (
        ["goal", "idea", "person"],
        ["work"],
    )
    assert not {"person", "idea", "task"} & set(await suggested(ann, MANY))


async def test_a_users_template_is_suggested_by_its_keywords_to_them_alone(ann, bob):
    given = {"template_name": "Bird", "fields": [{"name": "species"}], "trigger_keywords": ["spotted", "nest box"]}
    id = (await ann.one(CREATE, input=given))["id"]
    await ann.one(CREATE, input=given | {"template_name": "Quiet", "auto_apply": False})
    assert await suggested(ann, "Wrens in both nest boxes") == [id]
    assert await suggested(bob, "Wrens in both nest boxes") == []
    await ann.share("bob", 1)
    seen = await bob.one('{ Get { Memory(tenant: "ann") { template_suggestions { template_id } } } }')
    assert seen["Memory"] == [{"template_suggestions": None}]


async def test_the_whole_life_of_a_template_through_mcp(world, ann):
    async with connect(world, ann, person=Person("yes")) as agent:
        fields = [{"name": "grade", "type": "integer", "required": True, "validation": {"max": 9}}]
        made = await agent.use("create_template", template_name="Climb", fields=fields, parent_template_id="idea")
        named = {"template_id": made["template_id"]}
        changed = await agent.use("update_template", **named, add_fields=[{"name": "crag"}], version="2.0")
        assert changed["template_version"] == "2.0" and changed["message"].endswith("grade, crag.")
        checked = await agent.use("validate_memory", **named, content={"grade": 10})
        assert not checked["valid"] and [each["field"] for each in checked["errors"]] == ["idea_title", "grade"]
        refused = await agent.error("create_memory", content="Up", **named, structured_content={"idea_title": "a"})
        assert refused["fields"] == [{"field": "grade", "message": "is required"}]
        await agent.use("create_memory", content="Up", **named, structured_content={"idea_title": "a", "grade": 6})
        [first, *others] = (await agent.use("list_templates", sort_by="usage_count"))["templates"]
        assert (first["template_name"], first["usage_count"], len(others)) == ("Climb", 1, 15)
        assert (await agent.use("delete_template", **named, delete_derived_memories=True))["success"]
        assert await ann.contents() == []


async def test_suggestions_and_their_dismissal_through_mcp(world, ann):
    async with connect(world, ann) as agent:
        created = await agent.use("create_memory", content=SARAH)
        assert created["template_suggestions"][0]["template_id"] == "person"
        skipped = await agent.use("create_memory", content=SARAH, skip_template_suggestion=True)
        assert not skipped["template_suggestions"]
        assert (await agent.use("dismiss_template_suggestion", template_id="person"))["remembered"]
        assert not (await agent.use("create_memory", content=SARAH))["template_suggestions"]
