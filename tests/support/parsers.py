"""What must hold of each parser that we wrote, whatever text it gets, with a few good texts to start from.

A check may raise a coded error, which is how a parser refuses. Anything else that it raises is a fault.
"""

import base64
import io
import json
import tempfile
from contextlib import suppress
from datetime import date
from pathlib import Path

import orjson
from graphql import GraphQLError, Lexer, Source, TokenKind

from remember.gql.execution import run, run_interpreted
from remember.gql.parsing import Request
from remember.gql.rules.max_tokens import check_tokens
from remember.model.built_in import MEMORY
from remember.model.cron import next_run
from remember.model.limits import Limits
from remember.model.memory import MemoryInput
from remember.model.preferences import DisplayPreferences
from remember.model.query import Sort
from remember.model.stored_settings import without_credentials
from remember.model.templates.built_in import built_in_templates
from remember.model.templates.checking import Allowance, Check
from remember.model.templates.cues import Wording, cues_of
from remember.model.templates.definitions import require_sound
from remember.model.templates.formulas import evaluate
from remember.model.templates.models import TemplateField
from remember.model.terms import query_terms, text_terms
from remember.model.times import utc_now
from remember.model.tokens import words
from remember.model.volatile import VolatileInput
from remember.policy.rewrite import scope_of
from remember.resolvers.access.locale import display_time, request_locale
from remember.resolvers.access.location import client_location
from remember.resolvers.access.views import open_view
from remember.resolvers.core.context import RequestContext
from remember.resolvers.query.cursors import Order
from remember.resolvers.search.dates import days_named
from remember.resolvers.search.natural_language.parser import read as read_question
from remember.resolvers.search.natural_language.vocabulary import Vocabulary, mentioning
from remember.resolvers.transfer.exporting import export_page
from remember.resolvers.transfer.staging import EarlierParts, Staging
from remember.sources import feed_reader
from remember.sources.addresses import web_url
from remember.sources.documents.passages import MAX_PASSAGE_LENGTH, UNPRINTABLE
from remember.sources.documents.sections import read_markdown
from remember.sources.imports.entry import ReadOptions
from remember.sources.imports.reading import read_file, read_folder
from remember.sources.imports.typed import typed_time
from remember.sources.quotes import read_quote
from remember.sources.search_results import classify, site_of, weather_place
from remember.sources.weather import OpenMeteo
from remember.sources.web import Download, Web
from support import samples
from support.odd import is_coded
from support.web import StubWeb
from support.world import ROOT

OPTIONS = ReadOptions(trust_scale="lower-is-private", date_order="dmy", timezone="Pacific/Kiritimati")
PARSERS = {}


def starting_from(*texts):
    return lambda check: PARSERS.setdefault(check, texts) and check


async def holds(check, user, text):
    try:
        await check(user, text)
    except Exception as error:
        if not is_coded(error):
            raise


def _bytes(text):
    return text.encode(errors="surrogatepass")


def _json(text):
    with suppress(orjson.JSONDecodeError):
        return orjson.loads(text)


@starting_from(*samples.QUERIES)
async def plans(user, text):
    """Twice, so that the second time meets the plan that the first one made."""
    plain = orjson.dumps(await run_interpreted(user.context(), Request(text)))
    for _ in range(2):
        assert orjson.dumps(await run(user.context(), Request(text))) == plain
    assert b'"INTERNAL"' not in plain


@starting_from(*samples.QUERIES)
async def tokens(user, text):
    """The counter sees every token that the parser would."""
    lexer, count = Lexer(Source(text)), 0
    with suppress(GraphQLError):
        while lexer.advance().kind is not TokenKind.EOF:
            count += 1
    assert len(check_tokens(text, Limits())) >= count


@starting_from('[[["2025-01-01T00:00:00Z"], [0.5], ["a"], [1], [1.5, 2.5], ["' + samples.A + '"]], 3, ""]')
async def list_cursors(user, text):
    sort = [Sort(path) for path in ("created_at", "weight", "tags", "version", "coordinates")]
    order = Order(user.id, user.id, MEMORY, sort)
    place = order.position(base64.urlsafe_b64encode(order._checksum(_bytes(text)) + _bytes(text)).decode())
    assert order.position(order.cursor(place)) == place


@starting_from(f'["memory", [3, ["{samples.A}"]]]', '["grant", [0, ["users", "ann", "grants", "bob"]]]')
async def export_cursors(user, text):
    await export_page(user.context(), 1, False, base64.urlsafe_b64encode(_bytes(text)).decode())


@starting_from(*map(json.dumps, samples.CLIENT_CONTEXT_NAMES))
async def client_context(user, text):
    call = RequestContext(user.services, user.actor, {"location": text, "locale": text})
    location = client_location(call)
    shown = display_time("2025-03-01T10:00:00Z", DisplayPreferences(**request_locale(call)))
    orjson.dumps([location and location.to_json(), shown, list(call.warnings)])


@starting_from(*samples.QUESTIONS)
async def questions(user, text):
    call = RequestContext(user.services, user.actor, {"location": samples.CLIENT_CONTEXT_NAMES[0]})
    vocabulary = Vocabulary(user.services.index, [scope_of(await open_view(call), MEMORY)])
    mentioning((await read_question(call, text, vocabulary, DisplayPreferences(timezone="America/Adak"))).topic)


@starting_from(*samples.QUESTIONS, "1 Feb 2024 12:00 GMT+2", "2024-02-01T10:00:00.5+01:00", "1/2/2024 5:00 PM -0500")
async def dates(user, text):
    assert all(days.first <= days.last for days in days_named(text, date(2025, 3, 31)))
    with suppress(ValueError):
        assert typed_time(text, OPTIONS).endswith("Z")


@starting_from("Met Zoë's friend at the café. 家賃を払う हिन्दी", "What's the weather like in St. Louis this weekend?")
async def wording(user, text):
    assert all(term.split() == [term] for term in (*text_terms(text), *query_terms(text), *words(text)))
    assert weather_place(text) != ""
    said = Wording(text, "note")
    assert all(0 <= cues_of(each).chance(said, alone=True) <= 1 for each in built_in_templates().values())


@starting_from("*/15 7-9 1,15 * mon-fri", "0 0 L 2 *", "30 2 * mar,oct 0L", "0 6 LW * *", "0 6 * * 5#3")
async def schedules(user, text):
    assert next_run(text, "Europe/Oslo", now := utc_now()) > now


@starting_from(
    "round(a * 2.5 / sum(b), 1) if a > 1 and c else date_diff(now(), c, 'days') % 7",
    "concat(upper(c), lower('A'), b, null, true) if 2 not in b or -a // 3 <= abs(max(b) - min(1, count(c))) else d",
)
async def formulas(user, text):
    with suppress(ValueError):
        orjson.dumps(evaluate(text, {"a": 2, "b": [1.5, 2], "c": "2025-01-01"}, utc_now()))


@starting_from(json.dumps([samples.TEMPLATE_CONTENT, *samples.TEMPLATE_FIELDS]))
async def templates(user, text):
    match _json(text):
        case [dict(content), *given]:
            fields, check = [TemplateField.parse(each) for each in given], Check(utc_now())
            content = MemoryInput.parse({"content": "Tea", "structured_content": content}).structured_content
            require_sound("Wine", fields, check.now, Allowance())
            orjson.dumps([check.completed(fields, content), [each.message for each in check.errors]])


def _stage(user, items):
    """All that passed can be stored, and all that did not can be reported."""
    staging = Staging(user.context(), 0.5, True, EarlierParts())
    staging.take(items)
    rows = [line.row for lines in staging.rows.values() for line in lines.values()]
    orjson.dumps([rows, [each.line for each in staging.records.values()], staging.tally.report(True).model_dump()])


@starting_from(*(ROOT / "tests/fixtures/format-1/export.jsonl").read_text(encoding="utf-8").splitlines())
async def exports(user, text):
    _stage(user, read_file(io.BytesIO(_bytes(text)), "", OPTIONS))


@starting_from(*map(json.dumps, samples.OBJECTS.values()))
async def other_tools(user, text):
    await exports(user, text)


@starting_from(samples.TEXTS["a.csv"], f'Notes\n\nid;note;references;weight;\n{samples.A};Tea;"[""a""]";50%;\n')
async def tables(user, text):
    _stage(user, read_file(io.BytesIO(_bytes(text)), "a.csv", OPTIONS))


@starting_from(samples.TEXTS["a.md"] + f"\f---\naliases: [Soil]\nid: {samples.A}\n---\n[[../0]]\n```\n[[x]]\n```")
async def notes(user, text):
    """A form feed starts another note."""
    with tempfile.TemporaryDirectory() as folder:
        for number, note in enumerate(text.split("\f", 2)):
            Path(folder, f"{number}.md").write_bytes(_bytes(note))
        _stage(user, read_folder(Path(folder), OPTIONS))


@starting_from('---\ntitle: "A\\tb"\n---\n# One #\n\n~~~\n# code\n~~~\nTwo\n===\n' + "A sentence. " * 90)
async def documents(user, text):
    reading = read_markdown(text, 10_000)
    assert all(0 < len(each.text) <= MAX_PASSAGE_LENGTH for each in reading.passages)
    kept = "".join(each.text for each in reading.passages)
    assert "".join(kept.split()) == "".join(UNPRINTABLE.sub("", text).split())
    orjson.dumps([reading.title, reading.passages])


@starting_from(
    "https://ann:p%40w@www.Zürich.example:8443/a%20b.PDF?key=1#x", "http://[2606:2800::1]/", "//a.example/.."
)
async def addresses(user, text):
    """As a user gives one and as a redirect does. The resolver and the transport are stubs."""

    async def resolve(host):
        return ["93.184.216.34"]

    without_credentials(text)
    url = web_url(text, web_url("https://site.example/a"))
    orjson.dumps([classify(url, []), site_of(url)])
    download = await Web(resolve, StubWeb().web.transport).get(str(url), max_bytes=10, seconds=5)
    orjson.dumps(download.url)


@starting_from(samples.RSS, samples.ATOM)
async def feeds(user, text):
    orjson.dumps(feed_reader.read(_bytes(text), "text/xml", "https://site.example/"))


@starting_from(*map(json.dumps, samples.REPLIES))
async def replies(user, text):
    """One reply stands for those of every service."""

    async def get(address):
        return Download(_bytes(text), "application/json", address)

    config = dict.fromkeys(("geocoding_url", "forecast_url", "base_url"), "https://site.example/") | {"api_key": "k"}
    if "results" in text:
        service = OpenMeteo(get, config)
        reading = await service.forecast(await service.locate("Paris, TX"), "metric")
    else:
        reading = await read_quote(get, config, "IBM")
    VolatileInput.parse({"namespace": "n", "key": "k", "content": reading.content, "data": reading.data})
