"""Open-Meteo, Alpha Vantage and a news site on a loopback port, each answering as its documentation says."""

import asyncio
import json
from contextlib import asynccontextmanager
from urllib.parse import parse_qsl, urlsplit

from remember.resolvers.volatile.stored_settings import set_as_operator
from remember.sources.web import Web
from support.samples import RSS

API_KEY = "HUSH1234KEY"
PLACES = [
    ("Amsterdam", "North Holland", "The Netherlands", "NL", 52.37403, 4.88969),
    ("New York", "New York", "United States", "US", 40.71427, -74.00597),
    ("Paris", "Île-de-France", "France", "FR", 48.85341, 2.3488),
    ("Paris", "Texas", "United States", "US", 33.66094, -95.55551),
    *[("Greenwich", "Connecticut", "United States", "US", 41.02649, -73.62846)] * 12,
    ("Greenwich", "England", "United Kingdom", "GB", 51.47785, 0),
]


class Outside:
    """`replies` maps a path to the status and body that stand in for its usual answer."""

    def __init__(self):
        self.requests = []
        self.replies = {}
        self.celsius = 11.5

    def asked(self, path):
        return [query for each, query in self.requests if each == path]

    def _search(self, query):
        names = ("name", "admin1", "country", "country_code", "latitude", "longitude")
        places = [each for each in PLACES if each[0].lower() == query["name"].lower()]
        found = [{name: value for name, value in zip(names, each, strict=True) if value} for each in places]
        return {"generationtime_ms": 0.4} | ({"results": found[: int(query["count"])]} if found else {})

    def _forecast(self, query):
        degrees = self.celsius * 1.8 + 32 if query["temperature_unit"] == "fahrenheit" else self.celsius
        now = {
            "temperature_2m": round(degrees, 1),
            "relative_humidity_2m": 80,
            "wind_speed_10m": 14.2,
            "weather_code": 3,
        }
        days = {
            "weather_code": [61, 0, None],
            "temperature_2m_min": [4.0, 5.0, None],
            "temperature_2m_max": [12.0, 13.0, None],
            "precipitation_probability_max": [70, None, None],
        }
        return {
            "current": {"time": "2026-03-03T10:15", "interval": 900} | {n: now[n] for n in query["current"].split(",")},
            "daily": {"time": ["2026-03-03", "2026-03-04", "2026-03-05"]}
            | {n: days[n] for n in query["daily"].split(",")},
        }

    def _quote(self, query):
        if query.get("apikey") != API_KEY:
            return {"Error Message": "the parameter apikey is invalid or missing."}
        names = ["symbol", "open", "high", "low", "price", "volume", "latest trading day", "previous close", "change"]
        values = ["IBM", "250.0000", "254.1000", "249.0000", "253.2500", "3100200", "2026-03-02", "250.0000", "3.2500"]
        quote = {f"{n:02}. {name}": value for n, (name, value) in enumerate(zip(names, values, strict=True), 1)}
        known = (query["function"], query["symbol"]) == ("GLOBAL_QUOTE", "IBM")
        return {"Global Quote": quote | {"10. change percent": "1.3000%"} if known else {}}

    async def handle(self, reader, writer):
        target = urlsplit((await reader.readuntil(b"\r\n\r\n")).split()[1].decode())
        query = dict(parse_qsl(target.query))
        self.requests.append((target.path, query))
        usual = {
            "/v1/search": self._search,
            "/v1/forecast": self._forecast,
            "/query": self._quote,
            "/rss": lambda _: RSS,
        }
        status, body = self.replies.get(target.path) or (200, usual[target.path](query))
        body = json.dumps(body) if isinstance(body, dict | list) else body
        body = body.encode() if isinstance(body, str) else body
        writer.write(f"HTTP/1.1 {status} X\r\nContent-Length: {len(body)}\r\nConnection: close\r\n\r\n".encode() + body)
        writer.close()


async def _only_loopback(host):
    assert host == "127.0.0.1", f"a test tried to reach {host}"
    return [host]


@asynccontextmanager
async def outside_services(world):
    """Turns sources on, and points all three at this server. The feed is named `post`."""
    outside = Outside()
    async with await asyncio.start_server(outside.handle, "127.0.0.1", 0) as server:
        outside.url = url = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}"
        world.services.web = Web(_only_loopback)
        for key, value in {
            "sources.enabled": True,
            "api.openmeteo": {"forecast_url": f"{url}/v1/forecast", "geocoding_url": f"{url}/v1/search"},
            "api.alpha_vantage": {"base_url": f"{url}/query", "api_key": API_KEY},
            "news.feeds.post": f"{url}/rss",
        }.items():
            await set_as_operator(world.services, None, key, value)
        yield outside
