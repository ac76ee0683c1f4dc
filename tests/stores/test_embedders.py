import asyncio
import csv
import json
import shutil
from pathlib import Path

import httpx
import numpy as np
import pytest

from remember.model.errors import Unavailable
from remember.stores.calibration import RELEVANT
from remember.stores.embedder import StoredVectors
from remember.stores.embedders import DEFAULT_MODEL, PINNED_REVISIONS, graphs, open_embedder, probe_cache
from remember.stores.embedders.encoder import open_tokenizer
from remember.stores.embedders.files import model_folder, weights_file
from remember.stores.embedders.model_config import read_recipe
from remember.stores.embedders.parts import parts_of
from support.world import ROOT


async def test_the_default_model():
    model = open_embedder(DEFAULT_MODEL)
    filler = "The meeting went on. " * 110
    texts = ["The dog sleeps on the sofa.", "Our dog naps on the couch.", "Taxes are due in April."]
    vectors = await model.embed_documents([*texts, f"{filler} Tea.", f"{filler} A volcano erupted in Iceland."])
    scale = await model.calibration()
    assert scale.similarity(vectors[0] @ vectors[1]) > 0.7 > 0.4 > scale.similarity(vectors[0] @ vectors[2])
    assert vectors[3] @ vectors[4] < 0.999, "the end of a long text counts"
    assert np.array_equal((await model.embed_documents(texts[:1]))[0], vectors[0])


@pytest.mark.parametrize("name", [DEFAULT_MODEL, "Xenova/all-MiniLM-L6-v2"])
async def test_relevance_means_the_same_under_either_model(name):
    with (ROOT / "benchmarks/data/relevance.tsv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))[::2]
    model = open_embedder(name)
    documents = await model.embed_documents([row["text"] for row in rows])
    queries = await model.embed_queries([row["question"] for row in rows])
    relevance = (await model.calibration()).relevance
    passed = np.array([[relevance.between(query, each) >= RELEVANT for each in documents] for query in queries])
    assert passed.diagonal().mean() >= 0.75
    assert passed[~np.eye(len(rows), dtype=bool)].mean() <= 0.02


async def test_a_model_that_cannot_load_says_what_to_do(tmp_path):
    with pytest.raises(Unavailable, match=r"tokenizer\.json.*REMEMBER_EMBEDDING_MODEL"):
        await open_embedder(str(tmp_path)).load()


@pytest.mark.parametrize("pooling", [{"pooling_mode_cls_token": True}, {"pooling_mode": "cls"}])
def test_pooling_is_read_from_old_and_new_files(tmp_path, pooling):
    (tmp_path / "1_Pooling").mkdir()
    (tmp_path / "1_Pooling/config.json").write_text(json.dumps(pooling))
    assert read_recipe("mine", tmp_path).pooled_token == 0


def endpoint(*answers, name="any"):
    """Gives those answers first, and then a vector for each text. `model.asked` has the texts of each request."""
    model, answers = open_embedder(name, "http://127.0.0.1/v1"), list(answers)

    def answer(request):
        model.asked.append(texts := json.loads(request.content)["input"])
        usual = httpx.Response(200, json={"data": [{"embedding": [1, 0]} for _ in texts]})
        if isinstance(given := answers.pop(0) if answers else usual, Exception):
            raise given
        return given

    model.asked, model._client = [], httpx.AsyncClient(transport=httpx.MockTransport(answer))
    return model


async def test_an_endpoint_gets_every_word_in_parts_that_its_model_can_hold():
    model, text = endpoint(name="nomic-embed-text:latest"), "One sentence more. " * 4000
    assert (await model.embed_documents([text])).shape == (1, 2)
    parts = [part.removeprefix("search_document: ") for request in model.asked for part in request]
    assert "".join(parts) == text and max(map(len, parts)) < 1536 and max(map(len, model.asked)) <= 32
    await model.embed_queries(["tea", ""])
    assert model.asked[-1] == ["search_query: tea", "search_query:  "]


@pytest.mark.parametrize(
    "sample",
    [
        "De gemeenteraad heeft gisteravond besloten de kinderopvangtoeslag te verhogen. ",
        "Вчера мы долго обсуждали, куда поехать летом. ",
        "2026-03-04,4417.25,EUR,A-17,true\n",
        "어제 친구와 함께 맛있는 저녁을 먹었습니다. ",
        "我们明天早上八点在车站见面。",
        "9f86d081884c7d659a2feaa0c55ad015 aGVsbG8gd29ybGQgZnJvbSBMaXNib24= ",
    ],
)
def test_no_part_for_an_endpoint_is_longer_than_the_window(sample):
    tokenize = open_tokenizer(model_folder(DEFAULT_MODEL, PINNED_REVISIONS[DEFAULT_MODEL]) / "tokenizer.json")
    parts = parts_of(sample * 200, "passage: ", 512)
    assert "".join(part.removeprefix("passage: ") for part in parts) == sample * 200
    assert 200 < max(len(tokenize(part).ids) for part in parts) <= 512


@pytest.fixture
def pauses(monkeypatch):
    async def sleep(seconds):
        taken.append(seconds)

    taken = []
    monkeypatch.setattr(asyncio, "sleep", sleep)
    return taken


async def test_an_endpoint_is_asked_again_when_it_says(pauses):
    limited = httpx.Response(429, headers={"retry-after": "20"})
    await endpoint(httpx.RemoteProtocolError("closed"), httpx.Response(503), limited).embed_documents(["a"])
    assert pauses == [0.25, 0.5, 20]
    with pytest.raises(Unavailable, match="429"):
        await endpoint(limited).embed_queries(["a search does not wait that long"])


@pytest.mark.parametrize("fault", [httpx.Response(503), httpx.ReadError("closed"), httpx.ConnectError("refused")])
async def test_only_a_long_job_sits_out_a_minute_without_the_endpoint(pauses, fault):
    await endpoint(*[fault] * 16).embed_documents(["a"], progress=lambda done: None)
    assert sum(pauses) > 60
    for progress, longest in ((lambda done: None, 90), (None, 5)):
        pauses.clear()
        with pytest.raises(Unavailable):
            await endpoint(*[fault] * 99).embed_documents(["a"], progress)
        assert sum(pauses) <= longest


async def test_a_new_store_gets_the_measured_weights_and_an_earlier_one_keeps_its_own(tmp_path, monkeypatch):
    revision, cache = PINNED_REVISIONS[DEFAULT_MODEL], tmp_path / "models--intfloat--e5-small-v2"
    folder = shutil.copytree(model_folder(DEFAULT_MODEL, revision), cache / "snapshots" / revision, copy_function=link)
    other = model_folder("Xenova/all-MiniLM-L6-v2")  # It stands in for the graph that the hub has beside the weights.
    link(weights_file(other), folder / "model.onnx")
    (cache / "refs").mkdir()
    (cache / "refs/main").write_text(revision)
    [measured] = await open_embedder(DEFAULT_MODEL).embed_queries(["tea"])
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    model = open_embedder(DEFAULT_MODEL)
    for stored, same in ((None, True), (StoredVectors(384), False), (StoredVectors(384, revision), True)):
        model.match(stored)
        assert np.array_equal((await model.embed_queries(["tea"]))[0], measured) == same


def link(source, target):
    Path(target).symlink_to(Path(source).resolve())


async def test_an_endpoint_on_this_machine_is_not_reached_through_a_proxy(monkeypatch):
    async def serve(reader, writer):
        targets.append((await reader.readuntil(b"}")).split()[1])
        writer.write(b'HTTP/1.0 200 OK\r\n\r\n{"data": [{"embedding": [1]}]}')
        writer.close()

    targets = []
    async with await asyncio.start_server(serve, "127.0.0.1", 0) as server:
        url = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}"
        monkeypatch.setenv("http_proxy", url)
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        await (model := open_embedder("any", f"{url}/v1/?api-version=1")).embed_queries(["a"])
        await model.close()
    assert targets == [b"/v1/embeddings?api-version=1"]  # A proxy is sent the whole address.


async def test_an_endpoints_vectors_are_put_in_order_at_unit_length():
    data = [{"index": 1, "embedding": [0, 2]}, {"index": 0, "embedding": [3, 0]}]
    vectors = await endpoint(httpx.Response(200, json={"data": data})).embed_documents(["a", "b"])
    assert vectors.tolist() == [[1, 0], [0, 1]]


@pytest.mark.parametrize(("status", "advice"), [(401, "API_KEY"), (404, "/v1"), (200, "one vector for each")])
async def test_an_endpoints_faults_name_the_fix(status, advice):
    with pytest.raises(Unavailable, match=advice):
        await endpoint(httpx.Response(status, text="<html>")).embed_queries(["a"])


def test_kept_vectors_are_those_of_one_model_and_damage_is_noticed(tmp_path, monkeypatch):
    monkeypatch.setattr(probe_cache, "user_cache_path", lambda _: tmp_path)
    vectors = np.eye(64, dtype=np.float32)
    probe_cache.write(file := probe_cache.cache_file(["a", "b"], vectors[:1]), vectors)
    assert np.array_equal(probe_cache.read(file), vectors)
    assert probe_cache.read(probe_cache.cache_file(["a", "b"], vectors[1:2])) is None
    data = file.read_bytes()
    file.write_bytes(data[:4000] + b"\x01" + data[4001:])
    assert probe_cache.read(file) is None


def test_a_kept_graph_gives_the_same_vectors_and_a_torn_one_is_made_again(tmp_path, monkeypatch):
    monkeypatch.setattr(graphs, "user_cache_path", lambda _: tmp_path)
    revision = PINNED_REVISIONS[DEFAULT_MODEL]
    weights = weights_file(model_folder(DEFAULT_MODEL, revision), revision)

    def states():
        return graphs.open_converted(weights, afresh=False).run(None, {"input_ids": np.array([[101, 5572, 102]])})[0]

    first = states()
    assert np.array_equal(states(), first)
    (kept,) = tmp_path.glob(f"*/{graphs.WEIGHTS_FILE}")
    size = kept.stat().st_size
    kept.write_bytes(b"torn")
    assert np.array_equal(states(), first)
    assert kept.stat().st_size == size
