"""The files that production Firestore needs. The emulator asks for no index, so the source is read instead."""

import ast
import importlib
import json
from typing import get_args

import httpx
import pytest

from remember.stores.records import Findable
from support.firestore import new_project
from support.world import ROOT

INDEX = {"order": "ASCENDING", "queryScope": "COLLECTION_GROUP"}


def calls_of_find():
    """Each call with more arguments than `str.find` takes, as its place and the values of its first two."""
    for file in sorted(
        file for folder in ("gql", "resolvers", "server", "stores") for file in ROOT.glob(f"{folder}/**/*.py")
    ):
        for node in ast.walk(ast.parse(file.read_text())):
            is_find = isinstance(node, ast.Call) and getattr(node.func, "attr", None) == "find"
            if is_find and len(node.args) + len(node.keywords) >= 4:
                place = f"{file.relative_to(ROOT)}:{node.lineno}"
                module = importlib.import_module(".".join(["remember", *file.relative_to(ROOT).with_suffix("").parts]))
                try:
                    collection, field = (eval(ast.unparse(each), vars(module)) for each in node.args[:2])
                except (NameError, ValueError):
                    pytest.fail(f"{place}: give `find` its collection and field by position, as constants")
                yield place, collection, field


def test_every_find_has_its_index():
    overrides = json.loads((ROOT / "firestore.indexes.json").read_text())["fieldOverrides"]
    indexed = {(each["collectionGroup"], each["fieldPath"]) for each in overrides if INDEX in each["indexes"]}
    missing = [
        f"{place}: {json.dumps({'collectionGroup': collection, 'fieldPath': field, 'indexes': [INDEX]})}"
        for place, collection, field in calls_of_find()
        if (collection, field) not in indexed
    ]
    assert not missing, "\n".join(["Add to fieldOverrides in firestore.indexes.json:", *missing])


def test_findable_names_the_fields_that_are_found_by_and_no_other():
    assert {field for _, _, field in calls_of_find()} == set(get_args(Findable))


def test_the_rules_let_in_the_server_alone(firestore):
    project = new_project()
    document = f"/v1/projects/{project}/databases/(default)/documents/user_preferences/ann"
    rules = {"rules": {"files": [{"content": (ROOT / "firestore.rules").read_text()}]}}
    with httpx.Client(base_url=f"http://{firestore.host}", trust_env=False, timeout=60) as client:
        client.put(f"/emulator/v1/projects/{project}:securityRules", json=rules).raise_for_status()
        assert client.patch(document, json={}, headers={"Authorization": "Bearer owner"}).status_code == 200
        assert client.get(document).status_code == 403
        assert client.patch(document, json={}).status_code == 403
