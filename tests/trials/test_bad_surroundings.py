"""What comes beside a request: headers, cookies and addresses."""

import json
from urllib.parse import quote

import httpx

from support.odd import survives

CLIENT_CONTEXT_NAMES = {
    "location": {
        "gps": {"latitude": 59.9, "longitude": 10.7, "accuracy": 5, "timestamp": "2025-03-01T10:00:00Z"},
        "address": {"city": "Oslo", "country": "Norway", "timezone": "Europe/Oslo"},
        "source": "gps",
    },
    "locale": {"language": "nb", "full_locale": "nb-NO", "timezone": "Europe/Oslo", "date_format": "DD/MM/YYYY"},
}
QUERIES = [
    'mutation { createMemory(input: {content: "Tea"}) { city } }',
    '{ queryMemories(query: "notes near here since 1/2/2025") { __typename } }',
    '{ searchMemories(query: "tea yesterday") { hits { score } } }',
]
HEADERS = {
    "accept": "application/graphql-response+json;q=0.9, text/html",
    "content-type": "application/json; charset=utf-8",
    "origin": "http://localhost:1",
    "host": "localhost:8000",
    "cookie": "user_locale=%7B%7D; a=b",
    "x-request-id": "abc-1",
    "mcp-session-id": "abc",
    "mcp-protocol-version": "2025-06-18",
    "if-none-match": '"abc"',
    "range": "bytes=0-10",
}


def as_header(text):
    """As much of it as HTTP can carry."""
    return text.encode(errors="surrogatepass").translate(None, b"\0\r\n\v\f")[:8000].strip()


async def test_odd_places_and_locales(world, ann):
    async def attempt(odd, note):
        note(client_context := odd.spoiled(CLIENT_CONTEXT_NAMES))
        if odd.random() < 0.5:
            client_context = {name: json.dumps(value) for name, value in client_context.items()}
        answer = await world.user("ann", client_context=client_context).ask(query := odd.choice(QUERIES))
        assert "errors" not in answer or ("near here" in query and "no valid position" in str(answer))

    await survives(attempt, 200, world.services)


async def test_odd_headers_cookies_and_addresses(world, ann, ids):
    stored = {"namespace": "web", "key": "a", "content": "Tea", "data": {"a": 1}, "ttl_seconds": 600}
    hashed = {"persistedQuery": {"version": 1, "sha256Hash": "a"}}
    requests = [
        ("POST", "/graphql", {"query": QUERIES[0], "variables": {}, "operationName": None}),
        ("POST", "/graphql", {"extensions": hashed}),
        ("POST", "/v1/graphql/batch", [{"query": QUERIES[2]}]),
        ("POST", "/volatile/store", stored),
        ("POST", "/volatile/fetch/weather/oslo", {}),
        ("POST", "/documents?filename=a.md&trust=0.5&tags=a", "Tea"),
        ("POST", "/mcp", {"jsonrpc": "2.0", "id": 1, "method": "tools/list", "params": {}}),
        *(("GET", path, None) for path in ("/graphql?query={me{user_id}}&variables={}", "/v1/schema/Memory", "/")),
    ]

    async def attempt(odd, note):
        method, path, body = odd.choice(requests)
        headers = {"content-type": "application/json", "accept": "application/json, text/event-stream"}
        match odd.randrange(4):
            case 0:
                name, value = odd.choice([*HEADERS.items(), ("authorization", key)])
                headers[name] = as_header(odd.mutated(value))
            case 1:
                name, value = odd.choice(list(CLIENT_CONTEXT_NAMES.items()))
                text = as_header(odd.mutated(json.dumps(value)))
                headers |= odd.choice([{f"x-user-{name}": text}, {"cookie": f"user_{name}={quote(text)}"}])
            case 2:
                path = "/" + quote(as_header(odd.mutated(path)), safe="/?&=").lstrip("/")
            case _:
                body = odd.spoiled(body)
        note((path, headers, body))
        url, signed = client.base_url.copy_with(raw_path=path.encode()), {"authorization": key} | headers
        reply = await client.send(httpx.Request(method, url, headers=signed, content=json.dumps(body)))
        assert reply.status_code != 500
        assert "INTERNAL" not in reply.text

    async with world.http(ann) as client:
        key = client.headers["authorization"]
        await survives(attempt, 150, world.services)
