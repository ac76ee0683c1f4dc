"""Looking after many memories, and the screens for conversations and for facts that change."""

import re

from playwright.async_api import expect

from support.life import read

COUNT = """query($tag: TextGetObjectsMemory, $deleted: DeletedFilter) {
  memories(where: {path: ["tags"], operator: Equal, valueText: $tag}, deleted_filter: $deleted) { totalCount } }"""


async def tagged(user, tag, deleted="exclude"):
    return (await user.one(COUNT, tag=tag, deleted=deleted))["totalCount"]


async def a_list_keeps_its_filters_and_its_place(ui):
    cards = ui.main.locator(".card")
    await ui.press("bulk", cards.first)
    await ui.sees("1,010 matches")
    await ui.field("Search").fill("parcel")
    await ui.sees("At least 30 matches")
    await ui.press("Show more")
    await expect(cards).to_have_count(60)
    sought = cards.filter(has_text=re.compile(f"{await cards.nth(50).locator('p').inner_text()}"))
    await sought.locator(".open").click()
    await ui.sees("History")
    for come_back in (ui.page.go_back, ui.page.reload):
        await come_back()
        await expect(sought).to_be_in_viewport()
        await expect(cards).to_have_count(60)
        await expect(ui.field("Search")).to_have_value("parcel")
        await expect(ui.field("Tag")).to_have_value("bulk")


async def some_or_all_are_changed_at_once(ui, ann):
    bar = ui.main.locator(".bulk")
    await ui.go("?tag=rare")
    await ui.field("Select those shown").check()
    await ui.field("Select Parcel 0.").uncheck()
    await ui.sees("2 memories selected", bar)
    await ui.look("selected")
    await ui.accessible()
    await ui.press("Tag", bar)
    await ui.field("Add these tags").fill("旅行、food")
    await ui.field("Remove these tags").fill("rare")
    await ui.accessible()
    await ui.agree("Save")
    await ui.sees("1 match")
    assert [await tagged(ann, tag) for tag in ("旅行", "food", "rare")] == [2, 2, 1]
    await ui.field("Select those shown").check()
    await ui.press("Purge", bar)
    await ui.agree("Purge")
    await ui.sees("Nothing matches")  # The tag is on no memory now, and is still the filter.
    await expect(ui.field("Tag")).to_have_value("rare")

    await ui.field("Tag").fill("bulk")
    await ui.sees("1,009 matches")
    await ui.press("Select all that match")
    await ui.press("Delete", bar)
    await ui.sees("Delete 1,009 memories?", ui.dialog)
    await ui.look("delete-many")
    await ui.agree("Delete")
    await ui.sees("Nothing matches")
    assert await tagged(ann, "bulk", "only") == 1009
    await ui.go("trash?tag=food")
    await ui.press("Select all that match")
    await ui.press("Restore", bar)
    await ui.agree("Restore")
    await ui.go("?tag=food")
    await ui.press("Select all that match")
    await ui.press("Set trust", bar)
    await ui.dialog.get_by_label("Trust", exact=True).fill("0")
    await ui.agree("Save")
    await expect(ui.main.locator(".trust")).to_have_text(["trust 0"] * 2)
    await ui.go("trash")
    await ui.field("Tag").fill("parcel-999")  # Too rare to be among the suggestions.
    await ui.sees(re.compile("^1 match$"), ui.main.locator(".tally"))
    await ui.field("Tag").fill("bulk")
    await ui.sees("1,007 matches")
    await ui.press("Select all that match")
    await ui.press("Purge", bar)
    await ui.agree("Purge")
    await ui.sees("Nothing matches")
    assert await tagged(ann, "bulk", "include") == 2


async def words_of_any_script_are_found_and_marked(ui):
    for typed, marked in {"京都 紅葉": ["京都", "紅葉"], "🎂": ["🎂"], "kyot": ["Kyot"]}.items():
        await ui.field("Search").fill(typed)
        await expect(ui.main.locator(".card").first.locator("mark")).to_have_text(marked)
        await ui.sees(re.compile("^1 match$"), ui.main.locator(".tally"))
    await expect(ui.main.locator(".card").nth(1)).to_contain_text("Weak hit")
    await ui.main.locator(".open").first.click()
    await expect(ui.main.locator(".prose a")).to_have_text(["https://example.org/a_(b)", "https://example.org/c"])
    await ui.go("?show=expired")
    await expect(ui.main.locator(".card p")).to_have_text(["An old voucher"])


async def test_many_memories(ui, ann):
    await ann.load(
        {"content": "秋に京都で紅葉を見た🎂 Kyoto (see https://example.org/a_(b)), https://example.org/c。以上"},
        {"content": "An old voucher", "expires_at": "2020-01-01T00:00:00Z"},
    )
    more = [["rare"] if n < 3 else [f"parcel-{n}"] for n in range(1010)]
    await ann.load(*({"content": f"Parcel {n}.", "tags": ["bulk", *tags]} for n, tags in enumerate(more)))
    space = await ann.one('mutation { createSpace(input: {name: "Club"}) { id } }')
    shared = 'mutation($space: String) { createMemory(input: {content: "Kyoto 🎂"}, tenant: $space) { id } }'
    await ann.data(shared, space=space["id"])  # Not hers to tag or delete here, so no search may list it.
    await ui.sign_in("ann")
    await words_of_any_script_are_found_and_marked(ui)
    await ui.go("")
    await a_list_keeps_its_filters_and_its_place(ui)
    await some_or_all_are_changed_at_once(ui, ann)


async def a_save_whose_answer_is_lost_is_stored_once(ui, ann):
    async def lose(route):
        if "createMemory" not in route.request.post_data:
            return await route.fallback()
        await route.fetch()
        return await route.abort()

    await ui.go("new")
    await ui.field("Title").fill("Plants")
    await ui.field("What to remember").fill("Water the fern")
    await ui.page.route("**/graphql", lose)
    await ui.press("Save")
    await ui.sees("not answering")
    await ui.page.unroute("**/graphql")
    ui.forgive("ERR_FAILED")
    await ui.field("Title").fill("")
    await ui.field("What to remember").fill("Water the ferns")
    await ui.press("Save")
    assert await ann.one("{ memories { nodes { title content } } }") == {
        "nodes": [{"title": None, "content": "Water the ferns"}]
    }


async def a_conversation_reads_as_a_thread(ui, ann):
    add = """mutation($id: String!, $messages: [MessageInput!]!, $title: String) {
      addMessages(conversation_id: $id, messages: $messages, conversation_title: $title) { id } }"""
    turns = [{"role": ("user", "assistant")[n % 2], "content": f"Message {n + 1}"} for n in range(8)]
    await ann.one(add, id="other", messages=turns[:1])
    messages = await ann.one(add, id="chat/1?", messages=turns, title="Rome")
    await ui.go("conversations")
    await expect(ui.main.locator(".card h2")).to_have_text(["Rome", "other"])
    await ui.accessible()
    await ui.go(f"memories/{messages[6]['id']}")
    await ui.press("Read the thread")
    await expect(ui.main.locator(".thread p")).to_have_text([f"Message {n}" for n in range(4, 9)])
    await ui.sees("Message 7", ui.main.locator(".thread [aria-current]"))
    await ui.look("thread")
    await ui.accessible()
    await ui.press("Read from the start")
    await expect(ui.main.locator(".thread p")).to_have_count(8)


async def a_fact_shows_its_line_and_can_be_pinned(ui, ann):
    berlin = await ann.remember("I live in Berlin", topic="home", context={"timestamp": "2019-01-01T12:00:00Z"})
    lisbon = await ann.remember("I moved to Lisbon", topic="home", context={"timestamp": "2024-06-01T12:00:00Z"})
    await ui.go(f"memories/{berlin}")
    await ui.sees("ReplacedFrom 01/01/2019 until 06/01/2024", ui.row("Berlin"))
    await ui.look("succession")
    await ui.accessible()
    await ui.press("I moved to Lisbon", ui.main.locator(".banner"))
    await ui.press("Pin")
    assert await read(ann, lisbon, "pinned") == {"pinned": True}
    await ui.go("?show=pinned")
    await expect(ui.main.locator(".card p")).to_have_text(["I moved to Lisbon"])


async def settings_speak_of_their_own_fields(ui):
    await ui.go("settings")
    for name, value in [("Timezone", "Asia/Tokyo"), ("Timezone", ""), ("Date format", "soon")]:
        await ui.field(name).fill(value)
        await ui.field(name).press("Enter")
        await ui.settled()
    await expect(ui.field("Timezone")).to_have_value("Europe/Amsterdam")
    fault = ui.row("Date format").locator(".fault")
    await expect(fault).to_have_text("'soon' does not fit “Date format”: it is not in the right form.")
    await ui.accessible()


async def messages_name_no_flag_and_keep_what_was_typed(ui):
    reworded = {
        "You have no access to that tenant's memories. Ask its owner for a grant, or leave out `tenant`.": (
            "You have no access to those memories. Ask its owner for a grant."
        ),
        "`expires_at` has passed.": "“Expires at” has passed.",
        "tags.0: String should have at most 2048 characters": "“Tags”: String should have at most 2048 characters",
        "The tag '--skip-bad `x`' is odd. Or add --skip-bad.": (
            "The tag '--skip-bad `x`' is odd. Or choose “Import the good lines”."
        ),
        "It has no `content` column. --no-such-field stores it.": "It has no `content` column.",
    }
    reword = """async (texts) => {
      const { plainly } = await import(new URL("core/messages.js", document.querySelector("[type=module]").src));
      return texts.map(plainly);
    }"""
    assert await ui.page.evaluate(reword, list(reworded)) == list(reworded.values())


async def test_single_memories_and_settings(ui, ann):
    await ui.sign_in("ann")
    await a_save_whose_answer_is_lost_is_stored_once(ui, ann)
    await a_conversation_reads_as_a_thread(ui, ann)
    await settings_speak_of_their_own_fields(ui)
    await messages_name_no_flag_and_keep_what_was_typed(ui)
    await a_fact_shows_its_line_and_can_be_pinned(ui, ann)
