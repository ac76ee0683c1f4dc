from playwright.async_api import expect

SALARY = "00000000-0000-4000-8000-000000000018"
GRANTS = "{ grants { accessor_user_id trust_level excluded_tags } }"


async def test_grant_view_as_audit_and_revoke(ui, world, me, bob):
    await ui.sign_in(at="sharing")
    await ui.sees("Sharing is off")
    await ui.look("sharing-off")
    await ui.press("Turn sharing on")
    await expect(ui.main.locator(".banner")).to_have_count(0)
    await ui.press("Share with someone")
    await ui.field("User").fill("bob")
    await ui.field("Trust level").fill("0.1")
    await ui.field("Never these tags").fill("books")
    await ui.sees("1, anyone with a grant, to 0, nobody", ui.dialog)
    await ui.look("grant")
    await ui.agree("Grant access")
    assert len(await bob.contents("me")) == 5

    await ui.sees("Never these tags: books")
    await ui.press("Share with someone")
    await ui.field("User").fill("bob")
    await ui.press("Grant access", ui.dialog)
    await ui.sees("bob already has a grant", ui.dialog)
    await ui.agree("Cancel")

    await ui.press("View as", ui.row("bob"))
    await ui.sees("bob would see 5 of your 20 memories")
    await ui.field("Trust level").fill("1")
    await ui.sees("bob would see 18 of your 20 memories")
    await expect(ui.main.locator(".card", has_text="Salary")).to_have_count(0)
    await ui.field("Trust level").fill("0")
    await expect(ui.main.locator(".card h2")).to_have_text(["Coffee order"])
    assert len(await bob.contents("me")) == 5
    await ui.look("view-as")
    await ui.press("Give them these terms")
    await ui.agree("Grant access")
    assert await me.one(GRANTS) == [{"accessor_user_id": "bob", "trust_level": 0, "excluded_tags": ["books"]}]
    await ui.field("Person").select_option("Someone new")
    await ui.sees("They would see 9 of your 20")

    for _ in range(3):
        await bob.data('mutation($id: ID!) { accessMemory(id: $id, tenant: "me") { __typename } }', id=SALARY)
    await world.services.flush()
    await ui.press("Audit trail")
    await ui.sees("bob read")
    await ui.sees("Salary talk", ui.row("bob was blocked"))
    await ui.look("audit")
    await ui.press("People")
    await ui.sees("Blocked from")
    await ui.look("sharing")
    await ui.press("Unblock")
    await expect(ui.row("Blocked from")).to_have_count(0)
    await ui.press("Revoke")
    await ui.agree("Revoke")
    await ui.sees("Revoked")
    assert (await bob.error('{ Get { Memory(tenant: "me") { id } } }'))["code"] == "FORBIDDEN"


async def test_approvals_requests_and_what_others_share(ui, world, me, ann, bob):
    await me.share("cy", 0.5)
    await ann.prefer("privacy.allow_cross_user_access", True)
    await bob.data('mutation { requestAccess(owner_user_id: "me", message: "For the trip") { success } }')
    agent = world.user("me", agent=True)
    await agent.ask("mutation($id: ID!) { updateMemory(id: $id, input: {trust: 1}) { id } }", id=SALARY)
    await agent.ask('mutation { grantAccess(input: {accessor_user_id: "dee", trust_level: 1}) { trust_level } }')

    await ui.sign_in(at="inbox")
    await expect(ui.page.locator(".badge")).to_have_text("3")
    await ui.sees("For the trip")
    await ui.look("inbox")
    await ui.press("Deny", ui.row("dee would see"))
    await expect(ui.row("dee would see")).to_have_count(0)
    await ui.press("Approve", ui.row("cy would see 1 more memory"))
    await expect(ui.row("cy would see")).to_have_count(0)
    assert any("eight percent" in text for text in await world.user("cy").contents("me"))
    await ui.press("Choose a level")
    await ui.agree("Grant access")
    assert {each["accessor_user_id"]: each["trust_level"] for each in await me.one(GRANTS)} == {"bob": 0.25, "cy": 0.5}
    await ui.press("Mark all as read")
    await expect(ui.page.locator(".badge")).to_be_hidden()
    await expect(ui.main.locator(".unread")).to_have_count(0)

    await ui.go("sharing")
    await ui.press("Ask for access")
    await ui.field("Whose memories").fill("ann")
    await ui.agree("Send")
    assert await ann.one("{ accessRequests { accessor_user_id } }") == [{"accessor_user_id": "me"}]
    await ann.remember("The gate code is on the fridge", trust=1)
    await ann.remember("The gate was left open", trust=0)
    await ann.share("me", 0.5)
    await ui.page.reload()
    await ui.press("Browse")
    await ui.field("Search").fill("gate")
    await ui.sees("1 match")
    await expect(ui.main.locator(".card > p")).to_have_text(["The gate code is on the fridge"])
    await ui.look("shared-with-me")


async def test_saving_a_grant_shares_no_more_than_was_meant(ui, world, me, bob):
    await me.remember("I am ill", trust=1, tags=["illness"])
    await me.share("bob", 1, access_level="admin")
    await bob.data(
        'mutation { grantAccess(tenant: "me", input: {accessor_user_id: "cy", trust_level: 1}) { version } }'
    )
    await ui.sign_in(at="sharing")
    bobs = ui.main.locator(".rows > li").first
    await ui.press("Change", bobs)
    await ui.field("Never these tags").fill("#Illness")
    await ui.press("Grant access", ui.dialog)
    await ui.sees("so 'illness' is excluded too", ui.dialog)
    await ui.look("grant-warning")
    await ui.agree("Close")

    await ui.press("Change", ui.row("Passed on by bob"))
    await ui.field("Note to yourself").fill("Bob's friend")
    await ui.agree("Grant access")
    await ui.sees("Bob's friend", ui.row("Passed on by bob"))
    assert "I am ill" not in await world.user("cy").contents("me")

    await ui.press("Change", bobs)
    await me.data('mutation { revokeAccess(accessor_user_id: "bob") { revoked } }')
    await ui.field("Note to yourself").fill("Kind")
    await ui.press("Grant access", ui.dialog)
    await ui.sees("Nothing was saved", ui.dialog)
    await ui.agree("Cancel")
    await ui.sees("Revoked")
    assert await bob.one("{ sharedWithMe { trust_level } }") == []

    await bob.data('mutation { requestAccess(owner_user_id: "me") { success } }')
    await ui.go("inbox")
    await ui.press("Choose a level")
    await expect(ui.field("Never these tags")).to_have_value("#Illness, illness")
    await ui.press("Grant access", ui.dialog)
    await ui.sees("Saved, but check this", ui.dialog)
    await ui.agree("Close")
    assert "I am ill" not in await bob.contents("me")


async def test_an_approval_shows_values_memories_and_the_key(ui, world, me):
    id = await me.remember("I am ill", title="Diagnosis", trust=1, tags=["illness"])
    await me.share("bob", 0.5, excluded_tags=["illness"])
    agent = await world.user_with_key("me", agent=True, label="Notes bot")
    await agent.ask('mutation { updateGrant(accessor_user_id: "bob", input: {excluded_tags: []}) { version } }')
    await agent.ask(f'mutation {{ updateMemory(id: "{id}", input: {{tags: [], title: "<b>Lunch"}}) {{ id }} }}')
    await agent.ask('mutation { updatePreference(path: "privacy.audit_logging", value: false) { path } }')

    await ui.sign_in(at="inbox")
    grant, edit = ui.row("'illness' (no longer excluded)").first, ui.row("Open the memory").first
    await ui.sees("with the key “Notes bot”", grant)
    await expect(grant.get_by_role("link")).to_have_text(["Diagnosis"])
    await expect(edit.locator("del, ins")).to_have_text(["illness", "Diagnosis", "<b>Lunch"])
    await ui.look("approvals")
    await ui.press("Deny", ui.row("switch the audit trail off"))
    await ui.press("Approve", edit)
    await ui.go("sharing/audit")
    await ui.sees("Audit logging", ui.row("Your agent (key “Notes bot”) was denied approval"))
    await ui.look("audit-requests")
    await ui.go(f"memories/{id}")
    await ui.sees("Your agent (key “Notes bot”), through the API, approved by you")
