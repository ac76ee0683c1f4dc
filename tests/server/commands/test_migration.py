"""`remember migrate`. One end is embedded, and the other is `world`, which is scaled under `--engine scaled`."""

from contextlib import contextmanager, nullcontext

import pytest

from remember.model.errors import Conflict, Unavailable
from remember.resolvers.access.keys import revoke_key
from remember.resolvers.transfer import migration
from remember.resolvers.transfer.migration import Stores, migrate
from remember.server.wiring import open_services
from support.firestore import new_project
from support.stored import everything
from support.toy_model import ToyModel
from support.world import World, settings_for

PAST = "2020-01-01T00:00:00Z"


@pytest.fixture(params=["out of embedded", "into embedded"])
async def ends(request, world, tmp_path):
    """A source with a little of everything, and an empty target."""
    async with open_services(settings := settings_for(tmp_path / "embedded")) as services:
        services.embedder = ToyModel()
        embedded = World(services, settings)
        source, target = (embedded, world) if request.param == "out of embedded" else (world, embedded)
        for user in map(source.user, ["ann", "Ann", "a/b ü"]):
            ids = [await user.remember(f"note {number}", trust=number / 4) for number in range(5)]
            await user.relate(*ids[:2])
            await user.load(
                {"content": "deleted", "deleted_at": PAST, "access_count": 3},
                {"content": "expired", "expires_at": PAST, "vector": [3.5, -1e-7] * 32},
                {"content": "nested", "structured_content": {"a": [[1, 2.0], {"": None}]}},
            )
            await user.share("bob", 0.5)
            await user.key()
        await source.services.flush()
        yield source, target


def stores(world):
    return Stores(world.services.index, world.services.records)


async def run(source, target, progress=lambda step, total: nullcontext(lambda count: None), **options):
    await target.services.flush()
    return await migrate(stores(source), stores(target), progress, **options)


async def test_everything_arrives_and_works(ends):
    source, target = ends
    key = await source.user("bob").key()
    before = await everything(source.services)
    done = await run(source, target)
    assert await everything(target.services) == await everything(source.services) == before
    assert done.verified == {"Memory": 24, "Relationship": 3, "record": len(before[1])}
    assert (done.copied, (await run(source, target)).copied) == (done.verified.total(), 0)
    query = '{ Get { Memory(tenant: "ann", nearText: {concepts: ["note 3"]}, limit: 1) { content } } }'
    async with target.http() as client:
        answer = await client.post("/graphql", json={"query": query}, headers={"Authorization": f"Bearer {key}"})
    assert answer.json()["data"]["Get"]["Memory"] == [{"content": "note 3"}]


async def test_a_copy_that_was_cut_short_continues(ends, monkeypatch):
    source, target = ends
    monkeypatch.setattr(migration, "BATCH_ITEMS", 4)
    copied = []

    @contextmanager
    def failing_twice(step, total):
        def advance(count):
            if step == "Copying":
                copied.append(count)
                if len(copied) in (4, 10):
                    raise Unavailable("Cut short.")

        yield advance

    for _ in range(2):
        with pytest.raises(Unavailable):
            await run(source, target, failing_twice)
    done = await run(source, target)
    assert sum(copied) + done.copied == done.verified.total()
    assert await everything(target.services) == await everything(source.services)


async def revoke_a_key(world):
    [key, *_] = await world.services.records.children(("api_keys",))
    await revoke_key(world.services, key.data["id"])


@pytest.mark.parametrize(
    "use",
    [
        lambda world: world.user("ann").remember("newer"),
        lambda world: world.user("ann").prefer("privacy.allow_cross_user_access", False),
        revoke_a_key,
    ],
    ids=["added", "changed", "removed"],
)
async def test_a_target_that_has_moved_on_is_replaced_only_when_asked(ends, use):
    source, target = ends
    await run(source, target)
    await use(target)
    newer = await everything(target.services)
    for direction in ((source, target), (target, source)):
        with pytest.raises(Conflict, match="--replace"):
            await run(*direction)
    assert await everything(target.services) == newer
    await run(source, target, replace=True)
    assert await everything(target.services) == await everything(source.services) != newer


async def test_an_empty_source_replaces_nothing(ends):
    full, empty = ends
    with pytest.raises(Conflict, match="source is empty"):
        await run(empty, full, replace=True)
    assert len(await full.user("ann").contents()) == 6


async def test_a_write_to_the_source_during_the_copy_is_noticed(ends, monkeypatch):
    source, target = ends
    commit = target.services.records.commit

    async def commit_while_a_server_runs(writes):
        await source.user("ann").remember("meanwhile")
        await commit(writes)

    monkeypatch.setattr(target.services.records, "commit", commit_while_a_server_runs)
    with pytest.raises(Conflict, match="Something is writing"):
        await run(source, target)


@pytest.mark.parametrize("with_weaviate", [False, True], ids=["firestore", "weaviate and firestore"])
def test_the_command_goes_there_and_back(request, firestore, cli, with_weaviate):
    scaled = {"REMEMBER_FIRESTORE_PROJECT": new_project()}
    if with_weaviate:
        (weaviate := request.getfixturevalue("weaviate")).wipe()
        scaled |= {"REMEMBER_WEAVIATE_URL": weaviate.url, "REMEMBER_WEAVIATE_GRPC_URL": weaviate.grpc_url}
    cli.run("query", 'mutation { createMemory(input: {content: "kept"}) { id } }')
    assert "REMEMBER_WEAVIATE_URL" in cli.attempt("migrate", "--to", "scaled").stderr
    cli.run("key", "create", "me")
    there = cli.attempt("migrate", "--to", "scaled", **scaled)
    assert "the same 1 memories" in there.stderr
    cli.run("key", "create", "ann", **scaled)
    cli.run("migrate", "--to", "embedded", "--replace", **scaled)
    assert [line.split() for line in cli.run("user", "list").splitlines()[2:]] == [
        ["ann", "0", "0", "1"],
        ["me", "1", "0", "1"],
    ]
