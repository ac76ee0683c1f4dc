"""A server makes missing index files as it starts, before anybody searches."""

import asyncio

import pytest

from remember.stores.embedded import builder, building, segment_list, survey
from support.indexes import memory, opened_index
from support.processes import eventually
from support.segments import segment_files, use_small_segments, without_files


async def prepared(folder):
    """Until the store lists a file that it did not have."""
    async with opened_index(folder) as (index, _):

        def names():
            with index.database.snapshot() as connection:
                return set(segment_list.listed(connection))

        before = names()
        index.prepare()
        await asyncio.to_thread(eventually, lambda: names() - before, 30)


@pytest.mark.parametrize("cause", ["never made", "of another release"])
async def test_missing_files_are_made_without_a_read(tmp_path, monkeypatch, cause):
    use_small_segments(monkeypatch, tail_rows=10)
    async with without_files(tmp_path) as index:
        await index.write("ann", [memory(n, f"tea {n}") for n in range(12)])
    if cause == "of another release":
        with monkeypatch.context() as earlier:
            for module in (building, survey):
                earlier.setattr(module, "RECIPE", "earlier")
            await prepared(tmp_path)
    await prepared(tmp_path)
    assert len(segment_files(tmp_path)) == 1

    monkeypatch.setattr(builder.Builder, "schedule", lambda _, tenant: pytest.fail(f"{tenant} has her files"))
    async with opened_index(tmp_path) as (index, _):
        index.builder._schedule_if_behind("ann")
