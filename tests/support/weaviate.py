"""A real Weaviate for the tests.

REMEMBER_TEST_WEAVIATE names its binary, or the address of one that runs and may be wiped. For the latter,
REMEMBER_TEST_WEAVIATE_GRPC gives the gRPC address, unless that is port 50051 of the same host.
"""

import os
import secrets
import signal
import socket
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from urllib.parse import urlsplit

import httpx
import pytest

from remember.model.built_in import BUILT_IN

START_SECONDS = 120
PORTS = ("GRPC_PORT", "CLUSTER_GOSSIP_BIND_PORT", "CLUSTER_DATA_BIND_PORT", "RAFT_PORT", "RAFT_INTERNAL_RPC_PORT")
SETTINGS = {
    "API_BASED_MODULES_DISABLED": "true",
    "AUTHENTICATION_ANONYMOUS_ACCESS_ENABLED": "true",
    "AUTOSCHEMA_ENABLED": "false",
    "CLUSTER_ADVERTISE_ADDR": "127.0.0.1",
    "CLUSTER_BIND_ADDR": "127.0.0.1",
    "CLUSTER_HOSTNAME": "node1",
    "CLUSTER_IN_LOCALHOST": "true",
    "DEFAULT_VECTORIZER_MODULE": "none",
    "DISABLE_TELEMETRY": "true",
    "DISK_USE_READONLY_PERCENTAGE": "99",
    "GO_PROFILING_DISABLE": "true",
    "LOG_LEVEL": "warning",
    "RAFT_BOOTSTRAP_EXPECT": "1",
    "RAFT_TIMEOUTS_MULTIPLIER": "1",
}


def free_ports_in_a_row(count):
    """They are below those that outgoing connections get, so none takes the port of a server that is restarting.

    Weaviate looks for its internal Raft port just above the public one.
    """
    while True:
        first = secrets.choice(range(20_000, 30_000))
        with suppress(OSError), ExitStack() as probes:
            for port in range(first, first + count):
                probes.enter_context(socket.create_server(("127.0.0.1", port)))
            return range(first, first + count)


class Weaviate:
    """One that somebody else runs, so a test that would interrupt it is skipped."""

    def __init__(self, url, grpc_url):
        self.url, self.grpc_url = url, grpc_url

    def start(self):
        pass

    def stop(self):
        pytest.skip("WEAVIATE NOT INTERRUPTED: this test needs REMEMBER_TEST_WEAVIATE to name the binary")

    def paused(self):
        self.stop()

    def wipe(self):
        """Removes every user's rows, and keeps the built-in collections."""
        with httpx.Client(base_url=f"{self.url}/v1", timeout=60, trust_env=False) as http:
            for collection in http.get("/schema").json().get("classes") or []:
                if (name := collection["class"]).startswith("Remember") and name[8:] not in BUILT_IN.by_name:
                    http.delete(f"/schema/{name}").raise_for_status()
                elif name.startswith("Remember"):
                    path = f"/schema/{collection['class']}/tenants"
                    if names := [tenant["name"] for tenant in http.get(path).json()]:
                        http.request("DELETE", path, json=names).raise_for_status()


class OwnWeaviate(Weaviate):
    """One that the tests start. It keeps its data and its ports when it is stopped and started again."""

    def __init__(self, binary, folder):
        http_port, *others = map(str, free_ports_in_a_row(len(PORTS) + 1))
        self.command = [binary, "--host", "127.0.0.1", "--port", http_port, "--scheme", "http"]
        self.env = SETTINGS | dict(zip(PORTS, others, strict=True)) | {"PERSISTENCE_DATA_PATH": str(folder / "data")}
        self.log = folder / "weaviate.log"
        self.process = None
        super().__init__(f"http://127.0.0.1:{http_port}", f"http://127.0.0.1:{self.env['GRPC_PORT']}")

    def start(self):
        if self.process:
            return
        with self.log.open("a") as output:
            self.process = subprocess.Popen(self.command, env=self.env, stdout=output, stderr=output)
        deadline = time.monotonic() + START_SECONDS
        while not self._is_ready():
            if self.process.poll() is not None or time.monotonic() > deadline:
                pytest.fail(f"Weaviate did not get ready:\n{self.log.read_text()[-2000:]}")
            time.sleep(0.1)

    def stop(self):
        """Kills it, as a crash would."""
        if self.process:
            self.process.kill()
            self.process.wait()
            self.process = None

    @contextmanager
    def paused(self):
        """Its connections stay open, and it answers nothing."""
        self.process.send_signal(signal.SIGSTOP)
        try:
            yield
        finally:
            self.process.send_signal(signal.SIGCONT)

    def _is_ready(self):
        try:
            return httpx.get(f"{self.url}/v1/.well-known/ready", trust_env=False).is_success
        except httpx.TransportError:
            return False


def _require_only_loopback():
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        pytest.skip("WEAVIATE NOT TESTED: it listens on every interface, so run in a namespace that has only loopback")


@contextmanager
def running_weaviate():
    given = os.environ.get("REMEMBER_TEST_WEAVIATE")
    if not given:
        pytest.skip("WEAVIATE NOT TESTED: set REMEMBER_TEST_WEAVIATE to its binary, or to the address of one")
    if "://" in given:
        grpc_url = os.environ.get("REMEMBER_TEST_WEAVIATE_GRPC") or f"http://{urlsplit(given).hostname}:50051"
        yield Weaviate(given.rstrip("/"), grpc_url)
        return
    _require_only_loopback()
    with tempfile.TemporaryDirectory(prefix="weaviate-") as folder:
        weaviate = OwnWeaviate(given, Path(folder))
        try:
            weaviate.start()
            yield weaviate
        finally:
            weaviate.stop()


@pytest.fixture(scope="session")
def weaviate():
    with running_weaviate() as server:
        yield server


@contextmanager
def own_nodes(count, **settings):
    """A Weaviate for one test alone, with those settings, as the list of its nodes."""
    binary = os.environ.get("REMEMBER_TEST_WEAVIATE")
    if not binary or "://" in binary:
        pytest.skip("WEAVIATE NOT SET UP OTHERWISE: this test needs REMEMBER_TEST_WEAVIATE to name the binary")
    _require_only_loopback()
    with ExitStack() as stack:
        nodes = [OwnWeaviate(binary, Path(stack.enter_context(tempfile.TemporaryDirectory()))) for _ in range(count)]
        voters = ",".join(f"node{number}:{node.env['RAFT_PORT']}" for number, node in enumerate(nodes))
        for number, node in enumerate(nodes):
            others = [f"127.0.0.1:{each.env['CLUSTER_GOSSIP_BIND_PORT']}" for each in nodes if each is not node]
            node.env |= {"CLUSTER_HOSTNAME": f"node{number}", "RAFT_JOIN": voters, "RAFT_BOOTSTRAP_EXPECT": str(count)}
            node.env |= {"CLUSTER_JOIN": ",".join(others)} | settings
            stack.callback(node.stop)
        with ThreadPoolExecutor(count) as threads:  # None is ready without the others.
            list(threads.map(OwnWeaviate.start, nodes))
        yield nodes
