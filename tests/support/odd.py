"""Values that programs forget about, ways to put them into good input, and a runner that collects every fault.

REMEMBER_TEST_EFFORT multiplies the number of examples, and REMEMBER_TEST_SEED chooses other ones.
"""

import asyncio
import math
import os
import random
import re
import traceback
from dataclasses import dataclass
from itertools import count, islice

import structlog
from hypothesis import HealthCheck, Phase, given, seed, settings
from hypothesis import strategies as st
from structlog.testing import capture_logs

from remember.model.errors import RememberError

EFFORT = float(os.environ.get("REMEMBER_TEST_EFFORT", 1))
SEED = int(os.environ.get("REMEMBER_TEST_SEED", 0))
HANG_SECONDS = 100
SURROGATE = re.compile("[\ud800-\udfff]")


def nested(depth, key=None):
    return "x" if not depth else {key: nested(depth - 1, key)} if key else [nested(depth - 1)]


TIMES = [
    "0001-01-01T00:00:00Z", "0001-01-01T00:00:00+23:59", "0001-01-01T00:00:00-01:00", "9999-12-31T23:59:59.999999Z",
    "9999-12-31T23:59:59-23:59", "9999-12-31T23:00:00+01:00", "0000-00-00", "2025-02-30T00:00:00Z", "9999-12-31",
    "0001-01-01", "2016-12-31T23:59:60Z", "1969-12-31T23:59:59.999999999Z", "31/12/9999", "1 January 0001",
]  # fmt: skip
TEXTS = [
    "", " ", "\n\t", "\0", "a\0b", "\ud800", "tea \udfff", "\uffff", "\U0010ffff", "\ufeff", "\u202e", "İİİİ",
    "²", "٣", "*", "?", "**?*?*?*?*?*?*?*?*?*?*?*?*?*?*?*z", "[", "(a+)+$", "\\", "%", "%s {0} {",
    "'\"", "`", "/", ".", "..", "a/b",
    "a.b.c", "__a__", "__class__", "-", "-1", "0", "NaN", "inf", "1e999", "9" * 30, "9" * 5000, "x" * 300, "é" * 1500,
    "tea " * 4000, "=", "AAAA", "W10=", "e30=", "null", "{}", "[]", "the", "0 0 31 2 *", "*/0 * * * *", "Etc", "utf-7",
    "unicode_escape", "rot13", "http://[", "http://example.test:99999/", "title^1e-320", "len()", "len(len(tags))",
    "in the last 99999999999 years", "before year 1", "after 9999", "in December 9999", "top 0 notes", "0 days ago",
    "within 1e999 km of here", "my last 99999999999999999999 notes", "00000000-0000-0000-0000-000000000000", *TIMES,
]  # fmt: skip
INTEGERS = [0, -1, 1, 1000, 10_000, 2**31 - 1, -(2**31), 2**31, 2**53 + 1, 2**63 - 1, 2**63, -(2**63), 2**64, 10**400]
FLOATS = [math.nan, math.inf, -math.inf, -0.0, 5e-324, 1e-45, 1e-20, 0.5, 3.5e38, 1.7e308, -1.7e308, 90, 180, *INTEGERS]
SHAPES = [None, None, True, False, [], {}, [None], [[]], [{}], {"": None}, nested(17), nested(300), nested(300, "a")]

FOUND = st.tuples(st.text(st.characters(), max_size=12), st.floats() | st.integers())


@dataclass
class LeftOut:
    """An argument that a good call does not send. An odd call sends something like `example` in its place."""

    example: object


def sent(value):
    if isinstance(value, dict):
        return {name: sent(each) for name, each in value.items() if not isinstance(each, LeftOut)}
    return [sent(each) for each in value] if isinstance(value, list) else value


class Odd(random.Random):
    """Chooses among the lists above, and now and then the text or the number that Hypothesis found."""

    def __init__(self, seed, found):
        super().__init__(seed)
        self.found = found

    def text(self):
        return self.found[0] if self.random() < 0.1 else self.choice(self.choice([TEXTS, TEXTS, TEXTS[:7]]))

    def number(self):
        return self.found[1] if self.random() < 0.1 else self.choice(FLOATS)

    def scalar(self):
        return self.choice([self.text, self.number])()

    def anything(self):
        return self.choice([self.scalar(), self.choice(SHAPES), [self.scalar()], {self.text(): self.scalar()}])

    def like(self, old):
        """Mostly of the same type, since that gets past the first checks."""
        if self.random() < 0.2 or isinstance(old, dict | bool | None):
            return self.anything()
        if isinstance(old, list):
            return self.choice([[], None, old * 2, old[:1] * 40, [*old, None]])
        if isinstance(old, str):
            return self.choice(TIMES) if re.match(r"\d{4}-\d\d-", old) else self.text()
        return self.choice(INTEGERS[:7]) if isinstance(old, int) and self.random() < 0.6 else self.number()

    def spoiled(self, value):
        """The value, with one or two of its parts made odd."""
        for _ in range(self.choice([1, 1, 1, 2])):
            if places := list(islice(places_in(value), 200)):
                value = _replaced(value, self.choice(places), self.like)
        return value

    def spoiled_at(self, value, place):
        """The value, with the one part at that place made odd."""

        def change(old):
            old = old.example if isinstance(old, LeftOut) else old
            return self.mutated(old) if type(old) is str and self.random() < 0.2 else self.like(old)

        return _replaced(value, place, change)

    def mutated(self, text):
        """The text, with a word or a sign dropped, repeated, moved or made odd."""
        parts = re.findall(r"\w+|\W", text) or [""]
        for at in self.choices(range(len(parts)), k=self.randint(1, 3)):
            odd, part = str(self.scalar()), parts[at]
            parts[at] = self.choice(["", part * 2, part[:50] * 400, self.choice(parts), odd, odd, part + odd])
        return "".join(parts)

    def damaged(self, data):
        """The bytes, with a stretch of them dropped, repeated or overwritten."""
        start = self.randrange(len(data))
        end = start + self.choice([1, 1, 4, 30, len(data)])
        return data[:start] + self.choice([b"", data[start:end] * 2, self.randbytes(4)[: end - start]]) + data[end:]


def places_in(value, path=()):
    inner = value.items() if isinstance(value, dict) else enumerate(value[:3]) if isinstance(value, list) else ()
    for key, each in inner:
        yield (*path, key)
        yield from places_in(each, (*path, key))


def _replaced(value, path, change):
    if not path:
        return change(value)
    copy = value.copy()
    copy[path[0]] = _replaced(value[path[0]], path[1:], change)
    return copy


async def survives(attempt, examples, services=None):
    """Awaits `attempt(odd, note)` many times. It may not hang, log an error, or raise any but a coded one.

    The examples share one store, so none can be replayed or shrunk alone. Each place that fails is shown once instead,
    with what was last passed to `note`.
    """
    loop, faults, numbers = asyncio.get_running_loop(), {}, count()

    def record(trace, inputs):
        ours = [line for line in trace.splitlines() if line.lstrip().startswith("File") and "site-packages" not in line]
        faults.setdefault(
            ours[-1] if ours else trace, f"{ascii(inputs[-1:])[:700]}\n{''.join(ours[-3:])}\n{trace[-300:]}"
        )

    async def once(attempt, odd):
        inputs = []
        try:
            async with asyncio.timeout(HANG_SECONDS):
                await attempt(odd, inputs.append)
        except Exception as error:
            if not is_coded(error):
                record(traceback.format_exc(), inputs)
        while logs:
            if (entry := logs.pop())["log_level"] == "error":
                record(entry.get("exception", entry["event"]), inputs)

    @seed(SEED)
    @settings(
        max_examples=math.ceil(examples * EFFORT),
        database=None,
        deadline=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    @given(FOUND)
    def search(found):
        asyncio.run_coroutine_threadsafe(once(attempt, Odd(f"{SEED} {next(numbers)}", found)), loop).result()

    with capture_logs([structlog.processors.format_exc_info]) as logs:
        await asyncio.to_thread(search)
        if services:
            await once(lambda *_: services.flush(), None)
    assert not faults, f"{len(faults)} faults in {next(numbers)} examples:\n\n" + "\n\n".join(faults.values())


def is_coded(error):
    """Whether it is an error for callers, in words that can be sent."""
    return isinstance(error, RememberError) and error.code != "INTERNAL" and not SURROGATE.search(error.message)
