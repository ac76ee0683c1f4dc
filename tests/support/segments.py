"""Segment files for tenants of any size."""

from contextlib import asynccontextmanager

from remember.stores.embedded import building, shard
from support.indexes import opened_index


def use_small_segments(monkeypatch, tail_rows=1, piece_rows=building.PIECE_ROWS):
    """A read waits until fewer than `tail_rows` are in no file. Few files are merged, so that there are several."""
    monkeypatch.setattr(building, "TAIL_ROWS", tail_rows)
    monkeypatch.setattr(building, "PIECE_ROWS", piece_rows)
    monkeypatch.setattr(building, "MERGE_RATIO", 0.4)
    monkeypatch.setattr(shard, "MAX_TAILS", 1 - 1 / tail_rows)


@asynccontextmanager
async def without_files(folder):
    """An embedded index that keeps every row in its tail."""
    async with opened_index(folder) as (index, _):
        index.builder.close()
        yield index


def segment_files(folder):
    return sorted(folder.glob("*.segment"))
