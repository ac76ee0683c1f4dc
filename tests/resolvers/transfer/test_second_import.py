"""What 0.1.0 imported is found again, although more is now read from the same files.

`imported-0.1.0.jsonl` is that release's export, after it had imported each of `imported-0.1.0/` with --skip-bad.
"""

import pytest

from support.transfer import exported, imported, lines_of, report_of, zipped
from support.world import ROOT

FILES = ROOT / "tests/fixtures/imported-0.1.0"
VAULT = {path.relative_to(FILES).as_posix(): path.read_bytes() for path in FILES.glob("vault/**/*.md")}


async def rows_of(user):
    lines = lines_of(await exported(user, vectors=False))
    return {line["id"]: line for line in lines if line["kind"] in ("memory", "relationship")}


@pytest.fixture
async def before(ann):
    await imported(ann, FILES.with_name(f"{FILES.name}.jsonl").read_text(encoding="utf-8"))
    return await rows_of(ann)


async def import_all(user):
    paths = sorted(FILES.iterdir())
    return [await report_of(user, path if path.is_dir() else path.read_bytes(), path.name) for path in paths]


async def test_only_what_it_missed_is_added_and_the_rest_is_corrected(ann, bob, before):
    assert [each.conflicts for each in await import_all(ann) if each.conflicts] == []
    after = await rows_of(ann)
    assert sorted(row.get("content") or row["observation"] for id, row in after.items() if id not in before) == [
        "Moss grows slowly.",
        "Stand-up number 2 is at nine.",
        "Tools links to Fig",
    ]

    await import_all(bob)
    corrected, fresh = (
        sorted((row["content"], row.get("title", ""), row["tags"]) for row in rows.values() if "content" in row)
        for rows in (after, await rows_of(bob))
    )
    assert corrected == fresh
    days = {row.get("title") or row.get("content"): row["created_at"][:10] for row in after.values()}
    assert [days[each] for each in ("Ghent", "2024-04-06", "2023-07-02 Rowing", "Attic", "Fed the cat")] == [
        "2023-05-02",
        "2024-04-06",
        "2023-07-02",
        "2024-03-01",
        "2024-02-01",
    ]

    await import_all(ann)
    assert await rows_of(ann) == after


@pytest.mark.parametrize("top", ["vault/", ""])
async def test_a_zip_is_the_folder_that_it_unpacks_to(ann, before, top):
    archive = zipped({top + name.removeprefix("vault/"): data for name, data in VAULT.items()})
    report = await report_of(ann, archive, "vault.zip")
    assert {each.kind: each.added for each in report.counts} == {"memory": 0, "relationship": 1}


async def test_what_was_edited_since_stays(ann, before):
    [id] = [id for id, row in before.items() if row.get("title") == "Ghent"]
    await ann.data("mutation($id: ID!) { updateMemory(id: $id, input: {trust: 0}) { id } }", id=id)
    assert [each.place[:11] for each in (await report_of(ann, FILES / "vault")).conflicts] == ["Trips/Ghent"]
    assert (await rows_of(ann))[id]["trust"] == 0
