import re

from playwright.async_api import expect

from remember.resolvers.access.keys import actor_of_key, list_keys
from support.browser import SIZES
from support.transfer import zipped


async def test_signing_in_and_out(ui, world, me):
    link, addresses = await ui.link(), []
    ui.page.on("request", lambda request: addresses.append(request.url))
    await ui.page.goto(link)
    await ui.sees("20 memories")
    assert ui.page.url == f"{ui.url}/#/"
    assert not any("rem_" in address for address in addresses)
    await ui.page.reload()
    await ui.sees("20 memories")
    await ui.settled()

    await ui.page.goto(await ui.link("ann"))
    await ui.sees("Sign in as ann?", ui.dialog)
    await ui.agree("Cancel")
    await ui.sees("20 memories")
    second_tab = await ui.page.context.new_page()
    await second_tab.goto(await ui.link())
    await expect(second_tab.locator(".card")).to_have_count(20)
    await ui.press("Sign out", second_tab)
    await ui.sees("Sign in to Remember", second_tab.locator("main"))
    await ui.sees("Sign in to Remember")
    await second_tab.close()
    assert await list_keys(world.services) == []

    await ui.page.goto(link)
    await ui.sees("That link has been used")
    await ui.look("sign-in")
    await ui.field("Or paste a key").fill("rem_wrong")
    await ui.press("Sign in")
    await ui.sees("unknown, revoked or expired")
    key = await me.key()
    await ui.field("Or paste a key").fill(f" {key} ")
    await ui.press("Sign in")
    await ui.press("New memory")
    assert key not in await ui.page.evaluate("JSON.stringify([localStorage, sessionStorage])")

    await ui.field("What to remember").fill("Typed late at night")
    world.clock.advance(hours=13)
    await ui.press("Save")
    await ui.sees("Your session has ended")
    await expect(ui.page.locator(".toast.problem")).to_have_text("That was not done, because your session had ended.")
    await ui.accessible()
    await ui.field("Or paste a key").fill(key)
    await ui.press("Sign in")
    await ui.press("Save")
    await ui.sees("Typed late at night", ui.main.locator(".prose"))
    ui.forgive("401")

    await ui.page.route("**/graphql", lambda route: route.abort())
    await ui.go("trash")
    await ui.sees("The server is not answering")
    await ui.look("failure")
    await ui.page.unroute("**/graphql")
    await ui.press("Try again")
    await ui.sees("The trash is empty")
    ui.forgive("ERR_FAILED")


async def test_a_read_only_session_on_a_phone(ui, world, me):
    await ui.page.set_viewport_size(SIZES["phone"])
    await ui.page.goto(ui.url)
    await ui.field("Or paste a key").fill(await world.user("me", read_only=True).key())
    await ui.press("Sign in")
    await ui.main.locator(".card", has_text="Allergy").click()
    await ui.sees("It has not been changed")
    await expect(ui.main.get_by_role("button")).to_have_count(0)
    await ui.press("Menu", ui.page)
    await ui.look("menu")
    await ui.page.set_viewport_size(SIZES["phone"])
    await ui.press("Settings", ui.page)
    await expect(ui.field("Auto suggest")).to_be_disabled()
    await ui.press("Menu", ui.page)
    await ui.press("Sign out", ui.page)
    await ui.sees("Sign in to Remember")
    assert [key.session for key in await list_keys(world.services)] == [False]


async def test_settings_theme_and_keys(ui, world, me):
    await ui.sign_in(at="settings")
    await expect(ui.main.locator(".setting")).to_have_count(len(await me.one("{ preferenceSchema { path } }")))
    await ui.sees("0 · nobody", ui.row("Default trust level"))
    await ui.field("Default limit").fill("500")
    await ui.field("Default limit").press("Enter")
    await ui.sees("100", ui.row("Default limit").locator(".fault"))
    await expect(ui.field("Default limit")).to_have_value("10")
    await ui.field("Auto suggest").uncheck()
    await ui.field("Default trust level").fill("0.2")
    await ui.field("Precision").select_option("city")
    await expect(ui.main.get_by_role("button", name="Reset")).to_have_count(3)
    await ui.look("settings")
    await ui.press("Reset", ui.row("Precision"))
    await expect(ui.field("Precision")).to_have_value("approximate")
    changes = await me.one("{ preferenceHistory { path new_value changed_via } }")
    assert {tuple(change.values()) for change in changes} == {
        ("templates.auto_suggest", False, "ui"),
        ("privacy.default_trust_level", 0.2, "ui"),
        ("location.precision", "city", "ui"),
        ("location.precision", "approximate", "ui"),
    }

    await ui.field("Theme").select_option("dark")
    await ui.go("keys")
    await ui.page.reload()
    await expect(ui.page.locator("html")).to_have_css("color-scheme", "dark")
    await ui.press("New key")
    await ui.field("What it is for").fill("Laptop assistant")
    await ui.look("new-key")
    await ui.press("Make the key", ui.dialog)
    await expect(ui.field("Key")).to_have_value(re.compile("^rem_"))
    assert (await actor_of_key(world.services, await ui.field("Key").input_value())).is_agent
    await ui.agree("Done")
    await ui.sees("Agent", ui.row("Laptop assistant"))
    await ui.look("keys")
    await ui.press("Revoke")
    await ui.agree("Revoke")
    await ui.sees("You have no keys")


async def test_export_and_import(ui, world, me, ann, tmp_path):
    await ui.sign_in(at="transfer")
    async with ui.page.expect_download() as started:
        await ui.press("Export")
    exported = (await (await started.value).path()).read_bytes()
    await ui.page.goto(await ui.link("ann"))
    await ui.agree("Switch user")
    await ui.sees("No memories yet")
    await ui.press("Import a file")

    async def check(name, content):
        (tmp_path / name).write_bytes(content)
        await ui.field("File").set_input_files(tmp_path / name)
        await ui.press("Check the file")

    await check("notes.csv", "content\ncafé\n".encode("cp1252"))
    await ui.sees("is not UTF-8 text")
    assert "--" not in await ui.main.inner_text()
    await check("notes.zip", zipped({"Ferns.md": "Water them weekly #plants"}))
    await ui.sees("Water them weekly")
    await check("export.jsonl", b"\xef\xbb\xbf" + exported + b'{"content": 5}\n')
    await ui.sees("1 line cannot be read")
    await ui.look("transfer")
    assert await ann.contents() == []
    await ui.press("Import the good lines")
    await ui.sees("See the memories")
    assert await ann.contents() == await me.contents()


async def test_a_limited_key_is_made_and_signs_in_to_its_part(ui, ann):
    await ann.remember("The parser ships in May", tags=["work"])
    await ann.remember("The biopsy is in May", tags=["work", "health"])
    await ui.sign_in("ann", at="keys")
    await ui.press("New key")
    await ui.field("What it is for").fill("coder")
    await ui.field("Never these tags").fill("Health")
    await ui.press("Make the key", ui.dialog)
    await ui.sees("'health' is excluded too", ui.dialog)
    secret = await ui.field("Key").input_value()
    await ui.agree("Done")
    await ui.sees("never tagged Health, health", ui.row("coder"))

    await ui.button("Sign out", ui.page).click()
    await ui.field("Or paste a key").fill(secret)
    await ui.press("Sign in")
    await ui.sees("with a limited key", ui.page.locator("aside"))
    await ui.sees("The parser ships in May")
    assert "biopsy" not in await ui.main.inner_text()
