"""A store that cannot be written or read: a clear message, no loss, and recovery once the cause is gone."""

import os
import random
import shutil
import sqlite3
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from pathlib import Path

import pytest

from remember.stores.embedded.database import FILE_NAME, Database
from support.ledger import Ledger
from support.processes import Client, Command, Refusal, Server, eventually
from support.trials import CREATE, count, keys_for, sized, write_lines

# Root may write anywhere, unless it gives up that right.
AS_ANY_USER = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] if os.geteuid() == 0 else ["env"]


def require(*prefix):
    if not shutil.which(prefix[0]) or subprocess.run([*prefix, "true"], capture_output=True).returncode:
        pytest.skip(f"this machine does not allow `{' '.join(prefix)}`")


def refusal_to_write(client, key):
    with pytest.raises(Refusal) as refused:
        client.one(key, CREATE, input={"title": "refused", "content": "long " * 50_000})
    assert refused.value.code == "UNAVAILABLE"
    return refused.value.message


def refusal_to_start(cli, **options):
    with Command(cli, "key", "list", **options) as command:
        assert command.wait() == 1
    assert "Traceback" not in command.output()
    return command.output()


def write_some(ledger, server):
    client = Client(server.port)
    assert all(ledger.step(client) for _ in range(8))
    ledger.verify(client)


@pytest.fixture
def ledger(cli):
    return Ledger("ann", keys_for(cli, ["ann"])["ann"])


def test_a_full_disk_that_holds_the_log_too(cli, ledger):
    require("unshare", "--map-root-user", "--mount")
    disk, stored = cli.folder / "disk", cli.data_dir / FILE_NAME
    disk.mkdir()
    cli.env["REMEMBER_DATA_DIR"] = str(disk)
    mount = 'mount -t tmpfs -o size=4m none "$1" && cp "$2" "$1" && log=$1/log && shift 2 && exec "$@" 2>"$log"'
    with Server(cli, prefix=["unshare", "--map-root-user", "--mount", "sh", "-c", mount, "sh", disk, stored]) as server:
        client, filler = Client(server.port), Path(f"/proc/{server.process.pid}/root{disk}/filler")
        write_some(ledger, server)
        with suppress(OSError):
            filler.write_bytes(bytes(5 * 2**20))
        assert "full" in refusal_to_write(client, ledger.key)
        for _ in range(40):
            ledger.step(client)
            ledger.verify(client)
        assert not ledger.tally["unanswered and whole"]
        filler.unlink()
        write_some(ledger, server)


def test_an_import_that_does_not_fit_leaves_nothing(cli, ledger):
    require("prlimit", "--fsize=1000000")
    file = write_lines(cli.folder / "lines.jsonl", ({"content": f"note {number}"} for number in range(7000)))
    with Command(cli, "import", file, "--user", "ann", prefix=["prlimit", "--fsize=2500000"]) as importing:
        assert importing.wait() == 1
    assert "for space" in importing.output() and "Traceback" not in importing.output()
    with Server(cli) as server:
        write_some(ledger, server)


def test_a_read_only_folder(cli, ledger):
    require(*AS_ANY_USER)
    with Server(cli) as server:
        write_some(ledger, server)
    files = list(cli.data_dir.iterdir())
    for file in files:
        file.chmod(0o400)
    cli.data_dir.chmod(0o500)
    with Server(cli, prefix=AS_ANY_USER) as server:
        ledger.verify(Client(server.port))
        assert "read-only" in refusal_to_write(Client(server.port), ledger.key)
    (cli.data_dir / f"{FILE_NAME}-shm").unlink()
    assert "writable" in refusal_to_start(cli, prefix=AS_ANY_USER)
    cli.data_dir.chmod(0o700)
    for file in cli.data_dir.iterdir():
        file.chmod(0o600)
    with Server(cli) as server:
        write_some(ledger, server)


def test_a_store_from_a_newer_version(cli, ledger):
    store = cli.data_dir / FILE_NAME
    with Server(cli) as server:
        write_some(ledger, server)
        with closing(sqlite3.connect(store)) as newer:
            newer.execute("PRAGMA user_version = 99")
        assert "Upgrade Remember" in refusal_to_write(Client(server.port), ledger.key)
    assert "Upgrade Remember" in refusal_to_start(cli)
    with closing(sqlite3.connect(store)) as newer:
        newer.execute("PRAGMA user_version = 2")
    with Server(cli) as server:
        write_some(ledger, server)


def noise(size):
    return random.Random(1).randbytes(size)


DAMAGE = {
    "noise": lambda content: noise(len(content) or 8192),
    "halved": lambda content: content[: len(content) // 2],
    "all but the first page": lambda content: content[:4096] + noise(len(content[4096:])),
    "emptied": lambda content: b"",
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_store_is_left_as_it_is_until_a_backup_replaces_it(cli, ledger, damage):
    assert Command(cli, "backup", cli.folder / "backup").wait() == 0
    store = cli.data_dir / FILE_NAME
    store.write_bytes(damaged := DAMAGE[damage](store.read_bytes()))
    if not damaged:
        (cli.data_dir / f"{FILE_NAME}-wal").write_bytes(noise(8192))  # Without it, this would be a new store.
    assert "remember restore" in refusal_to_start(cli)
    assert store.read_bytes() == damaged
    assert Command(cli, "restore", cli.folder / "backup", "--yes").wait() == 0
    with Server(cli) as server:
        assert count(Client(server.port), ledger.key) == 0


def test_damaged_side_files_are_rebuilt(cli, ledger):
    log, shared = (cli.data_dir / f"{FILE_NAME}-{ending}" for ending in ("wal", "shm"))
    with Server(cli) as server:
        write_some(ledger, server)
    shared.write_bytes(noise(shared.stat().st_size))
    with Server(cli) as server:
        write_some(ledger, server)
        eventually(lambda: log.stat().st_size == 0)
    log.write_bytes(noise(100_000))
    with Server(cli) as server:
        write_some(ledger, server)


def test_processes_that_make_one_new_store_together(cli):
    for number in range(sized(3, 50)):
        cli.env["REMEMBER_DATA_DIR"] = str(cli.folder / f"new{number}")
        commands = [Command(cli, "key", "create", f"user{each}") for each in range(4)]
        assert [each.wait() for each in commands] == [0] * 4, [each.output() for each in commands]
        with closing(sqlite3.connect(cli.folder / f"new{number}" / FILE_NAME)) as store:
            assert store.execute("SELECT count(*) FROM records WHERE name = 'api_keys'").fetchone() == (4,)


def test_threads_that_make_one_new_store_in_the_same_instant(tmp_path):
    together = threading.Barrier(6, timeout=60)

    def open_each():
        for number in range(sized(20, 300)):
            together.wait()
            with closing(Database(tmp_path / str(number))) as database:
                assert database.query("PRAGMA journal_mode") == [("wal",)]

    with ThreadPoolExecutor(together.parties) as threads:
        opening = [threads.submit(open_each) for _ in range(together.parties)]
        for each in opening:
            each.add_done_callback(lambda done: done.exception() and together.abort())
    assert [each.exception() for each in opening] == [None] * together.parties


def test_a_damaged_model_that_cannot_be_fetched_again(cli):
    model = cli.folder / "hub" / "models--some--model"
    for name in ("refs/main", *(f"snapshots/{'a' * 40}/{each}" for each in ("tokenizer.json", "model.onnx"))):
        (model / name).parent.mkdir(parents=True, exist_ok=True)
        (model / name).write_text("a" * 40)
    cli.env |= {"REMEMBER_EMBEDDING_MODEL": "some/model", "HF_HUB_CACHE": str(model.parent), "HF_HUB_OFFLINE": "1"}
    with Command(cli, "search", "tea", afresh=True) as search:
        assert search.wait() == 0  # It searches by keywords, and says why.
    assert "is damaged" in search.output() and str(model) in search.output()
