"""What the console does when an answer is late, or the person is quick."""

from playwright.async_api import expect

from support.browser import late
from support.life import read

NOOR = "00000000-0000-4000-8000-000000000007"


async def leave_for(ui, place, title):
    """As `ui.go`, but it does not wait for answers."""
    await ui.page.goto(f"{ui.url}/#/{place}")
    await expect(ui.page).to_have_title(f"{title} · Remember")


async def click_at(ui, locator, **how):
    """As a person clicks: where it is, whether or not it is ready."""
    box = await locator.bounding_box()
    await ui.page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    await ui.page.mouse.down(**how)
    await ui.page.mouse.up(**how)


async def a_late_answer_leaves_the_next_screen_alone(ui):
    await ui.go("new")
    content = ui.field("What to remember")
    await content.fill("Water the fern")
    async with late(ui.page, "createMemory", served=False):
        await content.press("Control+Enter")
        await click_at(ui, content)
        await ui.page.keyboard.type(" now/then")
        await expect(content).to_have_value("Water the fern")  # Nothing is taken in that would not be saved.
        await leave_for(ui, "timeline", "Timeline")
    await ui.settled()
    await ui.sees("Timeline", ui.main.locator("h1"))
    await ui.sees("Water the fern", ui.main.locator(".card").first)

    await ui.go(f"memories/{NOOR}")
    denial = ui.page.expect_response(lambda response: "deny(" in (response.request.post_data or ""))
    async with denial, late(ui.page, "deleteMemories"):
        await ui.button("Delete").click()
        await leave_for(ui, "trash", "Trash")
    await expect(ui.dialog).to_have_count(0)

    await ui.go(f"memories/{NOOR}")
    await ui.press("Delete")
    async with late(ui.page, "confirm(", served=False):
        await ui.button("Delete", ui.dialog).click()
        await leave_for(ui, "trash", "Trash")
    await ui.settled()
    await ui.sees("Trash", ui.main.locator("h1"))
    await ui.sees("My sister")


async def closing_a_busy_dialog_hides_neither_its_result_nor_its_failure(ui):
    await ui.go("keys")
    for ends, shown in [("2001-01-01T00:00", ".toast.problem"), ("", "dialog .secret")]:
        await ui.press("New key")
        await ui.field("What it is for").fill("Laptop")
        await ui.field("Ends at").fill(ends)
        async with late(ui.page, "createApiKey"):
            await ui.button("Make the key", ui.dialog).click()
            await ui.page.keyboard.press("Escape")
            await expect(ui.dialog).to_have_count(0)
        await expect(ui.page.locator(shown)).to_be_visible()


async def a_click_never_acts_on_what_is_out_of_date(ui, world, me):
    await me.share("bob", 0.5)
    for name in ("cy", "dee", "eve"):
        grant = "mutation($input: GrantInput!) { grantAccess(input: $input) { trust_level } }"
        await world.user("me", agent=True).ask(grant, input={"accessor_user_id": name, "trust_level": 1})
    await ui.go("inbox")
    approve, badge = ui.button("Approve"), ui.page.locator(".badge")
    await ui.press("Deny", ui.row("would see").first)
    await click_at(ui, approve.first, click_count=2)  # The rest of a double click, after the rows have moved up.
    await ui.settled()
    await expect(approve).to_have_count(2)

    async with late(ui.page, "unread_only: true, limit: 100") as held:
        await ui.button("Deny").first.click()
        await held()
        await expect(approve).to_have_count(1)
        await ui.button("Deny").click()
        await expect(badge).to_be_hidden()
    await ui.page.evaluate("fetch('v1/.well-known/live').then(() => {})")  # The page has then read the late count.
    await expect(badge).to_be_hidden()

    await ui.go("sharing")
    change = ui.button("Change")
    await ui.press("Change")
    await ui.field("Never these tags").fill("health")
    async with late(ui.page, "sharedWithMe") as held:
        await ui.button("Grant access", ui.dialog).click()
        await held()
        await click_at(ui, change)  # It would offer the old terms, and saving those would share "health" again.
        await expect(ui.dialog).to_have_count(0)
    await ui.sees("Never these tags: health")


async def settings_are_stored_in_order_and_show_what_is_stored(ui, me):
    await ui.go("settings")
    limit = ui.field("Default limit")

    async def enter(value):
        await limit.fill(value)
        await limit.press("Enter")

    async with late(ui.page, "updatePreference"):
        await enter("500")
        await enter("50")
    await ui.settled()
    await expect(limit).to_have_value("50")

    async with late(ui.page, "updatePreference", served=False):
        await enter("60")
        await ui.button("Reset", ui.row("Default limit")).click()
    await ui.settled()
    await expect(limit).to_have_value("10")
    assert await me.one("{ preferences { search { default_limit } } }") == {"search": {"default_limit": 10}}

    async with late(ui.page, "display { date_format") as held:
        await ui.field("Auto suggest").uncheck()
        await held()
        await ui.field("Default trust level").fill("0.2")
        await expect(ui.button("Reset", ui.row("Default trust level"))).to_be_visible()
        await leave_for(ui, "new", "New memory")
    await expect(ui.field("Trust")).to_have_value("0.2")


async def new_results_keep_the_focus_and_the_choice(ui):
    async with late(ui.page, "searchMemories"):
        await ui.field("Search").fill("sourd")
        await ui.page.keyboard.press("ArrowDown")
    await ui.sees("Sourdough timing", ui.main.locator(".card a:focus"))

    await ui.go(f"memories/{NOOR}")
    await ui.press("Relate")
    chosen = await ui.dialog.locator(".choice").last.inner_text()
    async with late(ui.page, "searchMemories"):
        await ui.field("The other memory").fill("sourdough")
        await ui.dialog.get_by_label(chosen).check()
    await ui.sees("Sourdough timing", ui.dialog)
    await expect(ui.dialog.get_by_label(chosen)).to_be_checked()


async def an_import_is_the_one_that_was_checked(ui):
    await ui.go("transfer")
    await ui.field("File").set_input_files({"name": "a.csv", "mimeType": "text/csv", "buffer": b"content\nTea\n"})
    await ui.main.get_by_text("Options").click()
    overwrite = ui.field("Let the file replace newer edits and undo deletions")
    await overwrite.check()
    for name, shown in [("Check the file", "What would happen"), ("Import", "Imported")]:
        async with late(ui.page, "", address="**/import?*", served=False):
            await ui.button(name).click()
            await overwrite.scroll_into_view_if_needed()
            await click_at(ui, overwrite)
        await ui.sees(shown)
        await expect(overwrite).to_be_checked()


async def test_every_screen_copes(ui, world, me):
    """The steps share a browser, since starting one takes longer than most of them."""
    await ui.sign_in()
    await new_results_keep_the_focus_and_the_choice(ui)
    await a_click_never_acts_on_what_is_out_of_date(ui, world, me)
    await a_late_answer_leaves_the_next_screen_alone(ui)
    await settings_are_stored_in_order_and_show_what_is_stored(ui, me)
    await an_import_is_the_one_that_was_checked(ui)
    await closing_a_busy_dialog_hides_neither_its_result_nor_its_failure(ui)


async def test_signing_in_and_out_waits_for_what_is_under_way(ui, me):
    await ui.page.goto(ui.url)
    await ui.field("Or paste a key").fill(await me.key())
    async with late(ui.page, "{ me {") as held:
        await ui.button("Sign in").click()
        await held()
        await expect(ui.button("Sign in")).to_have_count(0)
    await ui.settled()

    async with late(ui.page, "{ me {", served=False) as held:
        await ui.page.reload()
        await held()
        await ui.sign_in()  # It ends the session that the first request has.
    await ui.go(f"memories/{NOOR}/edit")
    ui.forgive("401")

    await ui.field("Title").fill("Noor, my sister")
    await ui.page.route("**/graphql", lambda _: None)  # The next screen's requests could come before or after the end.
    async with late(ui.page, "updateMemory", served=False):
        await ui.button("Save").click()
        await ui.button("Sign out", ui.page).click()
    await ui.sees("Sign in to Remember")
    assert await read(me, NOOR, "title") == {"title": "Noor, my sister"}
