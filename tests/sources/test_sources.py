"""The three sources, on a loopback server."""

import logging

import pytest

from remember.model.times import parse_time
from remember.resolvers.volatile.stored_settings import remove_as_operator, set_as_operator
from remember.sources import news
from support.mcp import connect
from support.samples import ATOM, RSS
from support.services import API_KEY
from support.volatile import SET, fetch, read, refusal
from support.web import stub_web

LIMIT = f"We have detected your API key as {API_KEY} and our standard API rate limit is 25 requests per day."


async def test_weather_for_a_city_lives_a_day(ann, outside):
    record = await fetch(ann, "weather", "New  York")
    assert record["content"] == (
        "Weather in New York, United States: 11.5°C, overcast, humidity 80%, wind 14.2 km/h.\n"
        "Forecast for 2026-03-03: rain, low 4.0°C, high 12.0°C, chance of rain or snow 70%.\n"
        "Forecast for 2026-03-04: clear sky, low 5.0°C, high 13.0°C."
    )
    assert (parse_time(record["expires_at"]) - parse_time(record["stored_at"])).total_seconds() == 86400
    assert await read(ann, "weather", "NEW YORK") == record
    [asked] = outside.asked("/v1/forecast")
    assert (asked["latitude"], asked["longitude"]) == ("40.71", "-74.01")


async def test_a_region_chooses_among_places_of_one_name(ann, outside):
    for key, latitude in {"Paris": "48.85", "Paris, TX": "33.66", "paris, usa": "33.66", "Paris, FR": "48.85"}.items():
        await fetch(ann, "weather", key)
        assert outside.asked("/v1/forecast")[-1]["latitude"] == latitude, key
    assert "Paris, Texas" in (await refusal(ann, "weather", "Paris, Ontario"))["message"]


async def test_a_small_place_on_the_meridian_is_found(ann, outside):
    await fetch(ann, "weather", "Greenwich, England")
    assert outside.asked("/v1/forecast")[-1]["longitude"] == "0.0"


async def test_weather_without_a_city_uses_the_latest_location_and_the_users_units(world, ann, outside):
    assert "No location" in (await refusal(ann, "weather"))["message"]
    await ann.one(SET, key="weather.units", value="imperial")
    await ann.remember("Moved in", location={"address": {"city": "Amsterdam", "country": "Nederland"}})
    assert (await fetch(ann, "weather"))["content"].startswith("Weather in Amsterdam, North Holland")
    await ann.remember("On a trip", location={"gps": {"latitude": 35.68951, "longitude": 139.69171}})
    record = await fetch(ann, "weather")
    assert record["key"] == "here" and "52.7°F" in record["content"] and "mph" in record["content"]
    asked = outside.asked("/v1/forecast")[-1]
    assert (asked["latitude"], asked["wind_speed_unit"]) == ("35.69", "mph")


async def test_a_quote(ann, outside):
    record = await fetch(ann, "quotes", "ibm")
    assert record["content"] == "Stock quote for IBM: share price 253.25 (+1.30%) on 2026-03-02."
    assert (record["data"]["previous_close"], record["source"]) == (250, "alpha_vantage")
    assert (await refusal(ann, "quotes", "NOPE"))["code"] == "NOT_FOUND"
    assert (await refusal(ann, "quotes", "a b"))["code"] == (await refusal(ann, "quotes"))["code"] == "BAD_USER_INPUT"


async def test_rss_and_atom_become_plain_text_newest_first(ann, outside):
    record = await fetch(ann, "news", "Post")
    assert record["content"].splitlines() == [
        "Latest news headlines from Harbour Post:",
        "- Café reopens",
        "- Ferry timetable changes: Boats & buses run later.",
    ]
    assert [(each["url"], each["published_at"]) for each in record["data"]["entries"]] == [
        (None, "2026-03-03T09:00:00Z"),
        ("https://post.example/ferry", "2026-03-02T08:00:00Z"),
    ]
    outside.replies["/rss"] = 200, b"\xef\xbb\xbf" + RSS.replace("\n", "\r\n").encode()
    assert (await fetch(ann, "news", "post"))["data"] == record["data"]
    outside.replies["/rss"] = 200, ATOM.encode("latin-1")
    atom = (await fetch(ann, "news", "post"))["data"]
    assert atom["title"] == "Zürich"
    assert atom["entries"] == [
        {"title": "1 < 2 <b>", "summary": "Grüezi", "url": f"{outside.url}/one", "published_at": "2026-03-03T09:00:00Z"}
    ]


async def test_one_bad_entry_does_not_cost_the_feed(ann, outside):
    outside.replies["/rss"] = 200, RSS.replace("https://post.example/ferry", "http://[ferry")
    assert [each["url"] for each in (await fetch(ann, "news", "post"))["data"]["entries"]] == [None, None]
    outside.replies["/rss"] = 200, RSS.replace("<p>Boats", "<![[ Boats")
    assert (await fetch(ann, "news", "post"))["refresh_error"] is None


async def test_a_rate_limit_says_how_long_to_wait(world, ann, outside):
    for path, status, body, seconds in [
        ("/v1/forecast", 429, {"reason": "Too many concurrent requests"}, 60),
        ("/v1/forecast", 429, {"reason": "Hourly API request limit exceeded."}, 3600),
        ("/v1/forecast", 429, {"reason": "Daily API request limit exceeded."}, 86400),
        ("/query", 200, {"Information": "Write to us for a higher API call volume."}, 60),
        ("/query", 200, {"Information": "Ask more sparingly (1 request per second), and 25 requests per day."}, 60),
        ("/query", 200, {"Information": LIMIT}, 3600),
    ]:
        outside.replies = {path: (status, body)}
        error = await refusal(ann, *(("quotes", "IBM") if path == "/query" else ("weather", "Paris")))
        assert error["retry_after"] == seconds, body
    (await stub_web(world)).serve("https://post.example/rss", status=429, retry_after="42")
    await ann.one(SET, key="news.feeds.mine", value="https://post.example/rss")
    assert (await refusal(ann, "news", "mine"))["retry_after"] == 42


FAULTS = [
    ("/v1/search", 200, {"generationtime_ms": 0.3}, "NOT_FOUND", "no place"),
    ("/v1/search", 400, {"error": True, "reason": "Parameter count must be 1 to 100."}, "UNAVAILABLE", "HTTP 400"),
    ("/v1/forecast", 429, {"error": True, "reason": "Minutely API request limit exceeded."}, "RATE_LIMITED", "limit"),
    ("/v1/forecast", 502, "<html>Bad gateway</html>", "UNAVAILABLE", "HTTP 502"),
    ("/v1/forecast", 200, {"current": {"temperature_2m": None}}, "UNAVAILABLE", "could not be read"),
    ("/v1/forecast", 200, "", "UNAVAILABLE", "could not be read"),
    ("/query", 200, {}, "NOT_FOUND", "no quote"),
    ("/query", 200, {"Error Message": "Invalid API call."}, "NOT_FOUND", "no quote"),
    ("/query", 200, {"Error Message": "the parameter apikey is invalid or missing."}, "UNAVAILABLE", "API key"),
    ("/query", 200, {"Information": LIMIT}, "RATE_LIMITED", "limiting"),
    ("/query", 200, {"Note": "Our standard API call frequency is 5 calls per minute."}, "RATE_LIMITED", "limiting"),
    ("/query", 200, {"Global Quote": {"05. price": "None"}}, "UNAVAILABLE", "could not be read"),
    ("/query", 503, API_KEY, "UNAVAILABLE", "HTTP 503"),
    ("/rss", 200, '<rss version="2.0"><channel><title>T</title></channel></rss>', "UNAVAILABLE", "no entries"),
    ("/rss", 200, "<html><body>Welcome</body></html>", "UNAVAILABLE", "RSS or Atom"),
    ("/rss", 200, RSS.replace("<rss", '<!DOCTYPE rss [\n<!ENTITY a "b">\n]><rss'), "UNAVAILABLE", "RSS or Atom"),
    ("/rss", 429, "", "RATE_LIMITED", "limiting"),
    ("/rss", 404, "", "BAD_USER_INPUT", "HTTP 404"),
]


async def test_each_empty_error_and_rate_limit_reply_is_explained_without_the_key(ann, outside, caplog, capfd):
    caplog.set_level(logging.DEBUG)
    for path, status, body, code, words in FAULTS:
        outside.replies = {path: (status, body)}
        wanted = {"/query": ("quotes", "IBM"), "/rss": ("news", "post")}.get(path, ("weather", "Paris"))
        error = await refusal(ann, *wanted)
        assert (error["code"], words in error["message"], API_KEY in str(error)) == (code, True, False), (body, error)
    assert API_KEY not in caplog.text + "".join(capfd.readouterr())


async def test_a_reply_is_never_taken_for_a_file_name_and_reading_it_has_an_end(ann, outside, tmp_path, monkeypatch):
    (tmp_path / "feed.xml").write_text(RSS)
    outside.replies["/rss"] = 200, str(tmp_path / "feed.xml")
    assert "RSS or Atom" in (await refusal(ann, "news", "post"))["message"]
    monkeypatch.setattr(news, "READING_SECONDS", 0.001)
    outside.replies = {}
    assert "RSS or Atom" in (await refusal(ann, "news", "post"))["message"]


async def test_a_failed_refresh_keeps_the_last_good_value_until_it_expires(world, ann, outside):
    async with connect(world, ann) as agent:
        good = await agent.use("fetch_volatile", namespace="quotes", key="IBM")
        outside.replies["/query"] = 200, {"Information": LIMIT}
        world.clock.advance(minutes=59)
        last = await agent.use("fetch_volatile", namespace="quotes", key="IBM")
        assert good.items() <= last.items() and "limiting" in last["refresh_error"] and last["warnings"]
        assert (await read(ann, "quotes", "IBM"))["refresh_error"] == last["refresh_error"]
        world.clock.advance(minutes=2)
        assert (await agent.error("fetch_volatile", namespace="quotes", key="IBM"))["error"] == "RATE_LIMITED"
        outside.replies = {}
        assert "refresh_error" not in await agent.use("fetch_volatile", namespace="quotes", key="IBM")


async def test_no_source_has_an_address_or_is_asked_until_the_operator_says_so(world, ann):
    web = await stub_web(world)
    for wanted in [("weather", "Paris"), ("quotes", "IBM")]:
        assert "no address yet" in (await refusal(ann, *wanted))["message"]
    assert "news.feeds.NAME" in (await refusal(ann, "news", "nos"))["message"]
    await remove_as_operator(world.services, None, "sources.enabled")
    assert "sources.enabled" in (await refusal(ann, "weather", "Paris"))["message"]
    assert web.requests == []


@pytest.mark.parametrize("name", ["post", "mine"])
async def test_a_users_own_feed_must_be_public(world, ann, outside, name):
    await set_as_operator(world.services, "ann", f"news.feeds.{name}", f"{outside.url}/rss")
    await ann.one(SET, key=f"news.feeds.{name}", value=f"{outside.url}/rss")
    assert (await refusal(ann, "news", name))["code"] == "FORBIDDEN"
    assert outside.requests == []


async def test_a_users_public_feed_is_read(world, ann):
    (await stub_web(world)).serve("https://post.example/rss", RSS.encode(), "application/rss+xml")
    await ann.one(SET, key="news.feeds.mine", value="https://post.example/rss?token=hush")
    assert "Café reopens" in (await fetch(ann, "news", "mine"))["content"]
