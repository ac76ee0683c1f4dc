"""Connecting an assistant, importing a folder, documents, templates, spaces and classes."""

import json
import tomllib

import httpx
from playwright.async_api import expect

from remember.resolvers.access.keys import create_key
from remember.server.mcp.clients import CLIENTS
from support.transfer import folder_of

FIELDS = "{ templates { template_name fields { name options validation { max } } } }"
ADD_STARS = """mutation($id: String!) {
  updateTemplate(id: $id, input: {add_fields: [{name: "stars", type: "integer", validation: {max: 5}}]}) { id } }"""


async def a_new_key_comes_with_each_clients_configuration(ui, world):
    await ui.press("Connect an assistant")
    await create_key(world.services, "ann", oauth=True, agent=True, label="<b>Hosted")
    await ui.press("New key")
    await ui.field("What it is for").fill("Editor")
    await ui.accessible()
    await ui.press("Make the key", ui.dialog)
    key, texts = await ui.field("Key").input_value(), {}
    await expect(ui.field("MCP address")).to_have_value(f"{ui.url}/mcp?tools=core")
    await ui.look("connect")
    await ui.accessible()
    for name, client in CLIENTS.items():
        await ui.field("Assistant").select_option(client.title)
        texts[name] = await ui.field("Configuration").input_value()
        assert f"Bearer {key}" in texts[name]
    assert tomllib.loads(texts["codex"])["mcp_servers"]["remember"]["http_headers"]["Authorization"]
    server = json.loads(texts["cursor"])["mcpServers"]["remember"]
    async with httpx.AsyncClient(trust_env=False, headers=server["headers"]) as http:
        call = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
        answer = await http.post(server["url"], json=call, headers={"accept": "application/json, text/event-stream"})
    assert "remember_" in answer.text
    await ui.agree("Done")
    await ui.sees("<b>Hosted", ui.main.locator("section", has_text="Connected apps"))
    await ui.look("connected-apps")
    await ui.accessible()


async def a_folder_is_previewed_and_imported(ui, ann, tmp_path):
    await ann.share("bob", 0.5)
    notes = {"Ferns.md": "Water them <i>weekly</i> #plants", "a/Café.md": "By the station", ".obsidian/x": "secret"}
    await ui.go("transfer")
    await ui.field("Or a folder").set_input_files(folder_of(tmp_path / "Vault", notes))
    await ui.press("Check the file")
    await ui.sees("Water them <i>weekly</i>")
    await ui.sees("bob would see 2 of the 2 memories")
    await ui.look("import-folder")
    await ui.accessible()
    await ui.press("Import")
    await ui.sees("Imported")
    assert len(await ann.contents()) == 2


async def a_document_is_added_read_deleted_and_restored(ui, ann):
    await ui.go("documents")
    await ui.press("Add a document")
    file = {"name": "boiler.md", "mimeType": "text/markdown", "buffer": b"# Boiler\n\nBleed it <b>yearly</b>."}
    await ui.field("File").set_input_files(file)
    await ui.field("Tags").fill("home, heat")
    await ui.accessible()
    await ui.agree("Add")
    await ui.sees("Bleed it <b>yearly</b>.")
    [document] = await ann.one("{ documents { passages { tags } } }")
    assert document == {"passages": [{"tags": ["home", "heat"]}]}
    await ui.look("document")
    await ui.accessible()
    await ui.press("Delete")
    ui.world.clock.advance(minutes=30)
    await ui.agree("Delete")
    await ui.go("documents/deleted")
    await ui.look("documents")
    await ui.accessible()
    await ui.press("Restore")
    await ui.agree("Restore")
    assert len(await ann.one("{ documents { id } }")) == 1


async def a_template_is_made_and_edited_without_loss(ui, ann):
    await ui.go("templates")
    await ui.accessible()
    await ui.press("New template")
    await ui.field("Name").fill("Wine")
    await ui.field("Field name").fill("colour")
    await ui.field("Type").select_option("One of some choices")
    await ui.field("Choices").fill("red\nwhite")
    await ui.press("Save")
    await ui.sees("one of red, white")
    await ann.data(ADD_STARS, id=ui.page.url.rpartition("/")[2])
    await ui.press("Edit")
    await ui.field("Field name").last.fill("rating")
    await ui.look("template-editor")
    await ui.accessible()
    await ui.press("Save")
    await ui.sees("rating")
    await ui.look("template")
    await ui.accessible()
    assert next(each["fields"] for each in await ann.one(FIELDS) if each["template_name"] == "Wine") == [
        {"name": "colour", "options": ["red", "white"], "validation": None},
        {"name": "rating", "options": None, "validation": {"max": 5}},
    ]
    await ui.press("Delete")
    await ui.agree("Delete")
    await ui.sees("None yet")


async def a_space_is_made_filled_and_joined(ui, ann, bob):
    await ui.go("spaces")
    await ui.press("New space")
    await ui.field("Name").fill("<b>Garden")
    await ui.agree("Make the space")
    await ui.press("Invite someone")
    await ui.field("User").fill("bob")
    await ui.agree("Invite")
    await ui.sees("Has not answered yet", ui.row("bob"))
    await ui.look("space-members")
    await ui.accessible()
    [space] = [each["id"] for each in await ann.one("{ spaces { id } }")]
    await bob.data("mutation($id: ID!) { joinSpace(space_id: $id) { id } }", id=space)
    await ui.go(f"memories/{await ann.remember('The shed is locked', trust=0)}")
    await ui.press("Publish")
    await ui.agree("Publish")
    await ui.go(f"spaces/{space}")
    await ui.press("Add a memory")
    await ui.field("What to remember").fill("Mow on Fridays")
    await ui.agree("Save")
    assert await bob.contents(space) == ["Mow on Fridays", "The shed is locked"]
    await ui.press("Pin", ui.main.locator(".card", has_text="Mow"))
    await ui.sees("Pinned", ui.main.locator(".card", has_text="Mow"))
    await ui.look("space")
    await ui.accessible()
    await ui.press("Delete", ui.main.locator(".card", has_text="shed"))
    await ui.agree("Delete")
    assert await bob.contents(space) == ["Mow on Fridays"]
    await ui.press("Members")
    await ui.press("Delete the space")
    await ui.agree("Delete for good")

    theirs = (await bob.one('mutation { createSpace(input: {name: "Choir"}) { id } }'))["id"]
    await bob.data(
        'mutation($id: ID!) { inviteToSpace(space_id: $id, user_id: "ann", role: reader) { success } }', id=theirs
    )
    await ui.go("inbox")
    await ui.press("Join")
    await ui.agree("Join")
    await ui.go("spaces")
    await expect(ui.main.locator(".lead")).to_have_text(["Choir"])
    await ui.look("spaces")
    await ui.accessible()


async def a_class_is_a_table(ui, world, ann):
    kinds = {"name": "text", "sizes": "int[]", "photo": "blob", "place": "geoCoordinates", "twin": "Plant"}
    kinds["sown"] = "date"
    plant = {"class": "Plant", "properties": [{"name": name, "dataType": [kind]} for name, kind in kinds.items()]}
    values = {"name": "<b>Fern", "sizes": [7], "photo": "aGk=", "place": {"latitude": 52.5, "longitude": 4}}
    values["sown"] = "2024-06-01T12:00:00Z"
    posts = [
        ("schema", await world.service_key(), plant),
        ("objects", await ann.key(), {"class": "Plant", "properties": values}),
    ]
    async with httpx.AsyncClient(trust_env=False) as http:
        for path, key, body in posts:
            answer = await http.post(f"{ui.url}/v1/{path}", json=body, headers={"authorization": f"Bearer {key}"})
            assert answer.status_code == 200, answer.text
    await ui.go("classes")
    await ui.accessible()
    await ui.press("Plant")
    cells = ["<b>Fern", "7", "Latitude52.5Longitude4", "", "06/01/2024 2:00 PM"]
    await expect(ui.main.locator("tbody .cell")).to_have_text(cells)
    await ui.look("class")
    await ui.accessible()
    await ui.go("sharing/view-as/bob")
    await ui.field("Only these classes").fill("Plant")
    await ui.sees("<b>Fern")
    assert "52.5" not in await ui.main.inner_text()


async def test_from_an_empty_store(ui, world, ann, bob, tmp_path):
    """The steps share a browser, since starting one takes longer than most of them."""
    await ui.sign_in("ann")
    await a_new_key_comes_with_each_clients_configuration(ui, world)
    await a_folder_is_previewed_and_imported(ui, ann, tmp_path)
    await a_document_is_added_read_deleted_and_restored(ui, ann)
    await a_template_is_made_and_edited_without_loss(ui, ann)
    await a_space_is_made_filled_and_joined(ui, ann, bob)
    await a_class_is_a_table(ui, world, ann)
