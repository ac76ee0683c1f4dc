"""Structured logs on stderr. They never hold a memory's text or a secret."""

import logging
import sys
import traceback
from contextlib import suppress
from typing import TextIO, cast

import structlog
from structlog.typing import EventDict, WrappedLogger


def _without_messages(_: WrappedLogger, __: str, event: EventDict) -> EventDict:
    """An exception's message may quote a memory, so only its type and its place are logged."""
    if error := event.pop("exc_info", None):
        error = sys.exception() if error is True else error[1] if isinstance(error, tuple) else error
        event["error"] = type(error).__name__
        frames = traceback.extract_tb(error.__traceback__) if error else []
        event["trace"] = [f"{frame.filename}:{frame.lineno} {frame.name}" for frame in frames]
    return event


class _Stderr:
    """A log on a full disk loses lines, and fails no request."""

    @staticmethod
    def write(line: str) -> None:
        with suppress(OSError):
            sys.stderr.write(line)

    @staticmethod
    def flush() -> None:
        with suppress(OSError):
            sys.stderr.flush()


class _Libraries(logging.Handler):
    """A library's message may quote its input, so its place stands in for it. uvicorn's one-line messages do not."""

    def emit(self, record: logging.LogRecord) -> None:
        event = record.getMessage().strip() if record.name.startswith("uvicorn") else ""
        if not event or "\n" in event:
            event = "a library reported a problem"
        place = f"{record.pathname}:{record.lineno}"
        level = logging.ERROR if record.levelno >= logging.ERROR else logging.WARNING
        structlog.get_logger().log(level, event, logger=record.name, place=place, exc_info=record.exc_info)


def configure_logs(level: str) -> None:
    logging.basicConfig(handlers=[_Libraries()], level=logging.WARNING, force=True)
    logging.captureWarnings(True)
    structlog.configure(
        processors=[
            structlog.contextvars.merge_contextvars,
            structlog.processors.add_log_level,
            structlog.processors.TimeStamper(fmt="iso"),
            _without_messages,
            structlog.processors.JSONRenderer(),
        ],
        wrapper_class=structlog.make_filtering_bound_logger(logging.getLevelNamesMapping()[level.upper()]),
        logger_factory=lambda *_: structlog.WriteLogger(cast(TextIO, _Stderr)),
    )
