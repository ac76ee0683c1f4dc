"""The LangGraph store, held equal to LangGraph's own."""

import asyncio
from random import Random

import pytest
from langchain_core.language_models.fake_chat_models import ParrotFakeChatModel
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.runtime import Runtime
from langgraph.store.base import GetOp, PutOp
from langgraph.store.memory import InMemoryStore

from remember import BadInput, Remember
from remember.client.langgraph import RememberStore
from remember.stores.embedders.none import NoEmbedder
from support.toy_model import DIMENSIONS, toy_vector

LABELS = ["a", "ab", "A", " a", "ü/x"]
KEYS = ["k", "K", "", "a.b", "k" * 5000]
WORDS = ["tea", "coffee", "window", "seat", "rain", "garden", "train", "bread"]
ODD = ["red", "Red", " red", "", 0, 1, 1.0, 2.5, True, False, None, ["red"], ["red", 1], [], {}, {"in": "red"}]


class Operations(Random):
    def namespace(self, least=1):
        return tuple(self.choices(LABELS[: self.choice([2, 5])], k=self.randint(least, 2)))

    def words(self):
        return " ".join(self.sample(WORDS, 3))

    def filter(self):
        tests = {
            "odd": self.choice([self.choice(ODD), {self.choice(["$eq", "$ne"]): self.choice(ODD)}]),
            "n": self.choice([self.randint(0, 3), {self.choice(["$gt", "$gte", "$lt", "$lte"]): self.randint(0, 3)}]),
            "deep": {"n": self.choice([2, {"$lt": 2.5}])},
        }
        return dict(self.sample(sorted(tests.items()), self.choice([0, 1, 1, 2])))

    def put(self, number):
        """No two texts are alike, so no two scores tie."""
        value = {"text": f"{self.words()} {number}", "n": self.randint(0, 3), "deep": {"n": self.randint(1, 3)}}
        return PutOp(self.namespace(), self.choice(KEYS), value | {"odd": self.choice(ODD)})


def plain(item):
    """To Python 1 equals True, and to their text it does not."""
    return item and (item.namespace, item.key, repr(item.value))


@pytest.mark.parametrize(("client", "fields"), [("local", ["$"]), ("remote", ["text"])])
def test_it_answers_as_the_in_memory_store_does(request, name, client, fields, monkeypatch):
    monkeypatch.setattr("remember.client.langgraph.searching.FIRST_PAGE_WITH_A_FILTER", 2)
    index = {"dims": DIMENSIONS, "embed": lambda texts: [toy_vector(each).tolist() for each in texts], "fields": fields}
    theirs, ours = InMemoryStore(index=index), RememberStore(request.getfixturevalue(client).user(name), fields=fields)
    make, found = Operations(client), 0

    def both(method, *arguments, **options):
        return [getattr(store, method)(*arguments, **options) for store in (ours, theirs)]

    for number in range(25):
        place, page = (make.namespace(), make.choice(KEYS)), {"limit": make.randint(1, 4), "offset": make.randint(0, 1)}
        put = make.put(number)
        reads = both("batch", [put, GetOp(put.namespace, put.key), make.put(-number - 0.5), GetOp(*place)])
        assert list(map(plain, reads[0])) == list(map(plain, reads[1]))
        if number % 3 == 0:
            both("delete", *make.choice([place, put[:2]]))

        prefix, filter = make.namespace(0), make.filter()
        got, expected = both("search", prefix, query=make.words(), filter=filter, **page)
        assert list(map(plain, got)) == list(map(plain, expected)), filter
        assert [each.score for each in got] == pytest.approx([each.score for each in expected], abs=1e-5)
        # Theirs groups by namespace, so the order is compared within each.
        got, expected = both("search", prefix, filter=filter, limit=1000)
        assert sorted(map(plain, got), key=lambda it: it[0]) == sorted(map(plain, expected), key=lambda it: it[0])
        assert ours.search(prefix, filter=filter, **page) == got[page["offset"] :][: page["limit"]]
        found += bool(got)

        for emptied in [namespace for namespace, items in theirs._data.items() if not items]:
            del theirs._data[emptied]  # It also lists a namespace that was only read.
        ends = {end: tuple(make.choices([*LABELS[:2], "*"], k=make.randint(0, 2))) for end in ("prefix", "suffix")}
        got, expected = both("list_namespaces", **ends, max_depth=make.choice([None, 1]), **page)
        assert got == expected
    assert found > 8


def test_what_is_not_indexed_comes_last_with_no_score(local, name):
    store = RememberStore(local.user(name))
    store.put(("notes",), "hidden", {"text": "tea"}, index=False)
    store.put(("notes",), "titled", {"title": "tea", "text": "rain"}, index=["title"])
    found = [(each.key, each.score) for each in store.search(("notes",), query="tea")]
    assert found == [("titled", pytest.approx(1, abs=1e-5)), ("hidden", None)]
    assert store.search(("notes",), filter={"title": {"$gt": "s"}})[0].key == "titled"


async def test_writers_who_race_make_one_item_also_after_a_deletion(remote, name):
    store = RememberStore(remote.user(name).aio)
    for _ in range(2):
        await asyncio.gather(*(store.aput(("notes",), "it", {"n": number}) for number in range(4)))
        assert len(await store.asearch(("notes",))) == 1
        await store.adelete(("notes",), "it")
    assert await store.alist_namespaces() == []


def test_with_no_model_it_searches_by_keywords(tmp_path, monkeypatch):
    monkeypatch.setattr("remember.server.wiring.open_embedder", lambda *_, **__: NoEmbedder())
    monkeypatch.setenv("REMEMBER_DATA_DIR", str(tmp_path))
    with Remember() as memory:
        store = RememberStore(memory)
        for text in ("green tea", "rye bread"):
            store.put(("notes",), text, {"text": text})
        assert [each.key for each in store.search((), query="tea")] == ["green tea"]


def test_a_graph_keeps_each_users_items_among_their_own_memories(remote, name):
    def chat(state: MessagesState, runtime: Runtime[dict]):
        namespace, said = ("memories", runtime.context["user"]), state["messages"][-1].content
        known = [each.value["text"] for each in runtime.store.search(namespace, query=said)]
        runtime.store.put(namespace, said, {"text": said})
        return {"messages": [ParrotFakeChatModel().invoke(f"Known: {known}")]}

    store = RememberStore(remote, user_at=1, fields=["text"])
    graph = StateGraph(MessagesState, dict).add_node(chat).add_edge(START, "chat").compile(store=store)
    turns = [(name, "I like tea"), (f"bob {name}", "What do I like?"), (name, "What do I like?")]
    replies = [graph.invoke({"messages": [said]}, context={"user": user})["messages"][-1] for user, said in turns]
    assert [each.content for each in replies] == ["Known: []", "Known: []", "Known: ['I like tea']"]
    assert remote.user(name).search("tea")[0].memory.content == "I like tea"
    with pytest.raises(BadInput, match="position 1"):
        store.search(("memories",))
