"""The folders of Obsidian, Logseq, Dendron and Notion."""

import pytest

from remember.model.errors import BadInput
from remember.sources.imports.entry import ReadOptions
from remember.sources.imports.notes.markup import markup_of
from remember.sources.imports.notes.note import parse_note
from support.transfer import brought, folder_of, report_of, rows_and_notes, zipped

A, B = "a1" * 16, "b2" * 16
UUID = "00000000-0000-4000-8000-000000000001"


def links_in(rows):
    return [row["observation"] for row in rows if row["kind"] == "relationship"]


@pytest.mark.parametrize(
    ("text", "tags"),
    [
        (
            "#tea, #food/quick. **#bold** #café #हिंदी #🌱 #y2024",
            ["tea", "food/quick", "bold", "café", "हिंदी", "🌱", "y2024"],
        ),
        ("- a\n\t- #deep\n> #quoted\n\n#ruled\n---\n<br>\n#after", ["deep", "quoted", "ruled", "after"]),
        ("#[[two words]] #area.sub", ["two words", "area.sub"]),
        ("# Title #no\n\nTitle #no\n===", []),
        ("`a #no` ``a ` #no``\n```\n#no\n```\n- a\n  ~~~\n  #no\n  ~~~\n\nb\n\n    #no", []),
        ("https://a.example/#no <https://a.example/#no> [a #no](b#no) [[a #no]] ![a #no](b)", []),
        ("C# a#no \\#no &#35; #12 #1.5 #ff0000 ## #! #+BEGIN_TIP [#A]", []),
        ('<p style="color: #abc">a</p> <code>a #no</code> <!-- #no -->\n\n<style>\n #no {}\n</style>', []),
    ],
)
def test_tags(text, tags):
    assert markup_of(text).tags == tags


@pytest.mark.parametrize(
    ("name", "day"),
    [
        *((name, "2021-11-23") for name in ("2021-11-23", "Call 2021_11_23 Eva", "2021/11/23", "daily.2021.11.23")),
        *((name, "2021-11-23") for name in ("202111230915 Idea", "23.11.2021", "Nov 23rd, 2021", "23 November 2021")),
        *((name, None) for name in ("2021-13-45", "Order 920211123", "01-02-2021", "2099-01-01", "2021-11-23/Plan")),
    ],
)
def test_the_day_in_a_name(name, day):
    assert parse_note("a", f"{name}.md", ReadOptions()).fields.get("created_at") == (day and f"{day}T00:00:00Z")


@pytest.mark.parametrize(
    ("matter", "fields"),
    [
        (
            "title: Rope: a guide\ntags: [a, b]\ntrust: 0.1",
            {"title": "Rope: a guide", "tags": ["a", "b"], "trust": 0.1},
        ),
        ("tags:\n\t- a\n\t- b", {"tags": ["a", "b"]}),
        ("tags: #a #b", {"tags": ["a", "b"]}),
        ("tags:\n  - #a\n  - [[B c]]\n  -", {"tags": ["B c", "a"]}),
        ("tags: [[A]] - [[B c]] #d", {"tags": ["A", "B c", "d"]}),
        ("trust:\xa00.1", {"trust": 0.1}),
        ("trust:0", {"trust": 0}),
        ("created: 1700000000000", {"created_at": "2023-11-14T22:13:20Z"}),
        ("date created: Monday, May 1st 2023, 9:05:00 pm", {"created_at": "2023-05-01T21:05:00Z"}),
        ('date: "[[2023-05-01]]"', {"created_at": "2023-05-01T00:00:00Z"}),
        ("weight: 10\ndate: spring", {"structured_content": {"weight": "10", "date": "spring"}}),
        ("slug: a\n---\n\n---\ntitle: Knots\ntrust: 0", {"title": "Knots", "trust": 0}),
    ],
)
async def test_front_matter_as_people_type_it(ann, matter, fields):
    [row] = await brought(ann, f"---\n{matter}\n---\nText".encode(), "a.md")
    assert {name: row[name] for name in ("content", *fields)} == fields | {"content": "Text"}


@pytest.mark.parametrize(
    "matter", ["trust: low\n---", "trust: 0\ntrust: 1\n---", "a: b: c\n\ttrust: 0\n---", "trust: 0"]
)
async def test_a_trust_is_never_passed_over(ann, tmp_path, matter):
    with pytest.raises(BadInput, match=r"a\.md: .*trust"):
        await report_of(ann, folder_of(tmp_path, {"a.md": f"---\n{matter}\nText"}))


async def test_a_vault_comes_in_whole_and_the_report_names_the_rest(world, ann, tmp_path):
    files = {
        "Boat.md": f"---\nid: {UUID}\nsee: '[[Oar]]'\n---\n[sail](gear/Main%20sail.md#top) [web](https://a.example/Odd.md)",
        "Boat copy.md": f"---\nid: {UUID}\n---\nAnother",
        "gear/Main sail.md": "[back](../Boat.md) ![[photo.png]] [[Nowhere]]",
        "gear/Oar.md": "---\ncreated: {{date}}\n---\nAsh is best.",
        "Odd.md": "---\ntags: a c\ntags: b\ndate: 01/02/2024\n---\nText",
        "Templates/Day.md": "# <% tp.file.title %>",
        "Week.md": "---\ndate: {{date}}\n---\n## Plans\n",
        ".trash/Old.md": "Gone",
        ".obsidian/app.json": "{}",
        "photo.png": "",
    }
    rows, notes = await rows_and_notes(ann, folder_of(tmp_path, files))
    assert [row["title"] for row in rows[:5]] == ["Boat copy", "Boat", "Odd", "Main sail", "Oar"]
    assert (rows[2]["tags"], links_in(rows)) == (["a", "c", "b"], ["Boat links to Oar", "Boat links to Main sail"])
    said = ["'Templates/Day.md', 'Week.md'", "'.trash'", "1 .png", "--date-order", "1, such as 'nowhere'", "each other"]
    assert [each for each in [*said, "their own: 'Boat.md'"] if each not in notes] == []


async def test_a_note_too_long_for_one_memory_is_stored_in_parts(world, ann, tmp_path):
    text = "\n\n".join(f"Paragraph {number} ✓" + " word" * 2000 for number in range(30))
    (first, second), notes = await rows_and_notes(ann, folder_of(tmp_path, {"Log.md": text}))
    assert (first["content"] + second["content"], second["parent_id"]) == (text, first["id"])
    assert "in parts: 'Log.md'" in notes


async def test_logseq(ann, tmp_path):
    files = {
        "journals/2022_03_04.md": f"## Noon\n\t- [[boat/hull]] #[[dry dock]] (({UUID}))\n#+BEGIN_SRC\n#no\n#+END_SRC",
        "logseq/bak/pages/Paint.md": "- An older one",
        "pages/Boat___Hull.md": (
            "tags:: [[wood, oak]], #repair\nalias:: Keel\ntype:: [[Part]]\n\n- Since [[Mar 4th, 2022]]"
        ),
        "pages/Paint.org": "#+TITLE: Boat paint\n\n* For the [[keel]]",
        "pages/Which tar%3F.md": f"- Pine\n  id:: {UUID}",
    }
    rows = await brought(ann, folder_of(tmp_path, files))
    assert [(row["title"], row["tags"]) for row in rows[:4]] == [
        ("2022-03-04", ["dry dock"]),
        ("Boat/Hull", ["wood, oak", "repair"]),
        ("Boat paint", []),
        ("Which tar?", []),
    ]
    assert (rows[0]["created_at"], rows[1]["content"]) == ("2022-03-04T00:00:00Z", "- Since [[Mar 4th, 2022]]")
    assert rows[1]["type"] == "Part"
    assert links_in(rows) == [
        "2022-03-04 links to Boat/Hull",
        "2022-03-04 links to Which tar?",
        "Boat paint links to Boat/Hull",
    ]


async def test_dendron_puts_a_links_words_first(ann, tmp_path):
    note = "---\nid: x{0}\ntitle: {0}\ndesc: ''\ncreated: 1600000000000\n---\n{1}".format
    files = {"a.md": note("A", "[[b|dendron://vault/a.c#top]]"), "a.c.md": note("C", "c"), "b.md": note("B", "b")}
    rows = await brought(ann, folder_of(tmp_path, files))
    assert (rows[0]["created_at"], links_in(rows)) == ("2020-09-13T12:26:40Z", ["A links to C"])


async def test_notions_zip_in_a_zip_and_a_later_export(ann):
    row = f"# Oil: when?\n\nTags: car, to do\nDate: May 2, 2024 9:00 (GMT+2) → 10:00\nOf: Car (../Car%20{A}.md)\n\nSoon"
    pages = {f"Car {A}.md": "", f"Car {A}/Oil when {B}.md": row, f"Car {A}/Jobs {'c' * 32}.csv": "Name\nOil"}

    def export(name):
        return zipped({f"{name}-Part-1.zip": zipped({f"{name}/{path}": text for path, text in pages.items()})})

    oil, car, link = await brought(ann, export("Export-1"), "1.zip")
    assert (oil["title"], oil["tags"], oil["created_at"]) == ("Oil: when?", ["car", "to do"], "2024-05-02T07:00:00Z")
    assert (car["title"], link["memory_ids"]) == ("Car", [oil["id"], car["id"]])
    assert [each.added for each in (await report_of(ann, export("Export-2"), "2.zip")).counts] == [0, 0]
