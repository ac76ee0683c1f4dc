"""Which addresses the server may be sent to by a user."""

from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

import httpx

from ..model.errors import BadInput

MAX_URL_LENGTH = 2048
GLOBAL_UNICAST = ip_network("2000::/3")
NAT64 = ip_network("64:ff9b::/96")
# What `is_global` lets through in some or all of the supported Pythons.
ALSO_PRIVATE = [
    ip_network("192.0.0.0/24"),  # Protocol assignments.
    ip_network("192.88.99.0/24"),  # 6to4 relays.
    ip_network("168.63.129.16/32"),  # Azure's host agent.
    ip_network("2002::/16"),  # 6to4, which can wrap any IPv4 address.
    ip_network("3fff::/20"),  # Documentation.
]


def is_public(text: str) -> bool:
    address = ip_address(text)
    if isinstance(address, IPv6Address):
        if address in NAT64:
            address = IPv4Address(address.packed[-4:])
        elif address not in GLOBAL_UNICAST:
            return False
    return address.is_global and not address.is_multicast and not any(address in each for each in ALSO_PRIVATE)


def web_url(text: str, base: httpx.URL | None = None) -> httpx.URL:
    """The message does not quote the text, because an address may hold a password or a key."""
    try:
        url = base.join(text.strip()) if base else httpx.URL(text.strip())
        usable = url.scheme in ("http", "https") and url.host and 0 <= (url.port or 0) < 2**16
    except (httpx.InvalidURL, ValueError):
        url, usable = None, False
    if url is None or not usable or len(text) > MAX_URL_LENGTH:
        raise BadInput(
            f"An address starts with http:// or https:// and a host, and has up to {MAX_URL_LENGTH:,} letters."
        )
    return url
