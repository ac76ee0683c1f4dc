"""The sharing tools, through the official MCP client."""

from support.mcp import Person, connect


async def test_from_a_request_to_a_block_and_back(world, ann, bob):
    shown, hidden = await ann.remember("shown", trust=1), await ann.remember("hidden", trust=0)
    await ann.prefer("privacy.allow_cross_user_access", True)
    async with connect(world, ann, person=Person("yes")) as hers, connect(world, bob) as his:
        assert (await his.use("access_memory", memory_id=shown, owner="ann"))["status"] == "no_permission"
        await his.use("request_access", owner="ann", message="May I?")
        assert [each["message"] for each in (await hers.use("list_access"))["access_requests"]] == ["May I?"]
        await hers.use("deny_access_request", accessor_user_id="bob")
        await hers.use("grant_access", accessor_user_id="bob", trust_level=0.8)
        assert (await his.use("list_access"))["shared_with_me"][0]["owner_user_id"] == "ann"

        granted = await his.use("access_memory", memory_id=shown, owner="ann")
        assert granted["memory"]["content"] == "shown"
        assert "access_count" not in granted["memory"]
        statuses = [(await his.use("access_memory", memory_id=hidden, owner="ann"))["status"] for _ in range(3)]
        assert statuses == ["insufficient_trust", "insufficient_trust", "blocked"]

        assert (await hers.use("get_notifications"))["notifications"][0]["kind"] == "trust_violation"
        assert (await hers.use("get_audit_trail", row_id=hidden))["entries"][0]["event"] == "blocked"
        assert not (await hers.use("explain_visibility", accessor="bob", memory_id=hidden))["visible"]
        viewed = await hers.use("view_as", accessor="bob", graphql="{ Get { Memory { content } } }")
        assert viewed["data"] == {"Get": {"Memory": [{"content": "shown"}]}}

        await hers.use("reset_block", accessor_user_id="bob", memory_id=hidden)
        await hers.use("note_trust", accessor_user_id="bob", reason="Pushy", rating=0.1)
        assert [(each["rating"], each["reason"]) for each in (await hers.use("get_trust_notes"))["notes"]] == [
            (0.1, "Pushy")
        ]
        revoked = await hers.use("revoke_access", accessor_user_id="bob")
        assert (revoked["revoked"], revoked["blocked_memory_ids"]) == (True, [])
