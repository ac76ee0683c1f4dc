"""The one rule, for a member of a space: see `test_one_rule.py`.

Hidden from `bob` are others' deleted and expired rows in his space, all of a space that he is only invited to and of
one that he has left, the members' own memories, and whatever lies beyond the limits of his key.
"""

import secrets
from datetime import UTC, datetime
from itertools import count

import pytest

from remember.model.base import new_space_id
from remember.model.built_in import MEMORY
from remember.model.rows import make_row, to_vector
from remember.model.space import Membership
from remember.resolvers.core.embedding import row_vectors
from remember.resolvers.spaces.members import membership_write
from remember.stores import paths
from remember.stores.index import RowWrite
from support.anything import OWNERS, Caller
from support.mcp import all_tools
from support.one_rule import NOW, SEEDS, answers_to, assert_the_same, is_visible, memory, start_again
from support.schema import GRAPHQL_SCHEMA

JOINED, OFFERED, LEFT = (new_space_id() for _ in range(3))
SEARCHES = ("searchMemories", "queryMemories", "recall")
CHANGE_HIS_ROLE = ("joinSpace", "leaveSpace", "removeFromSpace", "inviteToSpace", "remember_manage_space")
CASES = [("writer", {}), ("reader", {}), ("writer", {"min_trust": 0.5, "excluded_tags": ["private"]})]
CASES += [("admin", {"allowed_tags": ["home", "work", "x-y"]})]


class Member(Caller):
    def text_for(self, name, holder):
        if name in (*OWNERS, "tenants", "space", "space_id"):
            return JOINED if self.maybe(0.9) else self.choice([OFFERED, LEFT, "ann", "bob"])
        if name == "graphql" or (name == "query" and holder == "explain"):
            return self.query(tenant=JOINED)
        return super().text_for(name, holder)

    def is_wanted(self, name, required):
        return self.maybe(0.7) if name == "tenant" else super().is_wanted(name, required)

    def written(self, **fixed):
        author, role = self.choice([("ann", "admin"), ("bob", "writer"), ("cy", "writer")])
        return memory(self, **fixed) | {"created_by": author, "author_role": role}


def is_seen(row, role, limits):
    is_live = "deleted_at" not in row and row.get("expires_at", "9") > NOW
    return is_visible(row, limits) and (is_live or role == "admin" or (role, row["created_by"]) == ("writer", "bob"))


def two_stores(make, role, limits):
    """Each has the rows of every tenant."""
    rows = [make.written(**make.optional(0.2, deleted_at=NOW)) for _ in range(70)]
    make.ids = [row["id"] for row in rows]
    rows = [row | make.optional(0.2, supersedes=make.choice(make.ids)) for row in rows]

    def hidden(**fixed):
        made = (make.written(**fixed) | make.optional(0.3, supersedes=make.choice(make.ids)) for _ in count())
        return next(row for row in made if not is_seen(row, role, limits))

    others = []
    for row in rows:
        others += [row] if is_seen(row, role, limits) else [hidden(id=row["id"])] * make.maybe()
        others += [hidden()] * make.maybe(0.3)
    own = [memory(make) for _ in range(10)]

    def elsewhere():
        return {tenant: [make.written(id=id) for id in make.some(make.ids, 5, 15)] for tenant in (OFFERED, LEFT, "ann")}

    return {JOINED: rows, "bob": own, **elsewhere()}, {JOINED: others, "bob": own, **elsewhere()}


def script_of(make):
    roots = {"query": GRAPHQL_SCHEMA.query_type.fields, "mutation": GRAPHQL_SCHEMA.mutation_type.fields}
    fields = [
        (operation, name, field)
        for operation, fields in roots.items()
        for name, field in fields.items()
        if (field.args.keys() & {"tenant", "space_id"} or name.startswith("space")) and name not in CHANGE_HIS_ROLE
    ]
    fields += [("query", name, roots["query"][name]) for name in SEARCHES] * 5
    steps = [f"{operation} {{ {make.call_of(name, field, depth=3)} }}" for operation, name, field in fields]
    steps += [
        (name, make.tool_arguments(tool.input_schema, tool=name))
        for name, tool in all_tools().items()
        if tool.input_schema["properties"].keys() & {"owner", "space", "memory_id"} and name not in CHANGE_HIS_ROLE
    ]
    make.shuffle(steps)
    export = f'{{ exportMemories(tenant: "{JOINED}") {{ text }} }}'
    return [*(make.query(tenant=JOINED) for _ in range(80)), *steps, export]


async def store(world, tenants, role):
    services = world.services
    await start_again(world, [{"content": "Tea", "created_at": NOW}])
    for space, terms in ((JOINED, {"role": role, "joined_at": NOW}), (OFFERED, {"role": role}), (LEFT, {})):
        await services.index.erase(space)
        await services.records.delete_tree(paths.MEMBERS(space)[:2])
        names = {"space_id": space, "space_name": "Team", "accessor_user_id": "bob", "invited_at": NOW}
        await services.records.commit([membership_write(Membership(**names, **terms, has_been_member=True))])
    for tenant, lines in tenants.items():
        brought = [to_vector(line["vector"]) if "vector" in line else None for line in lines]
        vectors = await row_vectors(services, [line["content"] for line in lines], brought)
        given = ({name: value for name, value in line.items() if name in MEMORY.model.model_fields} for line in lines)
        rows = [make_row(MEMORY, {"updated_at": NOW} | fields | {"user_id": tenant}) for fields in given]
        await services.index.write(tenant, [RowWrite(MEMORY, *pair) for pair in zip(rows, vectors, strict=True)])


@pytest.mark.parametrize("seed", range(max(len(SEEDS), 1)))
async def test_what_a_member_may_not_see_changes_no_answer(world, seed):
    world.services.clock = lambda: datetime.fromisoformat(NOW).astimezone(UTC)
    make, (role, limits) = Member(2000 + seed), CASES[seed % len(CASES)]
    stores, script = two_stores(make, role, limits), script_of(make)

    async def answers_with(tenants, patch):
        await store(world, tenants, role)
        patch.setattr(secrets, "token_urlsafe", lambda size: "the same key both times")
        bob = await world.user_with_key("bob", **limits)
        reach = "exclude" if role == "reader" else "include"
        listed = await bob.one(
            f'{{ memories(tenant: "{JOINED}", deleted_filter: {reach}, first: 200) {{ nodes {{ id }} }} }}'
        )
        unexpired = [row for row in tenants[JOINED] if row.get("expires_at", "9") > NOW]
        assert {row["id"] for row in listed["nodes"]} == {row["id"] for row in unexpired if is_seen(row, role, limits)}
        return await answers_to(world, bob, script, patch)

    with pytest.MonkeyPatch.context() as patch:
        assert_the_same(script, await answers_with(stores[0], patch), await answers_with(stores[1], patch))
