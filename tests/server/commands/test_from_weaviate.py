"""`remember import --from-weaviate`, and the guide's way from there to a browser's query."""

import asyncio
import uuid

import httpx
import pytest

from remember.sources import weaviate_server
from support.command_line import CommandLine
from support.processes import Server

TENANTS = {"multiTenancyConfig": {"enabled": True}}
ARTICLES = '{ Get { Article(sort: {path: ["title"]}) { title by { ... on Author { name } } _additional { vector } } } }'


def id_of(number):
    return str(uuid.UUID(int=number))


def text(name):
    return {"name": name, "dataType": ["text"]}


@pytest.fixture
def cli(tmp_path_factory):
    """On another folder than `world`."""
    return CommandLine(tmp_path_factory.mktemp("copy"))


@pytest.fixture(params=["a Weaviate", "another Remember"])
async def source(request, world):
    if request.param == "another Remember":
        key = await world.service_key()
        async with world.serving() as url, httpx.AsyncClient(base_url=url, trust_env=False) as http:
            http.headers["Authorization"] = f"Bearer {key}"
            yield http, {"WEAVIATE_API_KEY": key}
        return
    async with httpx.AsyncClient(base_url=request.getfixturevalue("weaviate").url, trust_env=False, timeout=60) as http:
        for each in (await http.get("/v1/schema")).json().get("classes") or []:
            if request.config.getoption("--engine") == "scaled" and each["class"].startswith("Remember"):
                pytest.skip("this Weaviate holds the rows of the other tests")
            await http.delete(f"/v1/schema/{each['class']}")
        yield http, {}
        for name in ("Article", "Author", "Note"):
            await http.delete(f"/v1/schema/{name}")


async def fill(http):
    async def post(path, body):
        (await http.post(f"/v1{path}", json=body)).raise_for_status()

    await post("/schema", {"class": "Note", "vectorizer": "none", "properties": [text("body")]})
    await post("/schema", {"class": "Article", "vectorizer": "none", "properties": [text("title")], **TENANTS})
    wrote = {"name": "wrote", "dataType": ["Article"]}
    await post("/schema", {"class": "Author", "vectorizer": "none", "properties": [text("name"), wrote], **TENANTS})
    await post("/schema/Article/properties", {"name": "by", "dataType": ["Author"]})
    for name in ("Article", "Author"):
        await post(f"/schema/{name}/tenants", [{"name": "ann"}, {"name": "bob"}])
    await post("/objects", {"class": "Author", "tenant": "ann", "id": id_of(9), "properties": {"name": "Ursula"}})
    by = [{"beacon": f"weaviate://localhost/Author/{id_of(9)}"}]
    for number in (1, 2, 3):
        article = {"class": "Article", "id": id_of(number), "vector": [number, 0.5]}
        await post("/objects", article | {"tenant": "ann", "properties": {"title": f"Part {number}", "by": by}})
    await post("/objects", article | {"tenant": "bob", "properties": {"title": "Bob's"}})
    await post("/objects", {"class": "Note", "properties": {"body": "No tenant"}})


async def test_a_copy_goes_on_after_a_break_and_a_browser_then_gets_its_own_rows(source, cli, monkeypatch):
    http, env = source
    await fill(http)
    monkeypatch.setattr(weaviate_server, "PAGE", 2)

    async def copy():
        return await asyncio.to_thread(cli.invoke, "import", "--from-weaviate", http.base_url, "--user", "app", **env)

    async def only_the_first(self, *asked, pages=weaviate_server.WeaviateServer.pages):
        async for page in pages(self, *asked):
            yield page
            return

    with monkeypatch.context() as patch:
        patch.setattr(weaviate_server.WeaviateServer, "pages", only_the_first)
        cut_short = await copy()
    assert (cut_short.exit_code, "Counts that differ: 1." in cut_short.stderr) == (1, True), cut_short.output
    whole = await copy()
    assert whole.exit_code == 0, whole.output
    counts = {tuple(line.split()) for line in whole.stdout.splitlines()}
    assert counts >= {("Article", "ann", "3", "3"), ("Article", "bob", "1", "1"), ("Note", "app", "1", "1")}

    key = (await asyncio.to_thread(cli.invoke, "key", "create", "app", "--service")).stdout.strip()
    with Server(cli) as server, httpx.Client(base_url=server.url, trust_env=False) as here:
        backend = {"Authorization": f"Bearer {key}", "X-Remember-User": "ann"}
        mint = {"query": "mutation { createApiKey(input: {read_only: true}) { secret } }"}
        secret = here.post("/graphql", json=mint, headers=backend).json()["data"]["createApiKey"]["secret"]
        answer = here.post(
            "/v1/graphql", json={"query": ARTICLES}, headers={"Authorization": f"Bearer {secret}"}
        ).json()
        copied = here.get(path := f"/v1/objects/Article/{id_of(1)}?tenant=ann", headers=backend).json()
    assert answer["data"]["Get"]["Article"] == [
        {"title": f"Part {n}", "by": [{"name": "Ursula"}], "_additional": {"vector": [n, 0.5]}} for n in (1, 2, 3)
    ]
    assert copied["creationTimeUnix"] == (await http.get(path)).json()["creationTimeUnix"]


async def test_a_source_that_refuses_names_the_fix(world, cli):
    async with world.serving() as url:
        done = await asyncio.to_thread(cli.invoke, "import", "--from-weaviate", url)
    assert (done.exit_code, "WEAVIATE_API_KEY" in done.stderr) == (1, True)
