"""The installed `remember` command, on a data folder of its own."""

import os
import subprocess
import sys
from unittest import mock

from click.testing import CliRunner

from remember.server.cli import main

COMMAND = [sys.executable, "-m", "remember"]


class CommandLine:
    def __init__(self, folder):
        self.folder = folder
        self.data_dir = folder / "data"
        settings = {"REMEMBER_DATA_DIR": str(self.data_dir), "REMEMBER_EMBEDDING_MODEL": "none"}
        self.env = os.environ | settings | {"REMEMBER_RATE_LIMIT": "0"}

    def attempt(self, *arguments, input="", **env):
        command = [*COMMAND, *map(str, arguments)]
        return subprocess.run(command, env=self.env | env, cwd=self.folder, input=input, capture_output=True, text=True)

    def run(self, *arguments, **options):
        done = self.attempt(*arguments, **options)
        assert done.returncode == 0, done.stderr or done.stdout
        return done.stdout

    def invoke(self, *arguments, input="", charset="utf-8", **env):
        """In this process, which is quicker. An exception that a user would see as a stack trace is raised."""
        with mock.patch("remember.server.logs.configure_logs"):  # It would outlast the command.
            return CliRunner(charset).invoke(main, list(map(str, arguments)), input, self.env | env, False)
