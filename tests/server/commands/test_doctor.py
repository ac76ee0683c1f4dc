"""`remember doctor`: each fault is named with its fix."""

import socket

import pytest

from remember.server.doctor import FAILED, OK, WARNING, examine
from remember.server.wiring import open_services
from remember.stores import paths
from remember.stores.embedded.database import FILE_NAME
from support.firebase import PROJECT, running_issuer
from support.firestore import new_project
from support.world import settings_for


@pytest.fixture
def silent_address():
    """A port of ours that refuses connections."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{held.getsockname()[1]}"


async def assert_finds(subject, verdict, words, folder, **settings):
    findings = {each.subject: each async for each in examine(settings_for(folder, **settings))}
    assert (findings[subject].verdict, words in findings[subject].words) == (verdict, True), findings


async def test_the_data_folder(tmp_path):
    await assert_finds("Data folder", OK, "intact", tmp_path)
    store = tmp_path / FILE_NAME
    store.chmod(0o644)
    await assert_finds("Data folder", WARNING, "600", tmp_path)
    await assert_finds("Data folder", FAILED, "REMEMBER_DATA_DIR", store)
    store.write_bytes(store.read_bytes()[:-4096] + b"?" * 4096)
    await assert_finds("Data folder", FAILED, "remember restore", tmp_path)


async def test_another_model_than_the_stores(tmp_path):
    async with open_services(settings_for(tmp_path)) as services:
        await services.records.put(paths.EMBEDDING_MODEL(), {"model": "earlier", "dimensions": 3})
    await assert_finds("Embedding model", FAILED, "remember reindex", tmp_path)


async def test_firestore(tmp_path, firestore, silent_address, monkeypatch):
    await assert_finds("Firestore", WARNING, "forgets", tmp_path, firestore_project=new_project())
    monkeypatch.setenv("FIRESTORE_EMULATOR_HOST", silent_address)
    await assert_finds("Firestore", FAILED, silent_address, tmp_path, firestore_project="any", deadline_seconds=0.2)


async def test_a_weaviate_that_is_down(tmp_path, silent_address):
    url = f"http://{silent_address}"
    settings = {"weaviate_url": url, "weaviate_grpc_url": url, "deadline_seconds": 0.2}
    await assert_finds("Weaviate", FAILED, "REMEMBER_WEAVIATE_URL", tmp_path, **settings)


async def test_a_weaviate_that_is_up(tmp_path, weaviate, firestore, silent_address):
    settings = {"weaviate_url": weaviate.url, "firestore_project": new_project()}
    await assert_finds("Weaviate", OK, weaviate.url, tmp_path, weaviate_grpc_url=weaviate.grpc_url, **settings)
    settings |= {"weaviate_grpc_url": silent_address, "deadline_seconds": 2}
    await assert_finds("Weaviate", FAILED, "REMEMBER_WEAVIATE_GRPC_URL", tmp_path, **settings)


async def test_firebase(tmp_path):
    with running_issuer() as issuer:
        await assert_finds("Firebase Auth", OK, PROJECT, tmp_path, firebase_project=PROJECT)
        issuer.status = 503
        await assert_finds("Firebase Auth", FAILED, "certificates", tmp_path, firebase_project=PROJECT)


def test_the_exit_status_says_whether_all_is_well(cli):
    assert "Embedding model" in cli.run("doctor")
    (cli.data_dir / FILE_NAME).write_text("?" * 4096)
    failed = cli.attempt("doctor")
    assert (failed.returncode, failed.stdout.split()[0]) == (1, FAILED)
