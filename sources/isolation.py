"""Runs a reader in a process of its own, which can be capped and ended.

A small PDF or feed can ask its library for any amount of time and memory.
"""

import json
import logging
import sys
from contextlib import suppress
from importlib import import_module
from subprocess import DEVNULL, PIPE, Popen
from typing import Any

MAX_MEMORY = 2**30


async def read_isolated(module: str, data: bytes, *arguments: object, seconds: float) -> Any:
    """What the module's `read(data, *arguments)` gives, or None if it dies. Raises `TimeoutError` after `seconds`."""
    import asyncio  # The other process starts sooner without it.

    # The arguments may hold a secret, so they are kept out of the list of processes.
    order = json.dumps([module, int(seconds) + 1, arguments]).encode()
    # A thread waits for it, because the loop that Windows servers use has no subprocesses.
    reader = _start()
    talk = asyncio.create_task(asyncio.to_thread(reader.communicate, order + b"\n" + data))
    try:
        output, _ = await asyncio.wait_for(asyncio.shield(talk), seconds)
        return None if reader.returncode else json.loads(output)
    finally:
        reader.kill()
        await asyncio.wait([talk])


def _start() -> Popen[bytes]:
    return Popen((sys.executable, "-P", "-m", __name__), stdin=PIPE, stdout=PIPE, stderr=DEVNULL)


def _cap(seconds: int) -> None:
    """The cap on time ends this process even if the server has died."""
    if sys.platform != "win32":
        import resource

        caps = {resource.RLIMIT_CORE: 0, resource.RLIMIT_CPU: seconds, resource.RLIMIT_AS: MAX_MEMORY}
        for limit, maximum in caps.items():
            with suppress(ValueError, OSError):  # A lower cap is in force, or the system has none of this kind.
                resource.setrlimit(limit, (maximum, maximum))


def _main() -> None:
    module, seconds, arguments = json.loads(sys.stdin.buffer.readline())
    logging.disable()
    _cap(seconds)
    json.dump(import_module(module).read(sys.stdin.buffer.read(), *arguments), sys.stdout)


if __name__ == "__main__":
    _main()
