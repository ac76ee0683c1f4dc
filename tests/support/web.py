"""A stand-in for the internet: a stub resolver and a stub transport. Nothing here opens a socket."""

import httpx

from remember.resolvers.volatile.stored_settings import set_as_operator
from remember.sources.web import Web

PUBLIC = "93.184.216.34"


class _Chunks(httpx.AsyncByteStream):
    def __init__(self, body):
        self.body = body

    async def __aiter__(self):
        if isinstance(self.body, bytes):
            yield self.body
        else:
            async for chunk in self.body:
                yield chunk


class StubWeb:
    def __init__(self):
        self.names = {}
        self.pages = {}
        self.requests = []
        self.web = Web(self._resolve, lambda: httpx.MockTransport(self._answer))

    def serve(self, url, body=b"", content_type="text/plain", status=200, **headers):
        """`body` is bytes or an async iterator of them. The host gets a public address, unless `names` has one."""
        url = httpx.URL(url)
        self.names.setdefault(url.raw_host.decode(), [PUBLIC])
        headers = {name.replace("_", "-"): value for name, value in headers.items()} | {"content-type": content_type}
        self.pages[url.netloc.decode(), url.path] = status, headers, body

    async def _resolve(self, host):
        if host not in self.names:
            raise OSError("no such name")
        return self.names[host]() if callable(self.names[host]) else self.names[host]

    def _answer(self, request):
        self.requests.append(request)
        status, headers, body = self.pages.get((request.headers["host"], request.url.path), (404, {}, b""))
        return httpx.Response(status, headers=headers, stream=_Chunks(body))


async def stub_web(world):
    """Turns sources on, with the stand-in in place of the network."""
    stub = StubWeb()
    world.services.web = stub.web
    await set_as_operator(world.services, None, "sources.enabled", True)
    return stub
