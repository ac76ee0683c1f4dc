"""Whatever a file holds, it is read or refused with a reason, and what was stored can be exported."""

import io
import json
import zipfile
from itertools import cycle

import orjson

from remember.model.document import DocumentOptions
from remember.resolvers.ingest.adding import File, add_file
from remember.resolvers.transfer.importing import import_items
from remember.resolvers.transfer.report import ImportOptions
from remember.sources.imports.entry import ReadOptions
from remember.sources.imports.reading import read_file
from support.odd import survives
from support.pdfs import pdf
from support.samples import OBJECTS, TEXTS
from support.transfer import exported

ZONES = ["UTC", "Pacific/Kiritimati", "America/Adak"]
ENCODINGS = [None] * 8 + ["utf-16", "utf-7", "unicode_escape", "punycode", "rot13", "\0"]


async def bring(user, odd, data, name=""):
    scale = odd.choice(["levels", "lower-is-private", "higher-is-private"])
    reading = ReadOptions(None, odd.choice(ENCODINGS), odd.choice(["dmy", None]), odd.choice(ZONES), scale)
    options = ImportOptions(skip_bad=True, with_grants=True, overwrite=True)
    report = await import_items(user.context(), read_file(io.BytesIO(data), name, reading), options)
    assert orjson.dumps(report.model_dump())


def as_bytes(text):
    return text.encode(errors="surrogatepass")


async def test_odd_lines_of_an_export(world, ann, bob, ids):
    lines = [json.loads(line) for line in (await exported(ann)).splitlines()]
    await bob.load(*lines)
    kinds = cycle({line.get("kind"): line for line in reversed(lines)}.values())

    async def attempt(odd, note):
        note(line := odd.spoiled(next(kinds)))
        await bring(bob, odd, json.dumps(line).encode())

    await survives(attempt, 300, world.services)
    assert await exported(bob)


async def test_odd_values_in_the_files_of_other_tools(world, ann):
    async def attempt(odd, note):
        note(objects := odd.spoiled(odd.choice(list(OBJECTS.values()))) or [])
        await bring(ann, odd, odd.choice([json.dumps(objects), "\n".join(map(json.dumps, objects))]).encode())

    await survives(attempt, 200, world.services)
    assert await exported(ann)


async def test_mutated_tables_and_notes(world, ann):
    async def attempt(odd, note):
        name, text = odd.choice(list(TEXTS.items()))
        note(data := as_bytes(odd.mutated(text)))
        await bring(ann, odd, data, name)

    await survives(attempt, 200, world.services)
    assert await exported(ann)


async def test_damaged_archives(world, ann):
    async def attempt(odd, note):
        method = odd.choice([zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA])
        with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
            archive.writestr(zipfile.ZipInfo("é/conversations.json"), json.dumps(OBJECTS["chatgpt"]), method)
        note(data := odd.damaged(packed.getvalue()))
        await bring(ann, odd, data)

    await survives(attempt, 150)


async def test_mutated_documents(world, ann):
    async def attempt(odd, note):
        data = as_bytes(odd.mutated(TEXTS["a.md"] + "\n\n```\n# code\n```\nTwo\n===\n\fEnd."))
        kind = odd.choice(["", "text/markdown", odd.mutated("text/plain; charset*=utf-8''utf-8")])
        kind = as_bytes(kind).decode("latin-1")
        options = {"filename": odd.choice(["a.md", "a.txt", odd.text()]), "encoding": odd.choice(ENCODINGS)}
        note((kind, options, data))
        await add_file(ann.context(), File(data, kind), DocumentOptions.parse(options))

    await survives(attempt, 150, world.services)
    assert await exported(ann)


async def test_damaged_pdfs(world, ann):
    good = pdf("Water the fern.", "Feed it.", title="Care")

    async def attempt(odd, note):
        note(data := odd.damaged(good))
        await add_file(ann.context(), File(data, "application/pdf"), DocumentOptions())

    await survives(attempt, 4)
