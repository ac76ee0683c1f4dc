"""What an idle scheduler costs on the embedded store, beside one plain read of the same records.

python benchmarks/scheduler.py [USERS]
"""

import asyncio
import sys
import tempfile
import time
from collections.abc import Awaitable, Callable
from pathlib import Path

from remember.resolvers.jobs.scheduler import SWEEP_SECONDS, TICK_SECONDS, run_tasks, send_reminders
from remember.resolvers.jobs.sweeping import sweep
from remember.server.config import Settings
from remember.server.wiring import open_services
from remember.stores.records import RecordWrite

LATER = "2100-01-01T00:00:00Z"
EACH_USER = {
    "tasks": (3, {"next_run_at": LATER, "padding": "x" * 200}),
    "reminders": (10, {"due_at": LATER}),
    "volatile": (10, {"expires_at": LATER, "padding": "x" * 2500}),
    "audit": (100, {"expires_at": LATER, "padding": "x" * 200}),
}
MEAN_PAUSE = 0.75


async def cpu_seconds(job: Callable[[], Awaitable[object]]) -> float:
    times = []
    for _ in range(3):
        start = time.process_time()
        await job()
        times.append(time.process_time() - start)
    return min(times)


async def main(users: int, folder: Path) -> None:
    async with open_services(Settings(data_dir=folder, embedding_model="none")) as services:
        await services.records.commit(
            [
                RecordWrite(("users", f"user{user}", collection, str(number)), data)
                for user in range(users)
                for collection, (count, data) in EACH_USER.items()
                for number in range(count)
            ]
        )

        async def read_all() -> None:
            async for _ in services.records.walk():
                pass

        tick = await cpu_seconds(lambda: asyncio.gather(run_tasks(services), send_reminders(services)))
        swept, read = await cpu_seconds(lambda: sweep(services)), await cpu_seconds(read_all)
    print(f"{users:,} users: a tick {tick * 1000:.1f} ms, a sweep {swept * 1000:.1f} ms of CPU")
    print(f"Beside reading every record: {tick / read:.4f} and {swept / read:.4f}")
    print(f"Share of one core: {(tick / TICK_SECONDS + swept / SWEEP_SECONDS) / MEAN_PAUSE:.3%}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        asyncio.run(main(int(sys.argv[1]) if sys.argv[1:] else 1000, Path(temporary)))
