"""The exports of Claude, OpenMemory, mem0's plugin, the MCP server's forks, and apps that write CSV."""

import gzip
import json

import pytest

from support.samples import OBJECTS, TIME
from support.transfer import brought, jsonl, rows_and_notes, zipped

IN_UTC = "2024-07-01T17:00:00Z"


async def test_claudes_export(ann):
    talk, project, memories = OBJECTS["claude"]
    files = {"conversations.json": talk, "projects.json": project, "memories.json": memories, "users.json": {}}
    rows, notes = await rows_and_notes(ann, zipped({name: json.dumps([each]) for name, each in files.items()}))
    assert [row["content"] for row in rows] == ["Which glue?", "Hide glue.", "Mends chairs", "Be brief", "Oak, 1920"]
    assert rows[1]["created_at"] == IN_UTC
    assert rows[1]["context"] == {
        "conversation_id": "talk",
        "conversation_title": "Chairs",
        "turn_number": 2,
        "participants": [{"role": "assistant"}],
        "source": {"type": "import", "client": "claude"},
    }
    assert [each for each in ("'users.json'", "reasoning", "attached files") if each not in notes] == []


@pytest.mark.parametrize("packing", ["json", "jsonl", "gz", "zip"])
async def test_openmemorys_backup(ann, packing):
    [backup] = OBJECTS["openmemory"]
    own = ("id", "content", "state", "created_at")
    lines = jsonl(*({name: each[name] for name in own} | {"categories": ["food"]} for each in backup["memories"]))
    files = {
        "json": json.dumps(backup, indent=2).encode(),
        "jsonl": lines.encode(),
        "gz": gzip.compress(lines.encode()),
    }
    files["zip"] = zipped({"memories.json": files["json"], "memories.jsonl.gz": files["gz"]})
    assert [(row["tags"], row["trust"], row.get("deleted_at")) for row in await brought(ann, files[packing])] == [
        (["food"], 0.5, None),
        (["food"], 0, None),
        (["food"], 0.5, IN_UTC),
    ]


async def test_mem0s_markdown(ann):
    block = (
        "---\nid: {0}\ncreated_at: 2025-0{0}-01T09:00:00Z\ntype: \nfiles: a.py\ncategories: a, b\n---\n{1}\n\n".format
    )
    rows = await brought(ann, (block(1, "One\n\n---\n\nstill one") + block(2, "Two")).encode())
    assert [(row["content"], row["created_at"][:7], row["tags"]) for row in rows] == [
        ("One\n\n---\n\nstill one", "2025-01", ["a", "b"]),
        ("Two", "2025-02", ["a", "b"]),
    ]


async def test_chatgpts_older_citations_go_and_other_brackets_stay(ann):
    text = "【注意】Salt\u200b【1:0†a.pdf】\u200b it.:contentReference[oaicite:2]{index=2}"
    message = {"author": {"role": "assistant"}, "content": {"parts": [text]}}
    [row] = await brought(
        ann, json.dumps([{"update_time": 1719853200, "mapping": {"a": {"message": message}}}]).encode()
    )
    assert (row["content"], row["created_at"]) == ("【注意】Salt it.", IN_UTC)


WELL = {"name": "Well", "entityType": "place"}


@pytest.mark.parametrize(
    "text",
    [
        jsonl({"type": "_aim", "source": "a fork"}, WELL | {"observations": ["Deep", "Deep"], "createdAt": TIME}),
        jsonl(WELL | {"_type": "entity", "observations": [{"content": "Deep", "timestamp": 1719853200000}]}),
        jsonl({"name": "Well", "entity_type": "place", "observations": "Deep", "created_at": TIME}),
        jsonl({"type": "observation", "entityName": "Well", "content": "Deep", "timestamp": TIME}, WELL),
        json.dumps(WELL) + json.dumps(WELL | {"observations": ["Deep"], "created": TIME}),
        json.dumps({"entities": {"Well": {"type": "place", "observations": [{"text": "Deep", "date": TIME}]}}}),
    ],
    ids=range(6),
)
async def test_the_forks_of_the_mcp_server(ann, text):
    well, fact = await brought(ann, text.encode())
    assert (well["content"], fact["content"], fact["created_at"]) == ("Well (place)", "Deep", IN_UTC)


@pytest.mark.parametrize(
    ("text", "options", "contents"),
    [
        ("full_date,date,mood,note\n2024-07-01,July 1,glad,Swam\n2024-07-01,July 1,low,", {}, ["Swam", "mood: low"]),
        ("Highlight,Book Title,Note,Highlighted at\nOne,B,,2024-07-01\nTwo,B,hm,2024-07-01", {}, ["One", "Two"]),
        ("text,date,Seen on\nA heron,Monday,2024-07-01", {"date_column": "seen on"}, ["A heron"]),
        ("content,Body,date\nhtml,Words,2024-07-01", {"content_column": "Body"}, ["Words"]),
    ],
    ids=range(4),
)
async def test_tables_of_other_apps(ann, text, options, contents):
    rows = await brought(ann, text.encode(), **options)
    assert [row["content"].split("\n")[-1] for row in rows] == contents
    assert {row["created_at"] for row in rows} == {"2024-07-01T00:00:00Z"}
