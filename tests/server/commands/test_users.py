"""`remember user list` and `remember user erase`."""

import random
from dataclasses import replace

import pytest

from remember.gql.execution import run
from remember.gql.parsing import Request
from remember.model.actor import Actor
from remember.model.built_in import MEMORY
from remember.model.errors import Unauthenticated, Unavailable
from remember.model.rows import make_row
from remember.resolvers.access.keys import actor_of_key
from remember.resolvers.admin import users
from remember.resolvers.admin.users import User, erase_user, find_user, list_users
from remember.resolvers.core.context import RequestContext
from remember.resolvers.jobs.sweeping import sweep
from remember.resolvers.sharing.access_requests import request_access
from remember.server.wiring import open_services
from remember.stores import paths
from remember.stores.embedded import Database
from remember.stores.embedded.backups import back_up
from remember.stores.embedded.database import PARTIAL
from remember.stores.index import RowWrite
from remember.stores.records import RecordWrite
from support.slowness import during_the_next_embedding
from support.stored import everything
from support.world import settings_for

SHARED = "query($tenant: String) { Get { Memory(tenant: $tenant) { content } } }"


@pytest.fixture(autouse=True)
def no_other_processes(monkeypatch):
    monkeypatch.setattr(users, "SETTLE_SECONDS", 0)


async def settle_in(user):
    await user.relate(await user.remember("first", trust=1), await user.remember("second"))
    await user.prefer("search.default_limit", 7)
    return await user.key()


async def everything_a_day_later(world):
    """By then the mark of an erasure has gone."""
    world.clock.advance(days=1, seconds=1)
    await sweep(world.services)
    return await everything(world.services)


async def test_users_are_those_with_rows_keys_or_preferences(world, ann, bob):
    await settle_in(ann)
    await bob.key()
    await world.user("cy").prefer("search.default_limit", 7)
    assert await list_users(world.services) == [User("ann", 2, 1, 1), User("bob", 0, 0, 1), User("cy", 0, 0, 0)]
    assert await find_user(world.services, "an") is None


async def test_erasing_a_user_leaves_what_there_was_before_them(world, ann):
    for name in ("an", "anna", "Ann", "ann/requests"):
        await settle_in(world.user(name))
    before = await everything(world.services)
    key = await settle_in(ann)
    await ann.share("anna", 1)
    await erase_user(world.services, "ann")
    assert await find_user(world.services, "ann") is None
    assert await everything_a_day_later(world) == before
    with pytest.raises(Unauthenticated):
        await actor_of_key(world.services, key)


async def test_whoever_takes_the_id_next_inherits_no_access(world, ann, bob):
    records, cy = world.services.records, world.user("cy")
    await settle_in(bob)
    await bob.share("ann", 0.5, access_level="admin")
    await ann.data(
        'mutation { grantAccess(tenant: "bob", input: {accessor_user_id: "cy", trust_level: 0.3}) { revoked } }'
    )
    await cy.prefer("privacy.allow_cross_user_access", True)
    await request_access(ann.context(), "cy")
    hidden = await bob.remember("third", trust=0.1)
    await ann.data('mutation($id: ID!) { accessMemory(id: $id, tenant: "bob") { __typename } }', id=hidden)
    assert await ann.contents("bob") == await cy.contents("bob") != []
    await world.services.flush()
    traces = {each.path[2] async for each in records.walk() if each.path[3:] == ("ann",)}
    assert traces == {"allowed_accessors", "access_requests", "grant_uses", "refusals"}

    await erase_user(world.services, "ann")
    assert [(await each.error(SHARED, tenant="bob"))["code"] for each in (ann, cy)] == ["FORBIDDEN"] * 2
    assert "ann" not in str([(each.path, each.data) async for each in records.walk(paths.GRANTS("bob"))])
    assert [each.path async for each in records.walk() if "ann" in each.path] == []
    await bob.share("ann", 0.5, access_level="admin")
    assert (await cy.error(SHARED, tenant="bob"))["code"] == "FORBIDDEN"
    assert await bob.contents() == ["first", "second", "third"]


async def test_a_reading_that_another_process_stores_late_leaves_no_count_of_an_erased_user(world, ann):
    await ann.remember("tea", trust=1)
    await ann.share("bob", 1)
    elsewhere = replace(world.services)
    await run(RequestContext(elsewhere, Actor("bob")), Request(SHARED, {"tenant": "ann"}))
    await erase_user(world.services, "bob")
    await elsewhere.flush()
    assert [each.path async for each in world.services.records.walk() if "bob" in each.path] == []


@pytest.mark.parametrize("erased", ["ann", "bob"])
async def test_a_reading_whose_commit_outlasts_an_erasure_takes_itself_back(world, ann, erased, monkeypatch):
    await ann.remember("tea", trust=1)
    await ann.share("bob", 1)
    elsewhere, records = replace(world.services), world.services.records
    await run(RequestContext(elsewhere, Actor("bob")), Request(SHARED, {"tenant": "ann"}))
    commit = records.commit

    async def slow(writes):
        monkeypatch.setattr(records, "commit", commit)
        await erase_user(world.services, erased)
        await commit(writes)

    monkeypatch.setattr(records, "commit", slow)
    await elsewhere.flush()
    assert [each.path async for each in records.walk() if erased in each.path] == []
    if erased == "bob":
        assert "read" in [each["event"] for each in await ann.one("{ auditTrail { event } }")]


@pytest.mark.parametrize(
    "mutation",
    [
        'createMemory(input: {content: "tea"}) { id }',
        'addDocument(input: {text: "tea"}) { added }',
        'importMemories(text: "{\\"content\\": \\"tea\\"}", format: "jsonl") { bad }',
        'storeVolatile(input: {namespace: "notes", key: "it", content: "tea"}) { key }',
        'learnFromSearch(input: {query: "q", results: [{url: "https://weather.com/", content: "tea"}]}) { volatile } '
        'updateSetting(key: "app.drink", value: "tea") { key }',
    ],
)
@pytest.mark.parametrize("credential", ["own key", "service key", "none"])
async def test_a_slow_request_that_outlasts_an_erasure_stores_nothing(world, ann, bob, mutation, credential):
    await bob.remember("first")
    backend = await world.backend("ann")
    before = await everything(world.services)
    own = await actor_of_key(world.services, await ann.key())
    ann.actor = {"own key": own, "service key": backend.actor, "none": ann.actor}[credential]
    during_the_next_embedding(world, lambda: erase_user(world.services, "ann"))
    code = (await ann.error(f"mutation {{ {mutation} }}"))["code"]
    assert code == ("UNAUTHENTICATED" if credential == "own key" else "CONFLICT")
    assert await everything_a_day_later(world) == before


async def test_the_text_is_gone_from_the_files_even_after_an_interruption(tmp_path, monkeypatch):
    async def interrupted(_):
        raise Unavailable("The disk is full.")

    def in_files(text):
        return any(text in file.read_bytes() for file in tmp_path.rglob("*") if file.is_file())

    chance, now = random.Random(0), "2025-01-01T00:00:00Z"
    async with open_services(settings_for(tmp_path)) as services:
        # Rewriting interleaved rows makes SQLite move them between pages.
        for _ in range(2000):
            owner, id = chance.choice(["zelda", "bobby"]), f"00000000-0000-4000-8000-{chance.randrange(400):012}"
            text = f"{owner}-secret " * chance.randint(1, 80)
            row = make_row(MEMORY, {"id": id, "user_id": owner, "content": text, "created_at": now, "updated_at": now})
            note = RecordWrite(("users", owner, "notes", id), {"text": text})
            await services.index.write(owner, [RowWrite(MEMORY, row, None)], [note])
        with monkeypatch.context() as patch, pytest.raises(Unavailable):
            patch.setattr(Database, "compact", interrupted)
            await erase_user(services, "zelda")
        assert in_files(b"zelda-secret")
        assert await find_user(services, "zelda")
        (left_by_a_killed_restore := tmp_path / f"{PARTIAL}abc").mkdir()
        back_up(tmp_path, left_by_a_killed_restore / "copy")
        await erase_user(services, "zelda")
        assert not in_files(b"zelda")
        assert in_files(b"bobby-secret")


def test_the_command_asks_first(cli):
    cli.run("key", "create", "ann")
    assert cli.attempt("user", "erase", "ann", input="n\n").returncode == 1
    assert cli.run("user", "list").splitlines()[2].split() == ["ann", "0", "0", "1"]
    cli.run("user", "erase", "ann", "--yes")
    assert "Nothing is stored for 'ann'" in cli.attempt("user", "erase", "ann").stderr
