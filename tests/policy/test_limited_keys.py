"""What the generated test of the one rule cannot reach: records beside the rows, approvals, and the ways in."""

import json

import pytest

from remember.policy.limited_keys import OPEN
from remember.resolvers.access.keys import create_key
from remember.resolvers.commit.reminders import send_reminder
from remember.resolvers.subscriptions.memories import MemoryWatch
from remember.resolvers.subscriptions.notifications import NotificationWatch
from remember.stores import paths
from support.life import CONFIRM
from support.mcp import Person, all_tools, connect
from support.schema import GRAPHQL_SCHEMA

UPDATE = "mutation($id: ID!, $input: MemoryPatch!) { updateMemory(id: $id, input: $input) { version } }"
CREATE = "mutation($input: MemoryInput!) { createMemory(input: $input) { id tags trust } }"
NEW_KEY = "mutation($input: ApiKeyInput!) { createApiKey(input: $input) { key { excluded_tags min_trust } } }"
ADD_DOCUMENT = """mutation($text: String, $tags: [String!]) {
  addDocument(input: {text: $text, tags: $tags}) { added document { id passages { tags } } } }"""


@pytest.fixture
async def coder(world):
    return await world.user_with_key("ann", label="coder", allowed_tags=["work", "code"], excluded_tags=["health"])


def test_each_name_that_is_open_exists():
    roots = (GRAPHQL_SCHEMA.query_type, GRAPHQL_SCHEMA.mutation_type, GRAPHQL_SCHEMA.subscription_type)
    known = {*all_tools(), *(name for root in roots for name in root.fields)}
    assert {name for name in OPEN if not name.startswith("/")} <= known


@pytest.mark.parametrize(
    "request_",
    [
        'mutation { grantAccess(input: {accessor_user_id: "bob", trust_level: 1}) { version } }',
        "mutation { createApiKey(input: {}) { secret } }",
        'mutation { updatePreference(path: "privacy.default_trust_level", value: 0) { path } }',
        "mutation { updatePreferences(preferences: {location: {auto_capture: false}}) { path } }",
        'mutation { importMemories(text: "a note") { __typename } }',
        "mutation { purgeMemories(ids: []) { token } }",
        "{ apiKeys { id } }",
        "{ auditTrail { id } }",
        "{ volatileRecords { key } }",
    ],
)
async def test_it_is_refused_what_is_not_open_to_it(coder, request_):
    refusal = await coder.error(request_)
    assert (refusal["code"], refusal["message"][:20]) == ("FORBIDDEN", "A limited key cannot")


async def test_tools_and_routes_are_closed_too_and_a_session_keeps_the_limits(world, ann, coder):
    await ann.remember("My diagnosis", tags=["health"])
    async with connect(world, coder) as agent:
        assert (await agent.error("get_audit_trail"))["error"] == "FORBIDDEN"
    secret, _ = await create_key(world.services, "ann", excluded_tags=["health"])
    async with world.http() as http:
        session = (await http.post("/sign-in", json={"key": secret})).json()["secret"]
        http.headers["authorization"] = f"Bearer {session}"
        answer = await http.post("/v1/graphql", json={"query": "{ me { limited } Get { Memory { id } } }"})
        assert answer.json() == {"data": {"me": {"limited": True}, "Get": {"Memory": []}}}
        assert (await http.get("/v1/schema/Memory")).status_code == 200
        assert (await http.post("/volatile/store", json={})).status_code == 403


async def test_what_it_creates_gets_its_first_tag(coder):
    made = [await coder.one(CREATE, input={"content": "It builds", "tags": tags}) for tags in (["ci"], ["work"])]
    assert [each["tags"] for each in made] == [["ci", "work"], ["work"]]
    link = await coder.relate(*(each["id"] for each in made))
    assert await coder.one("query($id: ID!) { relationship(id: $id) { tags } }", id=link) == {"tags": ["work"]}
    assert (await coder.one(ADD_DOCUMENT, text="A manual"))["document"]["passages"] == [{"tags": ["work"]}]


async def test_it_is_warned_when_it_stores_what_it_cannot_find(world, ann):
    key = await world.user_with_key("ann", min_trust=0.7)
    answer = await key.ask(CREATE, input={"content": "At the default"})
    assert "will not find it" in answer["extensions"]["warnings"][0]
    await key.remember("At its own level", trust=0.7)
    assert (await key.contents(), len(await ann.contents())) == (["At its own level"], 2)


async def test_names_that_hidden_rows_have_taken_tell_it_nothing(ann, coder):
    hidden = await ann.remember("Biopsy on Monday", idempotency_key="one")
    own = await coder.remember("Biopsy on Monday", idempotency_key="one", on_duplicate="skip")
    assert own != hidden
    assert await coder.remember("Biopsy on Monday", idempotency_key="one") == own

    say = 'mutation { addMessages(conversation_id: "c", messages: [{role: "user", content: "Hi"}]) { turn_number } }'
    assert [(await each.one(say))[0]["turn_number"] for each in (ann, ann, coder, coder, ann)] == [1, 2, 1, 2, 3]

    secret = (await ann.one(ADD_DOCUMENT, text="The lab's report"))["document"]["id"]
    first, second = [await coder.one(ADD_DOCUMENT, text="The lab's report") for _ in "12"]
    assert (first["added"], second["added"]) == (True, False)
    assert await coder.one("{ documents { id } }") == [{"id": first["document"]["id"]}] != [{"id": secret}]
    assert await coder.one("query($id: ID!) { document(id: $id) { id } }", id=secret) is None
    assert (await coder.error("mutation($id: ID!) { deleteDocument(id: $id) { token } }", id=secret))[
        "code"
    ] == "NOT_FOUND"


async def test_a_memorys_past_ends_where_it_was_hidden(ann, coder):
    id = await ann.remember("Off work for chemotherapy", tags=["work", "health"])
    for patch in ({"content": "Off work"}, {"tags": ["work"]}, {"content": "Back in May"}):
        await ann.data(UPDATE, id=id, input=patch)
    seen = await coder.one("query($id: ID!) { memory(id: $id) { history { version changes { old_value } } } }", id=id)
    assert seen == {"history": [{"version": 4, "changes": [{"old_value": "Off work"}]}]}
    revert = "mutation($id: ID!, $version: Int!) { revertMemory(id: $id, version: $version) { content } }"
    assert "no version 1" in (await coder.error(revert, id=id, version=1))["message"]
    assert await coder.one(revert, id=id, version=3) == {"content": "Off work"}


async def test_logs_exports_and_checks_have_only_what_it_sees(world, ann, coder):
    due = {"remind_at": "2020-01-01T00:00:00Z", "trust": 0.2}
    await ann.prefer("notifications.memory_reminders", True)
    notices = NotificationWatch()
    changes = await MemoryWatch.start(coder.context(), None, None)
    seen = await ann.remember("Ship the parser by Friday", tags=["code"], **due)
    await ann.remember("Collect the insulin pens", tags=["health"], **due)
    await ann.data('mutation { storeVolatile(input: {namespace: "n", key: "k", content: "insulin"}) { key } }')
    for record in await world.services.records.children(paths.REMINDERS("ann")):
        await send_reminder(ann.context(), record)
    await ann.share("bob", 0.5)

    told = await coder.data("""{ notifications { message } actions { memory_ids } exportMemories { text }
      recall(query: "insulin pens") { content }
      checkDisclosure(accessor: "bob", draft: "Collect the insulin pens. Ship the parser by Friday.") {
        leaks { memory_id } }
      viewAs(accessor: "bob", trust_level: 1, query: "{ Get { Memory { id } } }") }""")
    assert told["notifications"] == [{"message": "Reminder: Ship the parser by Friday"}]
    assert told["actions"] == [{"memory_ids": [seen]}]
    assert [json.loads(line)["id"] for line in told["exportMemories"]["text"].splitlines()] == [seen]
    assert (told["recall"], told["checkDisclosure"]) == ([], {"leaks": [{"memory_id": seen}]})
    assert told["viewAs"] == {"data": {"Get": {"Memory": [{"id": seen}]}}}
    events = [await notices.event(coder.context(), id) for id in await notices.news(coder.context())]
    assert [each.details["memory_id"] for each in events if each] == [seen]
    assert await changes.news(coder.context()) == [seen]
    assert (
        await coder.one("mutation { markNotificationsRead }"),
        await ann.one("mutation { markNotificationsRead }"),
    ) == (1, 1)


async def test_to_show_a_limited_key_more_is_a_widening(world, ann, coder):
    id, agent = await ann.remember("My diagnosis", tags=["work", "health"]), world.user("ann", agent=True)
    held = (await agent.error(UPDATE, id=id, input={"tags": ["work"]}))["confirmation"]
    assert "the limited key 'coder' would get 1 more memory" in held["message"]
    assert (await coder.contents(), await coder.one("{ pendingConfirmations { token } }")) == ([], [])
    assert not (await coder.one("mutation($token: String!) { deny(token: $token) { success } }", token=held["token"]))[
        "success"
    ]
    assert (await ann.one(CONFIRM, token=held["token"]))["success"]
    assert await coder.contents() == ["My diagnosis"]


async def test_an_agents_new_memory_reaches_a_limited_key_only_as_the_default_trust_would(world):
    key = await world.user_with_key("ann", min_trust=0.7)
    answer = await world.user("ann", agent=True).ask(CREATE, input={"content": "A secret", "trust": 0.9})
    assert (answer["data"]["createMemory"]["trust"], len(answer["extensions"]["waiting"])) == (0.5, 1)
    assert await key.contents() == []


async def test_its_own_widening_waits_for_the_console_and_names_nobody(world, ann, bob, coder):
    id = await coder.remember("The roadmap", trust=0.1)
    await ann.share("bob", 0.5)
    refusal = await coder.error(UPDATE, id=id, input={"trust": 1})
    assert "bob" not in json.dumps([refusal, await coder.one("{ pendingConfirmations { message } }")])
    assert (await coder.error(CONFIRM, token=refusal["confirmation"]["token"]))["code"] == "FORBIDDEN"
    async with connect(world, coder, person := Person("yes")) as agent:
        assert not (await agent.use("update_memory", memory_id=id, trust=0.9))["success"]
    assert (person.asked, await bob.contents("ann")) == ([], [])

    assert (await ann.one(CONFIRM, token=refusal["confirmation"]["token"]))["success"]
    assert await bob.contents("ann") == ["The roadmap"]
    [entry] = (await ann.one("query($id: ID!) { memory(id: $id) { history { key_label approved_by } } }", id=id))[
        "history"
    ]
    assert entry == {"key_label": "coder", "approved_by": "ann"}


async def test_it_deletes_and_restores_what_it_sees(world, coder):
    id = await coder.remember("A stale note")
    async with connect(world, coder, Person("yes")) as agent:
        assert (await agent.use("delete_memory", memory_id=id))["success"]
        assert await coder.contents() == []
        assert (await agent.use("restore_memory", memory_id=id))["success"]
    assert await coder.contents() == ["A stale note"]


async def test_a_misspelt_exclusion_hides_more(ann):
    await ann.remember("My diagnosis", tags=["health"])
    answer = await ann.ask(NEW_KEY, input={"excluded_tags": ["#Health"]})
    assert answer["data"]["createApiKey"]["key"] == {"excluded_tags": ["#Health", "health"], "min_trust": None}
    assert "excluded too" in answer["extensions"]["warnings"][0]
    both = await ann.error(NEW_KEY, input={"excluded_tags": ["health"], "allowed_tags": ["health"]})
    assert "both allowed and excluded" in both["message"]


def test_the_command_makes_and_lists_one(cli):
    cli.invoke("key", "create", "--min-trust", "0.5", "--tag", "work", "--tag", "code", "--exclude-tag", "health")
    assert "trust from 0.5, tag work, tag code, not tag health" in cli.invoke("key", "list").stdout
