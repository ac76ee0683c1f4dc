from subprocess import CompletedProcess

import pytest

from support.command_line import CommandLine


class InProcess(CommandLine):
    """Saves the start of a process for each command. A server still gets its own."""

    def attempt(self, *arguments, input="", **env):
        done = self.invoke(*arguments, input=input, **env)
        return CompletedProcess(arguments, done.exit_code, done.stdout, done.stderr)


@pytest.fixture
def cli(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return InProcess(tmp_path)
