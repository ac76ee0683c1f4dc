"""Where a Weaviate's gRPC is, and the channel to it."""

from urllib.parse import SplitResult, urlsplit

import grpc

from ..proxies import proxy_for

DEFAULT_PORT = 50051
OPTIONS = (
    ("grpc.max_receive_message_length", -1),
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 1000),
    ("grpc.keepalive_time_ms", 360_000),  # Also makes the kernel give up on a peer that has vanished.
)


def _address(secure: bool, host: str, port: int) -> SplitResult:
    return urlsplit(f"{'https' if secure else 'http'}://{f'[{host}]' if ':' in host else host}:{port}")


def grpc_address(url: str, grpc_url: str | None) -> SplitResult:
    """Weaviate Cloud has a host of its own for gRPC, which is named after the other."""
    rest = urlsplit(url)
    if grpc_url:
        given = urlsplit(grpc_url if "://" in grpc_url else f"{rest.scheme}://{grpc_url}")
        secure = given.scheme in ("https", "grpcs")
        return _address(secure, given.hostname or "", given.port or (443 if secure else DEFAULT_PORT))
    host = rest.hostname or ""
    if host.endswith(".weaviate.cloud"):
        return _address(True, f"grpc-{host}", 443)
    if host.endswith(".weaviate.network"):
        return _address(True, host.replace(".", ".grpc.", 1), 443)
    return _address(rest.scheme == "https", host, DEFAULT_PORT)


def open_channel(url: str, grpc_url: str | None) -> grpc.aio.Channel:
    address = grpc_address(url, grpc_url)
    # gRPC reads the proxy variables itself, and would obey them for this machine too.
    options = OPTIONS if proxy_for(address.geturl()) else (*OPTIONS, ("grpc.enable_http_proxy", 0))
    if address.scheme == "https":
        return grpc.aio.secure_channel(address.netloc, grpc.ssl_channel_credentials(), options)
    return grpc.aio.insecure_channel(address.netloc, options)
