import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from remember.sources.documents.passages import MAX_PASSAGE_LENGTH, split
from remember.sources.documents.sections import read_markdown

PIECES = ["word ", "End. ", "\n", "\n\n", "# Head\n", "```\n", "---\n", "===\n", "文。", "x" * 700, "some words " * 40]


@settings(derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=60).map("".join))
def test_nothing_is_lost_or_repeated_and_no_passage_is_too_long(text):
    for passages in (list(split(text)), read_markdown(text, 1000).passages):
        assert "".join("".join(each.text for each in passages).split()) == "".join(text.split())
        assert all(0 < len(each.text) <= MAX_PASSAGE_LENGTH for each in passages)


def test_a_cut_falls_between_sentences():
    passages = list(split("This sentence runs\nover two lines. " * 100))
    assert len(passages) == 4 and all(each.text.endswith("lines.") for each in passages)


def test_markdown_is_split_at_its_headings_but_not_in_code():
    code = "```sh\n```py\n# not a heading\n```\n```inline``` too"
    text = f"---\n# comment\ntags: a\n---\n# Guide\n\n## C# ##\n\n{code}\n\nLast\n====\n\nBye"
    assert [each.heading for each in read_markdown(text, 1000).passages] == ["C#", "Last"]


@pytest.mark.parametrize(
    ("text", "title"),
    [
        ("---\nTitle: 2024\n---\n# Other", "2024"),
        ("---\ntitle: [broken\n---\n# Heading", "Heading"),
        ('---\ntitle: "\\UFFFFFFFF"\n---\n# Heading', "Heading"),
        ("Underlined\n===\ntext", "Underlined"),
        ("## Only a section", None),
    ],
)
def test_a_markdown_files_title(text, title):
    assert read_markdown(text, 1000).title == title


def test_colour_codes_and_control_characters_are_left_out():
    assert [each.text.split() for each in split("\x1b[32mAll\x1b[0m\x07 well\ud800")] == [["All", "well"]]
