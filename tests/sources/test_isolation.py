import asyncio

import pytest

from remember.sources import isolation
from remember.sources.news import READER
from support.pdfs import pdf

FEED = b'<rss version="2.0"><channel><title>Town</title></channel></rss>'


class LoopWithoutSubprocesses(asyncio.SelectorEventLoop):
    """As on Windows."""

    async def _make_subprocess_transport(self, *_, **__):
        raise NotImplementedError


def test_a_reader_runs_on_a_loop_that_has_no_subprocesses():
    with asyncio.Runner(loop_factory=LoopWithoutSubprocesses) as runner:
        assert runner.run(isolation.read_isolated(READER, FEED, "", "", seconds=30))["title"] == "Town"


async def test_a_reader_ends_with_its_request(monkeypatch):
    process = isolation._start()
    monkeypatch.setattr(isolation, "_start", lambda: process)
    slow = isolation.read_isolated("remember.sources.documents.pdf_reader", pdf("a", repeat=200_000), 10**7, seconds=60)
    with pytest.raises(TimeoutError):
        await asyncio.wait_for(slow, 0.05)
    assert process.returncode not in (None, 0)
