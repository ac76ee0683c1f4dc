import asyncio

import pytest

from remember.model.templates.built_in import built_in_templates
from remember.model.templates.checking import Allowance
from remember.model.templates.definitions import require_sound
from remember.model.times import utc_now

CREATE = "mutation($input: TemplateInput!) { createTemplate(input: $input) { id } }"
UPDATE = """mutation($id: String!, $input: TemplatePatch!) {
  updateTemplate(id: $id, input: $input) { template_version description fields { name } } }"""
DELETE = """mutation($id: String!, $all: Boolean) {
  deleteTemplate(id: $id, delete_derived_memories: $all) { confirmation { token message } } }"""
READ = """query($id: String!, $version: String) { template(id: $id, version: $version) {
  template_version versions category inherited_fields fields { name required } } }"""
STORED = "{ id template_id template_version structured_content }"
MAKE = f"mutation($input: MemoryInput!) {{ createMemory(input: $input) {STORED} }}"
EDIT = f"""mutation($id: ID!, $input: MemoryPatch!, $tenant: String) {{
  updateMemory(id: $id, input: $input, tenant: $tenant) {STORED} }}"""
CONFIRM = "mutation($token: String!) { confirm(token: $token) { success } }"
WINE = [
    {"name": "wine", "required": True},
    {"name": "bottles", "type": "integer", "default_value": 1},
    {"name": "price", "type": "number"},
    {"name": "worth", "type": "computed", "formula": "bottles * price"},
]


async def define(user, name="Wine", fields=WINE, **more):
    return (await user.one(CREATE, input={"template_name": name, "fields": fields, **more}))["id"]


async def fill(user, template, **values):
    return await user.one(MAKE, input={"content": "A note", "template_id": template, "structured_content": values})


async def test_there_are_fifteen_sound_built_in_templates(ann):
    listed = await ann.one("{ templates { id built_in fields { name } } }")
    assert len(listed) == 15
    assert all(each["built_in"] and {"name": "references"} in each["fields"] for each in listed)
    for template in built_in_templates().values():
        require_sound(template.id, template.fields, utc_now(), Allowance())
    assert (await ann.error(UPDATE, id="person", input={"description": "Mine"}))["code"] == "FORBIDDEN"
    assert (await ann.error(DELETE, id="person"))["code"] == "FORBIDDEN"


async def test_a_memory_gets_its_defaults_computed_fields_and_version(ann):
    wine = await define(ann)
    made = await fill(ann, "WINE", wine="Rioja", price=12, worth=999)
    assert (made["template_id"], made["template_version"]) == (wine, "1")
    assert made["structured_content"] == {"wine": "Rioja", "price": 12, "bottles": 1, "worth": 12}
    edited = await ann.one(
        EDIT, id=made["id"], input={"structured_content": {"wine": "Rioja", "price": 2, "bottles": 3}}
    )
    assert edited["structured_content"]["worth"] == 6
    freed = await ann.one(EDIT, id=made["id"], input={"template_id": None})
    assert (freed["template_version"], freed["structured_content"]) == (None, edited["structured_content"])


async def test_content_that_does_not_fit_gets_a_message_per_field_and_is_not_stored(ann):
    given = {"content": "A book", "template_id": "book_review", "structured_content": {"title": "Emma", "rating": 9}}
    error = await ann.error(MAKE, input=given)
    assert error["code"] == "BAD_USER_INPUT"
    assert error["fields"] == [
        {"field": "author", "message": "is required"},
        {"field": "rating", "message": "must be at most 5"},
    ]
    assert (await ann.error(MAKE, input=given | {"template_id": "nonsense"}))["code"] == "NOT_FOUND"
    assert await ann.contents() == []


async def test_an_old_memory_stays_valid_against_its_version_even_after_deletion(ann):
    wine = await define(ann)
    old = (await fill(ann, wine, wine="Rioja"))["id"]
    year = {"name": "year", "type": "integer", "required": True}
    assert (await ann.one(UPDATE, id=wine, input={"add_fields": [year]}))["template_version"] == "2"
    new = {"content": "A note", "template_id": wine, "structured_content": {"wine": "Cava"}}
    assert "'year': is required" in (await ann.error(MAKE, input=new))["message"]
    for patch in ({"structured_content": {"wine": "Cava"}}, new):
        assert (await ann.one(EDIT, id=old, input=patch))["template_version"] == "1"
    await ann.one(DELETE, id=wine)
    assert await ann.one(READ, id=wine) is None
    assert (await ann.one(READ, id=wine, version="1"))["versions"] == ["1", "2"]
    assert (await ann.one(EDIT, id=old, input=new))["template_version"] == "1"
    assert "'wine': is required" in (await ann.error(EDIT, id=old, input={"structured_content": {}}))["message"]
    assert (await ann.error(MAKE, input=new))["code"] == "NOT_FOUND"


async def test_naming_the_template_again_moves_a_memory_to_the_latest_version(ann):
    wine = await define(ann, version="1.9")
    id = (await fill(ann, wine, wine="Rioja"))["id"]
    await ann.one(UPDATE, id=wine, input={"add_fields": [{"name": "colour", "default_value": "red"}]})
    moved = await ann.one(EDIT, id=id, input={"template_id": wine})
    assert (moved["template_version"], moved["structured_content"]["colour"]) == ("1.10", "red")
    assert (await ann.error(UPDATE, id=wine, input={"version": "1.9"}))["code"] == "CONFLICT"


async def test_an_imported_memory_of_an_unknown_template_can_be_edited(ann):
    id = "3f867e61-7900-4220-b2da-96973ae983e4"
    await ann.load({"id": id, "content": "Old", "template_id": "elsewhere", "template_version": "7"})
    edited = await ann.one(EDIT, id=id, input={"template_id": "elsewhere", "structured_content": {"a": 1}})
    assert (edited["template_version"], edited["structured_content"]) == ("7", {"a": 1})


async def test_a_child_inherits_overrides_and_follows_its_parent(ann):
    wine = await define(ann, category="cellar")
    own = [
        {"name": "price", "type": "number", "required": True},
        {"name": "half", "type": "computed", "formula": "worth/2"},
    ]
    child = await define(ann, "Fine wine", own, parent_template_id=wine)
    grandchild = await define(ann, "Finest wine", [], parent_template_id=child)
    read = await ann.one(READ, id=child)
    assert (read["category"], read["inherited_fields"]) == ("cellar", ["wine", "bottles", "worth"])
    assert read["fields"][2] == {"name": "price", "required": True}
    assert (await fill(ann, grandchild, wine="Barolo", price=50))["structured_content"]["half"] == 25
    await ann.one(UPDATE, id=wine, input={"add_fields": [{"name": "region"}]})
    read = await ann.one(READ, id=grandchild)
    assert read["template_version"] == "2" and "region" in read["inherited_fields"]
    assert (
        "'Fine wine' cannot be used"
        in (await ann.error(UPDATE, id=wine, input={"remove_fields": ["worth"]}))["message"]
    )
    assert "is inherited" in (await ann.error(UPDATE, id=child, input={"remove_fields": ["wine"]}))["message"]
    assert "itself" in (await ann.error(UPDATE, id=wine, input={"parent_template_id": grandchild}))["message"]
    assert (await ann.error(DELETE, id=wine))["code"] == "CONFLICT"


async def test_changes_at_the_same_moment_are_all_kept(ann):
    wine = await define(ann)
    await asyncio.gather(*(ann.one(UPDATE, id=wine, input={"add_fields": [{"name": name}]}) for name in "abc"))
    read = await ann.one(READ, id=wine)
    assert read["versions"] == ["1", "2", "3", "4"] and len(read["fields"]) == len(WINE) + 3
    twins = await asyncio.gather(*(ann.ask(CREATE, input={"template_name": n, "fields": WINE}) for n in ("Tea", "TEA")))
    assert sorted("errors" in each for each in twins) == [False, True]


async def test_deleting_with_its_memories_waits_for_a_yes(ann):
    wine = await define(ann)
    await fill(ann, wine, wine="Rioja")
    await ann.remember("Unrelated")
    stale = (await ann.one(DELETE, id=wine, all=True))["confirmation"]
    await fill(ann, wine, wine="Cava")
    assert not (await ann.one(CONFIRM, token=stale["token"]))["success"]
    asked = (await ann.one(DELETE, id=wine, all=True))["confirmation"]
    assert "its 2 memories" in asked["message"] and len(await ann.contents()) == 3
    assert (await ann.one(CONFIRM, token=asked["token"]))["success"]
    assert await ann.contents() == ["Unrelated"] and await ann.one(READ, id=wine) is None


async def test_listing_by_category_and_use(ann):
    await fill(ann, "task", task_description="Sweep")
    listed = await ann.one('{ templates(category: "Work", sort_by: "usage_count", limit: 2) { id usage_count } }')
    assert listed == [{"id": "task", "usage_count": 1}, {"id": "meeting_notes", "usage_count": 0}]


async def test_a_grantee_learns_nothing_of_the_owners_template(ann, bob):
    secret = {"name": "clinic", "type": "enum", "options": ["Harbour"], "default_value": "Harbour"}
    wine = await define(ann, "Secret name", [*WINE, secret])
    id = (await fill(ann, wine, wine="Rioja"))["id"]
    await ann.share("bob", 1, access_level="read_write")
    refused = await bob.ask(EDIT, id=id, tenant="ann", input={"structured_content": {"clinic": "x"}})
    assert refused["errors"][0]["extensions"] == {"code": "BAD_USER_INPUT"}
    assert not any(word in str(refused) for word in ("Secret", "Harbour", "clinic", "wine"))
    edited = await bob.one(EDIT, id=id, tenant="ann", input={"structured_content": {"wine": "Cava"}})
    assert edited["structured_content"] == {"wine": "Cava"} and edited["template_version"] is None
    assert await bob.one(READ, id=wine) is None and await bob.one(READ, id=wine, version="1") is None
    for query, more in ((UPDATE, {"input": {"description": "x"}}), (DELETE, {})):
        assert (await bob.error(query, id=wine, **more))["code"] == "NOT_FOUND"


async def test_a_read_only_key_changes_no_template(world, ann):
    wine, reader = await define(ann), world.user("ann", read_only=True)
    assert (await reader.error(CREATE, input={"template_name": "Tea", "fields": WINE}))["code"] == "FORBIDDEN"
    assert (await reader.error(DELETE, id=wine))["code"] == "FORBIDDEN"


async def test_the_text_of_structured_content_is_searchable(ann):
    id = (await fill(ann, "person", name="Sarah", company="Quillfeather", interests=["orienteering"]))["id"]
    await ann.remember("Something else altogether")
    for word in ("quillfeather", "orienteering"):
        query = "query($word: String!) { searchMemories(query: $word, alpha: 0) { hits { memory { id } } } }"
        assert (await ann.one(query, word=word))["hits"][0]["memory"]["id"] == id


@pytest.mark.parametrize(
    ("field", "cause"),
    [
        ({"type": "colour"}, "Input should be"),
        ({"type": "enum"}, "needs `options`"),
        ({"type": "computed"}, "go together"),
        ({"type": "computed", "formula": "missing + 1"}, "reads 'missing'"),
        ({"type": "computed", "formula": "x + 1"}, "reads 'x'"),
        ({"type": "computed", "formula": "9 ** 9 ** 9"}, "may have only"),
        ({"type": "computed", "formula": "'a'.upper()"}, "may have only"),
        ({"type": "computed", "formula": "len('a')"}, "may have only"),
        ({"type": "computed", "formula": "-" * 499 + "1"}, "too long"),
        ({"conditional": {"show_if": "a ="}}, "is not a formula"),
        ({"validation": {"pattern": "(?=a)"}}, "not RE2"),
        ({"validation": {"pattern": r"\pL{100}"}}, "pattern"),
        ({"validation": {"min": 3, "max": 2}}, "above `max`"),
        ({"type": "number", "default_value": "many"}, "default does not fit"),
        ({"type": "object", "fields": [{"name": "a"}, {"name": "a"}]}, "'x.a': two fields"),
    ],
)
async def test_a_faulty_definition_is_refused_with_its_cause(ann, field, cause):
    error = await ann.error(CREATE, input={"template_name": "Faulty", "fields": [{"name": "x", **field}]})
    assert error["code"] == "BAD_USER_INPUT" and cause in error["message"]
