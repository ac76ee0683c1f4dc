"""POST /import."""

import asyncio

import orjson
import pytest

from remember.fairness.share import Shares
from remember.resolvers.access.keys import create_key
from remember.resolvers.transfer import export_parts
from remember.resolvers.transfer.importing import import_items
from remember.resolvers.transfer.report import ImportOptions
from remember.sources.imports.entry import ReadOptions
from remember.sources.imports.reading import read_folder
from support.transfer import exported, fates, folder_of, jsonl, lines_of, zipped


async def last_line(http, body, **options):
    return lines_of((await http.post("/import", content=body, params=options)).text)[-1]


async def report_on(http, body, **options):
    return (await last_line(http, body, **options))["report"]


async def problem_with(http, body, **options):
    return (await last_line(http, body, **options))["errors"][0]["message"]


def folder(files, saved_at=1_600_000_000):
    listing = [{"path": path, "size": len(data), "saved_at": saved_at} for path, data in files.items()]
    return orjson.dumps({"files": listing}) + b"\n" + b"".join(files.values())


@pytest.fixture
async def export(world, ann, monkeypatch):
    """Several times what a request's body may have, with lines that refer to those of other parts."""
    await ann.load(*({"content": f"Note {number}", "trust": number % 2} for number in range(30)))
    ids = [await ann.remember("Tea", trust=0), await ann.remember("Coffee", trust=0)]
    await ann.relate(*ids)
    await ann.data('mutation($id: ID!) { updateMemory(id: $id, input: {title: "Drink"}) { id } }', id=ids[0])
    await ann.share("cy", 0.5)
    text = await exported(ann)
    world.limit(max_body_bytes=len(text) // 3, max_user_bytes=len(text))
    monkeypatch.setattr(export_parts, "LINES_A_PART", 1)
    monkeypatch.setattr(export_parts, "BYTES_AN_ID", 1)
    return text


async def test_an_export_over_every_limit_on_memory_is_imported_whole(world, ann, bob, export):
    async with world.http(bob) as http:
        checked = await report_on(http, "\ufeff" + export.replace("\n", "\r\n"), dry_run=True, with_grants=True)
        assert (checked["bad"], await bob.contents()) == (0, [])
        assert checked["audience"] == [{"accessor_user_id": "cy", "memories": 15}]
        assert [each["content"] for each in checked["preview"]] == [f"Note {number}" for number in range(5)]
        stored = await report_on(http, export, with_grants=True)
        assert fates(stored) == fates(checked)
        assert {fate for _, fate in fates(await report_on(http, export, with_grants=True))} == {"unchanged"}
    rows = [[each | {"user_id": ""} for each in lines_of(text)[:34]] for text in (export, await exported(bob))]
    assert rows[0] == rows[1]
    assert world.services.state.of(Shares).memory.used == 0


async def test_a_bad_line_in_the_last_part_stops_the_first_too(world, bob, export):
    body, number = export + "{oops\n" + jsonl({"content": "No id"}), export.count("\n") + 1
    async with world.http(bob) as http:
        problem = await problem_with(http, body)
        assert f"line {number}: is not valid JSON" in problem
        assert f"line {number + 1}: has no `id`" in problem
        assert await bob.contents() == []
        assert (await report_on(http, body, skip_bad=True))["bad"] == 2
    assert len(await bob.contents()) == 32


async def test_a_row_that_is_kept_keeps_its_history_although_that_is_in_another_part(world, bob, export):
    tea = next(each for each in lines_of(export) if each.get("content") == "Tea")
    await bob.load(tea | {"content": "Green tea", "version": 9})
    async with world.http(bob) as http:
        assert fates(await report_on(http, export))["memory_history", "kept"] == 1


async def test_a_folder_is_the_one_that_the_command_reads(world, ann, tmp_path):
    notes = {"Ferns.md": "Water them, see [[Café]]", "trips/Café.md": "By the station", ".obsidian/app.json": ""}
    body = folder({f"Vault/{name}": text.encode() for name, text in notes.items()})
    async with world.http(ann) as http:
        report = await report_on(http, body, folder=True, file_name="Vault", timezone="Asia/Tokyo")
        assert "shorter than its list" in await problem_with(http, body[:-1], folder=True)
        assert "longer than its list" in await problem_with(http, body + b"x", folder=True)
        assert "list of files" in await problem_with(http, b"content\nTea", folder=True)
    assert fates(report) == {("memory", "added"): 2, ("relationship", "added"): 1}
    assert {each["created_at"][:19] for each in lines_of(await exported(ann))[:2]} == {"2020-09-13T12:26:40"}
    items = read_folder(folder_of(tmp_path / "Vault", notes), ReadOptions())
    again = await import_items(ann.context(), items, ImportOptions(dry_run=True))
    assert [each.unchanged for each in again.counts] == [2, 1]


async def test_only_the_text_of_an_archive_must_fit_in_memory(world, ann):
    world.limit(max_body_bytes=1000, max_user_bytes=8000, max_upload_bytes=100_000)
    async with world.http(ann) as http:
        with_picture = zipped({"Ferns.md": "Water them", "fern.png": bytes(50_000)}, method=0)
        assert fates(await report_on(http, with_picture)) == {("memory", "added"): 1}
        assert "more than 1,000 bytes" in await problem_with(http, zipped({"Ferns.md": "a" * 2000}))
        assert "more than 1,000 bytes" in await problem_with(http, jsonl({"content": "a" * 2000}))
        assert "may have 100,000 bytes" in await problem_with(http, bytes(100_001))
        assert "colour" in await problem_with(http, "content\nTea", colour="red")
        assert fates(await report_on(http, "content\ncafé".encode("cp1252"), encoding="cp1252"))
    assert "café" in await ann.contents()


@pytest.mark.parametrize("terms", [{"agent": True}, {"read_only": True}, {"excluded_tags": ["health"]}])
async def test_only_the_person_imports(world, terms):
    headers = {"authorization": f"Bearer {(await create_key(world.services, 'ann', **terms))[0]}"}
    async with world.http() as http:
        assert (await http.post("/import", content="content\nTea", headers=headers)).status_code == 403


async def test_an_upload_under_way_holds_no_memory_and_is_its_users_only_one(world, ann):
    begun, go_on = asyncio.Event(), asyncio.Event()

    async def slowly():
        yield b"content\n" + b"\n" * 200_000
        begun.set()
        await go_on.wait()
        yield b"Tea\n"

    async with world.http(ann) as http:
        first = asyncio.create_task(http.post("/import", content=slowly()))
        await begun.wait()
        while (await http.post("/import", content="content\nMilk", params={"dry_run": True})).status_code != 429:
            assert not first.done()
        assert world.services.state.of(Shares).memory.used == 0
        go_on.set()
        assert "report" in lines_of((await first).text)[-1]
    assert await ann.contents() == ["Tea"]
