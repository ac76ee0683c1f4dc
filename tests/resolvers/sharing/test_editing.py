"""An edit stays within the memory and the fields that it may touch."""

ID, OTHER = "00000000-0000-4000-8000-000000000001", "00000000-0000-4000-8000-000000000002"
TEMPLATE = """mutation($field: String!) {
  createTemplate(input: {template_name: "Log", fields: [{name: $field, type: "string"}]}) { id } }"""


async def test_a_grantees_edit_does_not_move_a_memory_to_a_template_of_theirs(ann, bob):
    await ann.data(TEMPLATE, field="mood")
    await bob.data(TEMPLATE, field="mood")
    await ann.load({"id": ID, "content": "it", "template_id": "Log"})
    await ann.share("bob", 1, access_level="read_write")
    edit = """mutation($id: ID!, $values: JSON!) {
      updateMemory(id: $id, tenant: "ann", input: {structured_content: $values}) { template_id structured_content } }"""
    values = {"mood": "fine"}
    assert await bob.one(edit, id=ID, values=values) == {"template_id": "Log", "structured_content": values}


async def test_a_revert_keeps_the_id_and_the_owner_whatever_an_imported_history_says(ann):
    changes = [
        {"field": "id", "old_value": OTHER, "new_value": ID},
        {"field": "user_id", "old_value": "bob", "new_value": "ann"},
        {"field": "content", "old_value": "first", "new_value": "second"},
    ]
    deed = {"action": "update_memory", "actor_id": "ann", "by_agent": False, "channel": "api", "at": "2025-01-01"}
    await ann.load(
        {"id": ID, "content": "second", "version": 2},
        {"id": OTHER, "content": "another note", "version": 2},
        {"kind": "memory_history", "id": "0" * 22, "row_id": ID, "version": 2, "changes": changes, **deed},
    )
    await ann.data("mutation($id: ID!) { revertMemory(id: $id, version: 1) { id } }", id=ID)
    assert await ann.contents() == ["another note", "first"]
