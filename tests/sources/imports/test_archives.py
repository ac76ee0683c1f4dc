"""Zips, from the command and through the API."""

import gzip
import zipfile
from base64 import b64encode

import pytest

from remember.model.errors import LimitExceeded
from support.transfer import IMPORT, brought, fates, report_of, zipped

NOTES = {"a.md": "See [[b]]", "b.md": "Here"}


def encoded(data):
    return b64encode(data).decode()


async def test_a_zip_comes_through_the_api_without_what_points_out_of_it(ann):
    link = zipfile.ZipInfo("link.md")
    link.external_attr = 0o120777 << 16
    others = {"../up.md": "x", "/root.md": "x", "c\\..\\..\\up.md": "x", link: "b.md", "__MACOSX/._a.md": "x"}
    report = await ann.one(IMPORT, base64=encoded(zipped(NOTES | others)))
    assert fates(report) == {("memory", "added"): 2, ("relationship", "added"): 1}
    assert "left out: 4, such as '../up.md'" in report["notes"][0]


async def test_two_nameless_zips_do_not_replace_each_others_notes(ann):
    for files in (NOTES, {"a.md": "Another"}):
        await ann.one(IMPORT, base64=encoded(zipped(files)))
    assert await ann.contents() == ["Another", "Here", "See [[b]]"]


async def test_names_in_utf_8_that_do_not_say_so(ann):
    [row] = await brought(ann, zipped({"Caf__.md": "a"}).replace(b"Caf__", "Café".encode()))
    assert row["title"] == "Café"


@pytest.mark.parametrize(
    "pack",
    [
        lambda text: zipped({"a.md": text, "b.md": text}),
        lambda text: zipped({"in.zip": zipped({"a.md": text * 2})}),
        lambda text: gzip.compress(text.encode() * 2),
    ],
)
async def test_what_is_unpacked_is_held_to_a_requests_limit(world, ann, monkeypatch, pack):
    monkeypatch.setattr(world.services.limits, "max_body_bytes", 50_000)
    assert "more than 50,000 bytes" in (await ann.error(IMPORT, base64=encoded(pack("a" * 30_000))))["message"]
    assert await ann.contents() == []


async def test_only_the_command_unpacks_what_is_not_packed_with_deflate(ann):
    data = zipped(NOTES, zipfile.ZIP_BZIP2)
    assert (await report_of(ann, data)).counts[0].added == len(NOTES)
    upload = "mutation($data: String) { importMemories(base64: $data) { notes } }"
    assert "not packed with Deflate" in (await ann.error(upload, data=encoded(data)))["message"]


async def test_the_command_refuses_an_archive_that_grows_out_of_all_proportion(ann, monkeypatch):
    monkeypatch.setattr("remember.sources.imports.bundles.FLOOR", 1000)
    with pytest.raises(LimitExceeded, match="Unpack it"):
        await report_of(ann, zipped({"a.md": "a" * 10**6}))


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (zipped(NOTES)[:-30], "damaged"),
        (zipped({"xl/workbook.xml": "", "[Content_Types].xml": ""}), "an Excel workbook"),
        (zipped({f"Home {'a' * 32}.html": ""}), "Markdown & CSV"),
        (zipped({"a.csv": "", "b.csv": ""}), "one at a time"),
        (zipped({"a.png": ""}), "Remember reads"),
        (b'```json\n[\n{\n"text": "a"\n}\n]\n```', "starts with ```"),
        (b"%PDF-1.7\n\xff", "remember document add"),
        (b'<?xml version="1.0"?>\n<en-export>', "Evernote"),
        (b'[{"textContent": "a", "isPinned": true}]', "'textContent', 'isPinned'"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
async def test_a_file_that_is_not_read_is_named_for_what_it_is(ann, data, words):
    assert words in (await ann.error(IMPORT, base64=encoded(data)))["message"]


@pytest.mark.parametrize("given", [{}, {"text": "a", "base64": "YQ=="}, {"base64": "é"}])
async def test_a_file_is_given_in_one_way(ann, given):
    assert "`base64`" in (await ann.error(IMPORT, **given))["message"]
