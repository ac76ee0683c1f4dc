"""A process of writers that each add a tag to one memory: `row_racer.py NAME COUNT FOLDER [PROJECT [URL GRPC_URL]]`.

It starts on a line of input.
"""

import asyncio
import sys
from pathlib import Path

from remember.model.built_in import MEMORY
from remember.stores.index import RowWrite
from remember.stores.records import Expect, RecordWrite, retrying

from .indexes import EARLIER, id_of, opened_index, owners_scope
from .racer import open_records
from .weaviate import Weaviate


async def add_tag(index, tag):
    async def attempt():
        hit = (await index.fetch(owners_scope(), [id_of(1)], vectors=True))[id_of(1)]
        row = hit.row()
        changed = row | {"tags": [*row["tags"], tag], "version": row["version"] + 1}
        history = RecordWrite(("users", "ann", "history", f"{changed['version']:03}"), {"tag": tag}, Expect.ABSENT)
        await index.write("ann", [RowWrite(MEMORY, changed, hit.vector + 1, row["version"])], [history])

    await retrying(attempt)
    await index.record_access("ann", {id_of(1): [EARLIER]})


async def main(name, count, folder, project=None, *addresses):
    records = project and open_records("firestore", project)
    async with opened_index(Path(folder), addresses and Weaviate(*addresses), 60, records) as (index, _):
        print("ready", flush=True)
        sys.stdin.readline()
        await asyncio.gather(*(add_tag(index, f"{name}{number}") for number in range(int(count))))


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
