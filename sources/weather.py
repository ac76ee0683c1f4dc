"""Open-Meteo's geocoding and forecast APIs."""

import re
from dataclasses import dataclass

import orjson

from ..model.base import Json
from ..model.errors import NotFound, quoted
from ..model.terms import folded
from ..model.volatile import HOUR, SourceResult
from .replies import Get, rate_limited, refused, understood, with_query

SERVICE, SETTING = "Open-Meteo", "api.openmeteo"
# Its 429 has no Retry-After, but names the quota. The others are for a minute, and for requests at once.
WAITS = {b"Daily": 24 * HOUR, b"Hourly": HOUR}
MAX_PLACES = 100
CURRENT = {
    "temperature": "temperature_2m",
    "humidity": "relative_humidity_2m",
    "wind_speed": "wind_speed_10m",
    "weather_code": "weather_code",
}
DAILY = {
    "low": "temperature_2m_min",
    "high": "temperature_2m_max",
    "precipitation_chance": "precipitation_probability_max",
    "weather_code": "weather_code",
}
# The parameter's value and the symbol, for temperature and for wind.
UNITS = {"metric": (("celsius", "°C"), ("kmh", "km/h")), "imperial": (("fahrenheit", "°F"), ("mph", "mph"))}
WMO_CODES = {
    "clear sky": (0,),
    "mainly clear": (1,),
    "partly cloudy": (2,),
    "overcast": (3,),
    "fog": (45, 48),
    "drizzle": (51, 53, 55),
    "freezing drizzle": (56, 57),
    "rain": (61, 63),
    "heavy rain": (65,),
    "freezing rain": (66, 67),
    "snow": (71, 73, 77),
    "heavy snow": (75,),
    "rain showers": (80, 81, 82),
    "snow showers": (85, 86),
    "thunderstorm": (95,),
    "thunderstorm with hail": (96, 99),
}
CONDITIONS = {code: words for words, codes in WMO_CODES.items() for code in codes}


@dataclass(frozen=True, slots=True)
class Place:
    name: str
    latitude: float
    longitude: float


def _regions(result: Json) -> list[str]:
    return [result[name] for name in ("admin1", "country") if result.get(name)]


def _full_name(result: Json) -> str:
    return ", ".join(dict.fromkeys([result["name"], *_regions(result)]))


def _fit(result: Json, region: str) -> int:
    """2 for a county's, region's or country's name or code, 1 for what may be short for one (TX, UK), and else 0."""
    names = [folded(name) for name in (*_regions(result), result.get("country_code", ""))]
    wanted = folded(region).strip().removeprefix("the ")
    if wanted in [name.removeprefix("the ") for name in (*names, folded(result.get("admin2", "")))]:
        return 2
    letters = re.findall(r"\w", wanted)
    return int(len(letters) <= 3 and any(re.match(".*".join(letters), name) for name in names))


def _sentence(parts: Json, templates: dict[str, str]) -> str:
    """Any value of a forecast may be null."""
    return ", ".join(template.format(parts[name]) for name, template in templates.items() if parts[name] is not None)


def _with_conditions(values: Json) -> Json:
    return values | {"conditions": CONDITIONS.get(values["weather_code"])}


@dataclass(frozen=True)
class OpenMeteo:
    get: Get
    config: Json

    async def _ask(self, address: str, **parameters: str | float) -> Json:
        reply = await self.get(with_query(self.config[address], {**parameters, "apikey": self.config.get("api_key")}))
        if reply.status == 429:
            raise rate_limited(SERVICE, next((wait for word, wait in WAITS.items() if word in reply.body), 60))
        if reply.status != 200:
            raise refused(SERVICE, reply.status, SETTING)
        return orjson.loads(reply.body)

    async def locate(self, text: str) -> Place:
        """In `Paris, Texas` the region chooses among the results here, as the service knows no short form like TX."""
        name, *regions = text.split(",")
        with understood(SERVICE, SETTING):
            found = await self._ask("geocoding_url", name=name.strip(), count=MAX_PLACES)
            results = found.get("results") or []
            fitting = [each for each in results if all(_fit(each, region) for region in regions)]
            if not fitting:
                others = f" It has {'; '.join(map(_full_name, results[:3]))}." if results else " Check the spelling."
                raise NotFound(f"{SERVICE} knows no place {quoted(text)}.{others}")
            best = max(fitting, key=lambda each: sum(_fit(each, region) for region in regions))
            # The reply is protobuf as JSON, which leaves out a zero.
            return Place(_full_name(best), float(best.get("latitude", 0)), float(best.get("longitude", 0)))

    async def forecast(self, place: Place, units: str) -> SourceResult:
        (temperature_unit, degrees), (wind_unit, speed) = UNITS[units]
        with understood(SERVICE, SETTING):
            reply = await self._ask(
                "forecast_url",
                # A kilometre is as fine as the forecast is, so the service learns no more of where a user lives.
                latitude=round(place.latitude, 2),
                longitude=round(place.longitude, 2),
                current=",".join(CURRENT.values()),
                daily=",".join(DAILY.values()),
                forecast_days=3,
                timezone="auto",
                temperature_unit=temperature_unit,
                wind_speed_unit=wind_unit,
            )
            now = _with_conditions({ours: reply["current"].get(theirs) for ours, theirs in CURRENT.items()})
            float(now["temperature"])  # A reply without one must not replace a good value.
            daily = reply.get("daily", {"time": []})
            days = [
                _with_conditions({"date": date} | {ours: daily[theirs][number] for ours, theirs in DAILY.items()})
                for number, date in enumerate(daily["time"])
            ]
            observed = reply["current"].get("time")
        of_now = {"temperature": f"{{}}{degrees}", "conditions": "{}", "humidity": "humidity {}%"}
        of_day = {"conditions": "{}", "low": f"low {{}}{degrees}", "high": f"high {{}}{degrees}"}
        lines = [
            f"Weather in {place.name}: {_sentence(now, of_now | {'wind_speed': f'wind {{}} {speed}'})}.",
            *(
                f"Forecast for {day['date']}: {said}."
                for day in days
                if (said := _sentence(day, of_day | {"precipitation_chance": "chance of rain or snow {}%"}))
            ),
        ]
        data = {"place": place.name, "units": units, "local_time": observed, **now, "forecast": days}
        return SourceResult("openmeteo", "\n".join(lines), data)
