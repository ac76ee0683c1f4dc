"""Asks Weaviate's Python client 3 the questions of test_weaviate_clients.py, and prints the answers."""

import json
import sys

import weaviate
from weaviate.gql.get import HybridFusion

url, key, tea, vector = sys.argv[1:]


def refuse_other_hosts(event, arguments):
    if event == "socket.getaddrinfo" and arguments[0] != "127.0.0.1":
        sys.exit(f"The client tried to reach {arguments[0]}.")


sys.addaudithook(refuse_other_hosts)
client = weaviate.Client(url, auth_client_secret=weaviate.AuthApiKey(key))


def get():
    return client.query.get("Memory", ["title"]).with_tenant("ann")


def count():
    return client.query.aggregate("Memory").with_tenant("ann")


drinks = {"path": ["tags"], "operator": "ContainsAny", "valueTextArray": ["hot", "cold"]}
early = {"path": "created_at", "operator": "LessThan", "valueDate": "2025-01-03T00:00:00Z"}
by_title = {"path": ["title"], "order": "asc"}
toward_tea = {"force": 0.1, "objects": [{"id": tea}]}
questions = {
    "where": get().with_where({"operator": "And", "operands": [drinks, early]}).with_sort(by_title),
    "sort": get().with_sort({"path": ["weight"], "order": "desc"}).with_limit(2).with_offset(1),
    "after": get().with_after(tea).with_limit(1),
    "bm25": get().with_bm25('the "lemon"', ["content^2"]).with_autocut(1),
    "hybrid": get().with_hybrid("black coffee", alpha=0.5, fusion_type=HybridFusion.RANKED).with_limit(1),
    "nearText": get().with_near_text({"concepts": ["bicycle"], "moveTo": toward_tea}).with_limit(1),
    "nearVector": get().with_near_vector({"vector": json.loads(vector), "certainty": 0.99}),
    "nearObject": get().with_near_object({"id": tea}).with_limit(1),
    "count": count().with_near_text({"concepts": ["tea"]}).with_object_limit(2).with_meta_count(),
    "groups": count().with_group_by_filter(["type"]).with_fields("groupedBy { value } weight { maximum }"),
    "forbidden": get().with_tenant("nobody"),
}
print(json.dumps({name: question.do() for name, question in questions.items()}))
