"""`remember backup` and `remember restore`."""

import asyncio
import os
import shutil
import sqlite3
import stat
from contextlib import asynccontextmanager, closing
from pathlib import PureWindowsPath

import httpx
import pytest

from remember.model.errors import BadInput, NotFound, Unavailable
from remember.server.wiring import open_services
from remember.stores.embedded.backups import back_up, restore, sqlite_uri
from remember.stores.embedded.database import FILE_NAME, PARTIAL
from support.processes import Command, Server
from support.stored import everything
from support.toy_model import ToyModel
from support.world import World, settings_for


@asynccontextmanager
async def ann_in(folder):
    async with open_services(settings := settings_for(folder)) as services:
        services.embedder = ToyModel()
        yield World(services, settings).user("ann")


@pytest.fixture
async def backup(tmp_path):
    """Of the store in `data`, which has one memory."""
    async with ann_in(tmp_path / "data") as ann:
        await ann.remember("kept")
        back_up(tmp_path / "data", file := tmp_path / "100% sure?.backup")
    return file


async def test_a_restored_store_equals_the_one_backed_up(tmp_path):
    async with ann_in(tmp_path / "data") as ann:
        await ann.relate(await ann.remember("first"), await ann.remember("second"))
        await ann.share("bob", 0.5)
        await ann.key()
        before = await everything(ann.services)
        assert back_up(tmp_path / "data", tmp_path / "backup").rows == 3
    restore(tmp_path / "new", tmp_path / "backup")
    async with ann_in(tmp_path / "new") as ann:
        assert await everything(ann.services) == before
    assert sorted(each.name for each in tmp_path.iterdir()) == ["backup", "data", "new"]
    for file in (tmp_path / "backup", tmp_path / "new" / FILE_NAME):
        assert stat.S_IMODE(file.stat().st_mode) == 0o600


async def test_a_backup_made_during_writes_holds_one_moment(tmp_path):
    async with ann_in(tmp_path / "data") as ann:
        written = []

        async def write_pairs():
            while True:
                await ann.load(*({"content": f"{len(written)} {half}"} for half in "ab"))
                written.append(None)

        writer = asyncio.create_task(write_pairs())
        for number in range(5):
            await asyncio.sleep(0.05)
            acknowledged = 2 * len(written)
            rows = (await asyncio.to_thread(back_up, tmp_path / "data", tmp_path / f"backup-{number}")).rows
            assert rows >= acknowledged and rows % 2 == 0
        writer.cancel()
        assert written


async def test_what_a_killed_backup_left_can_be_restored_and_is_then_removed(tmp_path, backup):
    (leftover := tmp_path / "data" / f"{PARTIAL}abc").mkdir()
    assert restore(tmp_path / "data", backup.rename(leftover / FILE_NAME))[0].rows == 1
    assert not leftover.exists()


async def test_a_running_process_forgets_what_a_restore_took_back(tmp_path, backup):
    async with ann_in(tmp_path / "data") as ann, ann_in(tmp_path / "data") as elsewhere:
        await ann.remember("taken back")
        assert await ann.contents() == ["kept", "taken back"]
        restore(tmp_path / "data", backup)
        await elsewhere.remember("later")
        assert await ann.contents() == ["kept", "later"]


@pytest.mark.parametrize("start", [0, 4096], ids=["header", "pages"])
async def test_a_damaged_store_is_restored(tmp_path, backup, start):
    store = tmp_path / "data" / FILE_NAME
    store.write_bytes(store.read_bytes()[:start].ljust(store.stat().st_size, b"?"))
    with pytest.raises(BadInput, match="damaged"):
        back_up(tmp_path / "data", tmp_path / "second")
    assert not (tmp_path / "second").exists()
    restore(tmp_path / "data", backup)
    async with ann_in(tmp_path / "data") as ann:
        assert await ann.contents() == ["kept"]


def run_sql(file, sql):
    with closing(sqlite3.connect(file)) as connection:
        connection.execute(sql)


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda file: file.write_bytes(b""), "not a Remember store"),
        (lambda file: file.write_text('{"content": "an export"}\n' * 100), "not a Remember store"),
        (lambda file: file.write_bytes(file.read_bytes()[:-6000]), "damaged"),
        (lambda file: run_sql(file, "DROP TABLE records"), "not a Remember store"),
        (lambda file: run_sql(file, "PRAGMA user_version = 99"), "newer Remember"),
    ],
    ids=["empty", "text", "cut short", "another database", "newer"],
)
async def test_an_unusable_backup_changes_nothing(tmp_path, backup, spoil, words):
    spoil(backup)
    with pytest.raises(BadInput, match=words):
        restore(tmp_path / "data", backup)
    async with ann_in(tmp_path / "data") as ann:
        assert await ann.contents() == ["kept"]


def test_a_backup_needs_a_store_and_a_new_name_in_a_folder(tmp_path, backup):
    with pytest.raises(NotFound, match="REMEMBER_DATA_DIR"):
        back_up(tmp_path / "mistyped", tmp_path / "second")
    with pytest.raises(BadInput, match="exists already"):
        back_up(tmp_path / "data", backup)
    with pytest.raises(Unavailable, match="folder exists"):
        back_up(tmp_path / "data", tmp_path / "missing" / "second")


def test_the_commands_work_beside_a_server(cli):
    headers = {"Authorization": f"Bearer {cli.run('key', 'create', 'ann').strip()}"}
    with Server(cli) as server, httpx.Client(base_url=server.url, headers=headers, trust_env=False) as client:

        def ask(query):
            return client.post("/graphql", json={"query": query}).json()["data"]

        ask('mutation { createMemory(input: {content: "kept"}) { id } }')
        cli.run("backup", "monday")
        ask('mutation { createMemory(input: {content: "taken back"}) { id } }')
        assert cli.attempt("restore", "monday", input="n\n").returncode == 1
        assert len(ask("{ Get { Memory { content } } }")["Get"]["Memory"]) == 2
        cli.run("restore", "monday", input="y\n")
        assert ask("{ Get { Memory { content } } }")["Get"]["Memory"] == [{"content": "kept"}]
    assert "embedded store" in cli.attempt("backup", "half", REMEMBER_FIRESTORE_PROJECT="any").stderr


@pytest.mark.parametrize("side_files", [(), ("-wal",), ("-wal", "-shm")])
async def test_a_read_only_folder_is_backed_up_with_what_its_log_holds(cli, tmp_path, side_files):
    if (is_root := os.geteuid() == 0) and not shutil.which("setpriv"):
        pytest.skip("without setpriv, no folder is read-only for root")
    cli.data_dir.mkdir()
    async with ann_in(tmp_path / "live") as ann:
        await ann.remember("kept")
        for suffix in side_files and ("", *side_files):
            shutil.copy(tmp_path / f"live/{FILE_NAME}{suffix}", cli.data_dir)
    if not side_files:
        shutil.copy(tmp_path / "live" / FILE_NAME, cli.data_dir)
    for path in (*cli.data_dir.iterdir(), cli.data_dir):
        path.chmod(0o500)
    prefix = ("setpriv", "--bounding-set=-dac_override") if is_root else ()
    with Command(cli, "backup", tmp_path / "backup", prefix=prefix) as command:
        assert command.wait() == 0, command.output()
    restore(tmp_path / "new", tmp_path / "backup")
    async with ann_in(tmp_path / "new") as ann:
        assert await ann.contents() == ["kept"]


def test_a_file_on_a_network_share_has_an_address_that_sqlite_takes(tmp_path):
    assert sqlite_uri(PureWindowsPath(r"\\nas\copies\a #1.db")) == "file:////nas/copies/a%20%231.db"
    assert sqlite_uri(PureWindowsPath(r"C:\copies\a.db")) == "file:///C:/copies/a.db"
    sqlite3.connect(sqlite_uri(PureWindowsPath(f"/{tmp_path}/a #1.db")), uri=True).close()
    assert (tmp_path / "a #1.db").exists()
