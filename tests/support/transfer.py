"""Import and export through the API."""

import io
import zipfile

import orjson

from remember.resolvers.transfer.importing import import_items
from remember.resolvers.transfer.report import ImportOptions
from remember.sources.imports.entry import ReadOptions
from remember.sources.imports.reading import read_file, read_folder

EXPORT = """query($limit: Int, $after: String, $vectors: Boolean) {
  exportMemories(limit: $limit, after: $after, vectors: $vectors) { text next } }"""
IMPORT = """mutation($text: String, $base64: String, $file_name: String, $format: String, $dry_run: Boolean,
  $skip_bad: Boolean, $with_grants: Boolean, $overwrite: Boolean, $date_order: String, $timezone: String,
  $trust_scale: String, $content_column: String, $date_column: String, $trust: Float) {
  importMemories(text: $text, base64: $base64, file_name: $file_name, format: $format, dry_run: $dry_run,
    skip_bad: $skip_bad, with_grants: $with_grants, overwrite: $overwrite, date_order: $date_order, timezone: $timezone,
    trust_scale: $trust_scale, content_column: $content_column, date_column: $date_column, trust: $trust) {
    preview { title content tags trust created_at } audience { accessor_user_id memories }
    bad notes problems { place message } conflicts { place message }
    counts { kind added updated unchanged kept left_out } } }"""


def jsonl(*lines):
    return "".join(f"{orjson.dumps(line).decode()}\n" for line in lines)


def lines_of(text):
    return [orjson.loads(line) for line in text.split("\n") if line]


def fates(report):
    return {(each["kind"], fate): n for each in report["counts"] for fate, n in each.items() if n and fate != "kind"}


async def imported(user, text, **options):
    return await user.one(IMPORT, text=text, **options)


async def exported(user, **options):
    page = await user.one(EXPORT, **options)
    return page["text"] + (await exported(user, **options | {"after": page["next"]}) if page["next"] else "")


def zipped(files, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", method) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return packed.getvalue()


def folder_of(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode())
    return folder


async def report_of(user, data, name="", **options):
    """Imports a file's bytes or a folder, as the command does."""
    reading = ReadOptions(**options)
    items = read_file(io.BytesIO(data), name, reading) if isinstance(data, bytes) else read_folder(data, reading)
    return await import_items(user.context(), items, ImportOptions())


async def rows_and_notes(user, data, name="", **options):
    """The rows that a file gives and what its report says, once a second import has been seen to change nothing."""
    for expected in ("added", "unchanged"):
        report = await report_of(user, data, name, **options)
        found = {fate for each in report.counts for fate in each.model_dump(exclude_defaults=True)}
        assert found == {"kind", expected}
    return lines_of(await exported(user, vectors=False)), " ".join(report.notes)


async def brought(user, data, name="", **options):
    return (await rows_and_notes(user, data, name, **options))[0]


async def with_everything(world, user):
    """Gives the user something of every kind that an export has, with a grant to bob."""
    place = {"address": {"city": "Porto"}, "gps": {"latitude": 41.149, "longitude": -8.611}}
    tea = await user.remember("Green tea, no sugar", trust=0.9, tags=["food"], location=place)
    secret = await user.remember("The spare key is under the blue pot", trust=0.1)
    gone = await user.remember("Dentist on Friday", structured_content={"at": "10:00", "note": None})
    await user.load({"content": "Parking ticket", "created_at": "2025-01-01", "expires_at": "2025-01-02"})
    link = await user.relate(tea, gone)
    await user.data('mutation($id: ID!) { updateMemory(id: $id, input: {title: "Tea"}) { id } }', id=tea)
    await user.data("mutation($id: ID!) { updateRelationship(id: $id, input: {strength: 0.9}) { id } }", id=link)
    asked = await user.one('mutation($id: ID!) { deleteMemory(id: $id, reason: "Past") { token } }', id=gone)
    await user.data("mutation($token: String!) { confirm(token: $token) { success } }", **asked)
    shape = {"template_name": "Plant", "fields": [{"name": "species", "required": True}]}
    await user.data("mutation($input: TemplateInput!) { createTemplate(input: $input) { id } }", input=shape)
    await user.data('mutation { updateTemplate(id: "Plant", input: {add_fields: [{name: "room"}]}) { id } }')
    await user.data('mutation { addDocument(input: {text: "Water the fern weekly.", title: "Care"}) { added } }')
    await user.prefer("display.timezone", "Europe/Lisbon")
    await user.share("bob", 0.5, trust_reason="A neighbour")
    ask = "mutation($id: ID!, $tenant: String) { accessMemory(id: $id, tenant: $tenant) { __typename } }"
    await world.user("bob").data(ask, id=secret, tenant=user.id)
    await world.services.records.put(("users", user.id, "hinted", "bob"), {secret: 2})
