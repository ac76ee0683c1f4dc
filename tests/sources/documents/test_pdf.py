"""What is read from a PDF's pages."""

import pytest

from remember.sources.documents import pdf_reader
from remember.sources.documents.pdf import NO_TITLE, read_pdf
from support.pdfs import pdf

CELLS = [(300, 700, "Plumber"), (50, 700, "Ruiz")]


def words(*pages, **options):
    return " ".join(pdf_reader.read(pdf(*pages, **options), 10_000)["pages"]).split()


def test_the_words_of_table_cells_stay_apart():
    assert sorted(words(CELLS)) == ["Plumber", "Ruiz"]


def test_overprinted_text_comes_once():
    assert words([(50, 700, "Notice"), (50.3, 700, "Notice")]) == ["Notice"]


def test_a_hyphen_at_a_lines_end_goes_if_the_word_is_known_without_it():
    lines = ["The deposit is well-", "known, and the de-", "posit is due."]
    read = words([(50, 700 - 14 * number, line) for number, line in enumerate(lines)])
    assert " ".join(read) == "The deposit is well-known, and the deposit is due."


def test_arabic_reads_from_the_right_in_letters_that_can_be_typed():
    assert words("cba", letters={"a": "\ufe91", "b": "\ufef4", "c": "\ufe96"}) == ["بيت"]


def test_a_page_whose_letters_pdfium_drops_is_read_all_the_same(monkeypatch):
    monkeypatch.setattr(pdf_reader, "_by_pdfium", lambda *_: pdf_reader._Reading(["2025"]))
    assert words("ab 2025", letters={"a": "家", "b": "賃"}) == ["家賃", "2025"]


def test_a_file_that_only_one_library_opens_is_read():
    whole = pdf("Rent")
    assert pdf_reader.read(whole[: whole.index(b"startxref")], 100)["pages"][0].split() == ["Rent"]


async def test_a_document_is_known_by_the_words_that_the_first_release_read():
    document = await read_pdf(pdf(CELLS, title="Untitled"), 10, 30)
    assert ["".join(each.text.split()) for each in document.known_by] == ["PlumberRuiz"]
    assert document.title is None


@pytest.mark.parametrize(
    ("titles", "is_stock"),
    [
        (["untitled", "Untitled-1", "Untitled document", "(anonymous)", "Document2", "PowerPoint Presentation"], True),
        (["Microsoft Word - draft 3", "lease_final.DOCX", "Slide 1", "-", ""], True),
        (["Lease", "Untitled Goose", "Node.js", "Book of Hours", "1984", "Document retention", "家賃"], False),
    ],
)
def test_a_programs_stock_title_is_no_title(titles, is_stock):
    assert [title for title in titles if bool(NO_TITLE.fullmatch(title)) != is_stock] == []
