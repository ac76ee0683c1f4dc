"""Calls of Weaviate's REST routes, in order, each as its method, path and body."""

A, B, C, D = (f"00000000-0000-4000-8000-00000000000{digit}" for digit in "abcd")


def prop(name, *data_type, **more):
    return {"name": name, "dataType": list(data_type), **more}


def declare(name, *properties, **more):
    return "POST", "/schema", {"class": name, "vectorizer": "none", "properties": list(properties), **more}


def beacon(*parts):
    return {"beacon": "/".join(["weaviate://localhost", *parts])}


def post(id=None, name="Post", **more):
    return {"class": name} | ({"id": id} if id else {}) | more


def create(id=None, **properties):
    return "POST", "/objects", post(id, properties=properties)


def matching(where, **more):
    return "DELETE", "/batch/objects", {"match": {"class": "Post", "where": where}, **more}


def query(text):
    return "POST", "/graphql", {"query": text}


POST = declare(
    "Post",
    prop("title", "text"),
    prop("Old", "string"),
    prop("olds", "string[]", tokenization="field"),
    prop("unindexed", "text", indexInverted=False),
    prop("views", "int"),
    prop("rating", "number"),
    prop("draft", "boolean"),
    prop("at", "date"),
    prop("key", "uuid"),
    prop("sizes", "int[]"),
    prop("place", "geoCoordinates"),
    prop("picture", "blob"),
    prop("meta", "object", nestedProperties=[prop("n", "int"), prop("on", "date")]),
    prop("by", "Author"),
    prop("about", "Author", "Post"),
)
SCHEMA = [
    declare("author", prop("name", "text")),
    POST,
    ("GET", "/schema/Post", None),
    ("GET", "/schema/author", None),
    ("GET", "/schema/Nothing", None),
    declare("Post"),
    declare("POST"),
    declare("No-good"),
    declare("Bad", prop("id", "text")),
    declare("Bad", prop("a b", "text")),
    declare("Bad", prop("a", "text"), prop("A", "int")),
    declare("Bad", prop("a", "integer")),
    declare("Bad", prop("a", "Missing")),
    declare("Bad", prop("a")),
    declare("Bad", prop("a", "int", tokenization="word")),
    declare("Bad", prop("a", "int", indexSearchable=True)),
    declare("Bad", prop("a", "text", indexInverted=True, indexFilterable=True)),
    declare("Bad", prop("a", "object")),
    declare("Bad", vectorIndexConfig={"distance": "far"}),
    declare("Bad", vectorIndexType="tree"),
    declare("Bad", invertedIndexConfig={"bm25": {"k1": 1, "b": 2}}),
    declare("Bad", invertedIndexConfig={"stopwords": {"additions": ["x"], "removals": ["x"]}}),
    declare("Bad", multiTenancyConfig={"enabled": True}, shardingConfig={"desiredCount": 2}),
    declare("Half", invertedIndexConfig={"bm25": {"b": 0.5}, "stopwords": {"additions": ["x"]}}),
    ("DELETE", "/schema/Half", None),
    ("POST", "/schema/Author/properties", prop("Born", "date")),
    ("POST", "/schema/Author/properties", prop("born", "date")),
    ("POST", "/schema/Nothing/properties", prop("born", "date")),
    ("DELETE", "/schema/Nothing", None),
    ("GET", "/schema/Nothing/shards", None),
    ("GET", "/schema/Post/tenants", None),
    ("PUT", "/schema/Nothing", {"class": "Nothing"}),
    ("PUT", "/schema/Post", POST[2] | {"description": "New", "invertedIndexConfig": {"bm25": {"k1": 2, "b": 0.5}}}),
    ("PUT", "/schema/Post", POST[2] | {"vectorIndexConfig": {"distance": "dot"}}),
    ("PUT", "/schema/Post", POST[2] | {"properties": []}),
    ("PUT", "/schema/Post", POST[2] | {"invertedIndexConfig": {"indexNullState": True}}),
]
FULL = {
    "title": "First",
    "views": 3,
    "rating": 2,
    "draft": False,
    "at": "2024-05-01T10:00:00.500+02:00",
    "key": A.upper().replace("-", ""),
    "sizes": [],
    "place": {"latitude": 52.123456789, "longitude": 4},
    "picture": "aGk=",
    "meta": {"n": 1, "on": "2024-05-01T10:00:00.500+02:00"},
    "by": [beacon(A)],
    "old": None,
}
OBJECTS = [
    ("POST", "/objects", post(A, "Author", properties={"name": "Ann"})),
    ("POST", "/objects", post(B, properties=FULL, vector=[1, 2])),
    ("GET", f"/objects/Post/{B}", None),
    ("GET", f"/objects/post/{B.upper()}?include=vector", None),
    ("GET", f"/objects/{B}", None),
    ("HEAD", f"/objects/Post/{B}", None),
    ("HEAD", f"/objects/{B}", None),
    ("HEAD", f"/objects/Author/{B}", None),
    ("GET", f"/objects/Post/{C}", None),
    ("GET", f"/objects/Nothing/{B}", None),
    ("GET", "/objects/Post/12", None),
    ("GET", f"/objects/Post/{B}?include=everything", None),
    ("GET", f"/objects/Post/{B}?consistency_level=QUORUM", None),
    ("GET", f"/objects/Post/{B}?consistency_level=SOME", None),
    create(B),
    create("12"),
    create(unknown=1),
    create(title=1),
    create(title=["a"]),
    create(views=1.5),
    create(views="1"),
    create(views=True),
    create(rating="1"),
    create(draft=1),
    create(at="2024-05-01"),
    create(key="x"),
    create(sizes=1),
    create(sizes=[1, None]),
    create(place={"latitude": 1}),
    create(picture="not base64"),
    create(meta={"other": 1}),
    create(by=[beacon("Author", D)]),
    create(by=[beacon("Post", B)]),
    create(by=beacon("Author", A)),
    create(by=[{"beacon": "x"}]),
    ("POST", "/objects", post(name="Nothing")),
    ("POST", "/objects", {}),
    ("POST", "/objects", post(vector=[1, 2, 3])),
    ("POST", "/objects/validate", post(C, properties={"views": 1})),
    ("POST", "/objects/validate", post(C, properties={"views": "x"})),
    create(C, Title="Second", views=2.0, about=[beacon("Post", B), beacon(A)]),
    ("GET", f"/objects/Post/{C}?include=vector", None),
    ("PATCH", f"/objects/Post/{B}", post(properties={"views": 4, "rating": None, "by": [beacon("Author", A)]})),
    ("GET", f"/objects/Post/{B}?include=vector", None),
    ("PATCH", f"/objects/Post/{D}", post(properties={"views": 4})),
    ("PATCH", f"/objects/Post/{B}", post(properties={"views": "x"})),
    ("PUT", f"/objects/Post/{B}", post(B, properties={"title": "Replaced"})),
    ("GET", f"/objects/Post/{B}?include=vector", None),
    ("PUT", f"/objects/Post/{D}", post(D)),
    ("PUT", f"/objects/Post/{B}", post(C)),
    ("PUT", f"/objects/Post/{B}", post()),
    ("GET", "/objects?class=Post", None),
    ("GET", "/objects?class=Post&sort=title&order=desc&limit=1", None),
    ("GET", f"/objects?class=Post&after={B}&limit=5", None),
    ("GET", "/objects?class=Post&offset=1", None),
    ("GET", "/objects?class=Post&limit=0", None),
    ("GET", "/objects?class=Post&limit=10001", None),
    ("GET", "/objects?class=Post&sort=nothing", None),
    ("GET", f"/objects?class=Post&after={B}&offset=1", None),
    ("GET", f"/objects?after={B}", None),
    ("GET", "/objects?class=Nothing", None),
    ("GET", "/objects?class=Post&limit=x", None),
]
REFERENCES = [
    ("POST", f"/objects/Post/{B}/references/by", beacon("Author", A)),
    ("POST", f"/objects/Post/{B}/references/by", beacon(A)),
    ("POST", f"/objects/Post/{B}/references/by", beacon("Author", D)),
    ("POST", f"/objects/Post/{D}/references/by", beacon("Author", A)),
    ("POST", f"/objects/Post/{B}/references/title", beacon("Author", A)),
    ("POST", f"/objects/Post/{B}/references/by", {"beacon": "x"}),
    ("GET", f"/objects/Post/{B}", None),
    ("DELETE", f"/objects/Post/{B}/references/by", beacon("Author", A)),
    ("DELETE", f"/objects/Post/{B}/references/by", beacon("Author", D)),
    ("GET", f"/objects/Post/{B}", None),
    ("PUT", f"/objects/Post/{B}/references/about", [beacon("Author", A), beacon("Post", C)]),
    ("POST", f"/objects/{B}/references/by", beacon("Author", A)),
    ("GET", f"/objects/Post/{B}", None),
    (
        "POST",
        "/batch/references",
        [
            {"from": f"weaviate://localhost/Post/{C}/by", "to": f"weaviate://localhost/Author/{A}"},
            {"from": f"weaviate://localhost/Post/{C}/by", "to": f"weaviate://localhost/{D}"},
            {"from": f"weaviate://localhost/Post/{C}/by", "to": "x"},
            {"from": "x", "to": f"weaviate://localhost/Author/{A}"},
        ],
    ),
    ("POST", "/batch/references", [{"from": f"weaviate://localhost/Post/{D}/by", "to": f"weaviate://localhost/{A}"}]),
    ("GET", f"/objects/Post/{C}", None),
    ("DELETE", f"/objects/Author/{A}", None),
    ("DELETE", f"/objects/Author/{A}", None),
    ("DELETE", f"/objects/{A}", None),
    ("DELETE", f"/objects/Nothing/{A}", None),
    ("GET", f"/objects/Post/{C}", None),
    query("{ Get { Post { by { ... on Author { name } } about { __typename } } } }"),
    ("POST", "/objects", post(A, "Author", properties={"name": "Again"})),
    query("{ Get { Post { by { ... on Author { name } } } } }"),
]
BATCHES = [
    (
        "POST",
        "/batch/objects",
        {
            "objects": [
                post(D, properties={"title": "Batched", "by": [beacon("Author", C)]}, vector=[0, 0]),
                post(A, properties={"views": "x"}),
                post(A, "Nothing"),
                post(C, properties={"title": "Upserted", "views": 1}),
                post(C, properties={"title": "Upserted twice"}),
            ]
        },
    ),
    ("POST", "/batch/objects", {"objects": [post(A, vector=[1, 2, 3])]}),
    ("POST", "/batch/objects", {"objects": []}),
    ("GET", "/objects?class=Post&sort=title&limit=1&order=desc", None),
    matching({"path": ["title"], "operator": "Equal", "valueText": "upserted"}, dryRun=True, output="verbose"),
    matching({"path": ["title"], "operator": "ContainsAny", "valueTextArray": ["upserted"]}, output="verbose"),
    matching({"path": ["id"], "operator": "Equal", "valueText": D}),
    matching({"path": ["nothing"], "operator": "Equal", "valueText": "x"}),
    matching({"path": ["views"], "operator": "Equal", "valueInt": "x"}),
    matching(None),
    matching({"path": ["id"], "operator": "Equal", "valueText": D}, output="loud"),
    ("GET", f"/objects/Post/{C}", None),
]
TENANTS = [
    declare("Note", prop("text", "text"), multiTenancyConfig={"enabled": True}),
    ("POST", "/schema/Note/tenants", [{"name": "t1"}, {"name": "t2", "activityStatus": "INACTIVE"}]),
    ("POST", "/schema/Note/tenants", [{"name": "t2"}]),
    ("POST", "/schema/Note/tenants", [{"name": ""}]),
    ("POST", "/schema/Note/tenants", [{"name": "t3", "activityStatus": "WARM"}]),
    ("POST", "/schema/Post/tenants", [{"name": "t1"}]),
    ("GET", "/schema/Note/tenants/t2", None),
    ("GET", "/schema/Note/tenants/t9", None),
    ("HEAD", "/schema/Note/tenants/t1", None),
    ("HEAD", "/schema/Note/tenants/t9", None),
    ("GET", "/schema/Note/shards?tenant=t1", None),
    ("POST", "/objects", post(A, "Note", tenant="t1")),
    ("POST", "/objects", post(A, "Note", tenant="t2")),
    ("POST", "/objects", post(A, "Note", tenant="t9")),
    ("POST", "/objects", post(A, "Note")),
    ("POST", "/batch/objects", {"objects": [post(B, "Note", tenant=name) for name in ("t1", "t9", "")]}),
    ("GET", f"/objects/Note/{A}?tenant=t1", None),
    ("GET", f"/objects/Note/{A}?tenant=t2", None),
    ("GET", f"/objects/Note/{A}?tenant=t9", None),
    ("GET", f"/objects/Note/{A}", None),
    ("GET", "/objects?class=Note", None),
    ("GET", "/objects?tenant=t1", None),
    query('{ Get { Note(tenant: "t2") { text } } }'),
    query('{ Get { Note(tenant: "t9") { text } } }'),
    query("{ Aggregate { Note { meta { count } } } }"),
    ("PUT", "/schema/Note/tenants", [{"name": "t2", "activityStatus": "ACTIVE"}]),
    ("PUT", "/schema/Note/tenants", [{"name": "t9", "activityStatus": "HOT"}]),
    ("PUT", "/schema/Note/tenants", [{"name": "t2"}]),
    query('{ Get { Note(tenant: "t2") { text } } }'),
    ("DELETE", "/schema/Note/tenants", ["t1", "t2", "t9"]),
    ("POST", "/schema/Note/tenants", [{"name": "t1"}]),
    ("GET", "/schema/Note/tenants", None),
    ("GET", "/objects?class=Note&tenant=t1", None),
    declare("Auto", multiTenancyConfig={"enabled": True, "autoTenantCreation": True, "autoTenantActivation": True}),
    ("POST", "/objects", post(A, "Auto", tenant="t1")),
    ("PUT", "/schema/Auto/tenants", [{"name": "t1", "activityStatus": "COLD"}]),
    query('{ Aggregate { Auto(tenant: "t1") { meta { count } } } }'),
    ("GET", "/schema/Auto/tenants", None),
    ("DELETE", "/schema/Author", None),
    query("{ Get { Post { title } } }"),
    ("DELETE", "/schema/Post", None),
    declare("Post", prop("title", "int")),
    ("GET", "/objects?class=Post", None),
]
STEPS = [*SCHEMA, *OBJECTS, *REFERENCES, *BATCHES, *TENANTS]
