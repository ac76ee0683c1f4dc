"""The quick form of `fuzz.py`."""

import pytest

from support.odd import survives
from support.parsers import PARSERS, holds


@pytest.mark.parametrize("check", PARSERS, ids=lambda check: check.__name__)
async def test_a_parser_holds_on_mutated_text(ann, check):
    await ann.remember("Green tea")
    for text in PARSERS[check]:
        await check(ann, text)

    async def attempt(odd, note):
        for _ in range(10):
            note(text := odd.mutated(odd.choice(PARSERS[check])))
            await holds(check, ann, text)

    await survives(attempt, 10)
