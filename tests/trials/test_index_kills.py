"""SIGKILL while segment files are built, merged and cleared: the next process answers as one that reads no file."""

import pytest

from support.index_kills import run_trial
from support.processes import FORKS
from support.trials import sized

pytestmark = pytest.mark.timeout(sized(600, 3600))


def test_kills_while_segments_are_built_and_merged(tmp_path):
    trial = FORKS.Process(target=run_trial, args=(tmp_path, sized(12, 1000)))
    trial.start()
    trial.join()
    assert trial.exitcode == 0
