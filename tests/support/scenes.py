"""What must be stored before a field or a tool can succeed, and the arguments that then differ from the usual ones.

A scene is named for its fields and tools in snake case. It gives values by argument name, at any depth, and None for an
argument to leave out. `id` stands for whichever argument names the thing.
"""

from remember.model.preferences import Preferences
from support import life, volatile
from support.spaces import invite, publish, team
from support.transfer import EXPORT

DEFAULTS = Preferences.model_construct(user_id="ann").model_dump(exclude={"user_id"}, warnings=False)
PREFERENCES = [
    (group, name, value)
    for group, values in DEFAULTS.items()
    if isinstance(values, dict)
    for name, value in values.items()
]
QUESTIONS = ["notes tagged work from last March", "my last 3 events in Oslo", "how many recipes since 2 weeks ago"]
WAYS_TO_SEARCH = ("nearText", "nearVector", "nearObject", "hybrid", "bm25", "sort", "groupBy", "objectLimit", "autocut")
ACCESS = 'mutation($id: ID!) { accessMemory(id: $id, tenant: "ann") { __typename } }'
SCENES = {}


def before(*names):
    def register(scene):
        SCENES.update(dict.fromkeys(names, scene))
        return scene

    return register


async def done(user, field, selection):
    return (await user.one(f"mutation {{ {field} {{ {selection} }} }}"))[selection]


@before("update_memory", "revert_memory", "delete_memory", "get_history", "memory", "access_memory")
async def edited_memory(world, ann, make):
    await life.change(ann, id := await ann.remember("Tea"), title="Green")
    return {"id": id, "expected_version": 2, "clear": ["hint"]}


@before("restore_memory")
async def deleted_memory(world, ann, make):
    await life.delete(ann, id := await ann.remember("Tea"))
    return {"id": id}


@before("update_memories", "delete_memories", "purge_memories")
async def several_memories(world, ann, make):
    return {"ids": [await ann.remember("Tea")], "remove_tags": ["coffee"]}


@before("restore_memories")
async def several_deleted_memories(world, ann, make):
    return {"ids": [(await deleted_memory(world, ann, make))["id"]]}


@before("confirm", "deny")
async def token(world, ann, make):
    return {"token": (await ann.one(life.DELETE, id=await ann.remember("Tea")))["token"]}


@before("update_relationship", "delete_relationship", "relationship")
async def relationship(world, ann, make):
    return {"id": await ann.relate(*make.ids[:2])}


@before("restore_relationship")
async def deleted_relationship(world, ann, make):
    return {"id": await done(ann, f'deleteRelationship(id: "{await ann.relate(*make.ids[:2])}")', "id")}


@before("add_document")
async def one_source(world, ann, make):
    sources = {"text": f"# Care\n{make.new_id()}", "base64": "VGVh", "url": "https://example.test/care.md"}
    return dict.fromkeys(sources) | dict([make.choice(list(sources.items()))])


@before("delete_document", "document")
async def document(world, ann, make):
    added = await ann.one(f'mutation {{ addDocument(input: {{text: "{make.new_id()}"}}) {{ document {{ id }} }} }}')
    return added["document"]


@before("restore_document")
async def deleted_document(world, ann, make):
    id = (await document(world, ann, make))["id"]
    await ann.data(life.CONFIRM, token=await done(ann, f'deleteDocument(id: "{id}")', "token"))
    return {"id": id}


@before("create_template")
async def new_template(world, ann, make):
    return {"template_name": f"Tool {make.new_id()}", "version": "1.0.0"}


@before("update_template", "delete_template")
async def template(world, ann, make):
    shape = f'{{template_name: "Tool {make.new_id()}", fields: [{{name: "maker"}}]}}'
    own = {"id": await done(ann, f"createTemplate(input: {shape})", "id"), "remove_fields": ["maker"]}
    own |= {"version": "3.0.0", "template_name": f"Kit {make.new_id()}"}
    return own | make.choice([{"fields": None}, {"add_fields": None, "remove_fields": None}])


@before("template", "validate_memory", "dismiss_template_suggestion")
async def plant(world, ann, make):
    version = (await ann.one('{ template(id: "Plant") { template_version } }'))["template_version"]
    return {"id": "Plant", "content": {"species": "Fern"}, "version": version}


@before("grant_access", "update_grant", "revoke_access", "note_trust")
async def grantee(world, ann, make):
    await ann.share(name := make.new_id(), 0.25)
    return {"accessor_user_id": name, "expected_version": 1}


@before("reset_block")
async def blocked_grantee(world, ann, make):
    await ann.share(name := make.new_id(), 0.5)
    id = await ann.remember("A secret", trust=0.1)
    for _ in range(3):
        await world.user(name).data(ACCESS, id=id)
    return {"accessor_user_id": name, "id": id}


@before("request_access")
async def other_owner(world, ann, make):
    await world.user(name := make.new_id()).prefer("privacy.allow_cross_user_access", True)
    return {"owner": name, "owner_user_id": name}


@before("deny_access_request")
async def asker(world, ann, make):
    await done(world.user(name := make.new_id()), 'requestAccess(owner_user_id: "ann")', "success")
    return {"accessor_user_id": name}


@before("revoke_api_key")
async def api_key(world, ann, make):
    return (await ann.one('mutation { createApiKey(input: {label: "Phone"}) { key { id } } }'))["key"]


@before("update_preference", "update_preferences", "set_preference", "preference_history", "get_preferences")
async def preference(world, ann, make):
    group, name, value = make.choice([each for each in PREFERENCES if each[0] != "privacy"])
    paths = dict.fromkeys(("path", "preference_path"), f"{group}.{name}")
    return paths | {"value": value, "preferences": {group: {name: value}}, "category": group}


@before("setting", "update_setting")
async def setting(world, ann, make):
    own = make.choice([{"key": "weather.units", "value": "metric"}, {"key": "my.drink", "value": {"tea": [1.5]}}])
    await ann.data(volatile.SET, **own)
    return own


@before("remove_setting")
async def setting_with_a_default(world, ann, make):
    await ann.data(volatile.SET, key="weather.units", value="metric")
    return {"key": "weather.units"}


@before("store_volatile", "get_volatile", "volatile_record", "volatile_records", "delete_volatile")
async def volatile_record(world, ann, make):
    await volatile.store(ann, "tea")
    return {"namespace": "notes", "key": "tea"}


@before("fetch_volatile", "schedule_task", "remove_task")
async def feed(world, ann, make):
    await ann.data(volatile.SET, key="news.feeds.post", value="https://example.test/rss")
    await volatile.schedule(ann, "post", namespace="news")
    return {"namespace": "news", "key": "post"}


@before("import_memories")
async def file(world, ann, make):
    text, name = make.choice([('{"content": "Tea"}', "a.jsonl"), ("text,created_at\nTea,01/02/2025", "a.csv")])
    return {"text": text, "base64": None, "date_column": None, "file_name": name, "format": name[2:]}


@before("extractions")
async def one_state(world, ann, make):
    return {"state": "waiting"}


@before("export_memories")
async def export_cursor(world, ann, make):
    return {"after": (await ann.one(EXPORT, limit=1))["next"]}


def cursor_of(field, kind):
    async def cursor(world, ann, make):
        page = await ann.one(f'{{ {field}(first: 1, sort: {{path: "type"}}) {{ pageInfo {{ endCursor }} }} }}')
        return {"after": page["pageInfo"]["endCursor"], "sort": [{"path": ["type"]}], "where": make.where(kind)}

    return cursor


SCENES |= {"memories": cursor_of("memories", "Memory"), "relationships": cursor_of("relationships", "Relationship")}


@before("find_similar")
async def one_example(world, ann, make):
    return {make.choice(["text", "memory_id"]): None}


@before("query_memories", "query_memory")
async def question(world, ann, make):
    return {"query": make.choice(QUESTIONS), "graphql": None}


@before("explain", "view_as")
async def inner_query(world, ann, make):
    text = "query Few($limit: Int) { Get { Memory(limit: $limit) { id } } }"
    return {"query": text, "graphql": text, "variables": {"limit": 2}, "operation_name": "Few", "terms": None}


@before("query_memory by graphql")
async def query_in_place_of_a_question(world, ann, make):
    return await inner_query(world, ann, make) | dict.fromkeys(("query", "filters", "owner"))


def search_of(root, kind):
    async def search(world, ann, make):
        if kind == "Relationship":
            make = type(make)(make.random(), world, [await ann.relate(*make.ids[:2])])
        ways = [make.near(), make.near()] + [make.hybrid(kind)] * (root != "explore")
        if root == "get":
            grouped = {"groupBy": {"path": ["type"], "groups": 3, "objectsPerGroup": 2}}
            ways += [{"bm25": make.keywords(kind, "searchOperator"), "autocut": 1}, {"sort": make.sort(kind)}]
            ways += [make.near() | grouped]
        own = {"objectLimit": 5, "groupBy": ["type"]} if root == "aggregate" else {}
        return dict.fromkeys(WAYS_TO_SEARCH) | make.choice(ways) | own | {"where": make.where(kind)}

    return search


SCENES |= {
    f"{root} {kind.lower()}": search_of(root, kind)
    for root in ("get", "aggregate")
    for kind in ("Memory", "Relationship")
} | {"explore": search_of("explore", "Memory")}


@before("invite_to_space", "remove_from_space", "delete_space", "publish_memory", "retract_memory", "manage_space")
async def space(world, ann, make):
    space_id, id = await team(ann, bob="reader"), await ann.remember("Tea")
    await publish(ann, id, space_id)
    return {"space_id": space_id, "space": space_id, "user_id": "bob", "id": id}


@before("join_space", "leave_space")
async def invitation(world, ann, make):
    await invite(host := world.user(make.new_id()), space_id := await team(host), "ann", "writer")
    return {"space_id": space_id}


@before("add_messages")
async def new_conversation(world, ann, make):
    """An odd call may have given an old one the highest turn number."""
    return {"conversation_id": make.new_id()}


@before("create_memory")
async def own_memory(world, ann, make):
    return {"space": None}


@before("search_memories")
async def one_way_to_name_tenants(world, ann, make):
    return make.choice([{"tenants": None}, {"tenant": None, "tenants": ["ann"]}])


@before("erase_user")
async def user(world, ann, make):
    return {"user_id": "ann"}
