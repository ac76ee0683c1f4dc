"""A service key gets the very answers that the user gets, whether a header or a `tenant` names them."""

import os
from datetime import UTC, datetime

import pytest

from support.anything import Caller
from support.schema import GRAPHQL_SCHEMA

SEEDS = range(-(-int(os.environ.get("REMEMBER_TEST_QUERIES", 1200)) // 1200))
QUERIES = GRAPHQL_SCHEMA.query_type.fields
ABOUT_THE_KEY = ("me", "users")
GENERATED_APART = ("Get", "Aggregate", "Explore")


class ToATenant(Caller):
    def is_wanted(self, name, required):
        return name == "tenant" or super().is_wanted(name, required)


@pytest.mark.parametrize("seed", SEEDS)
async def test_a_backend_gets_the_users_own_answers(world, ann, steady_ranks, seed):
    world.services.clock = lambda: datetime(2026, 1, 1, tzinfo=UTC)
    make, by_header, by_tenant = ToATenant(seed), await world.backend("ann"), await world.backend()
    memories = [make.memory() for _ in range(25)]
    make.ids = [row["id"] for row in memories]
    await ann.load(*memories, *(make.relationship(make.ids) for _ in range(10)))
    await ann.prefer("search.default_limit", 3)
    await ann.prefer("display.timezone", "Asia/Tokyo")
    await ann.prefer("search.include_low_trust", True)
    # The backend's own user has the same ids with other words, and other preferences.
    await by_tenant.load(*(make.memory(id=id) for id in make.ids))
    await by_tenant.prefer("search.default_alpha", 0.1)

    fields = {name: field for name, field in QUERIES.items() if name not in (*ABOUT_THE_KEY, *GENERATED_APART)}
    with_tenant = [make.query(tenant="ann") for _ in range(25)]
    with_tenant += [
        f"{{ {make.call_of(*each)} }}" for each in fields.items() if "tenant" in each[1].args for _ in range(3)
    ]
    without = [f"{{ {make.call_of(*each, depth=2)} }}" for each in fields.items() if "tenant" not in each[1].args]
    answered = 0
    for query in with_tenant + without:
        own = await ann.ask(query)
        assert await by_header.ask(query) == own, query
        assert query in without or await by_tenant.ask(query) == own, query
        answered += "errors" not in own
    assert answered > 40
