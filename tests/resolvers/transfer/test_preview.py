"""What a user learns before anything is stored: the dry run, and the advice of a refusal."""

import pytest

from support.transfer import IMPORT, exported, imported, jsonl, lines_of

LINES = jsonl(
    {"content": "Secret", "trust": 0},
    {"content": "Shift plan", "tags": ["work"]},
    *({"content": f"Note {number}"} for number in range(5)),
)


async def test_a_dry_run_shows_the_first_memories_and_who_would_see_how_many(world, ann):
    await ann.share("bob", 0.5)
    await ann.share("cat", 1, allowed_tags=["work"])
    for trust, expected in [(None, {"bob": 6, "cat": 1}), (0.2, {"bob": 0, "cat": 1})]:
        report = await imported(ann, LINES, dry_run=True, trust=trust)
        assert {each["accessor_user_id"]: each["memories"] for each in report["audience"]} == expected
    assert await ann.contents() == []

    await imported(ann, LINES, trust=0.2)
    stored = lines_of(await exported(ann))[:5]
    shown = [[(each["content"], each["tags"], each["trust"]) for each in rows] for rows in (report["preview"], stored)]
    assert shown[0] == shown[1]
    assert shown[0][:2] == [("Secret", [], 0), ("Shift plan", ["work"], 0.2)]
    assert await world.user("cat").data('{ Get { Memory(tenant: "ann") { content } } }') == {
        "Get": {"Memory": [{"content": "Shift plan"}]}
    }


async def test_trust_is_for_new_memories_only(ann):
    await imported(ann, LINES, trust=0.1)
    assert "keep their trust" in (await imported(ann, LINES, trust=1))["notes"][0]
    assert {line["trust"] for line in lines_of(await exported(ann))} == {0, 0.1}


def test_the_command_prints_the_preview(cli):
    said = cli.invoke(
        "import", "-", "--dry-run", "--trust", "0.25", input="content,tags,date\nTea,food,2024-02-01"
    ).output
    assert "- Tea\n  2024-02-01T00:00:00Z; note; trust 0.25; tags food\n" in said
    assert "only you would see them" in said
    assert "from 0 to 1" in cli.invoke("import", "-", "--trust", "nan", input=LINES).output


@pytest.mark.parametrize(
    ("text", "advice", "may_skip"),
    [
        (LINES + "{oops", "the other 7 without these 1", True),
        (jsonl(*[{"content": "a", "hash": 1}] * 3, {"content": "b"}), "3 of 4 cannot be read", False),
        ("content,date\na,2024-01-13\nb,2024-01-14\nc,01/02/2024", "--date-order", False),
        ("Quote,Note\nAll things pass,\nSo do these,true\nAnd these,too", "such as 'Quote'", False),
    ],
    ids=range(4),
)
async def test_skipping_is_advised_only_where_nothing_better_keeps_the_rows(ann, text, advice, may_skip):
    message = (await ann.error(IMPORT, text=text))["message"]
    assert (advice in message, "--skip-bad" in message) == (True, may_skip)
