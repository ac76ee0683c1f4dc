"""Export and import together lose nothing."""

import stat

import orjson
import pytest

from remember.resolvers.transfer.line_kinds import LINE_KINDS
from support.transfer import EXPORT, exported, fates, imported, lines_of, with_everything
from support.world import ROOT

IMPORT = "mutation($text: String!) { importMemories(text: $text) { bad } }"


def as_user(lines, user):
    """The lines as they are once they belong to another user."""
    mine = ("user_id", "owner_user_id", "granted_by", "revoked_by")
    return [line | {name: user for name in mine if line.get(name) == "ann"} for line in lines]


async def test_a_round_trip_loses_nothing_and_a_second_changes_nothing(world, ann):
    await with_everything(world, ann)
    text, cy = await exported(ann), world.user("cy")
    assert {line["kind"] for line in lines_of(text)} == {"memory", "relationship", *LINE_KINDS}
    await imported(cy, text, with_grants=True)
    before = lines_of(await exported(cy))
    noted = [line for line in before if line.get("changed_by") == "cy"]
    assert [line for line in before if line not in noted] == as_user(lines_of(text), "cy")
    assert [line["accessor_user_id"] for line in noted] == ["bob"]
    assert await world.user("bob").contents("cy") == await world.user("bob").contents("ann") != []

    report = await imported(cy, text, with_grants=True)
    assert {fate for _, fate in fates(report)} == {"unchanged"}
    assert lines_of(await exported(cy)) == before


async def test_every_later_version_opens_format_1(ann, bob):
    """The file was written by the first release. It is never to be edited."""
    text = (ROOT / "tests/fixtures/format-1/export.jsonl").read_text()
    report = await imported(ann, text, with_grants=True)
    assert sum(n for (_, fate), n in fates(report).items() if fate == "added") == len(lines_of(text))
    now = lines_of(await exported(ann))
    for line in lines_of(text):
        assert any(line | {"format_version": each["format_version"]} == {k: each.get(k) for k in line} for each in now)
    assert await bob.contents("ann") == ["Green tea, no sugar"]


@pytest.mark.parametrize("kind", ["template", "document"])
async def test_an_old_export_brings_back_no_deleted_template_or_document(world, ann, kind):
    await with_everything(world, ann)
    text = await exported(ann)
    [id] = [line["id"] for line in lines_of(text) if line["kind"] == kind]
    if kind == "template":
        await ann.data("mutation($id: String!) { deleteTemplate(id: $id) { __typename } }", id=id)
    else:
        asked = await ann.one("mutation($id: ID!) { deleteDocument(id: $id) { token } }", id=id)
        await ann.data("mutation($token: String!) { confirm(token: $token) { success } }", **asked)
    before = await exported(ann)
    assert fates(await imported(ann, text))[kind, "kept"] == 1
    assert await exported(ann) == before


async def test_an_imported_history_can_be_reverted_to(world, ann, bob):
    id = await ann.remember("first")
    update = "mutation($id: ID!, $text: String) { updateMemory(id: $id, input: {content: $text}) { version } }"
    await imported(bob, await exported(ann))
    for text in ("second", "third", "fourth"):
        await ann.data(update, id=id, text=text)
    await imported(bob, await exported(ann))
    revert = "mutation($id: ID!) { revertMemory(id: $id, version: 3) { content } }"
    assert await bob.one(revert, id=id) == {"content": "third"}


async def test_access_comes_back_only_when_asked_for(world, ann, bob):
    await with_everything(world, ann)
    await ann.prefer("privacy.default_trust_level", 0.2)
    await ann.prefer("privacy.audit_logging", False)
    text, cy = await exported(ann), world.user("cy")
    report = await imported(cy, text)
    assert fates(report)["grant", "left_out"] == 1
    privacy = "{ preferences { privacy { allow_cross_user_access audit_logging default_trust_level } } }"
    expected = {"allow_cross_user_access": False, "audit_logging": True, "default_trust_level": 0.2}
    assert (await cy.one(privacy))["privacy"] == expected
    await cy.prefer("privacy.allow_cross_user_access", True)
    assert (await bob.error('{ Get { Memory(tenant: "cy") { content } } }'))["code"] == "FORBIDDEN"
    await imported(cy, text, with_grants=True)
    assert await bob.contents("cy")


async def test_an_old_export_undoes_no_revocation_and_no_preference(world, ann, bob):
    await ann.share("bob", 1)
    await ann.prefer("search.default_limit", 20)
    text = await exported(ann)
    await ann.data('mutation { revokeAccess(accessor_user_id: "bob") { revoked } }')
    await ann.prefer("search.default_limit", 30)
    report = await imported(ann, text, with_grants=True, overwrite=True)
    assert fates(report)["grant", "kept"] == fates(report)["preferences", "kept"] == 1
    assert (await bob.error('{ Get { Memory(tenant: "ann") { content } } }'))["code"] == "FORBIDDEN"
    assert await ann.one("{ preferences { search { default_limit } } }") == {"search": {"default_limit": 30}}


@pytest.mark.parametrize(
    ("change", "words"),
    [({"trust_level": 7}, "trust_level"), ({"accessor_user_id": "ann"}, "very user"), ({"extra": 1}, "no such field")],
)
async def test_a_grant_is_checked(ann, change, words):
    grant = {"kind": "grant", "owner_user_id": "zoe", "accessor_user_id": "bob", "trust_level": 1, "granted_by": "zoe"}
    text = orjson.dumps(grant | {"granted_at": "2025-01-01"} | change).decode()
    [problem] = (await imported(ann, text, with_grants=True, skip_bad=True))["problems"]
    assert words in problem["message"]


async def test_pages_join_to_the_whole_and_hold_only_ones_own(world, ann, bob):
    await with_everything(world, ann)
    assert await exported(ann, limit=1) == await exported(ann)
    assert await exported(bob) == ""
    cursor = (await ann.one(EXPORT, limit=7))["next"]
    assert (await bob.one(EXPORT, after=cursor))["text"] == ""
    assert (await ann.error(EXPORT, after="nonsense"))["code"] == "BAD_USER_INPUT"
    world.limit(max_body_bytes=8000)
    assert 0 < len((await ann.one(EXPORT))["text"]) <= 2000


async def test_rows_keep_their_order_across_the_engines_pages(ann):
    await ann.load(*({"content": f"note {number}", "created_at": "2025-01-01"} for number in range(1050)))
    lines = lines_of(await exported(ann, limit=10_000, vectors=False))
    assert [line["content"] for line in lines] == [f"note {number}" for number in range(1050)]
    assert "vector" not in lines[0]


@pytest.mark.parametrize("limit", ["agent", "read_only"])
async def test_agents_and_read_only_keys_cannot_import(world, ann, limit):
    error = await world.user("ann", **{limit: True}).error(IMPORT, text='{"content": "planted"}')
    assert error["code"] == "FORBIDDEN"
    assert await ann.contents() == []


async def test_a_request_imports_no_more_than_its_limit(world, ann):
    world.limit(max_rows=2)
    assert (await ann.error(IMPORT, text='{"content": "a"}\n' * 3))["limit"] == "max_rows"
    assert await exported(ann) == ""


def test_the_commands_pipe_into_each_other_and_the_file_is_private(cli):
    text = '{"content": "Tea", "vector": [0.1, 3]}\nnonsense\n'
    refused = cli.attempt("import", "-", input=text)
    assert (refused.returncode, "line 2: is not JSON" in refused.stderr) == (1, True)
    assert "memory: 1 added" in cli.run("import", "-", "--skip-bad", input=text)
    path = cli.folder / "out.jsonl"
    path.touch(mode=0o644)
    cli.run("export", "-o", path)
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    assert [(line["content"], line["vector"]) for line in lines_of(path.read_text())] == [("Tea", [0.1, 3])]
    cli.run("import", path, "--user", "bob")
    assert cli.run("export", "--user", "bob") == path.read_text().replace('"me"', '"bob"')
