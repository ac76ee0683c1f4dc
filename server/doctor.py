"""What `remember doctor` checks. It speaks to the operator, so it may give a service's own words."""

import os
import shutil
from collections.abc import AsyncIterator, Awaitable
from contextlib import AsyncExitStack
from typing import NamedTuple

import httpx

from ..model.errors import RememberError, Unavailable
from ..resolvers.core.embedding import stored_dimensions
from ..resolvers.core.services import Services
from ..stores import paths
from ..stores.embedded import Database
from ..stores.embedder import WrongModel
from ..stores.proxies import transport_for
from .config import Settings, misspelt_settings
from .wiring import open_services

OK, WARNING, FAILED = "ok", "warning", "FAILED"
PROBE = ("store", "doctor")
LOW_DISK_BYTES = 2**30

Verdict = tuple[str, str]


class Finding(NamedTuple):
    subject: str
    verdict: str
    words: str


async def examine(settings: Settings) -> AsyncIterator[Finding]:
    for words in misspelt_settings():
        yield Finding("Settings", WARNING, words)
    if settings.firebase_project:
        yield await _finding("Firebase Auth", _firebase(settings.firebase_project, settings.development))
    if not (settings.weaviate_url and settings.firestore_project):
        yield (folder := await _finding("Data folder", _data_folder(settings)))
        if folder.verdict == FAILED:
            return
    async with AsyncExitStack() as stack:
        try:
            services = await stack.enter_async_context(open_services(settings))
        except RememberError as error:
            yield Finding("Start-up", FAILED, error.message)
            return
        if settings.firestore_project:
            yield await _finding("Firestore", _firestore(services, settings.firestore_project))
        if settings.weaviate_url:
            yield await _finding("Weaviate", _weaviate(services, settings, settings.weaviate_url))
        yield await _finding("Embedding model", _model(services))


async def _finding(subject: str, check: Awaitable[Verdict]) -> Finding:
    try:
        return Finding(subject, *await check)
    except RememberError as error:
        return Finding(subject, FAILED, error.message)


async def _data_folder(settings: Settings) -> Verdict:
    folder = settings.data_dir
    database = Database(folder)
    try:
        await database.write(lambda _: None)
        intact = database.query("PRAGMA quick_check(1)") == [("ok",)]
    finally:
        database.close()
    if not intact:
        return FAILED, f"The store in {folder} is damaged. Bring back a backup with `remember restore`."
    if os.name == "posix" and database.path.stat().st_mode & 0o077:
        return WARNING, f"Other accounts may be able to read {database.path}. Give it mode 600."
    if (free := shutil.disk_usage(folder).free) < LOW_DISK_BYTES:
        return WARNING, f"The disk of {folder} has {free // 2**20} MiB left. Free some space."
    return OK, f"The store in {folder} is intact and writable."


async def _firestore(services: Services, project: str) -> Verdict:
    from ..stores.firestore.connection import OutOfQuota

    emulator = os.environ.get("FIRESTORE_EMULATOR_HOST")
    if emulator:
        fix = f"Start the emulator at {emulator}, or correct FIRESTORE_EMULATOR_HOST."
    else:
        fix = f"Check that project {project} has a (default) database in Native mode, and that it can be reached."
    try:
        await services.records.check()
        fix = "Give the service account the role roles/datastore.user."
        await services.records.put(PROBE, None)
        fix = "Deploy firestore.indexes.json with `firebase deploy --only firestore`, and wait until it is built."
        await services.records.find(paths.API_KEYS.name, "user_id", "==", "", 1)
    except OutOfQuota:
        return FAILED, f"Project {project} has used up its quota. Turn on billing, or wait until the next day."
    except Unavailable as error:
        return FAILED, f"{str(error.__cause__ or '') or 'No answer'}. {fix}"
    if emulator:
        return WARNING, f"{emulator} is the emulator, which forgets keys, grants and preferences when it stops."
    return OK, f"Project {project} can be read, written and queried."


async def _weaviate(services: Services, settings: Settings, url: str) -> Verdict:
    from ..stores.weaviate.connection import NoAnswer, WeaviateError
    from ..stores.weaviate.diagnosis import explain_refusal
    from ..stores.weaviate.index import WeaviateIndex

    try:
        async with httpx.AsyncClient(timeout=settings.deadline_seconds, transport=transport_for(url)) as client:
            (await client.get(f"{url.rstrip('/')}/v1/.well-known/ready")).raise_for_status()
        await services.index.check()
    except (httpx.HTTPError, httpx.InvalidURL):
        return FAILED, f"Nothing is ready at {url}. Start Weaviate, or correct REMEMBER_WEAVIATE_URL."
    except NoAnswer:
        return FAILED, "It answers over HTTP but not over gRPC. Set REMEMBER_WEAVIATE_GRPC_URL to its gRPC address."
    except WeaviateError as error:
        return FAILED, explain_refusal(error.cause, services.catalog)
    if isinstance(services.index, WeaviateIndex) and (warning := await services.index.cluster_warning()):
        return WARNING, warning
    if not settings.firestore_project:
        return OK, f"{url} answers. Records are in the data folder, so every process must run on this machine."
    return OK, f"{url} answers over HTTP and gRPC, and has Remember's collections."


async def _model(services: Services) -> Verdict:
    embedder = services.embedder
    compared = True
    try:
        await stored_dimensions(services)
    except WrongModel:
        raise
    except Unavailable:
        compared = False
    if not embedder.reads_text:
        return OK, "None is set, so callers bring their own vectors."
    [vector] = await embedder.embed_queries(["check"])
    if not compared:
        return WARNING, f"{embedder.name} works, but could not be compared with the model that the store records."
    return OK, f"{embedder.name} gives vectors of {len(vector)} numbers."


async def _firebase(project: str, development: bool) -> Verdict:
    from .firebase import EMULATOR, FirebaseTokens

    tokens = FirebaseTokens(project, development)
    if os.environ.get(EMULATOR):
        return WARNING, f"{EMULATOR} is set, so anyone can pass for any user."
    try:
        await tokens.check()
    except Unavailable:
        return FAILED, "Google's signing certificates cannot be fetched. Allow HTTPS to www.googleapis.com."
    return OK, f"Tokens of project {project} can be checked."
