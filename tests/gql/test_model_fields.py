"""`generate` and `rerank`."""

import pytest
from starlette.responses import Response

from remember.resolvers.classes.declaring import declare
from remember.stores.embedders.reranker import LocalReranker
from remember.stores.reranker import Reranker
from support.chat_model import scripted_chat
from support.spaces import DELETE, confirmed, team, write

GENERATE = """query($single: SingleResultInput, $grouped: GroupedResultInput) {
  Get { Memory(tenant: "ann", sort: {path: ["created_at"]}) {
    _additional { generate(singleResult: $single, groupedResult: $grouped) { singleResult groupedResult error } }
  } }
}"""
RERANK = '{ Get { Memory(tenant: "ann" %s) { content _additional { rerank(property: "%s" %s) { score } } } } }'


class ByLength(Reranker):
    async def scores(self, query, texts):
        self.sent = query, texts
        return [float(len(text)) for text in texts]


@pytest.fixture(autouse=True)
async def shared(ann):
    await ann.remember("Tea {title}", title="Drink", trust=1, location={"address": {"city": "Oslo"}})
    await ann.remember("A secret tea", trust=0.1)
    await ann.remember("Tea with lemon", trust=1)
    await ann.share("bob", 0.5)


@pytest.fixture
async def chat(world):
    async def echo(request):
        return request["messages"][0]["content"]

    async with scripted_chat(world) as chat:
        chat.reply = echo
        yield chat


async def generated(user, **given):
    return [row["_additional"]["generate"] for row in (await user.one(GENERATE, **given))["Memory"]]


async def test_the_model_is_sent_only_what_the_caller_may_see(bob, chat):
    first, second = await generated(bob, single={"prompt": "Say: {content}"}, grouped={"task": "Sum up"})
    assert (first["singleResult"], second["singleResult"]) == ("Say: Tea {title}", "Say: Tea with lemon")
    assert (
        first["groupedResult"] == 'Sum up\n\n[{"content":"Tea {title}","title":"Drink"},{"content":"Tea with lemon"}]'
    )
    assert second["groupedResult"] is None
    for given in ({"single": {"prompt": "{city}"}}, {"grouped": {"task": "Where?", "properties": ["city"]}}):
        assert (await bob.error(GENERATE, **given))["code"] == "FORBIDDEN"
    assert "no property 'hint'" in (await bob.error(GENERATE, single={"prompt": "{hint}"}))["message"]
    assert len(chat.requests) == 3


async def test_a_failing_model_keeps_the_rows_and_calls_are_limited(world, ann, bob, chat):
    world.limit(max_model_calls=2)
    chat.reply = Response("", 500)
    assert (await ann.error(GENERATE, single={"prompt": "Hi"}))["limit"] == "max_model_calls"
    assert ["answered 500" in each["error"] for each in await generated(bob, single={"prompt": "Hi"})] == [True, True]
    assert (await bob.error(GENERATE, grouped={"task": "Hi"}))["code"] == "RATE_LIMITED"


async def test_each_says_which_setting_it_needs(ann):
    assert "REMEMBER_LLM_URL" in (await ann.error(GENERATE, single={"prompt": "Hi"}))["message"]
    assert "REMEMBER_RERANK_MODEL" in (await ann.error(RERANK % ("", "content", 'query: "tea"')))["message"]


async def test_rerank_orders_the_visible_rows_by_the_searchs_own_words(world, bob):
    world.services.reranker = reranker = ByLength()
    rows = (await bob.one(RERANK % ('bm25: {query: "tea"}', "content", "")))["Memory"]
    assert [(row["content"], row["_additional"]["rerank"]) for row in rows] == [
        ("Tea with lemon", [{"score": 14}]),
        ("Tea {title}", [{"score": 11}]),
    ]
    assert (reranker.sent[0], len(reranker.sent[1])) == ("tea", 2)
    assert (await bob.error(RERANK % ("", "city", 'query: "tea"')))["code"] == "FORBIDDEN"


async def test_a_real_cross_encoder_puts_the_answer_first(world, ann):
    world.services.reranker = LocalReranker("cross-encoder/ms-marco-MiniLM-L6-v2")
    answer = await ann.ask(RERANK % ("", "content", 'query: "a drink with citrus fruit"'))
    if "could not be loaded" in str(answer.get("errors")):
        pytest.skip("NO RERANKING MODEL: Hugging Face could not be reached")
    assert answer["data"]["Get"]["Memory"][0]["content"] == "Tea with lemon"


async def test_a_limited_key_and_a_member_send_only_their_rows(world, ann, bob, chat):
    space = await team(ann, bob="reader")
    await write(ann, space, "Tea for the team", trust=1)
    await write(ann, space, "A secret of the team", trust=0.1)
    await confirmed(ann, DELETE, space=space, id=await write(ann, space, "A secret in the trash", trust=1))
    world.services.reranker = reranker = ByLength()
    keys = {user: await world.user_with_key(user, min_trust=0.5) for user in ("ann", "bob")}
    both = 'generate(groupedResult: {task: "All"}) { groupedResult } rerank(property: "content", query: "x") { score }'
    for caller, tenant, secrets in ((keys["ann"], "ann", 0), (keys["bob"], space, 0), (bob, space, 1)):
        await caller.data(f'{{ Get {{ Memory(tenant: "{tenant}") {{ _additional {{ {both} }} }} }} }}')
        for sent in (str(chat.requests[-1]["messages"]), str(reranker.sent)):
            assert ("Tea" in sent, sent.count("secret")) == (True, secrets)


async def test_a_grantee_sends_no_place_blob_or_reference_of_an_object(world, ann, bob, chat):
    types = {"title": "text", "notes": "text[]", "place": "geoCoordinates", "scan": "blob", "see": "Post"}
    properties = [{"name": name, "dataType": [type]} for name, type in types.items()]
    await declare((await world.backend()).context(), {"class": "Post", "properties": properties})
    values = {"title": "Tea", "notes": ["Hot"], "place": {"latitude": 59, "longitude": 10}, "scan": "c2VjcmV0"}
    async with world.http(ann) as http:
        (await http.post("/v1/objects", json={"class": "Post", "properties": values})).raise_for_status()
    await ann.share("bob", 0.5, allowed_classes=["Post"])
    query = GENERATE.replace("Memory", "Post").replace(', sort: {path: ["created_at"]}', "")
    [row] = (await bob.one(query, grouped={"task": "All"}))["Post"]
    assert row["_additional"]["generate"]["groupedResult"] == 'All\n\n[{"title":"Tea","notes":["Hot"]}]'
    codes = [(await bob.error(query, single={"prompt": f"{{{name}}}"}))["code"] for name in ("place", "scan", "see")]
    assert codes == ["FORBIDDEN", "BAD_USER_INPUT", "BAD_USER_INPUT"]
