"""The files that production Firestore needs. The emulator asks for no index, so the source is read instead."""

import json
import re
from typing import get_args

import httpx

from remember.stores import paths
from remember.stores.firestore.documents import SHARD, TIMES
from remember.stores.records import Findable
from support.firestore import new_project
from support.world import ROOT

SOURCE = ("gql", "resolvers", "server", "stores")
INDEX = {"order": "ASCENDING", "queryScope": "COLLECTION_GROUP"}


FOUND_BY = {(kind.name, field) for kind in paths.KINDS for field in kind.found_by}


def test_every_field_that_records_are_found_by_has_its_index():
    overrides = json.loads((ROOT / "firestore.indexes.json").read_text())["fieldOverrides"]
    assert {(each["collectionGroup"], each["fieldPath"]) for each in overrides if INDEX in each["indexes"]} == FOUND_BY
    assert {field for _, field in FOUND_BY} == set(get_args(Findable))


def test_every_time_has_an_index_that_begins_with_the_shard():
    indexes = json.loads((ROOT / "firestore.indexes.json").read_text())["indexes"]
    found = {(each["collectionGroup"], *(field["fieldPath"] for field in each["fields"])) for each in indexes}
    assert found == {(kind, SHARD, TIMES[field]) for kind, field in FOUND_BY if field in TIMES}
    assert {(each["queryScope"], field["order"]) for each in indexes for field in each["fields"]} == {
        ("COLLECTION_GROUP", "ASCENDING")
    }


def test_every_find_is_in_the_table_of_paths():
    source = "".join(file.read_text() for folder in SOURCE for file in ROOT.glob(f"{folder}/**/*.py"))
    calls = re.findall(r'records\.find\(\s*([^,]+),\s*"(\w+)"', source)
    named = {(eval(kind), field) for kind, field in calls if kind != "kind.name"}  # The sweep reads the table itself.
    assert len(named) > 3
    assert named <= FOUND_BY


def test_the_rules_let_in_the_server_alone(firestore):
    project = new_project()
    document = f"/v1/projects/{project}/databases/(default)/documents/user_preferences/ann"
    rules = {"rules": {"files": [{"content": (ROOT / "firestore.rules").read_text()}]}}
    with httpx.Client(base_url=f"http://{firestore.host}", trust_env=False, timeout=60) as client:
        client.put(f"/emulator/v1/projects/{project}:securityRules", json=rules).raise_for_status()
        assert client.patch(document, json={}, headers={"Authorization": "Bearer owner"}).status_code == 200
        assert client.get(document).status_code == 403
        assert client.patch(document, json={}).status_code == 403
