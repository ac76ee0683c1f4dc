"""The public-address guard, with a stub resolver and a stub transport."""

import asyncio
import gzip
import tracemalloc

import httpx
import pytest

from remember.model.errors import BadInput, Forbidden, LimitExceeded, RateLimited, Unavailable
from remember.resolvers.core.locks import Running
from remember.resolvers.volatile.downloads import MAX_AT_ONCE, download, fetch_public
from remember.resolvers.volatile.stored_settings import remove_as_operator, set_as_operator
from remember.sources.addresses import is_public
from remember.sources.web import Web
from support.web import PUBLIC, stub_web

PAGE = "https://site.example/page"
NOT_PUBLIC = """
    127.0.0.1 0.0.0.0 10.1.2.3 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 192.0.0.100 198.18.0.1 224.0.0.1
    240.0.0.1 255.255.255.255 :: ::1 fe80::1 fe80::1%eth0 fec0::1 fd00::1 ff02::1 ::ffff:127.0.0.1 ::10.0.0.1
    64:ff9b::10.0.0.1 64:ff9b:1::1 2002:a00:1:: 2001::1 2001:db8::1
"""


@pytest.fixture
async def web(world):
    return await stub_web(world)


def test_only_addresses_of_the_open_internet_are_public():
    assert [each for each in NOT_PUBLIC.split() if is_public(each)] == []
    assert all(map(is_public, [PUBLIC, "2606:2800:220:1::1", f"64:ff9b::{PUBLIC}"]))


async def test_nothing_is_fetched_until_the_operator_allows_it(world, ann, web):
    web.serve(PAGE, b"hello")
    await remove_as_operator(world.services, None, "sources.enabled")
    with pytest.raises(Forbidden, match=r"sources\.enabled"):
        await fetch_public(ann.context(), PAGE)
    assert web.requests == []


async def test_the_connection_goes_to_the_address_that_was_checked(ann, web):
    answers = iter([["2606:2800:220:1::1"], ["127.0.0.1"]])
    web.names["site.example"] = lambda: next(answers)
    web.serve("https://site.example:8443/page", b"hello", "text/plain; charset=utf-8")
    got = await fetch_public(ann.context(), "https://ann:pw@site.example:8443/page?a=1")
    assert (got.body, got.content_type) == (b"hello", "text/plain; charset=utf-8")
    assert got.url == "https://site.example:8443/page?a=1"
    [request] = web.requests
    assert str(request.url) == "https://[2606:2800:220:1::1]:8443/page?a=1"
    assert (request.headers["host"], request.extensions["sni_hostname"]) == ("site.example:8443", "site.example")
    assert request.headers["authorization"] == "Basic YW5uOnB3"


async def test_a_private_name_and_a_missing_one_get_one_answer(ann, web):
    messages = set()
    for addresses in (["10.0.0.1"], [PUBLIC, "127.0.0.1"], []):
        web.names["site.example"] = addresses
        with pytest.raises(Forbidden) as refusal:
            await fetch_public(ann.context(), PAGE)
        messages.add(refusal.value.message)
    assert len(messages) == 1 and web.requests == []


async def test_each_redirect_is_checked_and_gets_no_password(ann, web):
    web.serve(PAGE, status=302, location="/moved")
    web.serve("https://site.example/moved", status=301, location="https://other.example/end")
    web.serve("https://other.example/end", b"end")
    assert (await fetch_public(ann.context(), "https://a:b@site.example/page")).url == "https://other.example/end"
    assert "authorization" not in web.requests[-1].headers
    web.names["other.example"] = ["192.168.0.9"]
    with pytest.raises(Forbidden, match=r"other\.example"):
        await fetch_public(ann.context(), PAGE)
    assert len(web.requests) == 5


async def test_only_the_operators_own_origin_may_be_private(ann, web):
    web.names["site.example"] = ["127.0.0.1"]
    web.serve(PAGE, b"inside")
    web.serve("https://site.example/away", status=307, location="https://site.example:9000/")
    assert (await download(ann.context(), PAGE, trusted=True)).body == b"inside"
    with pytest.raises(Forbidden):
        await download(ann.context(), "https://site.example/away", trusted=True)


@pytest.mark.parametrize(
    "url", ["file:///notes.txt", "ftp://site.example/", "https://", "http://a:99999/", "http://[x]"]
)
async def test_other_addresses_are_refused_also_in_a_redirect(ann, web, url):
    web.serve(PAGE, status=302, location=url)
    for start in (url, PAGE):
        with pytest.raises(BadInput):
            await fetch_public(ann.context(), start)
    assert {request.headers["host"] for request in web.requests} == {"site.example"}


async def test_size_is_capped_after_unpacking_without_unpacking_it_all(world, ann, web):
    await set_as_operator(world.services, None, "sources.max_bytes", 100_000)
    web.serve(PAGE, gzip.compress(b"a" * 100_000), content_encoding="gzip")
    assert (await fetch_public(ann.context(), PAGE)).body == b"a" * 100_000
    web.serve(PAGE, gzip.compress(b"a" * 30_000_000), content_encoding="gzip")
    tracemalloc.start()
    with pytest.raises(LimitExceeded, match="100,000"):
        await fetch_public(ann.context(), PAGE)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 3_000_000
    web.serve(PAGE, b"a" * 100_001)
    with pytest.raises(LimitExceeded):
        await fetch_public(ann.context(), PAGE)
    web.serve(PAGE, gzip.compress(b"in two ") + gzip.compress(b"members"), content_encoding="gzip")
    assert (await fetch_public(ann.context(), PAGE)).body == b"in two members"
    web.serve(PAGE, b"plain", content_encoding="UTF-8")
    assert (await fetch_public(ann.context(), PAGE)).body == b"plain"
    web.serve(PAGE, gzip.compress(b"cut short")[:-9], content_encoding="gzip")
    with pytest.raises(Unavailable, match="damaged"):
        await fetch_public(ann.context(), PAGE)


class Dripping:
    async def __aiter__(self):
        while True:
            yield b"a"
            await asyncio.sleep(0.01)


async def test_time_and_downloads_at_once_are_capped(world, ann, web):
    await set_as_operator(world.services, None, "sources.timeout_seconds", 1)
    web.serve(PAGE, Dripping())
    attempts = (fetch_public(ann.context(), PAGE) for _ in range(MAX_AT_ONCE + 1))
    faults = await asyncio.gather(*attempts, return_exceptions=True)
    assert sorted(type(each).__name__ for each in faults) == [RateLimited.__name__, *["Unavailable"] * MAX_AT_ONCE]
    assert not world.services.state.of(Running)


async def test_an_error_names_the_host_and_nothing_else_of_the_address(world, ann, web):
    web.serve(PAGE, status=503)
    with pytest.raises(Unavailable, match="HTTP 503") as busy:
        await fetch_public(ann.context(), f"{PAGE}?key=hush")
    tried = []

    def refuse(request):
        tried.append(request.url.host)
        raise httpx.ConnectError(str(request.url))

    web.names["site.example"] = [PUBLIC, "93.184.216.35"]
    world.services.web = Web(web.web.resolve, lambda: httpx.MockTransport(refuse))
    with pytest.raises(Unavailable, match="could not be reached") as down:
        await fetch_public(ann.context(), f"{PAGE}?key=hush")
    assert tried == web.names["site.example"]
    assert "hush" not in busy.value.message + down.value.message
