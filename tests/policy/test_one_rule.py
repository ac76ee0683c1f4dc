"""The one rule: nothing that a caller may not see can change a byte of any answer that they get.

One script of requests runs twice. The second time, the hidden rows are changed, removed or joined by new ones, and so
is every hidden field of the visible rows. What is hidden is decided here, from the rules as the docs give them, and not
by the policy. The owner then also updates, deletes, restores and purges hidden memories, many at once.
Every other caller is a service key that acts for the grantee. The same is then asked of limited keys.
REMEMBER_TEST_QUERIES sets how many requests are made in all.
"""

import secrets
from datetime import UTC, datetime
from itertools import count

import pytest

from remember.policy.limited_keys import OPEN
from remember.stores import paths
from support.anything import Caller
from support.life import CONFIRM
from support.mcp import all_tools
from support.one_rule import (
    NOW,
    SEEDS,
    answers_to,
    assert_the_same,
    is_visible,
    memory,
    start_again,
)
from support.schema import GRAPHQL_SCHEMA

DECLARED_EXCEPTIONS = {"accessMemory", "remember_access_memory"}


def is_visible_relationship(row, terms, visible_ids):
    excluded = set(row["tags"]) & set(terms.get("excluded_tags", ()))
    is_in_reach = "deleted_at" not in row or "trust_level" not in terms
    return set(row["memory_ids"]) <= visible_ids and not excluded and is_in_reach


def with_other_hidden_fields(make, row, terms):
    """The same row, to a grantee."""
    if "trust_level" not in terms:
        return row
    other = make.memory()
    changed = row | {"access_count": other["access_count"], "last_accessed_at": NOW, "hint": make.text()}
    changed |= {"remind_at": make.time(), "parent_id": make.text()}
    if terms["trust_level"] < 1:
        changed.pop("location", None)
        changed |= {"context": row.get("context", {}) | {"notes": make.text()}}
        changed |= {"location": other["location"]} if "location" in other else {}
    return changed


def two_stores(make, terms):
    """Two lists of rows that a grantee on those terms must not be able to tell apart."""
    memories = [
        memory(make, **make.optional(0.5, trust=1, type="note"), **make.optional(0.05, source_ids=[make.new_id()]))
        for _ in range(90)
    ]
    if "trust_level" in terms:
        terms["blocked"] = [make.choice([row["id"] for row in memories if row["trust"] == 1 and row["type"] == "note"])]
    visible = {row["id"] for row in memories if is_visible(row, terms)}
    ids = [row["id"] for row in memories]
    memories = [row | make.optional(0.2, supersedes=make.choice(ids)) for row in memories]
    relationships = [
        make.relationship(make.choice([ids, sorted(visible) if len(visible) > 2 else ids])) for _ in range(30)
    ]
    make.ids = ids + [row["id"] for row in relationships[:15]]

    def hidden_memory(**fixed):
        links = make.optional(0.3, supersedes=make.choice(ids))
        return next(row for _ in count() if not is_visible(row := memory(make, **links | fixed), terms))

    others = []
    for row in memories:
        if row["id"] in visible:
            others.append(with_other_hidden_fields(make, row, terms))
        elif make.maybe() or row["id"] in terms.get("blocked", ()):
            others.append(hidden_memory(id=row["id"]))
        if make.maybe(0.3):
            others.append(hidden_memory())
    other_ids = [row["id"] for row in others]
    new = [
        make.relationship(make.choice([other_ids, sorted(visible) if len(visible) > 2 else other_ids]))
        for _ in range(30)
    ]
    others += [row for row in relationships if is_visible_relationship(row, terms, visible)]
    others += [row for row in new if not is_visible_relationship(row, terms, visible)]
    return memories + relationships, others, visible


def script_of(make, first):
    """GraphQL texts, and tools with their arguments. Each field and tool gets its turn as `first` moves on."""
    queries, mutations = GRAPHQL_SCHEMA.query_type.fields, GRAPHQL_SCHEMA.mutation_type.fields
    fields = [("query", name, queries[name]) for name in queries if name not in ("Get", "Aggregate", "Explore")]
    fields += [("mutation", name, mutations[name]) for name in mutations if name not in DECLARED_EXCEPTIONS]
    tools = [(name, tool) for name, tool in all_tools().items() if name not in DECLARED_EXCEPTIONS]
    with_tenant = [each for each in fields if "tenant" in each[2].args and each[0] == "query"]
    script = [make.query(tenant="ann") for _ in range(130)] + [f"{{ {make.explore()} }}" for _ in range(5)]
    chosen = [*make.choices(with_tenant, k=55), *(fields[(first + n) % len(fields)] for n in range(60))]
    script += [f"{operation} {{ {make.call_of(name, field)} }}" for operation, name, field in chosen]
    with_owner = [each for each in tools if each[1].input_schema["properties"].keys() & {"owner", "graphql"}]
    chosen = [*make.choices(with_owner, k=20), *(tools[(first + n) % len(tools)] for n in range(30))]
    return script + [(name, make.tool_arguments(tool.input_schema, tool=name)) for name, tool in chosen]


async def change_hidden_memories(ann, make, hidden):
    """Many at once. Each stays hidden or goes, and a relationship that loses such a member must stay hidden."""

    async def confirmed(field, ids):
        token = (await ann.one(f"mutation($ids: [ID!]) {{ {field}(ids: $ids) {{ token }} }}", ids=ids))["token"]
        assert (await ann.one(CONFIRM, token=token))["success"]

    ids = make.some([row["id"] for row in hidden if "deleted_at" not in row], 8, 12)
    assert await ann.one('mutation($ids: [ID!]) { updateMemories(ids: $ids, trust: 0, add_tags: ["new"]) }', ids=ids)
    await confirmed("deleteMemories", ids)
    await confirmed("restoreMemories", ids[:4])
    await confirmed("purgeMemories", make.some([row["id"] for row in hidden], 15, 20))


async def answers_on(world, rows, terms, script, monkeypatch, through_a_backend, hidden=()):
    services, ann, bob = world.services, world.user("ann"), world.user("bob")
    await start_again(world, rows)
    await ann.share(
        "bob", terms["trust_level"], **{k: v for k, v in terms.items() if k not in ("trust_level", "blocked")}
    )
    path = ("user_permissions", "ann", "allowed_accessors", "bob")
    await services.records.update(path, lambda grant: grant | {"blocked_memory_ids": terms["blocked"]})

    if hidden:
        await change_hidden_memories(ann, Caller(len(hidden)), hidden)
    if through_a_backend:
        monkeypatch.setattr(secrets, "token_urlsafe", lambda size: "the same key both times")
        bob = await world.backend("bob")

    listed = (await bob.one('{ Get { Memory(tenant: "ann", limit: 1000) { id } } }'))["Memory"]
    return {row["id"] for row in listed}, await answers_to(world, bob, script, monkeypatch)


@pytest.mark.parametrize("seed", SEEDS)
async def test_hidden_rows_change_no_answer(world, seed):
    world.services.clock = lambda: datetime.fromisoformat(NOW).astimezone(UTC)
    make = Caller(seed)
    # The first seeds have every kind of term between them.
    given = [
        {"excluded_tags": ["private"]},
        {"allowed_tags": ["home", "work", "x-y"]},
        {"allowed_memory_types": ["note", "audit"]},
        {"trust_level": 1},
    ]
    terms = {"trust_level": 0.5, **given[seed]} if seed < len(given) else make.grant_terms()
    terms["access_level"] = make.choice(["read", "read_write", "admin"])
    rows, others, visible = two_stores(make, terms)
    script = script_of(make, first=seed * 30)

    with pytest.MonkeyPatch.context() as patch:
        listed, answers = await answers_on(world, rows, terms, script, patch, through_a_backend=seed % 2)
        assert listed == visible
        hidden = [row for row in others if "content" in row and row["id"] not in visible]
        _, other_answers = await answers_on(world, others, terms, script, patch, seed % 2, hidden)
    assert_the_same(script, answers, other_answers)


def script_for_a_limited_key(make):
    """Also every field and tool that is open to it, the changes among them, and then an export."""
    roots = {"query": GRAPHQL_SCHEMA.query_type, "mutation": GRAPHQL_SCHEMA.mutation_type}
    steps = [
        f"{operation} {{ {make.call_of(name, field, depth=2)} }}"
        for operation, root in roots.items()
        for name, field in root.fields.items()
        if name in OPEN and name[0].islower()
    ]
    steps += [(name, make.tool_arguments(tool.input_schema, tool=name)) for name, tool in all_tools().items()]
    make.shuffle(steps)
    return [*(make.query(tenant="ann") for _ in range(90)), *steps, "{ exportMemories { text } }"]


@pytest.mark.parametrize("seed", range(max(len(SEEDS) * 3 // 4, 1)))
async def test_rows_beyond_a_keys_limits_change_no_answer(world, seed):
    """Every third key is a grantee's, whose grant alone would show all the tags."""
    world.services.clock = lambda: datetime.fromisoformat(NOW).astimezone(UTC)
    make, is_grantees = Caller(1000 + seed), seed % 3 == 2
    tags = {"allowed_tags": ["home", "work", "x-y"], "excluded_tags": ["private"]}
    limits = [{"min_trust": 0.5, "excluded_tags": ["private"]}, tags, tags][seed % 3]
    terms = limits | ({"trust_level": 0.75} if is_grantees else {})
    rows, others, visible = two_stores(make, terms)
    script = script_for_a_limited_key(make)

    async def answers_with(stored, patch):
        await start_again(world, stored)
        await world.user("ann").share("bob", 0.75, access_level="read_write")
        blocks = {"blocked_memory_ids": terms.get("blocked", [])}
        await world.services.records.update(paths.GRANTS("ann", "bob"), lambda grant: grant | blocks)
        patch.setattr(secrets, "token_urlsafe", lambda size: "the same key both times")
        caller = await world.user_with_key("bob" if is_grantees else "ann", **limits)
        listed = (await caller.one('{ Get { Memory(tenant: "ann", limit: 1000) { id } } }'))["Memory"]
        live = {row["id"] for row in stored if "deleted_at" not in row and row.get("expires_at", "9") > NOW}
        assert {row["id"] for row in listed} == visible & live
        return await answers_to(world, caller, script, patch)

    with pytest.MonkeyPatch.context() as patch:
        assert_the_same(script, await answers_with(rows, patch), await answers_with(others, patch))
