import asyncio
import json

import pytest
from babel import localedata

from remember.model.preference_paths import definitions
from support.life import CONFIRM, read
from support.world import ROOT

SET = """mutation($path: String!, $value: JSON!, $reason: String) {
    updatePreference(path: $path, value: $value, reason: $reason, conversation_id: "c1") {
        path old_value new_value message } }"""
SET_MANY = "mutation($all: JSON!) { updatePreferences(preferences: $all) { path new_value } }"
DEFAULTS = {
    "templates": {
        "auto_suggest": True,
        "suggestion_threshold": 0.6,
        "max_suggestions": 3,
        "show_preview": True,
        "remember_choice": True,
        "suppressed_categories": [],
        "suppressed_templates": [],
        "always_suggest": [],
    },
    "search": {
        "default_limit": 10,
        "include_low_trust": False,
        "weight_by_access": True,
        "weight_by_recency": True,
        "default_alpha": 0.7,
    },
    "location": {"auto_capture": True, "precision": "approximate", "share_with_memories": True},
    "privacy": {
        "default_trust_level": 0.5,
        "allow_cross_user_access": False,
        "auto_approve_requests": False,
        "audit_logging": True,
        "enforcement_mode": "query",
        "purge_trash_after_days": 0,
    },
    "notifications": {
        "trust_violations": True,
        "access_requests": True,
        "memory_reminders": False,
        "relationship_suggestions": True,
    },
    "display": {
        "date_format": "MM/DD/YYYY",
        "time_format": "12h",
        "timezone": "America/Los_Angeles",
        "language": "en",
        "currency": "USD",
    },
}
ALL = "{ preferences { " + " ".join(f"{name} {{ {' '.join(each)} }}" for name, each in DEFAULTS.items()) + " } }"
HISTORY = "{ preferenceHistory { user_id path old_value new_value reason changed_via conversation_id } }"
GERMAN = {
    "language": "de",
    "timezone": "Europe/Berlin",
    "date_format": "DD.MM.YYYY",
    "time_format": "24h",
    "currency": "EUR",
}


async def test_a_new_user_has_the_defaults(ann):
    assert await ann.one(ALL) == DEFAULTS


@pytest.mark.parametrize(
    ("path", "value"),
    [
        ("templates.auto_suggest", False),
        ("templates.suppressed_categories", ["work"]),
        ("privacy.default_trust_level", 0.2),
        ("search.default_limit", 20),
        ("search.default_alpha", 0),
    ],
)
async def test_a_change_touches_one_preference_of_one_user_and_is_recorded(world, ann, bob, path, value):
    category, name = path.split(".")
    values = {"path": path, "old_value": DEFAULTS[category][name], "new_value": value}
    assert (await ann.one(SET, path=path, value=value, reason="asked")).items() >= values.items()
    assert await ann.one(ALL) == DEFAULTS | {category: DEFAULTS[category] | {name: value}}
    about = {"user_id": "ann", "reason": "asked", "changed_via": "api", "conversation_id": "c1"}
    assert await ann.one(HISTORY) == [values | about]
    assert len(await world.services.records.children(("user_preferences", "ann", "change_history"))) == 1
    assert (await bob.one(ALL), await bob.one(HISTORY)) == (DEFAULTS, [])


@pytest.mark.parametrize(
    ("path", "value", "words"),
    [
        ("search.default_limt", 5, "Did you mean search.default_limit?"),
        ("timezone", "UTC", "Did you mean display.timezone?"),
        ("search", 5, "search.default_alpha"),
        ("nothing.here", 5, "templates.auto_suggest"),
        ("user_id", "bob", "no preference"),
        ("search.default_limit", 0, "from 1 to 100"),
        ("search.default_limit", "20", "integer"),
        ("search.default_alpha", True, "number"),
        ("templates.auto_suggest", "no", "boolean"),
        ("templates.always_suggest", "recipe", "list"),
        ("location.precision", "rough", "'exact', 'approximate', 'city' or 'none'"),
        ("display.timezone", "Mars/Olympus", "IANA"),
        ("display.timezone", "../x", "IANA"),
        ("display.timezone", "localtime", "IANA"),
        ("display.timezone", "right/UTC", "IANA"),
        ("display.date_format", "%d", "DD.MM.YYYY"),
    ],
)
async def test_a_bad_path_or_value_is_refused_with_the_fix(ann, path, value, words):
    error = await ann.error(SET, path=path, value=value)
    assert error["code"] == "BAD_USER_INPUT"
    assert words in error["message"]
    assert (await ann.one(ALL), await ann.one(HISTORY)) == (DEFAULTS, [])


async def test_several_change_together_or_not_at_all(ann):
    await ann.error(SET_MANY, all={"search": {"default_limit": 5, "default_alpha": 2}})
    await ann.error(SET_MANY, all={"search": {}})
    assert await ann.one(ALL) == DEFAULTS
    await ann.data(SET_MANY, all={"search": {"default_limit": 5}, "location.precision": "city"})
    assert [each["new_value"] for each in await ann.one(HISTORY)] == ["city", 5]
    assert await ann.one('{ preferenceHistory(path: "search.default_limit") { message } }') == [
        {"message": "search.default_limit changed from 10 to 5."}
    ]
    await ann.data(SET_MANY, all={"search": {"default_limit": None}, "location": {"precision": None}})
    assert await ann.one(ALL) == DEFAULTS


async def test_what_was_read_can_be_sent_back_and_records_no_change(ann):
    await ann.data(SET_MANY, all=await ann.one(ALL) | {"user_id": "bob", "created_at": None})
    assert await ann.one(HISTORY) == []
    assert await ann.one("{ preferences { user_id } }") == {"user_id": "ann"}


async def test_changes_at_one_moment_are_all_kept(ann):
    await asyncio.gather(*(ann.prefer(f"display.{name}", value) for name, value in GERMAN.items()))
    assert (await ann.one(ALL))["display"] == GERMAN
    assert len(await ann.one(HISTORY)) == len(GERMAN)


async def test_a_change_that_waits_for_the_person_enters_the_history_with_their_yes(world, ann):
    await ann.share("bob", 1)
    await ann.remember("shared")
    await ann.prefer("privacy.allow_cross_user_access", False)
    waiting = await world.user("ann", agent=True).error(SET, path="privacy.allow_cross_user_access", value=True)
    assert len(await ann.one(HISTORY)) == 2
    await ann.data(CONFIRM, token=waiting["confirmation"]["token"])
    assert [each["new_value"] for each in await ann.one(HISTORY)] == [True, False, True]


async def test_the_schema_describes_every_preference_truly(ann):
    schema = await ann.one("{ preferenceSchema { path type default minimum maximum options description } }")
    assert {each["path"]: each["default"] for each in schema} == {
        f"{category}.{name}": value for category, values in DEFAULTS.items() for name, value in values.items()
    }
    for each in schema:
        assert each["description"]
        for value in [each["default"], *(each["options"] or ())]:
            await ann.prefer(each["path"], value)
    limit = definitions()["search.default_limit"]
    assert (limit.type, limit.minimum, limit.maximum) == ("integer", 1, 100)


def test_the_manual_has_every_preference_and_its_default():
    page = (ROOT / "docs/preferences.md").read_text()
    rows = [f"| `{each.path}` | `{json.dumps(each.default)}` |" for each in definitions().values()]
    assert [row for row in rows if row not in page] == []


@pytest.mark.parametrize("level", [0, 0.2, 0.8])
async def test_the_default_trust_goes_to_new_memories_that_name_none(ann, level):
    earlier = await ann.remember("earlier")
    await ann.prefer("privacy.default_trust_level", level)
    ids = [earlier, await ann.remember("later"), await ann.remember("named", trust=0.3)]
    assert [(await read(ann, id, "trust"))["trust"] for id in ids] == [0.5, level, 0.3]


async def shown_time(user, time="2025-03-01T02:05:00Z"):
    id = "00000000-0000-4000-8000-000000000001"
    await user.load({"id": id, "content": "x", "created_at": time})
    return (await read(user, id, "created_at_display"))["created_at_display"]


@pytest.mark.parametrize(
    ("name", "value", "shown"),
    [
        ("language", "en", "Fri 02/28/2025 6:05 PM"),
        ("language", "nl", "vr 02/28/2025 6:05 p.m."),
        ("language", "fr_ZZ", "ven. 02/28/2025 6:05 PM"),
        ("language", "qqq", "Fri 02/28/2025 6:05 PM"),
        ("date_format", "D.M.YYYY", "Fri 28.2.2025 6:05 PM"),
        ("time_format", "24h", "Fri 02/28/2025 18:05"),
        ("timezone", "Asia/Kolkata", "Sat 03/01/2025 7:35 AM"),
        ("timezone", "asia/kolkata ", "Sat 03/01/2025 7:35 AM"),
    ],
)
async def test_each_display_preference_shows_in_a_time(ann, name, value, shown):
    await ann.prefer(f"display.{name}", value)
    assert await shown_time(ann) == shown


async def test_the_languages_that_callers_name_do_not_pile_up(world, ann):
    for number in range(100, 140):
        await shown_time(world.user("ann", client_context={"locale": {"language": f"de-{number}"}}))
    assert localedata.exists.cache_info().currsize < 10


async def test_a_time_at_the_edge_of_the_calendar_is_shown_in_utc(ann):
    assert await shown_time(ann, "0001-01-01T00:00:00Z") == "0001-01-01T00:00:00Z"


async def test_the_requests_locale_fills_in_what_is_not_set(world):
    ann = world.user("ann", client_context={"locale": GERMAN | {"currency": "EUR", "country": "DE"}})
    assert await shown_time(ann) == "Sa. 01.03.2025 03:05"
    assert await read(ann, await ann.remember("x"), "context { timezone }") == {
        "context": {"timezone": "Europe/Berlin"}
    }
    await ann.prefer("display.time_format", "12h")
    assert (await ann.one(ALL))["display"] == GERMAN | {"time_format": "12h"}


async def test_a_bad_part_of_a_locale_is_dropped_alone(world):
    answer = await world.user("ann", client_context={"locale": '{"full_locale": "es-MX", "timezone": "Nowhere"}'}).ask(
        ALL
    )
    assert answer["data"]["preferences"]["display"] == DEFAULTS["display"] | {"language": "es-MX"}
    assert ["timezone" in warning for warning in answer["extensions"]["warnings"]] == [True]
