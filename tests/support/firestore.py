"""Runs Google's Firestore emulator on loopback. It keeps data in memory only, so a restart empties it."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
import uuid
from contextlib import contextmanager
from pathlib import Path

import httpx
import pytest

from support.weaviate import free_ports_in_a_row

PACKAGE = "google-cloud-cli-firestore-emulator"
MAIN_CLASS = "com.google.cloud.datastore.emulator.firestore.CloudFirestore"
# The tests are short, so a quick start matters more than the optimising compiler.
JAVA_OPTIONS = ["-Duser.language=en", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xmx2g"]
START_SECONDS = 120


def emulator_jar():
    if named := os.environ.get("REMEMBER_TEST_FIRESTORE"):
        assert Path(named).is_file(), f"REMEMBER_TEST_FIRESTORE names {named}, which is not a file"
        return named
    if shutil.which("dpkg"):
        files = subprocess.run(["dpkg", "-L", PACKAGE], capture_output=True, text=True).stdout.splitlines()
        return next((file for file in files if file.endswith("emulator.jar")), None)
    return None


def new_project():
    """Projects are separate databases on one emulator, so each test can have its own."""
    return f"test-{uuid.uuid4().hex[:12]}"


class Emulator:
    def __init__(self, jar):
        [self.port] = free_ports_in_a_row(1)
        self.host = f"127.0.0.1:{self.port}"
        # Without NO_GCE_CHECK, Google's libraries may look for a metadata server.
        self.environment = {"FIRESTORE_EMULATOR_HOST": self.host, "NO_GCE_CHECK": "true"}
        self._command = ["java", *JAVA_OPTIONS, "-cp", jar, MAIN_CLASS, "--host", "127.0.0.1", "--port", str(self.port)]
        self._process = None

    def start(self):
        with tempfile.TemporaryFile() as log:
            self._process = subprocess.Popen(self._command, stdin=subprocess.DEVNULL, stdout=log, stderr=log)
            give_up = time.monotonic() + START_SECONDS
            while not self._answers():
                if self._process.poll() is not None or time.monotonic() > give_up:
                    self.stop()
                    log.seek(0)
                    raise RuntimeError(f"The Firestore emulator did not start:\n{log.read().decode()}")
                time.sleep(0.2)

    def stop(self):
        if self._process:
            self._process.kill()
            self._process.wait()
            self._process = None

    @contextmanager
    def paused(self):
        """Connections stay open and the data stays, but nothing is answered."""
        self._process.send_signal(signal.SIGSTOP)
        try:
            yield
        finally:
            self._process.send_signal(signal.SIGCONT)

    def _answers(self):
        try:
            socket.create_connection(("127.0.0.1", self.port), timeout=1).close()
            return httpx.get(f"http://{self.host}/", trust_env=False).is_success
        except (OSError, httpx.HTTPError):
            return False


@contextmanager
def running_firestore():
    """While it runs, this process and its children have `.environment` set."""
    jar = emulator_jar()
    if not jar or not shutil.which("java"):
        pytest.skip(
            f"FIRESTORE IS NOT TESTED: install Java and {PACKAGE}, or set REMEMBER_TEST_FIRESTORE to the emulator's jar"
        )
    emulator = Emulator(jar)
    with pytest.MonkeyPatch.context() as patch:
        for name, value in emulator.environment.items():
            patch.setenv(name, value)
        try:
            emulator.start()
            yield emulator
        finally:
            emulator.stop()


@pytest.fixture(scope="session")
def firestore():
    with running_firestore() as emulator:
        yield emulator
