import asyncio
import base64

import pytest

from remember.resolvers.ingest.adding import add_document_from_url
from support.mcp import Person, connect
from support.pdfs import pdf
from support.web import stub_web

ADD = """mutation($input: DocumentInput!) { addDocument(input: $input) { added message document {
  id title format source page_count passage_count passages { id content title summary page trust type tags } } } }"""
LIST = "query($which: DeletedFilter) { documents(deleted_filter: $which) { id } }"
DELETE = "mutation($id: ID!) { deleteDocument(id: $id) { token message preview { will_orphan } } }"
RESTORE = "mutation($id: ID!) { restoreDocument(id: $id) { token } }"
CONFIRM = "mutation($token: String!) { confirm(token: $token) { success } }"
MANUAL = "# Boiler\n\nBleed the radiators.\n\n## Pressure\n\nKeep it at 1.5 bar, café or not.\n"
LEASE = pdf("The rent is due monthly.", None, "Pets need written consent.", title="Lease")


def upload(data, filename="file.pdf"):
    return {"base64": base64.b64encode(data).decode(), "filename": filename}


async def add(user, **given):
    return (await user.one(ADD, input=given))["document"]


async def carry_out(user, query, id):
    return (await user.one(CONFIRM, token=(await user.one(query, id=id))["token"]))["success"]


async def test_a_pdfs_passages_keep_its_title_and_page_and_are_found(ann):
    await ann.prefer("privacy.default_trust_level", 0.3)
    answer = await ann.ask(ADD, input=upload(LEASE))
    document = answer["data"]["addDocument"]["document"]
    assert (document["format"], document["page_count"], document["passage_count"]) == ("pdf", 3, 2)
    assert [(each["title"], each["page"], each["trust"], each["content"]) for each in document["passages"]] == [
        ("Lease", 1, 0.3, "The rent is due monthly."),
        ("Lease", 3, 0.3, "Pets need written consent."),
    ]
    assert "blank or scanned, so nothing of them is stored: 2." in str(answer["extensions"])
    found = await ann.one('{ searchMemories(query: "pets consent") { hits { memory { document_id page } } } }')
    assert found["hits"][0]["memory"] == {"document_id": document["id"], "page": 3}


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        (upload(pdf(None, None)), "scanned"),
        (upload(pdf("Secret", password="word")), "encrypted"),
        (upload(LEASE[:200]), "damaged"),
        (upload(b"PK\x03\x04\x00\x00\xff", "letter.docx"), "PDF, Markdown and plain text"),
        (upload(b"<!DOCTYPE html><p>Hello", "page.html"), "web page"),
        (upload("café".encode("cp1252"), "a.txt"), "name its encoding"),
        (upload(b"a", "a.txt") | {"encoding": "zlib"}, "no text encoding"),
        ({"text": " \n"}, "empty"),
        ({"base64": "not base64!"}, "not Base64"),
        ({"text": "a", "url": "https://site.example/"}, "exactly one"),
    ],
)
async def test_what_cannot_be_read_gets_its_cause(ann, given, cause):
    error = await ann.error(ADD, input=given)
    assert error["code"] == "BAD_USER_INPUT" and cause in error["message"]
    assert await ann.one(LIST) == [] and await ann.contents() == []


async def test_a_pdf_that_opens_without_a_password_is_read(ann):
    document = await add(ann, **upload(pdf("No copying.", password=""), "terms.PDF"))
    assert (document["title"], document["passages"][0]["content"]) == ("terms", "No copying.")


async def test_what_was_typed_on_a_pdf_is_read(ann):
    marks = [
        {"Subtype": "/Widget", "T": "Tenant", "V": "Zoë Park"},
        {"Subtype": "/Widget", "T": "Pets", "V": "/Off"},
        {"Subtype": "/Highlight"},
        {"Subtype": "/Text", "Contents": "Ask about the deposit"},
    ]
    [passage] = (await add(ann, **upload(pdf("Lease", marks=marks))))["passages"]
    assert passage["content"].splitlines() == ["Lease", "Tenant: Zoë Park", "Ask about the deposit"]


async def test_a_pdf_that_takes_too_long_is_given_up_while_others_are_served(world, ann, bob):
    world.limit(max_document_seconds=1)
    slow = asyncio.create_task(ann.error(ADD, input=upload(pdf("a", repeat=500_000))))
    await asyncio.sleep(0.05)
    assert (await add(bob, text=MANUAL))["passage_count"] == 2
    assert (await slow)["limit"] == "max_document_seconds"


async def test_sizes_are_limited(world, ann):
    world.limit(max_passages=2, max_body_bytes=5000)
    assert (await ann.error(ADD, input={"text": MANUAL + "## More\n\nText"}))["limit"] == "max_passages"
    assert (await ann.error(ADD, input={"text": "word " * 1001}))["limit"] == "max_body_bytes"


async def test_the_same_text_is_stored_once_however_it_is_saved(ann, bob):
    first, twin = await asyncio.gather(*(ann.one(ADD, input={"text": MANUAL}) for _ in range(2)))
    assert sorted([first["added"], twin["added"]]) == [False, True]
    windows = MANUAL.replace("\n", "\r\n")
    forms = [upload(windows.encode(encoding), "other.MD") for encoding in ("utf-8-sig", "utf-16")]
    for given in [*forms, upload(MANUAL.encode("cp1252"), "a.txt") | {"encoding": "cp1252"}]:
        again = await ann.one(ADD, input=given)
        assert not again["added"] and again["document"] == first["document"]
    assert len(await ann.contents()) == 2
    assert (await bob.one(ADD, input={"text": MANUAL}))["added"]


async def test_deleting_takes_the_passages_and_restoring_brings_back_just_those(ann):
    document = await add(ann, text=MANUAL + "\n## Noise\n\nCall the fitter.")
    first, second, _ = document["passages"]
    link = await ann.relate(second["id"], await ann.remember("Mine"))
    assert await carry_out(ann, "mutation($id: ID!) { deleteMemory(id: $id) { token } }", first["id"])
    before = await ann.contents()
    asked, twice = [await ann.one(DELETE, id=document["id"]) for _ in range(2)]
    assert "its 2 passages" in asked["message"] and asked["preview"]["will_orphan"] == [link]
    assert await ann.contents() == before
    assert (await ann.one(CONFIRM, token=asked["token"]))["success"]
    assert not (await ann.one(CONFIRM, token=twice["token"]))["success"]
    assert await ann.contents() == ["Mine"] and await ann.one(LIST) == []
    assert await ann.one(LIST, which="only") == [{"id": document["id"]}]
    assert await carry_out(ann, RESTORE, document["id"])
    assert await ann.contents() == before


async def test_adding_a_deleted_document_restores_it_as_it_is_now_filed(ann):
    id = (await add(ann, text=MANUAL))["id"]
    await carry_out(ann, DELETE, id)
    again = await add(ann, text=MANUAL, trust=0, tags=["home"])
    assert again["id"] == id and [(each["trust"], each["tags"]) for each in again["passages"]] == [(0, ["home"])] * 2


async def test_a_grantee_sees_passages_by_their_trust_and_never_the_document(world, ann, bob):
    id = (await add(ann, text=MANUAL))["id"]
    await add(ann, text="Private", trust=0)
    await ann.share("bob", 1, access_level="admin")
    seen = await bob.one('{ Get { Memory(tenant: "ann") { title document_id } } }')
    assert seen["Memory"] == [{"title": "Boiler", "document_id": None}] * 2
    assert await bob.one(LIST) == [] and (await bob.error(DELETE, id=id))["code"] == "NOT_FOUND"
    await carry_out(ann, DELETE, id)
    held = await world.user("ann", agent=True).error(ADD, input={"text": MANUAL})
    assert held["code"] == "FORBIDDEN" and await bob.contents("ann") == []
    assert (await ann.one(CONFIRM, token=held["confirmation"]["token"]))["success"]
    assert (
        len(await bob.contents("ann")) == 2
        and await ann.one("{ documents { deleted_at } }") == [{"deleted_at": None}] * 2
    )


async def test_a_url_is_fetched_only_once_sources_are_on(world, ann):
    url = "https://site.example/files/Our%20boiler.txt"
    assert (await ann.error(ADD, input={"url": url}))["code"] == "FORBIDDEN"
    web = await stub_web(world)
    web.serve(url, "Café\fsecond page".encode("latin-1"), "text/plain; charset=ISO-8859-1")
    document = await add(ann, url=url)
    assert (document["title"], document["source"]) == ("Our boiler", url)
    assert [(each["page"], each["content"]) for each in document["passages"]] == [(1, "Café"), (2, "second page")]
    await carry_out(ann, DELETE, document["id"])
    assert not (await add_document_from_url(ann.context(), url, "Found in a search")).added
    assert await ann.contents() == []
    web.serve("https://site.example/a.pdf", b"<p>Sign in", "text/html")
    assert "web page" in (await ann.error(ADD, input={"url": "https://site.example/a.pdf"}))["message"]


async def test_upload_over_http(world, ann):
    async with world.http(ann) as http:
        path = "/documents?filename=boiler.md&tags=home&tags=heat&trust=0.2"
        created, again = [await http.post(path, content=MANUAL) for _ in range(2)]
        assert (created.status_code, again.status_code) == (201, 200)
        assert created.json()["document"]["title"] == "Boiler"
        assert (await http.post("/documents", files={"file": b"a"})).status_code == 400
        assert (await http.post("/documents?colour=red", content="a")).status_code == 400
        assert (await http.post(path, content="a", headers={"authorization": ""})).status_code == 401
        reader = {"authorization": f"Bearer {await world.user('ann', read_only=True).key()}"}
        assert (await http.post(path, content="a", headers=reader)).status_code == 403
    stored = await ann.one("{ Get { Memory { tags trust } } }")
    assert stored["Memory"] == [{"tags": ["home", "heat"], "trust": 0.2}] * 2


async def test_the_whole_life_of_a_document_through_mcp(world, ann):
    async with connect(world, ann, person=(person := Person("yes"))) as agent:
        id = (await agent.use("add_document", **upload(LEASE)))["document"]["id"]
        assert "scanned" in (await agent.error("add_document", **upload(pdf(None))))["message"]
        assert [each["title"] for each in (await agent.use("list_documents"))["documents"]] == ["Lease"]
        assert (await agent.use("delete_document", document_id=id))["success"]
        assert "'Lease' and its 2 passages" in person.asked[0] and await ann.contents() == []
        assert (await agent.use("restore_document", document_id=id))["success"]
    assert len(await ann.contents()) == 2


def test_the_command_adds_a_folder_lists_and_deletes(cli):
    for name, data in {
        "a.md": MANUAL.encode(),
        "deep/b.PDF": LEASE,
        "bad.txt": b"\xe9",
        ".git/c.md": b"c",
        "d.png": b"d",
    }.items():
        (path := cli.folder / "notes" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
    added = cli.attempt("document", "add", "notes")
    assert added.returncode == 1 and "1 of 3 could not be added" in added.stderr and "bad.txt" in added.stderr
    boiler, lease = added.stdout.split()
    assert "is deleted" in cli.run("document", "delete", lease, input="y\n")
    assert "You have deleted this document" in cli.attempt("document", "add", "notes/deep").stderr
    listed = cli.run("document", "list")
    assert boiler in listed and lease not in listed
