"""Commands and servers that a trial can kill. Most are forked from a process that has imported everything."""

import multiprocessing
import os
import pkgutil
import signal
import sys
import time
from contextlib import suppress
from http.client import HTTPConnection, HTTPException
from pathlib import Path

import orjson

from remember.server import routes
from support.weaviate import free_ports_in_a_row

FORKS = multiprocessing.get_context("forkserver")
FORKS.set_forkserver_preload(
    [
        *(f"remember.server.{name}" for name in ("cli", "worker", "startup", "progress")),
        *(each.name for each in pkgutil.iter_modules(routes.__path__, f"{routes.__name__}.")),
        *("remember.sources.imports.reading", "filelock", "uvicorn", "uvloop", "httptools", "httpx", "pytest"),
    ]
)


def eventually(condition, seconds=120):
    """Gives how long it took."""
    started = time.monotonic()
    while not condition():
        assert time.monotonic() - started < seconds, f"it did not come about within {seconds} s"
        time.sleep(0.02)
    return time.monotonic() - started


def _run(arguments, environment, log, afresh, prefix):
    os.setsid()
    os.environ.update(environment)
    output = os.open(log, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600)
    for descriptor in (1, 2):
        os.dup2(output, descriptor)
    if afresh or prefix:
        command = [*prefix, sys.executable, "-m", "remember", *arguments]
        os.execvp(command[0], command)
    from remember.server.cli import main

    main(arguments)


class Command:
    """`afresh` starts a new interpreter, as a shell would. So does `prefix`, a command to run it under."""

    def __init__(self, cli, *arguments, afresh=False, prefix=(), log=None):
        self.log = log or cli.folder / f"{time.monotonic_ns()}.log"
        self.process = FORKS.Process(target=_run, args=([*map(str, arguments)], cli.env, self.log, afresh, prefix))
        self.process.start()

    def output(self):
        return self.log.read_text()

    def wait(self, seconds=600):
        self.process.join(seconds)
        return self.process.exitcode

    def kill(self):
        """Its workers too."""
        self.process.kill()
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.join()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.kill()


class Server(Command):
    def __init__(self, cli, workers=1, port=None, afresh=False, **options):
        self.port = port or free_ports_in_a_row(1)[0]
        self.url = f"http://127.0.0.1:{self.port}"
        super().__init__(
            cli, "serve", "--port", self.port, "--workers", workers, afresh=afresh or workers > 1, **options
        )
        try:
            eventually(lambda: self.is_ready() or not self.process.is_alive())
            assert self.process.is_alive(), self.output()
        except BaseException:
            self.kill()
            raise

    def is_ready(self):
        connection = HTTPConnection("127.0.0.1", self.port, timeout=60)
        try:
            connection.request("GET", "/v1/.well-known/ready")
            return connection.getresponse().status == 200
        except (OSError, HTTPException):
            return False
        finally:
            connection.close()

    def resident_megabytes(self):
        """Of the server and its workers."""
        pid = self.process.pid
        family = [pid, *Path(f"/proc/{pid}/task/{pid}/children").read_text().split()]
        pages = sum(int(Path(f"/proc/{each}/statm").read_text().split()[1]) for each in family)
        return pages * os.sysconf("SC_PAGE_SIZE") / 2**20


class Refusal(Exception):
    def __init__(self, error):
        self.code, self.message = error["extensions"]["code"], error["message"]
        super().__init__(self.code, self.message)


class Client:
    """One connection, on the standard library, which leaves most of the processor to the server."""

    def __init__(self, port):
        self.connection = HTTPConnection("127.0.0.1", port, timeout=600)

    def post(self, key, body, path="/graphql"):
        """The answer's bytes."""
        headers = {"Authorization": f"Bearer {key}", "Content-Type": "application/json"}
        try:
            self.connection.request("POST", path, orjson.dumps(body), headers)
            return self.connection.getresponse().read()
        except (OSError, HTTPException):
            self.connection.close()  # The next request makes a new one.
            raise

    def one(self, key, query, /, **variables):
        """The value of the only root field."""
        answer = orjson.loads(self.post(key, {"query": query, "variables": variables}))
        if "errors" in answer:
            raise Refusal(answer["errors"][0])
        [value] = answer["data"].values()
        return value
