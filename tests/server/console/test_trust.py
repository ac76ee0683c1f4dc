"""The sharing screens show all that is shared, and the other side has its controls."""

import re

from playwright.async_api import expect

from remember.model.built_in import MEMORY
from remember.policy.fields import grantee_fields
from remember.server.routes.console import FOLDER

PASS_ON = 'mutation($input: GrantInput!) { grantAccess(tenant: "ann", input: $input) { version } }'
ASK = 'mutation { requestAccess(owner_user_id: "ann") { success } }'


def test_view_as_asks_for_every_field_that_a_grantee_can_read():
    source = "".join((FOLDER / name).read_text("utf-8") for name in ("parts/readable.js", "core/finding.js"))
    asked = set(re.findall(r"\w+", " ".join(re.findall(r"(?:READABLE|CARD) = [`\"](.*?)[`\"];", source, re.DOTALL))))
    told_by_others = {"required_trust", "city", "country", "coordinates"}
    assert grantee_fields(MEMORY, True) - asked == told_by_others


async def view_as_shows_everything_and_tries_terms(ui, world):
    await ui.go("sharing/view-as/bob")
    router = ui.main.locator(".card", has_text="On the shelf")
    for text in ("On the shelf", "<b>hunter2", "Opens the gate"):
        await expect(router.get_by_text(text)).to_be_visible()
    assert "Delft" not in await ui.main.inner_text()
    await ui.field("Trust level").fill("1")
    await ui.sees("Delft", router)
    await ui.sees("06/01/2024 2:00", router)  # On the browser's clock, but not the time that she wrote herself.
    await ui.sees("2020-01-01T12:00:00Z", router)
    await ui.field("Never these tags").fill("health, #Home")
    await ui.sees("'home' is excluded too")
    await ui.sees("bob would see 2 of your 4 memories")
    await expect(ui.main.locator("datalist option[value='health, work']")).to_have_count(1)
    assert "The router" in await world.user("bob").contents("ann")
    await ui.field("Never these tags").fill("health")
    await ui.field("Trust level").fill("0.5")
    await ui.field("Search as they would").fill("The present is a kite")
    await ui.sees("Birthday", ui.main.locator(".hints"))
    await ui.look("view-as-whole")
    await ui.accessible()


async def a_passed_on_grant_says_what_it_rests_on(ui):
    await ui.press("People")
    cy = ui.row("Passed on by bob").first
    await ui.sees("Within bob’s own access: Level 0.5 · May read, edit and pass on · Never these tags: health", cy)
    await ui.sees("Passed on by cy, who had it from bob")
    await ui.accessible()
    await ui.press("Change", cy)
    await ui.sees("They would see 2 of your 4", ui.dialog)
    await ui.field("Only these tags").fill("health, work")
    await ui.sees("They would see 1 of your 4", ui.dialog)
    await ui.look("grant-preview")
    await ui.accessible()
    await ui.agree("Cancel")


async def a_grantee_edits_passes_on_and_gets_hints(ui, world, ann):
    await ui.page.goto(await ui.link("bob"))
    await ui.agree("Switch user")
    await ui.sees("Signed in as bob", ui.page.locator("aside"))
    await ui.go("sharing")
    await ui.press("Pass on")
    await ui.field("User").fill("gus")
    await ui.agree("Grant access")
    assert await world.user("gus").contents("ann") == ["The gate", "The router"]
    await ui.press("Revoke", ui.row("gus"))
    await ui.agree("Revoke")
    assert await world.user("gus").one("{ sharedWithMe { trust_level } }") == []
    await ui.press("Browse")
    await ui.press("Edit", ui.main.locator(".card", has_text="On the shelf"))
    await ui.field("What to remember").fill("The new router")
    await ui.agree("Save")
    assert "The new router" in await ann.contents()
    await ui.field("Search").fill("The present is a kite")
    await ui.sees("Birthday", ui.main.locator(".hints"))
    await ui.look("grantee")
    await ui.accessible()


async def a_failed_sign_out_says_so(ui):
    await ui.page.route("**/sign-out", lambda route: route.abort())
    await ui.press("Sign out", ui.page)
    await ui.sees("You are still signed in", ui.dialog)
    await ui.agree("Cancel")
    await ui.press("Sign out", ui.page)
    await ui.button("Forget it in this browser", ui.dialog).click()
    await ui.sees("the server did not end it")
    await ui.accessible()
    ui.forgive("ERR_FAILED")


async def the_inbox_notices_and_warns(ui, world, ann):
    await ui.sign_in("ann", at="sharing")
    await ui.press("Revoke", ui.main.locator(".rows > li").first)
    await ui.agree("Revoke")
    await ui.sees("Ended when bob could no longer pass access on", ui.row("Passed on by bob").first)
    await ui.go("inbox")
    for user in ("bob", "fay"):
        await world.user(user).data(ASK)
        await ui.page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
        if user == "fay":
            await ui.press("Show it")
        await ui.sees(f"{user} asks to see")
    await expect(ui.page.locator(".badge")).to_have_text("2")
    await ui.sees("They had access before. Revoked by you", ui.row("bob asks to see"))
    await ui.look("inbox-revoked")
    await ui.accessible()
    await ui.press("Decline", ui.row("bob asks to see"))
    await ui.sees("They are not told", ui.dialog)
    assert len(await ann.one("{ accessRequests { denied } }")) == 2
    await ui.agree("Decline")
    assert len(await ann.one("{ accessRequests { denied } }")) == 1


async def the_trail_is_read_filtered_and_opened(ui):
    await ui.go("sharing/audit")
    await ui.sees("You gave bob access at level 0.5.")
    await ui.sees("You declined bob’s request for access.")
    await ui.main.locator("summary").first.click()
    await ui.look("audit-all")
    await ui.accessible()
    await ui.field("Person").fill("bob")
    await ui.field("What happened").select_option("Edits by others")
    await expect(ui.main.locator(".lead")).to_have_text(["bob edited a memory."])
    await ui.main.get_by_text("Details").click()
    await ui.press("its trail")
    await ui.sees("gus read 2 items.")
    assert "gave bob" not in await ui.main.inner_text()


async def test_sharing_from_both_sides(ui, world, ann, bob):
    """The steps share a browser, since starting one takes longer than most of them."""
    await ann.prefer("location.precision", "exact")
    own = {"password": "<b>hunter2", "timestamp": "2020-01-01T12:00:00Z"}
    fields = {"summary": "On the shelf", "structured_content": own, "context": {"timestamp": "2024-06-01T12:00:00Z"}}
    place = {"address": {"city": "Delft"}}
    router = await ann.remember("The router", title="Router", trust=1, tags=["home"], location=place, **fields)
    await ann.relate(router, await ann.remember("The gate", trust=1, tags=["work"]), observation="Opens the gate")
    await ann.remember("The biopsy", trust=1, tags=["health"])
    await ann.remember("The present is a kite", title="Birthday", trust=0.4)
    await ann.share("bob", 0.5, access_level="admin", excluded_tags=["health"])
    await ann.prefer("privacy.enforcement_mode", "prompt")
    await bob.data(PASS_ON, input={"accessor_user_id": "cy", "trust_level": 0.5, "access_level": "admin"})
    await world.user("cy").data(PASS_ON, input={"accessor_user_id": "dee", "trust_level": 0.1})

    await ui.sign_in("ann")
    await view_as_shows_everything_and_tries_terms(ui, world)
    await a_passed_on_grant_says_what_it_rests_on(ui)
    await a_grantee_edits_passes_on_and_gets_hints(ui, world, ann)
    await a_failed_sign_out_says_so(ui)
    await the_inbox_notices_and_warns(ui, world, ann)
    await the_trail_is_read_filtered_and_opened(ui)
