"""What each process of `remember serve` runs."""

import ctypes
import multiprocessing
import platform
import signal
import sys
import threading
import time
from multiprocessing.process import BaseProcess

from fastapi import FastAPI

from .app import app_from_environment

TRIM_SECONDS = 10
OPEN_FILES = 10_240  # The most that macOS gives.


def _give_back_memory() -> None:
    """glibc keeps the holes that users leave in its heap as they come and go, and the process grows by them."""
    trim = ctypes.CDLL(None).malloc_trim
    while True:
        time.sleep(TRIM_SECONDS)
        trim(0)


def _allow_many_connections() -> None:
    """The usual limit is 1,024 files, or 256 on macOS. Once connections have taken them all, no write goes in."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = OPEN_FILES if hard == resource.RLIM_INFINITY else min(hard, OPEN_FILES)
        if 0 <= soft < wanted:
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))


def _stop_with(parent: BaseProcess) -> None:
    """A worker that outlived a killed parent would keep the port from the next server."""
    parent.join()
    signal.raise_signal(signal.SIGTERM)


def start() -> FastAPI:
    # After each call to SQLite a request waits this long for a thread that is computing. The default is 5 ms.
    sys.setswitchinterval(0.0005)
    _allow_many_connections()
    if parent := multiprocessing.parent_process():
        threading.Thread(target=_stop_with, args=(parent,), daemon=True).start()
    if platform.libc_ver()[0] == "glibc":
        threading.Thread(target=_give_back_memory, daemon=True).start()
    return app_from_environment()
