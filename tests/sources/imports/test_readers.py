"""Other tools' files, as they are written and as people save them."""

import io
import json
import os
import zipfile

import pytest

from remember.model.errors import BadInput
from remember.resolvers.transfer.importing import import_items
from remember.resolvers.transfer.report import ImportOptions
from remember.sources.imports.entry import Entry, Fault, ReadOptions
from remember.sources.imports.reading import read_file, read_folder
from remember.sources.imports.typed import typed_time
from support.transfer import IMPORT, brought, imported, jsonl


def node(parent, role, *parts, **more):
    message = {"author": {"role": role}, "content": {"content_type": "text", "parts": parts}, "recipient": "all"}
    return {"parent": parent, "message": message | more}


TALK = {
    "id": "talk",
    "title": "Trains",
    "create_time": 1700000000.5,
    "current_node": "e",
    "mapping": {
        "a": {"parent": None, "message": None},
        "b": node("a", "user", "my profile", metadata={"is_visually_hidden_from_conversation": True}),
        "c": node("b", "user", {"asset_pointer": "file"}, "Night train to Vienna?"),
        "x": node("c", "assistant", "An abandoned answer"),
        "d": node("c", "assistant", "search(trains)", recipient="web"),
        "e": node("d", "assistant", "It leaves at seven.", create_time=1700000060),
    },
}
MEM0 = {"id": "m1", "memory": "Likes café crème", "metadata": {"k": 1}, "created_at": "2024-07-01T10:00:00-07:00"}
GRAPH = jsonl(
    {"type": "relation", "from": "Ada", "to": "Acme", "relationType": "works_at"},
    {"type": "entity", "name": "Ada", "entityType": "person", "observations": ["Speaks Czech"]},
    {"type": "entity", "name": "Acme", "entityType": "company", "observations": []},
    {"type": "relation", "from": "Ada", "to": "Nobody", "relationType": "knows"},
).rstrip()
TABLE = 'Text,Tags,Trust,Date,Mood\n"Café, then\nhome","a, b",0.25,2024-02-01,calm\n'


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("text", [json.dumps({"results": [MEM0]}), json.dumps([MEM0], indent=2), jsonl(MEM0)], ids=len)
async def test_mem0(ann, text, encoding):
    [row] = await brought(ann, text.replace("\n", "\r\n").encode(encoding))
    assert (row["content"], row["created_at"]) == ("Likes café crème", "2024-07-01T17:00:00Z")
    assert row["structured_content"] == {"k": 1}


async def remarks(user, text):
    return " ".join((await imported(user, text, dry_run=True))["notes"])


async def test_mem0s_javascript_client_and_its_graph(ann):
    memory = {"id": "m1", "memory": "Tea", "createdAt": "2024-07-01T17:00:00.000Z", "expirationDate": "1 Aug 2024"}
    relations = [{"source": "ann", "relationship": "lives_in", end: end} for end in ("target", "destination")]
    text = json.dumps({"results": [memory], "relations": relations, "next": "https://mem0.example/?page=2"})
    assert "next page" in await remarks(ann, text)
    row, *others = await brought(ann, text.encode(), timezone="Asia/Tokyo")
    assert (row["created_at"], row["expires_at"]) == ("2024-07-01T17:00:00Z", "2024-08-01T23:59:59Z")
    assert [each["content"] for each in others] == ["ann lives in target", "ann lives in destination"]


async def test_a_relation_finds_its_entity_however_an_accent_is_spelled(ann):
    text = GRAPH.replace("Acme", "Zoe\u0308", 1).replace("Acme", "Zo\u00eb")
    assert (await brought(ann, text.encode()))[-1]["type"] == "works_at"


async def test_the_mcp_memory_server(ann):
    ada, fact, acme, loose, link = await brought(ann, GRAPH.encode())
    assert (fact["title"], fact["content"], loose["content"]) == ("Ada", "Speaks Czech", "Ada knows Nobody")
    assert (link["memory_ids"], link["type"]) == ([ada["id"], acme["id"]], "works_at")


@pytest.mark.parametrize("packing", ["file", "zip", "folder"])
async def test_chatgpt_gives_the_branch_that_was_kept(ann, tmp_path, packing):
    data = json.dumps([TALK]).encode()
    if packing == "zip":
        with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("conversations-000.json", "[]")
            archive.writestr("conversations-001.json", data)
        data = packed.getvalue()
    elif packing == "folder":
        (tmp_path / "conversations-000.json").write_bytes(data)
        data = tmp_path
    assert [(row["content"], row["created_at"], row["context"]["turn_number"]) for row in await brought(ann, data)] == [
        ("Night train to Vienna?", "2023-11-14T22:13:20.5Z", 1),
        ("It leaves at seven.", "2023-11-14T22:14:20Z", 2),
    ]


async def test_chatgpts_marks_become_words_and_what_is_left_out_is_named(ann):
    answer = '<entity|["city","Z\\u00fcrich","A city"]> has <url|trains|https://rail.example/>.<cite|turn0search1>'
    answer = answer.translate(str.maketrans("<|>", "\ue200\ue202\ue201"))
    asked = node(None, "user", "Half \ud83d, whole \U0001f686, spelt \\ud83d", metadata={"attachments": [{"id": "f"}]})
    mapping = {"a": asked, "x": node("a", "assistant", "No"), "e": node("a", "assistant", answer)}
    text = json.dumps({"conversations": [TALK | {"mapping": mapping}, {"id": "empty", "title": "New chat"}]}, indent=1)
    said = await remarks(ann, text)
    assert [each for each in ("halves", "attached files", "a retry", "no messages") if each not in said] == []
    assert [row["content"] for row in await brought(ann, text.encode())] == [
        "Half \ufffd, whole \U0001f686, spelt \\ud83d",
        "Zürich has [trains](https://rail.example/).",
    ]


async def test_a_list_where_a_memory_has_one_text_is_kept_as_it_is(ann):
    [row] = await brought(ann, b'---\ntype:\n  - "[[Cities]]"\n---\nKyoto')
    assert (row["type"], row["structured_content"]) == ("note", {"type": ["[[Cities]]"]})


def test_nothing_in_a_folder_is_passed_over_in_silence(tmp_path, monkeypatch):
    (tmp_path / "notes/locked").mkdir(parents=True)
    (tmp_path / "notes/a.md").touch()
    (tmp_path / "notes/b.txt").touch()
    (tmp_path / "notes/linked").symlink_to(tmp_path)
    assert "left out: 2, such as 'b.txt'" in next(read_folder(tmp_path / "notes", ReadOptions())).message
    scandir = os.scandir
    monkeypatch.setattr(os, "scandir", lambda path: scandir(f"{path}!" if path.endswith("locked") else path))
    with pytest.raises(BadInput, match=r"locked.*cannot be read"):
        list(read_folder(tmp_path / "notes", ReadOptions()))


async def test_markdown_notes_and_their_links(ann, tmp_path):
    notes = {
        "Ferns.md": "---\ntags: [plants, no]\ntrust: 0.1\ncreated: 2024-02-01\n---\n[[soil#M|it]] `[[Pots]]` [[x]]",
        "garden/Soil.md": "# Good soil\r\nFor [[Ferns]].",
        "Pots.md": "",
        ".trash/Old.md": "Thrown away",
    }
    for name, text in notes.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(text.encode())
    ferns, pots, soil, link = await brought(ann, tmp_path)
    assert (ferns["tags"], ferns["trust"], ferns["created_at"]) == (["plants", "no"], 0.1, "2024-02-01T00:00:00Z")
    assert (pots["content"], soil["title"], link["memory_ids"]) == ("Pots", "Good soil", [ferns["id"], soil["id"]])

    await ann.data('mutation($id: ID!) { updateMemory(id: $id, input: {content: "Mine"}) { id } }', id=pots["id"])
    os.utime(tmp_path / "Pots.md", (2**32, 2**32))
    (tmp_path / "Ferns.md").write_text("Rewritten")
    await import_items(ann.context(), read_folder(tmp_path, ReadOptions()), ImportOptions())
    assert await ann.contents() == ["# Good soil\nFor [[Ferns]].", "Mine", "Rewritten"]


@pytest.mark.parametrize(
    ("data", "options"),
    [
        (TABLE.encode(), {}),
        (f"Notes\n\n{TABLE},,,,\n".replace("\n", "\r\n").encode("utf-8-sig"), {}),
        (TABLE.encode("cp1252"), {"encoding": "cp1252"}),
        ('text;tags;trust;date;Mood;\n"Café, then\nhome";"a;b";0,25;1.2.2024;calm;'.encode(), {"date_order": "dmy"}),
    ],
)
async def test_csv(ann, data, options):
    [row] = await brought(ann, data, **options)
    assert (row["content"], row["tags"], row["trust"]) == ("Café, then\nhome", ["a", "b"], 0.25)
    assert (row["created_at"], row["structured_content"]) == ("2024-02-01T00:00:00Z", {"Mood": "calm"})


def test_no_reader_takes_quadratic_time(tmp_path):
    """Each of these would take minutes, and a pattern holds up the whole process while it runs."""
    size, columns = 2**18, ",".join(f"c{number}" for number in range(50_000))
    for text, kind in [
        (f"content,tags,references\na,b{' ' * size}c,d{' ' * size}e", Entry),
        (f"content,trust\na,{'1' * size}x", Fault),
        (f"content,date\na,2024 {'1.' * size}", Fault),
        (f"content,{columns}\na,{columns}", Entry),
        (json.dumps({"name": "\u0301\u0316" * size, "entityType": "t", "observations": []}), Fault),
        (json.dumps({"memory": "a", "A" * size: 1}), Entry),
    ]:
        assert isinstance([*read_file(io.BytesIO(text.encode()), "", ReadOptions())][-1], kind)
    for number, run in enumerate(["a", " ", "notion.so/", "{{a"]):
        text = run * (size // len(run))
        (tmp_path / f"{number} {'0' * 32}.md").write_text(
            f"---\nalias: {{{{a}}}}\n---\ntags:: a{text[:9999]}\n[[{text}"
        )
    assert sum(isinstance(each, Entry) for each in read_folder(tmp_path, ReadOptions())) == 4


async def test_addresses_are_told_apart_from_a_citation(ann):
    [row] = await brought(ann, b'content,references\na,"Smith, 2020,  https://a.example/x,y https://b.example"')
    assert row["references"] == ["Smith, 2020", "https://a.example/x,y", "https://b.example"]


async def test_bytes_that_are_not_text_are_named(ann):
    with pytest.raises(BadInput, match=r"line 2: .*--encoding"):
        await brought(ann, TABLE.encode("cp1252"))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("content,date\na,01/02/2024", "line 2: date: '01/02/2024' may have the day or the month first"),
        ("content,date\na,45323", "not a whole date"),
        ("content,date\na,March 2024", "not a whole date"),
        ("content,date\na,13/02/24", "not a whole date"),
        ("content,date\na,2024-02-01 10:00 CST", "not a whole date"),
        ("content,turn_number\na,1.000", "not a whole number"),
        ("content,trust\na, b,0.1", "has 3 cells"),
        ('content,trust\n"a,0.1\nb,0.2', "line 2: is not CSV"),
        ("content,trust,Trust\na,0,1", "twice"),
        ("---\ntrust: 0\ntrust: 1\n---\na", "a key twice"),
        ("---\ntrust: 0\na", "no closing line"),
        ("---\na: &a [1]\nb: *a\n---\na", "an alias"),
        (json.dumps([TALK | {"current_node": "lost"}]), "chain of messages is broken"),
        (json.dumps([TALK])[:-9], "is not JSON"),
        (jsonl({"content": "a", "trust_score": 0.25}), "--trust-scale"),
        (json.dumps([TALK]).replace('"user"', '"User."'), "author.role"),
        (json.dumps([TALK, {"title": "a"}]), "is not a conversation"),
        ('{"content": "a", "kind": ' + "[" * 1000 + "]" * 1000 + "}", "is nested more than"),
        ("Just some words", "--format"),
    ],
    ids=lambda value: value[:24],
)
async def test_nothing_is_guessed(ann, text, words):
    assert words in (await ann.error(IMPORT, text=text))["message"]


@pytest.mark.parametrize("text", ["2024/02/01 11:00", "1 Feb 2024 12:00 GMT+2", "Feb 1, 2024 5:00 AM -0500"])
def test_spellings_of_one_time(text):
    assert typed_time(text, ReadOptions(date_order="dmy", timezone="Europe/Paris")) == "2024-02-01T10:00:00Z"


@pytest.mark.parametrize(
    ("scale", "given", "trust"),
    [("lower-is-private", 0.1, 0.1), ("higher-is-private", 0.9, 0.1), ("levels", 5, 0), ("levels", 1, 1)],
)
async def test_the_predecessors_trust_runs_as_the_user_says(ann, scale, given, trust):
    a, b = (f"00000000-0000-4000-8000-00000000000{n}" for n in (1, 2))
    memory = {"doc_type": "memory", "content": "a", "content_type": "idea", "trust_score": given, "feel_awe": 1}
    link = {"doc_type": "relationship", "related_memory_ids": [a, b], "relationship_type": "near", "observation": "o"}
    dump = {"objects": [{"id": a, "properties": memory}, {"id": b, "properties": memory}, {"properties": link}]}
    first, _, last = await brought(ann, json.dumps(dump).encode(), trust_scale=scale)
    assert (first["id"], first["trust"], first["type"], first["context"]) == (
        a,
        trust,
        "idea",
        {"notes": '{"feel_awe":1}'},
    )
    assert (last["memory_ids"], last["type"]) == ([a, b], "near")
