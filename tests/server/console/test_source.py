"""The console's source passes its linter, and its types check. `npm run format` in tests/js/console formats it."""

import pytest

from support.browser import CHECKERS
from support.node import installed, output_of


@pytest.mark.parametrize("check", ["lint", "types"])
async def test_the_source_passes(check):
    assert check in await output_of("npm", "run", check, cwd=installed(CHECKERS).parent)
