import os
import socket
import sys
import tempfile
from contextlib import suppress

import click

from . import with_services

APPLICATION = "remember.server.worker:start"
# The address to show for one that stands for every interface.
LOOPBACK = {"0.0.0.0": "127.0.0.1", "::": "::1"}


def _require_free(host: str, port: int) -> None:
    """Comes first, so that a start that must fail does not use up the first key."""
    if not host:
        raise click.BadParameter("it is empty. For every interface, write 0.0.0.0.", param_hint="--host")
    try:
        family, *_, address = socket.getaddrinfo(host, port, socket.AF_INET6 if ":" in host else socket.AF_INET)[0]
        socket.create_server(address, family=family).close()
    except (OSError, UnicodeError) as error:
        message = f"Cannot listen on {host!r}, port {port}: {error}. Try another --port or --host."
        raise click.ClickException(message) from None


def _url(host: str, port: int) -> str:
    name = LOOPBACK.get(host, host)
    return f"http://[{name}]:{port}" if ":" in name else f"http://{name}:{port}"


def _run(host: str, port: int, workers: int) -> None:
    """Not `uvicorn.run`, which exits with 0 when its workers cannot start."""
    from uvicorn import Config, Server
    from uvicorn.config import STARTUP_FAILURE
    from uvicorn.supervisors import Multiprocess

    from ..config import load_settings
    from ..http_protocol import PROTOCOLS

    config = Config(
        APPLICATION,
        factory=True,
        host=host,
        port=port,
        workers=workers,
        ws_max_size=load_settings().max_body_bytes,
        **PROTOCOLS,
        access_log=False,
        log_config=None,
        reset_contextvars=True,
        log_level="warning",
        server_header=False,
        timeout_keep_alive=75,  # Longer than clients and proxies keep one, or a request can cross its closing.
        timeout_graceful_shutdown=15,
        timeout_worker_healthcheck=60,  # A worker that is only busy must not be killed with its requests.
    )
    if workers == 1:
        with suppress(KeyboardInterrupt):  # Once it has stopped, uvicorn raises the signal again.
            Server(config).run()
        return
    supervisor = Multiprocess(config, [config.bind_socket()])
    supervisor.run()
    if any(worker.exitcode == STARTUP_FAILURE for worker in supervisor.processes):
        sys.exit(STARTUP_FAILURE)


@click.command("serve")
@click.option("--host", default="127.0.0.1", help="The address to listen on.")
@click.option("--port", default=8000, type=click.IntRange(1, 65535), help="The port to listen on.")
@click.option("--workers", default=1, type=click.IntRange(1), help="How many processes answer.")
def command(host: str, port: int, workers: int) -> None:
    """Serve GraphQL, MCP and the console. On an empty store, make user `me` and print a key."""
    from ..startup import check_and_welcome

    _require_free(host, port)
    click.echo(with_services(lambda services: check_and_welcome(services, _url(host, port))))
    if workers > 1 and "PROMETHEUS_MULTIPROC_DIR" not in os.environ:
        # The workers add up their metrics through files.
        folder = click.get_current_context().with_resource(tempfile.TemporaryDirectory(prefix="remember-metrics-"))
        os.environ["PROMETHEUS_MULTIPROC_DIR"] = folder
    _run(host, port, workers)
