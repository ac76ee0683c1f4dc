"""Weaviate or Firestore goes away under load: nothing is lost, nothing leaks, and Remember needs no restart."""

import random
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from support.firestore import new_project
from support.ledger import Ledger
from support.processes import Client, Refusal, Server, eventually
from support.relay import relaying
from support.trials import CREATE, CREATE_MANY, keys_for, report, sized

pytestmark = pytest.mark.timeout(sized(600, 3600))

DEADLINE = sized(2, 3)
SHARING = 'mutation { updatePreference(path: "privacy.allow_cross_user_access", value: true) { new_value } }'
GRANT = 'mutation { grantAccess(input: {accessor_user_id: "guest", trust_level: 0.5}) { trust_level } }'
SHARED = '{ Get { Memory(tenant: "host") { content } } }'


def succeeds(request):
    try:
        request()
    except Refusal as refusal:
        if refusal.code != "UNAVAILABLE":
            raise
        return False
    return True


class Load:
    """Users who write, and a guest who may see one of two memories."""

    def __init__(self, cli, server):
        self.server = server
        self.keys = keys_for(cli, ["host", "guest"])
        self.ledgers = [Ledger(*each) for each in keys_for(cli, [f"user{n}" for n in range(sized(2, 6))]).items()]
        self.readings = Counter()
        self.share()

    def share(self):
        client, key = Client(self.server.port), self.keys["host"]
        for query in (SHARING, GRANT):
            eventually(lambda query=query: succeeds(lambda: client.one(key, query)))
        inputs = [
            {"content": text, "trust": trust, "idempotency_key": text} for text, trust in (("open", 1), ("secret", 0.1))
        ]
        eventually(lambda: succeeds(lambda: client.one(key, CREATE_MANY, inputs=inputs)))

    def look(self, client):
        assert client.one(self.keys["guest"], SHARED)["Memory"] == [{"content": "open"}]

    def until_all_have_written(self):
        before = [(each, each.tally["acknowledged"]) for each in self.ledgers]
        return eventually(lambda: all(each.tally["acknowledged"] > count + 1 for each, count in before))

    @contextmanager
    def running(self):
        over = threading.Event()

        def repeat(step):
            client = Client(self.server.port)
            while not over.wait(0.05):
                step(client)

        def read(client):
            self.readings["guest answered" if succeeds(lambda: self.look(client)) else "guest refused"] += 1

        with ThreadPoolExecutor(len(self.ledgers) + 1) as threads:
            running = [threads.submit(repeat, step) for step in (read, *(each.step for each in self.ledgers))]
            try:
                self.until_all_have_written()
                yield
            finally:
                over.set()
                for each in running:
                    each.result()

    def verify(self):
        for ledger in self.ledgers:
            client = Client(self.server.port)
            eventually(lambda ledger=ledger, client=client: ledger.step(client))  # Settles a write that was left open.
            eventually(lambda ledger=ledger, client=client: succeeds(lambda: ledger.verify(client)))
        eventually(lambda: succeeds(lambda: self.look(Client(self.server.port))))
        return sum((each.tally for each in self.ledgers), self.readings)


@pytest.fixture
def on_weaviate(cli, weaviate):
    weaviate.wipe()
    cli.env |= {"REMEMBER_WEAVIATE_URL": weaviate.url, "REMEMBER_WEAVIATE_GRPC_URL": weaviate.grpc_url}
    cli.env["REMEMBER_DEADLINE_SECONDS"] = str(DEADLINE)


@pytest.fixture
def on_firestore(cli, firestore):
    cli.env |= firestore.environment | {"REMEMBER_FIRESTORE_PROJECT": new_project()}
    cli.env["REMEMBER_DEADLINE_SECONDS"] = str(DEADLINE)


def test_weaviate_is_killed(cli, weaviate, on_weaviate):
    seconds = []
    with Server(cli) as server:
        load = Load(cli, server)
        with load.running():
            for _ in range(sized(1, 10)):
                weaviate.stop()
                try:
                    assert not server.is_ready()
                finally:
                    weaviate.start()
                seconds.append(round(load.until_all_have_written(), 1))
        report("Weaviate killed", **{"seconds to recover": seconds}, **load.verify())


@pytest.mark.parametrize("index", ["embedded", *sized([], ["weaviate"])])
def test_firestore_is_cut_off_and_comes_back_with_its_data(cli, request, firestore, on_firestore, index):
    """The emulator forgets its data when it is killed, so what is killed here is a relay in front of it."""
    if index == "weaviate":
        request.getfixturevalue("on_weaviate")
    chance, seconds = random.Random(0), []
    with relaying(firestore.port) as relay:
        cli.env["FIRESTORE_EMULATOR_HOST"] = f"127.0.0.1:{relay.port}"
        with Server(cli) as server:
            load = Load(cli, server)
            with load.running():
                for number in range(sized(2, 40)):
                    time.sleep(chance.uniform(0, 0.1))
                    relay.stop()
                    try:
                        # After a short cut a commit is sent again, and after a long one its request has given up.
                        assert number % 2 or not server.is_ready()
                    finally:
                        relay.start()
                    seconds.append(load.until_all_have_written())
            report(f"Firestore cut off, {index} index", **{"most seconds": round(max(seconds), 1)}, **load.verify())


@pytest.mark.parametrize("index", ["weaviate", *sized([], ["embedded"])])
def test_firestore_is_paused_and_then_killed(cli, request, firestore, on_firestore, index):
    if index == "weaviate":
        request.getfixturevalue("on_weaviate")
    seconds = []
    with Server(cli) as server:
        load = Load(cli, server)
        with load.running():
            for _ in range(sized(1, 5)):
                with firestore.paused():
                    assert not server.is_ready()
                    time.sleep(sized(0, DEADLINE))
                seconds.append(round(load.until_all_have_written(), 1))
        report(f"Firestore paused, {index} index", **{"seconds to recover": seconds}, **load.verify())

        # The emulator comes back empty, so all that can be asked is that access fails closed and the server goes on.
        client = Client(server.port)
        firestore.stop()
        try:
            assert not succeeds(lambda: load.look(client))
        finally:
            firestore.start()
        report("Firestore killed", **{"seconds to recover": round(eventually(server.is_ready), 1)})
        keys = keys_for(cli, ["host", "guest"])
        with pytest.raises(Refusal, match="FORBIDDEN"):
            eventually(lambda: succeeds(lambda: client.one(keys["guest"], SHARED)))
        eventually(lambda: succeeds(lambda: client.one(keys["host"], CREATE, input={"content": "afterwards"})))
