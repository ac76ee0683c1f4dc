"""Remember's own lines: what is refused, and what happens when a row is stored already."""

import pytest

from support.transfer import IMPORT, exported, fates, imported, jsonl, lines_of

A, B = (f"00000000-0000-4000-8000-00000000000{n}" for n in (1, 2))
GOOD = {"id": A, "content": "good"}
LINK = {"kind": "relationship", "memory_ids": [A, B], "type": "near", "observation": "Close"}
UPDATE = 'mutation($id: ID!) { updateMemory(id: $id, input: {content: "edited here", trust: 0.1}) { id } }'


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("{oops\n", "is not JSON"),
        ("[1]\n", "is not a JSON object"),
        (jsonl({"content": " "}), "content: must not be blank"),
        (jsonl({"content": "x", "trsut": 0}), "trsut: no such field"),
        (jsonl({"content": "x", "trust": True}), "must be a number"),
        (jsonl({"content": "x", "created_at": "01/02/2025"}), "ISO 8601"),
        (jsonl({"content": "x" * 300_000}), "may have 262,144"),
        (jsonl({"content": "x", "vector": [1, 2]}), "has 2 numbers"),
        (jsonl({"content": "x", "kind": "key"}), "none of memory"),
        (jsonl(GOOD | {"content": "other"}), "same id as line 1"),
        (jsonl(LINK), f"{B} is neither stored"),
    ],
    ids=lambda value: value[:24],
)
async def test_a_bad_line_is_named_and_stops_all_unless_skipped(ann, line, words):
    text = f"{jsonl(GOOD)}\n{line}"
    error = await ann.error(IMPORT, text=text)
    assert error["message"].startswith("line 3: ")
    assert words in error["message"]
    assert (await imported(ann, text, dry_run=True))["bad"] == 1
    assert await ann.contents() == []
    assert fates(await imported(ann, text, skip_bad=True)) == {("memory", "added"): 1}


async def test_a_newer_format_is_refused_even_when_skipping(ann):
    error = await ann.error(IMPORT, text=jsonl(GOOD, {"content": "x", "format_version": 2}), skip_bad=True)
    assert "Upgrade Remember" in error["message"]
    assert await ann.contents() == []


async def test_a_second_import_changes_and_embeds_nothing(world, ann, monkeypatch):
    text = jsonl({"content": "yes"}, {"content": "yes"}, GOOD, GOOD, {"id": B, "content": "b"}, LINK)
    await imported(ann, text)
    before = await exported(ann)
    world.clock.advance(days=1)
    await ann.prefer("privacy.default_trust_level", 0.1)
    monkeypatch.setattr(world.services.embedder, "embed_documents", None)
    assert fates(await imported(ann, text)) == {("memory", "unchanged"): 5, ("relationship", "unchanged"): 1}
    assert (await exported(ann)).startswith(before)
    assert await ann.contents() == ["b", "good", "yes", "yes"]


@pytest.mark.parametrize(("default", "expected"), [(0.2, 0.2), (0.9, 0.5)])
async def test_no_preference_applies_but_a_lower_default_trust(ann, default, expected):
    await ann.prefer("privacy.default_trust_level", default)
    await ann.prefer("location.precision", "none")
    place = {"gps": {"latitude": 1.234567, "longitude": 2.0}}
    await imported(ann, jsonl({"content": "a", "location": place}, {"content": "b", "trust": 1, "user_id": "bob"}))
    first, second, *_ = lines_of(await exported(ann))
    assert (first["trust"], first["location"], second["trust"], second["user_id"]) == (expected, place, 1, "ann")


@pytest.mark.parametrize(
    ("stamp", "wins"),
    [
        ({}, False),
        ({"version": 9, "updated_at": "2020-01-01"}, False),
        ({"version": 1, "updated_at": "2999-01-01"}, False),
        ({"version": 3, "updated_at": "2999-01-01"}, True),
        ({"updated_at": "2999-01-01"}, True),
    ],
)
async def test_an_edit_yields_only_to_a_newer_line(ann, stamp, wins):
    await ann.load(GOOD)
    await ann.data(UPDATE, id=A)
    report = await imported(ann, jsonl(GOOD | stamp))
    assert await ann.contents() == ["good" if wins else "edited here"]
    assert len(report["conflicts"]) == (not wins)
    assert lines_of(await exported(ann))[0]["trust"] == 0.1


@pytest.mark.parametrize("stamp", [{}, {"updated_at": "2024-01-01"}])
async def test_a_file_may_be_edited_again_and_again(ann, stamp):
    for content in ("one", "two", "three"):
        await imported(ann, jsonl(GOOD | stamp | {"content": content}))
        assert await ann.contents() == [content]


async def test_a_deletion_is_undone_only_on_request(ann):
    await ann.load(GOOD | {"deleted_at": "2025-02-01", "created_at": "2025-01-01"}, {"id": B, "content": "b"})
    text = jsonl(GOOD | {"updated_at": "2999-01-01"}, LINK)
    assert fates(await imported(ann, text)) == {("memory", "kept"): 1, ("relationship", "added"): 1}
    await imported(ann, text, overwrite=True)
    assert await ann.contents() == ["b", "good"]


async def test_vectors_of_another_model_are_made_again(ann, bob):
    await ann.load(GOOD)
    [ours] = lines_of(await exported(ann))
    report = await imported(bob, jsonl(ours | {"embedding_model": "other", "vector": [1] * len(ours["vector"])}))
    assert "embedded again" in report["notes"][0]
    assert lines_of(await exported(bob))[0]["vector"] == ours["vector"]


async def test_an_engine_with_a_largest_write_gets_parts(world, ann):
    world.services.index.max_write_size = 2
    await imported(
        ann, jsonl(LINK, GOOD, {"id": B, "content": "b"}, {"kind": "preferences", "display": {"language": "nl"}})
    )
    assert [line["kind"] for line in lines_of(await exported(ann))] == [
        "memory",
        "memory",
        "relationship",
        "preferences",
    ]
