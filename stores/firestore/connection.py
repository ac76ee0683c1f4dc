"""The calls that we make to Firestore, each with a deadline and with our errors in place of Google's.

They use the client library's lower layer, which unlike the upper one lets us set how fast a channel reconnects.
"""

import asyncio
import os
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from functools import cached_property, partial
from typing import Any

import google.auth
import grpc
import structlog
from google.api_core import exceptions as google_errors
from google.api_core.retry import AsyncRetry
from google.auth.exceptions import GoogleAuthError
from google.cloud.firestore_v1 import types
from google.cloud.firestore_v1.services.firestore import FirestoreAsyncClient
from google.cloud.firestore_v1.services.firestore.transports import FirestoreGrpcAsyncIOTransport as Transport

from ...model.base import Json
from ...model.errors import LimitExceeded, Unavailable
from ..records import WriteConflict
from .shared_reads import SharedReads

# Protocol buffer messages. Their classes are made at run time, so they have no static type.
Document = Any
Timestamp = Any

CHANNEL_OPTIONS = [
    ("grpc.keepalive_time_ms", 30_000),
    ("grpc.max_send_message_length", -1),
    ("grpc.max_receive_message_length", -1),
    # By default gRPC waits up to two minutes between attempts, long after the service is back.
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 1000),
]
NOT_APPLIED = (google_errors.Aborted, google_errors.ResourceExhausted)
MAYBE_APPLIED = (google_errors.ServiceUnavailable, google_errors.InternalServerError)
PRECONDITION_FAILED = (google_errors.FailedPrecondition, google_errors.AlreadyExists, google_errors.NotFound)
DOWN = "The record store is not answering. Try again shortly; if it lasts, the operator can run `remember doctor`."
NO_QUOTA = "The record store has used up its quota. Its operator can raise that, and the free one renews each day."
FIXES: dict[type, str] = {
    google_errors.FailedPrecondition: "An index may be missing. Deploy firestore.indexes.json.",
    google_errors.PermissionDenied: "Give the service account the role roles/datastore.user.",
    google_errors.NotFound: "The project needs a (default) database.",
    google_errors.ResourceExhausted: "Check the project's quotas and its billing.",
}


def _is_out_of_quota(error: Exception) -> bool:
    """The same code stands for a burst that passes, and only the words tell the two apart."""
    return isinstance(error, google_errors.ResourceExhausted) and "quota" in error.message.lower()


def _retry_after(*faults: type[Exception]) -> AsyncRetry:
    return AsyncRetry(lambda error: isinstance(error, faults) and not _is_out_of_quota(error), initial=0.05, maximum=1)


RETRY_READ = _retry_after(*NOT_APPLIED, *MAYBE_APPLIED)
# A commit that may have been applied could lose the race to itself, so `writing` decides whether to send it again.
RETRY_COMMIT = _retry_after(*NOT_APPLIED)


class Interrupted(Unavailable):
    """A commit broke off before its deadline, and may have been applied."""


class OutOfQuota(Unavailable):
    pass


class Connection:
    def __init__(self, project: str, deadline: float) -> None:
        self._database = f"projects/{project}/databases/(default)"
        self.root = f"{self._database}/documents"
        self._deadline = deadline
        self._shared = SharedReads[Any]()
        self._emulator = os.environ.get("FIRESTORE_EMULATOR_HOST")
        self._metadata = [("google-cloud-resource-prefix", self._database)]
        if self._emulator:
            self._metadata.append(("authorization", "Bearer owner"))
        self._credentials = None if self._emulator else _default_credentials()

    @cached_property
    def _channel(self) -> grpc.aio.Channel:
        """Made on first use, because it belongs to the running event loop."""
        if self._emulator:
            return grpc.aio.insecure_channel(self._emulator, options=[*CHANNEL_OPTIONS, ("grpc.enable_http_proxy", 0)])
        return Transport.create_channel(credentials=self._credentials, options=CHANNEL_OPTIONS)

    @cached_property
    def _client(self) -> FirestoreAsyncClient:
        return FirestoreAsyncClient(transport=Transport(channel=self._channel))

    @asynccontextmanager
    async def _calling(self) -> AsyncIterator[Json]:
        """Gives the options of a call. The cause of an `Unavailable` is Google's error, for `remember doctor`."""
        try:
            async with asyncio.timeout(self._deadline):
                await self._channel.channel_ready()
                yield {"timeout": self._deadline, "metadata": self._metadata}
        except (TimeoutError, google_errors.GoogleAPIError, GoogleAuthError) as error:
            # Google's message may name a document, and some are named for a token.
            structlog.get_logger().warning("Firestore failed", cause=type(error).__name__, fix=FIXES.get(type(error)))
            if _is_out_of_quota(error):
                raise OutOfQuota(NO_QUOTA) from error
            raise (Interrupted if isinstance(error, MAYBE_APPLIED) else Unavailable)(DOWN) from error

    async def get(
        self, names: Sequence[str], *, fields: Sequence[str] | None = None, at: Timestamp = None
    ) -> dict[str, tuple[Document, Timestamp]]:
        """Those of the documents that exist, now or `at` an earlier time, each with the time when it was read."""
        if not names:
            return {}
        mask = None if fields is None else {"field_paths": fields}
        request = _request(
            types.BatchGetDocumentsRequest, database=self._database, documents=set(names), mask=mask, read_time=at
        )
        answers = await self._read(partial(_whole_stream, self._client.batch_get_documents), request)
        return {each.found.name: (each.found, each.read_time) for each in answers if each.HasField("found")}

    async def get_one(self, name: str) -> Document | None:
        """At half the cost of `get`, whose answer is a stream, and without the time when it was read."""

        async def call(request: Any, **options: Any) -> Document | google_errors.NotFound:
            try:
                return types.Document.pb(await self._client.get_document(request, **options))
            except google_errors.NotFound as error:
                return error

        answer = await self._read(call, _request(types.GetDocumentRequest, name=name))
        if not isinstance(answer, google_errors.NotFound):
            return answer
        # The same code stands for a missing database, which `get` reports as a fault.
        return None if name in answer.message else (await self.get([name])).get(name, [None])[0]

    async def query(self, parent: str, query: Json) -> list[tuple[Document, Timestamp]]:
        request = _request(types.RunQueryRequest, parent=parent, structured_query=query)
        answers = await self._read(partial(_whole_stream, self._client.run_query), request)
        return [(each.document, each.read_time) for each in answers if each.HasField("document")]

    async def _read(self, method: Any, request: Any) -> Any:
        async with self._calling() as options:

            def retried() -> Any:
                call: Any = RETRY_READ(method)
                return call(request, retry=None, **options)

            return await self._shared.read((type(request), type(request).serialize(request)), retried)

    async def listen(self, requests: AsyncIterator[Json]) -> AsyncIterator[Any]:
        """One stream of Firestore's answers, with no deadline."""
        messages = (_request(types.ListenRequest, database=self._database, **each) async for each in requests)
        listen: Any = self._client.transport.listen
        call = listen(messages, metadata=self._metadata)
        try:
            async for response in call:
                yield type(response).pb(response)
        except grpc.aio.AioRpcError as error:
            raise Unavailable(DOWN) from error
        finally:
            call.cancel()

    async def commit(self, writes: Sequence[Json]) -> None:
        request = _request(types.CommitRequest, database=self._database, writes=writes)
        async with self._calling() as options:
            try:
                await self._client.commit(request, retry=RETRY_COMMIT, **options)
            except PRECONDITION_FAILED:
                if any("current_document" in write for write in writes):
                    raise WriteConflict from None
                raise
            except google_errors.InvalidArgument as error:
                if "too big" in error.message or "exceeds the limit" in error.message:
                    raise LimitExceeded("This is too much to store at once. Send it in smaller batches.") from error
                raise

    async def close(self) -> None:
        self.__dict__.pop("_client", None)
        if channel := self.__dict__.pop("_channel", None):
            await channel.close()


async def _whole_stream(method: Any, request: Any, **options: Any) -> list[Any]:
    return [type(answer).pb(answer) async for answer in await method(request, **options)]


def _request(message: Any, **fields: Any) -> Any:
    # Building the raw message is many times faster than building its wrapper.
    return message.wrap(message.pb()(**fields))


def _default_credentials() -> Any:
    try:
        return google.auth.default(scopes=Transport.AUTH_SCOPES)[0]
    except GoogleAuthError as error:
        raise Unavailable(
            "Firestore needs credentials. Set GOOGLE_APPLICATION_CREDENTIALS to a service account's key file, "
            "or FIRESTORE_EMULATOR_HOST to the emulator's host and port."
        ) from error
