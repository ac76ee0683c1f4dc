"""Calls to Weaviate, each with a deadline, and with faults put in words that a caller may read.

They use the official client's gRPC stubs directly: its query layer takes longer to decode a reply than Weaviate takes
to make it, and its retries would outlast the deadline.
"""

import asyncio
import random
import re
import time
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from typing import Any, Protocol

import grpc
import httpx
import structlog
from weaviate.proto.v1 import aggregate_pb2, base_pb2, batch_delete_pb2, batch_pb2, search_get_pb2, weaviate_pb2_grpc

from ...model.errors import Unavailable
from ..journal.rows import IndeterminateWrite
from ..proxies import transport_for
from .channel import open_channel

Replicas = base_pb2.ConsistencyLevel
MAX_RESULTS = 10_000  # Weaviate's QUERY_MAXIMUM_RESULTS, as it comes
EVERY_REPLICA = base_pb2.CONSISTENCY_LEVEL_ALL  # A search asks one replica, so a write must have reached them all.
MOST_REPLICAS = base_pb2.CONSISTENCY_LEVEL_QUORUM
UNANSWERED = (grpc.StatusCode.UNAVAILABLE, grpc.StatusCode.DEADLINE_EXCEEDED, grpc.StatusCode.CANCELLED)
UNAUTHORISED = (grpc.StatusCode.UNAUTHENTICATED, grpc.StatusCode.PERMISSION_DENIED)
READ_PAUSES = (0.02, 0.05, 0.1, 0.2, 0.4, 0.8)  # seconds
QUOTED = re.compile(r"['\"].*['\"]", re.DOTALL)


class NoAnswer(IndeterminateWrite):
    """Weaviate may or may not have done what it was asked."""

    def __init__(self) -> None:
        super().__init__("The memory store did not answer. Try again in a moment.")


class WeaviateError(Unavailable):
    """`cause` is in Weaviate's own words, and is never shown to a caller."""

    def __init__(self, cause: str) -> None:
        super().__init__("The memory store could not do this. Try again, and tell the operator if it goes on.")
        self.cause = cause


class _TooLarge(WeaviateError):
    """The request or its reply is over GRPC_MAX_MESSAGE_SIZE."""


class _Busy(WeaviateError):
    """Weaviate is serving MAXIMUM_CONCURRENT_GET_REQUESTS searches."""


def _log(event: str, cause: str) -> None:
    """What Weaviate quotes may be a memory's text."""
    structlog.get_logger().warning(event, cause=QUOTED.sub("…", cause)[:300])


def _bad_key() -> Unavailable:
    return Unavailable("The memory store refused this server. Its operator should check REMEMBER_WEAVIATE_API_KEY.")


def _fault(code: grpc.StatusCode, cause: str) -> Unavailable:
    """Most of Weaviate's errors have no code of their own, so its words tell them apart."""
    if code in UNAUTHORISED or "extract auth" in cause:
        return _bad_key()
    if "429 Too many requests" in cause:
        return _Busy(cause)
    if "larger than max" in cause:
        return _TooLarge(cause)
    if code in UNANSWERED and "mode is enabled" not in cause:  # Such as its read-only mode.
        return NoAnswer()
    return WeaviateError(cause)


class Reader(Protocol):
    async def search(self, request: search_get_pb2.SearchRequest) -> Sequence[search_get_pb2.SearchResult]: ...

    async def profiled(self, request: search_get_pb2.SearchRequest) -> search_get_pb2.SearchReply: ...

    async def aggregate(self, request: aggregate_pb2.AggregateRequest) -> aggregate_pb2.AggregateReply: ...


class Connection:
    """A tenant that was never written to reads as empty."""

    def __init__(self, url: str, grpc_url: str | None, api_key: str | None, deadline: float) -> None:
        self.deadline = deadline
        headers = {"authorization": f"Bearer {api_key}"} if api_key else {}
        self._metadata = tuple(headers.items())
        self._http = httpx.AsyncClient(
            base_url=f"{url.rstrip('/')}/v1", headers=headers, timeout=deadline, transport=transport_for(url)
        )
        self._channel = open_channel(url, grpc_url)
        self._stub = weaviate_pb2_grpc.WeaviateStub(self._channel)

    @asynccontextmanager
    async def in_time(self) -> AsyncIterator[None]:
        """One deadline for several calls."""
        try:
            async with asyncio.timeout(self.deadline):
                yield
        except TimeoutError:
            _log("Weaviate did not answer", "the deadline has passed")
            raise NoAnswer from None

    async def rest(self, method: str, path: str, body: object = None) -> Any:
        """The reply's JSON, or None if there is no such thing."""
        try:
            reply = await self._http.request(method, path, json=body)
        except httpx.HTTPError as error:
            _log("Weaviate did not answer", f"{type(error).__name__} {error}")
            raise NoAnswer from error
        if reply.status_code == 404:
            return None
        if not reply.is_success:
            # These calls hold no row, so the reply is logged as it is.
            structlog.get_logger().warning("Weaviate refused a call", status=reply.status_code, cause=reply.text[:300])
            raise _bad_key() if reply.status_code in (401, 403) else WeaviateError(reply.text)
        try:
            return reply.json() if reply.content else {}
        except ValueError as error:
            raise WeaviateError(reply.text) from error

    async def _call(self, method: Any, request: object, pauses: Sequence[float] = ()) -> Any:
        """After each of the pauses it asks again, if Weaviate was busy or the connection was lost."""
        end, pauses = time.monotonic() + self.deadline, list(pauses)
        while True:
            try:
                return await method(request, timeout=end - time.monotonic(), metadata=self._metadata)
            except grpc.aio.AioRpcError as error:
                code, cause = error.code(), error.details() or ""
            if "tenant not found" in cause:
                return None
            fault = _fault(code, cause)
            if not isinstance(fault, _Busy | NoAnswer) or not pauses or time.monotonic() + pauses[0] >= end:
                _log("Weaviate did not answer" if isinstance(fault, NoAnswer) else "Weaviate refused a call", cause)
                raise fault
            await asyncio.sleep(pauses.pop(0) * random.uniform(0.5, 1))

    async def search(self, request: search_get_pb2.SearchRequest) -> Sequence[search_get_pb2.SearchResult]:
        try:
            reply = await self._call(self._stub.Search, request, READ_PAUSES)
        except _TooLarge:
            if request.limit < 2:
                raise
            first, second = search_get_pb2.SearchRequest(), search_get_pb2.SearchRequest()
            first.CopyFrom(request)
            second.CopyFrom(request)
            first.limit = request.limit // 2
            second.offset, second.limit = request.offset + first.limit, request.limit - first.limit
            return [*await self.search(first), *await self.search(second)]
        return reply.results if reply else ()

    async def profiled(self, request: search_get_pb2.SearchRequest) -> search_get_pb2.SearchReply:
        asked = search_get_pb2.SearchRequest(metadata=search_get_pb2.MetadataRequest(query_profile=True))
        asked.MergeFrom(request)
        return await self._call(self._stub.Search, asked, READ_PAUSES) or search_get_pb2.SearchReply()

    async def aggregate(self, request: aggregate_pb2.AggregateRequest) -> aggregate_pb2.AggregateReply:
        return await self._call(self._stub.Aggregate, request, READ_PAUSES) or aggregate_pb2.AggregateReply()

    async def put(self, objects: Sequence[batch_pb2.BatchObject], replicas: Replicas = EVERY_REPLICA) -> list[int]:
        """Gives the index of each object that was refused."""
        request = batch_pb2.BatchObjectsRequest(objects=objects, consistency_level=replicas)
        if (reply := await self._call(self._stub.BatchObjects, request)) is None:
            raise WeaviateError("tenant not found")
        if reply.errors:
            _log("Weaviate refused rows", reply.errors[0].error)
        return [error.index for error in reply.errors]

    async def delete(self, collection: str, tenant: str, filters: base_pb2.Filters, replicas: Replicas) -> None:
        request = batch_delete_pb2.BatchDeleteRequest(
            collection=collection, tenant=tenant, filters=filters, consistency_level=replicas
        )
        if (reply := await self._call(self._stub.BatchDelete, request)) and reply.failed:
            raise WeaviateError(f"{reply.failed} objects were not deleted")

    async def close(self) -> None:
        await self._http.aclose()
        await self._channel.close()
