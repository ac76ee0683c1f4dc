"""Creates a second by 16 writers for one user, beside another release of Remember.

    python benchmarks/speed/writers.py /path/to/the/other/remember

Set REMEMBER_WEAVIATE_URL and FIRESTORE_EMULATOR_HOST first. The other release goes first, since this one upgrades the
collections, so it needs a Weaviate that this one has not used.
"""

import sys
import tempfile
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from corpus import Corpus
from sides import RememberSide

WRITERS, WARM_UP_SECONDS, SECONDS = 16, 4, 10


def creates_a_second(side: RememberSide, seconds: float) -> float:
    corpus = Corpus(0)
    messages = iter([side.write(row) for row in corpus.rows(corpus.random, int(500 * seconds))])

    def writer(_: int) -> int:
        connection, count = side.connect(), 0
        while time.perf_counter() < started + seconds and (message := next(messages, None)):
            message.send(connection)
            count += 1
        return count

    started = time.perf_counter()
    with ThreadPoolExecutor(WRITERS) as pool:
        return sum(pool.map(writer, range(WRITERS))) / (time.perf_counter() - started)


def measure(command: list[str]) -> float:
    with tempfile.TemporaryDirectory() as folder:
        side = RememberSide(Path(folder), True, {"FIRESTORE_PROJECT": f"writers-{uuid.uuid4().hex[:8]}"}, command)
        with side.serving():
            creates_a_second(side, WARM_UP_SECONDS)
            return creates_a_second(side, SECONDS)


if __name__ == "__main__":
    other, ours = measure(sys.argv[1:]), measure([])
    print(f"Creates a second: {ours:.0f}; the other release {other:.0f}; ratio {ours / other:.1f}")
