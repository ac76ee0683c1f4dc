"""Everything that a pair of stores holds, in a form that can be compared."""

from remember.model.built_in import BUILT_IN
from remember.model.times import utc_now
from remember.policy.rewrite import everything_of

BOOKKEEPING = {"index_writes", "migrations"}


async def rows_of(services, owner):
    """In the order of insertion, with their vectors."""
    return [
        (hit.row(), None if hit.vector is None else hit.vector.tolist())
        for collection in BUILT_IN
        for hit in await services.index.select(everything_of(owner, collection, utc_now()), limit=10_000, vectors=True)
    ]


async def everything(services):
    await services.flush()
    rows = {owner: await rows_of(services, owner) for owner in await services.index.tenants()}
    records = {each.path: each.data async for each in services.records.walk() if BOOKKEEPING.isdisjoint(each.path[::2])}
    return rows, records
