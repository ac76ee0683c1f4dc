"""Decides whether a call to a service that the operator named goes through the environment's proxy."""

from ipaddress import ip_address
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

import httpx

from ..model.errors import Unavailable

LOCAL_SUFFIXES = (".localhost", ".local", ".internal", ".svc")


def is_nearby(host: str) -> bool:
    """On this machine or its private network, where a proxy would only get to read keys and memories."""
    try:
        return not ip_address(host).is_global
    except ValueError:
        return "." not in host or host.endswith(LOCAL_SUFFIXES)


def proxy_for(url: str) -> str | None:
    address, proxies = urlsplit(url), getproxies()
    proxy = proxies.get(address.scheme) or proxies.get("all")
    if not proxy or is_nearby(address.hostname or "") or proxy_bypass(address.netloc.rpartition("@")[2]):
        return None
    return proxy if "://" in proxy else f"http://{proxy}"


def transport_for(url: str) -> httpx.AsyncHTTPTransport:
    """A client with a transport of its own leaves the proxy variables alone. httpx cannot parse all that is usual."""
    try:
        return httpx.AsyncHTTPTransport(proxy=proxy_for(url))
    except (ValueError, httpx.InvalidURL):
        raise Unavailable(
            "The proxy that the environment names cannot be used. Give http_proxy, https_proxy or all_proxy "
            "an http, https or socks5 address, or add the service's host to no_proxy."
        ) from None
