import re

from playwright.async_api import expect

from support.life import change, read

NOOR = "00000000-0000-4000-8000-000000000007"
COVERED_NODES = """() => {
  const frame = document.querySelector(".graph").getBoundingClientRect();
  const boxes = [...document.querySelectorAll(".node")].map((each) => each.getBoundingClientRect());
  const meet = (a, b) => a !== b && a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
  return boxes.filter((a) => a.left < frame.left || a.right > frame.right || boxes.some((b) => meet(a, b))).length;
}"""


async def test_search_filters_and_timeline(ui, me):
    await ui.sign_in()
    titles, keyboard = ui.main.locator(".card h2"), ui.page.keyboard
    await expect(titles).to_have_count(20)
    await ui.look("memories")
    await expect(ui.field("Search")).to_be_focused()
    await keyboard.type("sourd")
    await expect(titles.first).to_have_text("Sourdough timing")
    await ui.field("Search").fill("salary")  # At trust 0, which ranked search leaves out unless it is asked.
    await expect(titles.first).to_have_text("Salary talk")
    await ui.field("Search").fill("?!")
    await ui.sees("Nothing matches")
    await ui.field("Search").fill("noor")
    await ui.sees("Noor", ui.main.locator("mark").first)
    await ui.look("search")
    await ui.accessible()
    assert (await read(me, NOOR, "access_count"))["access_count"] == 0
    await ui.field("Type").fill("idea")
    await ui.settled()
    await expect(titles.first).to_have_text("Present for Noor")
    await ui.field("Search").focus()
    await ui.settled()
    await keyboard.press("ArrowDown")
    await keyboard.press("Enter")
    await ui.sees("Present for Noor", ui.main.locator("h1"))
    await keyboard.press("/")
    await expect(ui.field("Search")).to_have_value("noor")
    await ui.field("Tag").fill("books")
    await ui.field("Type").fill("recipe")
    await ui.settled()
    await ui.press("Clear the search")
    await expect(titles).to_have_count(20)
    await ui.field("From").fill("2025-05-11")
    await ui.field("To").fill("2025-05-14")
    await expect(titles).to_have_text(["Lisbon trip", "Pastéis de nata"])

    # It is New Year's Eve in UTC, and the new year on the browser's clock.
    await me.load(*({"content": f"Firework {n}", "created_at": "2023-12-31T23:30:00Z"} for n in range(40)))
    await ui.go("timeline")
    await expect(ui.main.locator(".card")).to_have_count(50)
    await ui.press("Show more")
    await expect(ui.main.locator(".card")).to_have_count(60)
    await expect(ui.main.locator(".month > h2").last).to_have_text("January 2024")
    await ui.field("Go back to").fill("2025-03-31")
    await expect(titles).to_have_text(["Lemon pasta", "Coffee order", "Allergy", "Noor"])
    await ui.page.reload()
    await expect(titles).to_have_count(4)
    await ui.look("timeline")
    await ui.accessible()


async def test_add_edit_and_revert(ui, ann):
    await ui.sign_in("ann")
    await ui.sees("No memories yet")
    await ui.look("empty")
    await ui.page.keyboard.press("n")
    await ui.press("Save")
    await ui.sees("Write what is to be remembered")
    await ui.field("What to remember").fill("The spare key is under the pot")
    await ui.field("Tags").fill("home, keys")
    await ui.field("Trust").fill("0")
    await ui.sees("Nobody but you")
    await ui.go("trash")
    await ui.sees("The trash is empty")
    await ui.go("new")
    await expect(ui.field("Tags")).to_have_value("home, keys")
    await ui.main.get_by_text("More", exact=True).click()
    await ui.field("Remind me at").fill("2099-07-01T09:00")
    await ui.look("editor")
    await ui.accessible()
    await ui.field("Tags").press("Control+Enter")
    await ui.sees("It has not been changed")
    id = ui.page.url.rpartition("/")[2]
    wanted = {"tags": ["home", "keys"], "trust": 0, "remind_at": "2099-07-01T07:00:00Z"}
    assert await read(ann, id, "tags trust remind_at") == wanted

    await ui.press("Edit")
    await ui.field("What to remember").fill("The spare key is with the neighbour")
    await change(ann, id, title="Spare key", tags=["a, b"], remind_at="2099-08-01T07:00:00Z")
    await ui.press("Save")
    await ui.sees("has changed since you opened it")
    await ui.sees("Spare key", ui.main.locator(".conflict"))
    await ui.press("Save")
    await ui.sees("in the console", ui.row("Version 3"))
    both = {"title": "Spare key", "tags": ["a, b"], "content": "The spare key is with the neighbour"}
    assert await read(ann, id, "title tags content") == both
    await ui.sees(re.compile(r"Remind me at07/01/2099 9:00\sAM08/01/2099 9:00\sAM"), ui.row("Version 2").last)
    await ui.look("history")
    await ui.press("Edit")
    await ui.field("What to remember").fill("A draft")
    await ui.page.go_back()
    await ui.press("Revert to version 1")
    await ui.agree("Revert")
    await ui.sees("under the pot", ui.main.locator(".prose"))
    assert await read(ann, id, "title version") == {"title": None, "version": 4}
    await ui.press("Edit")
    await expect(ui.field("What to remember")).to_have_value("The spare key is under the pot")
    await ui.press("Bring them back")
    await expect(ui.field("What to remember")).to_have_value("A draft")
    await ui.press("Save")
    await ui.sees(re.compile("under the pot.*You edited this too"), ui.main.locator(".conflict"))
    await change(ann, id, content="In the shed")
    await ui.press("Save")
    await ui.sees("In the shed", ui.main.locator(".conflict").last)
    await ui.look("conflict")
    await ui.accessible()
    assert await read(ann, id, "content") == {"content": "In the shed"}


async def test_forms_from_templates(ui, ann):
    fields = [
        {"name": "vineyard", "required": True},
        {"name": "rating", "type": "integer", "validation": {"min": 1, "max": 5}},
        {"name": "colour", "type": "enum", "options": ["red", "white"]},
        {"name": "opened", "type": "datetime"},
        {"name": "buy_again", "type": "boolean"},
        {"name": "years", "type": "array", "item_type": "integer"},
        {"name": "shops", "type": "array", "item_type": "object", "fields": [{"name": "town"}]},
        {"name": "score", "type": "computed", "formula": "rating * 20"},
    ]
    create = "mutation($input: TemplateInput!) { createTemplate(input: $input) { id } }"
    await ann.data(create, input={"template_name": "Wine", "description": "A bottle.", "fields": fields})
    await ui.sign_in("ann", "new")
    await ui.field("Template").select_option(label="Wine")
    await ui.field("Rating").fill("9")
    await ui.field("Colour").select_option("red")
    await ui.field("Buy again").select_option("No")
    await ui.field("Opened").fill("2025-03-01")
    await ui.field("Years").fill("2019\n2021")
    await ui.press("Add one")
    await ui.field("Town").fill("Porto")
    await ui.press("Save")
    await expect(ui.main.locator(".fault:visible")).to_have_count(2)
    await ui.look("template")
    await ui.field("Vineyard (required)").fill("Douro")
    await ui.field("Rating").fill("4")
    await ui.press("Save")
    await expect(ui.main.locator("h1")).to_have_text("Douro")
    await expect(ui.main.locator("article").get_by_text("Porto")).to_have_count(1)
    id = ui.page.url.rpartition("/")[2]
    wine = {
        "vineyard": "Douro",
        "colour": "red",
        "opened": "2025-03-01",
        "buy_again": False,
        "years": [2019, 2021],
        "shops": [{"town": "Porto"}],
    }
    assert (await read(ann, id, "structured_content"))["structured_content"] == wine | {"rating": 4, "score": 80}
    await ui.look("structured")
    await ui.press("Edit")
    text = ui.field("What to remember")
    await text.fill(f"From the Douro.\n{await text.input_value()}")
    await ui.field("Rating").fill("5")
    await ui.press("Save")
    await ui.sees("Version 2")
    await expect(ui.main.locator(".prose")).to_have_text("From the Douro.")
    assert {"Rating: 5", "Score: 100"} < set((await read(ann, id, "content"))["content"].splitlines())
    assert (await read(ann, id, "structured_content"))["structured_content"] == wine | {"rating": 5, "score": 100}

    await ui.press("Edit")
    await ui.field("Template").select_option("")
    await ui.field("Vineyard").fill("Dão")
    await ui.field("Score").fill("")
    await ui.look("free-fields")
    await ui.accessible()
    await ui.press("Save")
    await ui.sees("still says “Douro”", ui.page.locator("#toasts"))
    free = await read(ann, id, "template_id structured_content content")
    assert (free["template_id"], free["structured_content"]) == (None, wine | {"vineyard": "Dão", "rating": 5})
    assert "Vineyard: Dão" in free["content"] and "Score" not in free["content"]
    await ui.press("Edit")
    await ui.press("Remove all fields")
    await ui.press("Save")
    assert await read(ann, id, "structured_content content") == {
        "structured_content": None,
        "content": "From the Douro.",
    }


async def no_node_of_a_full_graph_is_covered(ui, me):
    name = "A memory with a name that goes on and on"
    centre = await me.remember(name)
    for _ in range(4):
        await me.relate(centre, near := await me.remember(name))
        for _ in range(4):
            await me.relate(near, await me.remember(name))
    await ui.go(f"graph/{centre}")
    for width, nodes in {320: 5, 1100: 17}.items():
        await ui.page.set_viewport_size({"width": width, "height": 800})
        await expect(ui.main.locator(".node")).to_have_count(nodes)
        assert await ui.page.evaluate(COVERED_NODES) == 0


async def test_graph_trash_and_restore(ui, world, me):
    await ui.sign_in(at=f"memories/{NOOR}")
    await ui.press("Relate")
    await ui.field("The other memory").fill("hard week")
    await ui.settled()
    await ui.dialog.get_by_label("A hard week").check()
    await ui.field("How they are related").fill("She helped.")
    await ui.look("relate")
    await ui.agree("Relate")
    await ui.sees("She helped.")
    await ui.look("memory")
    await ui.press("Relate")
    await ui.field("The other memory").fill("hard week")
    await ui.settled()
    await ui.dialog.get_by_label("A hard week").check()
    await ui.field("How they are related").fill("Again.")
    await ui.press("Relate", ui.dialog)
    await ui.sees("already related in this way: “She helped.”", ui.dialog)
    await ui.accessible()
    await ui.agree("Cancel")
    await ui.accessible()
    await ui.press("See the graph")
    graph = ui.main.locator(".graph")
    await expect(graph.locator(".near")).to_have_count(3)
    await expect(graph.locator(".far")).to_have_text(["Pastéis de nata"])
    await ui.look("graph")
    await expect(graph.locator(".far")).to_have_count(1)
    await ui.accessible()
    await graph.get_by_text("Lisbon trip").click()
    await expect(graph.locator(".centre")).to_have_text("Lisbon trip")
    await ui.go("graph")
    await expect(graph.locator(".centre")).to_have_text("Noor")
    await ui.press("Noor", graph)

    await ui.press("Remove", ui.row("She helped."))
    await expect(ui.row("She helped.")).to_have_count(0)
    await ui.press("Delete")
    await ui.sees(re.compile("My sister.*2 relationships will lose a member"), ui.dialog)
    await ui.look("delete")
    await ui.page.keyboard.press("Escape")
    await expect(ui.dialog).to_have_count(0)
    await ui.settled()
    assert await me.one("{ pendingConfirmations { token } }") == []
    await ui.press("Delete")
    world.clock.advance(minutes=6)  # The token of the preview has lapsed.
    await ui.agree("Delete")
    await ui.sees("19 memories")
    await ui.go("trash")
    await ui.look("trash")
    await ui.accessible()
    await ui.press("Relationships")
    await expect(ui.row("She helped.").get_by_role("link")).to_have_text(["A hard week", "Noor"])
    await ui.accessible()
    await ui.press("Restore", ui.row("She helped."))
    await ui.sees("No relationship is in the trash")
    await ui.go("trash")
    await ui.press("Restore")
    await ui.agree("Restore")
    await ui.sees("The trash is empty")
    back = await read(me, NOOR, "deleted_at relationships { id }")
    assert (back["deleted_at"], len(back["relationships"])) == (None, 3)
    await no_node_of_a_full_graph_is_covered(ui, me)


async def test_markup_stays_text(ui, world, ann, bob):
    markup = '<img src=x onerror="window.ran=1"><script>window.ran=1</script>'
    text = f"{markup} {'w' * 150}"
    links = ["javascript:window.ran=1", "data:text/html,x", "//a.example", "https://example.org/a"]
    fields = {"title": text, "type": markup, "tags": [markup], "summary": text, "trust": 1, "references": links}
    id = await ann.remember(
        text, structured_content={markup: [text, links[0]], "onclick": {"href": links[0]}}, **fields
    )
    await ann.relate(id, await ann.remember(text), type=markup, observation=text)
    await change(ann, id, content=f"{text}!")
    await ann.share("bob", 1, trust_summary=text, excluded_tags=[f"{markup}!"])
    await bob.contents("ann")
    await world.services.flush()
    await ann.data(
        "mutation($id: ID!, $why: String) { deleteMemory(id: $id, reason: $why) { token } }", id=id, why=text
    )

    await ui.sign_in("ann")
    await ui.field("Search").fill("<img ( [ \\ * onerror")
    await ui.sees("onerror", ui.main.locator("mark").nth(1))
    places = {"timeline": "Timeline", "graph": "Graph", "inbox": "Inbox", "sharing": "Sharing"}
    places |= {"sharing/audit": "Audit trail", "sharing/view-as/bob": "View as", f"memories/{id}": "Memory"}
    for place, title in places.items():
        await ui.go(place)
        await expect(ui.page).to_have_title(f"{title} · Remember")
        await ui.sees(markup)
        await ui.look(f"markup-{title}")
        await expect(ui.main.locator("img, script")).to_have_count(0)
    await expect(ui.main.locator("article a:not(.tag)")).to_have_text(["https://example.org/a"])
    assert await ui.page.evaluate("window.ran") is None
