import json
from datetime import timedelta
from urllib.parse import quote

import pytest

from remember.model.errors import BadInput
from remember.model.times import format_time, utc_now
from remember.resolvers.access.location import here, latest_location
from support.life import CREATE, LOCATION, REVERT, change, read

COARSE = {"city": "São Paulo", "state": "SP", "country": "BR"}
ADDRESS = COARSE | {"formatted": "12 Rua Augusta, 01305-000", "street": "12 Rua Augusta", "postal_code": "01305-000"}
GPS = {"latitude": -23.551234, "longitude": -46.648765, "accuracy": 5, "altitude": 761.25}
PLACE = {"gps": GPS, "address": ADDRESS, "source": "gps", "confidence": 1, "is_approximate": False}
ROUGH = {"address": COARSE, "source": "gps", "confidence": 1, "is_approximate": True}
STORED = {
    "exact": PLACE,
    "approximate": ROUGH | {"gps": {"latitude": -23.551, "longitude": -46.649, "accuracy": 100}},
    "city": ROUGH,
    "none": None,
}
FINE = ["Augusta", "01305-000", "23.551234", "46.648765", "761.25"]
NEVER_STORED = {"exact": [], "approximate": FINE, "city": [*FINE, "-23.55"], "none": [*FINE, "-23.55", "Paulo"]}
EVERY_COPY = {"location": PLACE, "context": {"environment": {"location": PLACE, "device": "phone"}}}


def without_nulls(value):
    if not isinstance(value, dict):
        return value
    return {name: without_nulls(each) for name, each in value.items() if each is not None}


def taken(**ago):
    return {**PLACE, "gps": GPS | {"timestamp": format_time(utc_now() - timedelta(**ago))}}


async def place_of(user, id):
    return without_nulls((await read(user, id, LOCATION))["location"])


async def all_records(world):
    return str([record.data async for record in world.services.records.walk()])


@pytest.mark.parametrize("precision", STORED)
async def test_precision_applies_to_every_copy_before_it_is_stored(world, ann, precision):
    await ann.prefer("location.precision", precision)
    captured = await world.user("ann", client_context={"location": PLACE}).remember("captured")
    given, updated = await ann.remember("given", **EVERY_COPY), await ann.remember("updated")
    await change(ann, updated, **EVERY_COPY)
    assert [await place_of(ann, id) for id in (captured, given, updated)] == [STORED[precision]] * 3
    for id in (given, updated):
        environment = (await read(ann, id, f"context {{ environment {{ device {LOCATION} }} }}"))["context"]
        assert without_nulls(environment["environment"]) == without_nulls(
            {"device": "phone", "location": STORED[precision]}
        )
    stored = await all_records(world) + str(await ann.one("{ Get { Memory { city coordinates { latitude } } } }"))
    assert [part for part in NEVER_STORED[precision] if part in stored] == []


async def test_an_import_keeps_its_place_but_history_makes_no_finer_copy(world, ann):
    id = "00000000-0000-4000-8000-000000000001"
    await ann.prefer("location.precision", "city")
    await ann.load({"id": id, "content": "imported", **EVERY_COPY})
    await change(ann, id, context={"notes": "a note"})
    assert await place_of(ann, id) == PLACE
    assert "Augusta" in str(await read(ann, id, f"context {{ environment {{ {LOCATION} }} }}"))
    await change(ann, id, location=None)
    assert "Augusta" not in await all_records(world)
    await ann.data(REVERT, id=id, version=2)
    assert await place_of(ann, id) == ROUGH


async def test_a_revert_obeys_todays_precision(ann):
    await ann.prefer("location.precision", "exact")
    id = await ann.remember("x", location=PLACE)
    await change(ann, id, location=None)
    await ann.prefer("location.precision", "city")
    await ann.data(REVERT, id=id, version=1)
    assert await place_of(ann, id) == ROUGH


async def test_a_caller_is_told_when_a_place_that_they_gave_is_cut(ann):
    answer = await ann.ask(CREATE, input={"content": "x", "location": {"address": {"street": "12 Rua Augusta"}}})
    assert "precision `approximate`" in answer["extensions"]["warnings"][0]
    assert await place_of(ann, answer["data"]["createMemory"]["id"]) is None
    assert "extensions" not in await ann.ask(CREATE, input={"content": "x", "location": {"address": COARSE}})


async def test_the_two_switches_and_an_explicit_null(world):
    ann = world.user("ann", client_context={"location": PLACE})
    assert await place_of(ann, await ann.remember("not here", location=None)) is None
    assert (await place_of(ann, await ann.remember("x", location={"address": {"city": "Rio"}})))["address"] == {
        "city": "Rio"
    }
    await ann.prefer("location.auto_capture", False)
    assert await place_of(ann, await ann.remember("not captured")) is None
    assert await place_of(ann, await ann.remember("given", location=PLACE)) == STORED["approximate"]
    await ann.prefer("location.auto_capture", True)
    await ann.prefer("location.share_with_memories", False)
    assert await place_of(ann, await ann.remember("not captured")) is None
    assert await place_of(ann, await ann.remember("not kept", location=PLACE)) is None


async def test_a_time_zone_is_not_captured_when_no_place_may_be(world):
    ann = world.user("ann", client_context={"locale": {"timezone": "America/Sao_Paulo"}})
    await ann.prefer("location.precision", "none")
    assert await read(ann, await ann.remember("x"), "context { timezone }") == {"context": None}


async def test_an_edit_does_not_move_a_memory(world, ann):
    id = await ann.remember("made nowhere")
    await change(world.user("ann", client_context={"location": PLACE}), id, content="edited somewhere")
    assert await place_of(ann, id) is None


async def test_an_ip_location_keeps_its_own_poor_accuracy(world):
    rough = {"gps": {"latitude": 0, "longitude": 0, "accuracy": 25000}, "source": "ip", "confidence": 0.5}
    ann = world.user("ann", client_context={"location": rough | {"is_approximate": True}})
    assert await place_of(ann, await ann.remember("x")) == rough | {"is_approximate": True}


@pytest.mark.parametrize(
    ("sent", "words"),
    [
        ("{not json", "not a JSON object"),
        ("[1, 2]", "not a JSON object"),
        ({"gps": {"latitude": 91, "longitude": 0}}, "gps.latitude"),
        ({"gps": {"latitude": 0, "longitude": -180.5}}, "gps.longitude"),
        ({"gps": {"latitude": float("nan"), "longitude": 0}}, "gps.latitude"),
        ({"gps": GPS | {"timestamp": "yesterday"}}, "ISO 8601"),
        ({"gps": GPS | {"timestamp": 1e30}}, "ignored"),
        ({"gps": "here"}, "gps"),
        (GPS, "neither `gps` nor `address`"),
        (taken(minutes=61), "over an hour"),
        (taken(days=-1), "over an hour"),
    ],
)
async def test_an_invalid_or_stale_position_is_dropped_with_a_warning_and_the_memory_kept(world, sent, words):
    ann = world.user("ann", client_context={"location": sent})
    answer = await ann.ask(CREATE, input={"content": "kept"})
    assert [words in warning for warning in answer["extensions"]["warnings"]] == [True]
    assert await place_of(ann, answer["data"]["createMemory"]["id"]) is None
    with pytest.raises(BadInput, match="X-User-Location"):
        here(ann.context())


async def test_a_position_as_platforms_really_send_it(world, ann):
    await ann.prefer("location.precision", "exact")
    moment = utc_now().replace(microsecond=0) - timedelta(minutes=59)
    gps = {"lat": 37.7749, "lng": -122.4194, "altitude": None, "heading": 9, "timestamp": moment.timestamp() * 1000}
    id = await world.user("ann", client_context={"location": {"gps": gps, "address": "San Francisco, CA"}}).remember(
        "x"
    )
    assert await place_of(ann, id) == {
        "gps": {"latitude": 37.7749, "longitude": -122.4194, "timestamp": format_time(moment)},
        "address": {"formatted": "San Francisco, CA"},
    }


async def test_place_and_locale_come_by_header_or_cookie(world, ann):
    place, locale = json.dumps(taken(minutes=1), ensure_ascii=False), json.dumps({"timezone": "America/Sao_Paulo"})
    query = 'mutation { createMemory(input: {content: "x"}) { city context { timezone } } }'
    async with world.http(ann) as client:
        for headers in (
            {"X-User-Location": place.encode(), "X-User-Locale": locale},
            {"Cookie": f"user_location={quote(place)}; user_locale={quote(locale)}"},
            {"Cookie": f"user_location={place}; user_locale={locale}".encode()},
        ):
            made = (await client.post("/graphql", json={"query": query}, headers=headers)).json()
            assert made == {
                "data": {"createMemory": {"city": "São Paulo", "context": {"timezone": "America/Sao_Paulo"}}}
            }


async def test_near_here_reaches_across_the_antimeridian(world, ann):
    for name, longitude in (("east", 179.99), ("west", -179.99), ("far", 179.0)):
        await ann.remember(name, location={"gps": {"latitude": -16.8, "longitude": longitude}})
    traveller = world.user("ann", client_context={"location": {"gps": {"latitude": -16.8, "longitude": 179.999}}})
    query = """{ searchMemories(query: "east west far", filters: {near_here: true, radius_meters: 5000}) {
        hits { memory { content } } } }"""
    assert sorted(hit["memory"]["content"] for hit in (await traveller.one(query))["hits"]) == ["east", "west"]
    assert (await ann.error(query))["code"] == "BAD_USER_INPUT"
    point = here(traveller.context())
    circle = (
        f"{{geoCoordinates: {{latitude: {point.latitude}, longitude: {point.longitude}}}, distance: {{max: 5000}}}}"
    )
    where = f'{{path: ["coordinates"], operator: WithinGeoRange, valueGeoRange: {circle}}}'
    found = await ann.one(f"{{ Get {{ Memory(where: {where}) {{ content }} }} }}")
    assert sorted(row["content"] for row in found["Memory"]) == ["east", "west"]


async def test_the_latest_location_is_the_requests_or_the_newest_memorys_as_precise_as_preferred(world, ann, bob):
    await ann.remember("older", location={"address": {"city": "Rio"}})
    await ann.remember("newer", location={"gps": GPS})
    await ann.remember("nowhere")
    assert (await latest_location(ann.context())).gps.latitude == -23.551
    assert await latest_location(bob.context()) is None
    travelling = world.user("ann", client_context={"location": PLACE})
    await ann.prefer("location.precision", "city")
    assert (await latest_location(travelling.context())).to_json() == ROUGH
    await ann.prefer("location.precision", "none")
    assert await latest_location(travelling.context()) is None
