"""Progress bars on standard error."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from tqdm import tqdm

from ..resolvers.transfer.importing import Stage
from ..stores.embedder import Progress


@contextmanager
def progress_bar(name: str, total: int | None) -> Iterator[Progress]:
    """Away from a terminal it shows only long work, and seldom, so that a log stays short."""
    pause = 0.1 if sys.stderr.isatty() else 5
    with tqdm(desc=name, total=total, unit=" items", delay=pause, mininterval=pause) as bar:
        yield bar.update


@contextmanager
def stages() -> Iterator[Stage]:
    """One bar at a time."""
    with ExitStack() as current:

        def begin(name: str, total: int | None) -> Progress:
            current.close()
            return current.enter_context(progress_bar(name, total))

        yield begin
