"""What the trials share. REMEMBER_TEST_TRIALS=full runs them at full size, and `pytest -s` shows their figures."""

import asyncio
import os

import orjson

from remember.resolvers.access.keys import create_key
from remember.server.config import Settings
from remember.server.wiring import open_services

IS_FULL = os.environ.get("REMEMBER_TEST_TRIALS") == "full"

CREATE = "mutation($input: MemoryInput!) { createMemory(input: $input) { id } }"
CREATE_MANY = "mutation($inputs: [MemoryInput!]!) { createMemories(inputs: $inputs) { id } }"
UPDATE = "mutation($id: ID!, $input: MemoryPatch!) { updateMemory(id: $id, input: $input) { version } }"
COUNT = "{ Aggregate { Memory { meta { count } } } }"


def sized(quick, full):
    return full if IS_FULL else quick


def report(trial, **figures):
    print(f"\n{trial}: {', '.join(f'{name} {value}' for name, value in figures.items())}", flush=True)


def with_stores(cli, work):
    """Runs `work` on the stores that the command line is set to use."""
    given = {name: cli.env.get(f"REMEMBER_{name.upper()}") for name in Settings.model_fields}
    given["deadline_seconds"] = 60

    async def run():
        async with open_services(Settings(**{name: value for name, value in given.items() if value})) as services:
            return await work(services)

    return asyncio.run(run())


def keys_for(cli, users):
    async def create(services):
        return {user: (await create_key(services, user))[0] for user in users}

    return with_stores(cli, create)


def count(client, key):
    return client.one(key, COUNT)["Memory"][0]["meta"]["count"]


def write_lines(path, lines):
    with path.open("wb") as file:
        file.writelines(orjson.dumps(line, option=orjson.OPT_SERIALIZE_NUMPY) + b"\n" for line in lines)
    return path
