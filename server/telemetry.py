"""Gives each request an id, a log line and its share of the metrics. None of them holds anything that a user wrote."""

import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import structlog
from prometheus_client import Counter, Histogram
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from structlog.typing import FilteringBoundLogger

from ..model.errors import INTERNAL_MESSAGE, RememberError
from .bodies import error_response

BUCKETS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10)
REQUESTS = Counter("remember_requests", "HTTP requests that were answered.", ["route", "status"])
SECONDS = Histogram("remember_request_seconds", "How long an answer took.", ["route"], buckets=BUCKETS)
CLIENT_LEFT = 499


def _route_of(scope: Scope) -> str:
    """The route's pattern, because a path may hold a user's words."""
    if route := scope.get("route"):
        return route.path
    is_fixed = "endpoint" in scope and not scope["path_params"] and not scope.get("app_root_path")
    return scope["path"] if is_fixed else "other"


@cache
def _metrics_of(route: str, status: int) -> tuple[Counter, Histogram]:
    return REQUESTS.labels(route, status), SECONDS.labels(route)


def _bind_request_id() -> str:
    request_id = secrets.token_hex(8)
    structlog.contextvars.bind_contextvars(request_id=request_id)
    return request_id


def _log_request(log: FilteringBoundLogger, seconds: float, **about: object) -> None:
    log.info("request", **about, ms=round(seconds * 1000, 2))


@contextmanager
def observed_operation(scope: Scope) -> Iterator[None]:
    """One operation on a WebSocket. It may last for hours, so it stays out of the metrics."""
    _bind_request_id()
    started = time.perf_counter()
    try:
        yield
    finally:
        _log_request(structlog.get_logger(), time.perf_counter() - started, method="WS", route=_route_of(scope))


class TelemetryMiddleware:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        self._log = structlog.get_logger().bind()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        request_id, started, status = _bind_request_id(), time.perf_counter(), None

        async def send_with_id(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                message["headers"] = [*message.get("headers", ()), (b"x-request-id", request_id.encode())]
            await send(message)

        try:
            await self._app(scope, receive, send_with_id)
        except ClientDisconnect:
            pass
        except Exception:
            self._log.exception("request failed")
            if status is None:
                await error_response(RememberError(INTERNAL_MESSAGE))(scope, receive, send_with_id)
        route, seconds, status = _route_of(scope), time.perf_counter() - started, status or CLIENT_LEFT
        requests, times = _metrics_of(route, status)
        requests.inc()
        times.observe(seconds)
        return _log_request(self._log, seconds, method=scope["method"], route=route, status=status)
