"""A process that races others on one record store: `racer.py ENGINE PLACE JOB COUNT`. It starts on a line of input."""

import asyncio
import json
import sys
from pathlib import Path

from remember.stores.records import WriteConflict

COUNTER = ("users", "ann", "counters", "shared")


def token_path(number):
    return ("users", "ann", "requests", f"token-{number}")


def open_records(engine, place):
    if engine == "firestore":
        from remember.stores.firestore import open_firestore

        return open_firestore(place, deadline=60)
    from remember.stores.embedded import Database, SqliteRecords

    return SqliteRecords(Database(Path(place)))


async def consume(records, record):
    try:
        await records.put(record.path, None, record.revision)
    except WriteConflict:
        return None
    return record.id


async def increment(records):
    return (await records.update(COUNTER, lambda data: {"count": data["count"] + 1}))["count"]


async def main(engine, place, job, count):
    records = open_records(engine, place)
    # Every racer has seen every token unused before any of them starts.
    tokens = await records.get_many([token_path(number) for number in range(int(count))])
    print("ready", flush=True)
    sys.stdin.readline()
    racers = [consume(records, token) if job == "consume" else increment(records) for token in tokens]
    print(json.dumps([won for won in await asyncio.gather(*racers) if won]))
    await records.close()


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
