"""The store records its model, and refuses another until it is embedded again."""

import asyncio
from dataclasses import replace
from itertools import count
from types import SimpleNamespace

import numpy as np
import pytest

from remember.model.errors import Conflict
from remember.resolvers.admin import reindex as reindexing
from remember.resolvers.core.instances import Instances
from remember.resolvers.transfer import exporting
from remember.stores.embedders import open_embedder
from support.toy_model import ToyModel
from support.trials import UPDATE

NEAR = '{ Get { Memory(nearText: {concepts: "tea"}, limit: 1) { content version } } }'
CREATE = 'mutation($vector: [Float]) { createMemory(input: {content: "it", vector: $vector}) { id } }'


class OtherModel(ToyModel):
    name = "other"

    async def embed_documents(self, texts, progress=None):
        return -(await super().embed_documents(texts, progress))


@pytest.fixture(autouse=True)
def no_other_processes(monkeypatch):
    monkeypatch.setattr(reindexing, "SETTLE_SECONDS", 0)


async def assert_embedded_by_the_other_model(user):
    rows = (await user.one("{ Get { Memory { content _additional { vector } } } }"))["Memory"]
    expected = await OtherModel().embed_documents([row["content"] for row in rows])
    assert rows and np.allclose([row["_additional"]["vector"] for row in rows], expected, atol=1e-6)


async def test_another_model_is_refused_until_a_reindex(world, ann):
    await ann.load({"content": "tea"}, {"content": "rain"})
    world.services.embedder = OtherModel()
    for query in (CREATE, NEAR):
        error = await ann.error(query)
        assert error["code"] == "UNAVAILABLE"
        assert "remember reindex" in error["message"]
    assert await ann.contents() == ["rain", "tea"]
    done = []
    await reindexing.reindex(world.services, done.append)
    assert sum(done) == 2
    assert await ann.one(NEAR) == {"Memory": [{"content": "tea", "version": 1}]}


async def test_a_change_that_read_its_vector_before_a_reindex_is_embedded_again(world, ann, monkeypatch):
    id, index = await ann.remember("tea"), world.services.index
    write, has_read, was_embedded = index.write, asyncio.Event(), asyncio.Event()

    async def slow(*arguments):
        monkeypatch.setattr(index, "write", write)
        has_read.set()
        await was_embedded.wait()
        await write(*arguments)

    async def settle(_):
        was_embedded.set()
        await changing

    monkeypatch.setattr(index, "write", slow)
    monkeypatch.setattr(reindexing, "asyncio", SimpleNamespace(sleep=settle))
    changing = asyncio.create_task(ann.data(UPDATE, id=id, input={"trust": 0}))
    await has_read.wait()
    world.services.embedder = OtherModel()
    await reindexing.reindex(world.services, lambda _: None)
    assert await ann.one("{ Get { Memory { trust } } }") == {"Memory": [{"trust": 0}]}
    await assert_embedded_by_the_other_model(ann)


async def test_a_row_that_changes_during_every_embedding_does_not_hold_up_a_reindex(world, ann, monkeypatch):
    busy, _ = await ann.remember("tea"), await ann.remember("rain")
    world.services.embedder = model = OtherModel()
    embed, write, writes = model.embed_documents, world.services.index.write, count()

    async def change():
        with monkeypatch.context() as patch:
            patch.setattr(world.services.index, "write", write)
            await ann.data(UPDATE, id=busy, input={"weight": next(writes) % 2 / 2})

    async def slow_embedding(texts, progress=None):
        await change()
        return await embed(texts)

    async def overtaken_at_first(owner, rows):
        if len(rows) > 1:
            await change()
        await write(owner, rows)

    monkeypatch.setattr(model, "embed_documents", slow_embedding)
    monkeypatch.setattr(world.services.index, "write", overtaken_at_first)
    await reindexing.reindex(world.services, lambda _: None)
    await assert_embedded_by_the_other_model(ann)


async def reindex_elsewhere(world):
    await reindexing.reindex(replace(world.services, embedder=OtherModel(), state=Instances()), lambda _: None)


async def test_of_two_reindexes_the_later_one_stays(world, ann):
    await ann.remember("tea")
    later = iter([lambda: asyncio.sleep(0), lambda: reindex_elsewhere(world)])
    embed = world.services.embedder.embed_documents

    async def overtaken(texts, progress=None):
        await next(later)()
        return await embed(texts)

    world.services.embedder.embed_documents = overtaken
    with pytest.raises(Conflict, match="taken over"):
        await reindexing.reindex(world.services, lambda _: None)
    await assert_embedded_by_the_other_model(ann)


async def test_a_server_with_the_old_model_approves_no_change_of_a_row(world, ann):
    id = await ann.remember("tea", trust=0.1)
    await ann.share("bob", 0.5)
    held = await world.user("ann", agent=True).error(UPDATE, id=id, input={"trust": 1})
    await reindex_elsewhere(world)
    confirm = "mutation($token: String!) { confirm(token: $token) { success } }"
    assert (await ann.error(confirm, token=held["confirmation"]["token"]))["code"] == "UNAVAILABLE"
    await assert_embedded_by_the_other_model(ann)


async def test_an_export_gives_no_vector_under_another_models_name(world, ann, monkeypatch):
    monkeypatch.setattr(exporting, "PAGE", 1)
    await ann.load({"content": "tea"}, {"content": "rain"})
    lines = exporting.export_lines(ann.context())
    first = await anext(lines)
    await reindex_elsewhere(world)
    rest = [line async for line in lines if line.kind == "memory"]
    assert [b'"vector"' in line.text for line in (first, *rest)] == [True, False]


async def test_a_brought_vector_must_be_as_long_as_the_models(ann):
    assert "have 64" in (await ann.error(CREATE, vector=[1, 2]))["message"]


async def test_with_no_model_the_first_vector_sets_the_length(world, ann):
    world.services.embedder = open_embedder("none")
    await ann.data(CREATE)
    await ann.data(CREATE, vector=[1, 2, 3])
    assert "have 3" in (await ann.error(CREATE, vector=[1, 2]))["message"]
    found = await ann.one("{ Get { Memory(nearVector: {vector: [2, 4, 6]}) { _additional { vector } } } }")
    assert found == {"Memory": [{"_additional": {"vector": [1, 2, 3]}}]}
    assert (await ann.error(NEAR))["code"] == "BAD_USER_INPUT"


@pytest.mark.parametrize("served", [ToyModel, OtherModel])
async def test_a_reindex_that_was_killed_shows_in_ready_until_it_is_run_again(world, ann, served):
    def killed(done):
        raise SystemError

    await ann.remember("tea")
    with pytest.raises(SystemError):
        await reindexing.reindex(replace(world.services, embedder=OtherModel(), state=Instances()), killed)
    world.services.embedder = served()
    async with world.http() as client:
        answer = await client.get("/v1/.well-known/ready")
        assert (answer.status_code, "run `remember reindex` again" in answer.text) == (503, True)
        await reindexing.reindex(world.services, lambda _: None)
        assert (await client.get("/v1/.well-known/ready")).status_code == 200
