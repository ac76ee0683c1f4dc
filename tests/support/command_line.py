"""The installed `remember` command, on a data folder of its own."""

import os
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from unittest import mock

import httpx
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

    @contextmanager
    def serving(self, *flags):
        """Gives the process, with its address as `url` and the file of all that it prints as `log`."""
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        log = self.folder / f"server-{port}.log"
        with log.open("w") as output:
            command = [*COMMAND, "serve", "--port", str(port), *flags]
            server = subprocess.Popen(command, env=self.env, cwd=self.folder, stdout=output, stderr=output)
        server.url, server.log = f"http://127.0.0.1:{port}", log
        try:
            while not _is_ready(server.url):
                assert server.poll() is None, log.read_text()
                time.sleep(0.1)
            yield server
        finally:
            server.terminate()
            server.wait(30)


def _is_ready(url):
    try:
        return httpx.get(f"{url}/v1/.well-known/ready", trust_env=False).is_success
    except httpx.TransportError:
        return False
