"""Where the caller is, and what is stored of it."""

from datetime import datetime, timedelta

from pydantic import TypeAdapter, ValidationError

from ...model.base import Json, describe
from ...model.errors import BadInput
from ...model.filters import Or, is_null
from ...model.location import Coordinates, Location
from ...model.precision import blurred, precision_of, with_precision
from ...model.preferences import LocationPreferences
from ...model.properties import Kind
from ...model.query import Sort
from ...model.times import parse_time
from ...policy.rewrite import scope_of
from ..core.context import Call
from .client_context import sent
from .locale import request_locale
from .views import open_view, preferences_of

FRESH_FOR = timedelta(hours=1)
EPOCH_TIME = TypeAdapter(datetime)


def _in_our_spelling(given: Json) -> Json:
    """Platforms also send an address as one line, `lat` and `lng`, and a browser's milliseconds since 1970."""
    address, gps = given.get("address"), given.get("gps")
    if isinstance(address, str):
        address = {"formatted": address}
    if isinstance(gps, dict):
        gps = {"latitude": gps.get("lat"), "longitude": gps.get("lng"), **gps}
        if type(gps.get("timestamp")) in (int, float):
            gps["timestamp"] = EPOCH_TIME.validate_python(gps["timestamp"])
    return given | {"address": address, "gps": gps}


def request_location(call: Call) -> Location | None:
    """The place that came with the request, at full precision, if it is valid and fresh."""
    if not (given := sent(call, "location")):
        return None
    try:
        location = Location.model_validate(_in_our_spelling(given), extra="ignore")
    except ValidationError as error:
        return call.warn(f"The request's location was ignored: {describe(error)}.")
    taken = location.gps and location.gps.timestamp
    if taken and abs(call.now - parse_time(taken)) > FRESH_FOR:
        return call.warn(f"The request's location was ignored: it was taken at {taken}, over an hour from now.")
    if not location.gps and not location.address:
        return call.warn("The request's location was ignored: it has neither `gps` nor `address`.")
    return location


def here(call: Call) -> Coordinates:
    """The point of a search "near here". Nothing is stored, so no preference applies."""
    location = request_location(call)
    if not location or not location.gps:
        raise BadInput(
            "This request has no valid position from the last hour. Give a point to search near, or send one in the "
            "header X-User-Location, the cookie user_location or the MCP `_meta` key remember/location."
        )
    return Coordinates(latitude=location.gps.latitude, longitude=location.gps.longitude)


def captured(call: Call, preferences: LocationPreferences) -> Json | None:
    """The request's place as it may be stored with a memory that names none."""
    location = request_location(call) if preferences.auto_capture else None
    return location and blurred(location.to_json(), precision_of(preferences))


def captured_timezone(call: Call, preferences: LocationPreferences) -> str | None:
    """A zone is named for a city, so it is kept only if a city may be."""
    allowed = preferences.auto_capture and precision_of(preferences) != "none"
    return request_locale(call).get("timezone") if allowed else None


def _details(fields: Json) -> set[tuple[str, object]]:
    """What the places among some fields say of where they are."""
    places = (fields.get("location"), ((fields.get("context") or {}).get("environment") or {}).get("location"))
    parts = (place.get(name) for place in places if place for name in ("gps", "address"))
    return {(name, value) for part in parts if part for name, value in part.items() if value is not None}


def storable(call: Call, fields: Json, preferences: LocationPreferences) -> Json:
    """The fields that a caller gave, with only as much of their places as the owner wants kept."""
    precision = precision_of(preferences)
    kept = with_precision(fields, precision)
    if not _details(fields) <= _details(kept):
        call.warn(f"The location was cut to the precision `{precision}`, as the `location` preferences ask.")
    return kept


async def latest_location(call: Call) -> Location | None:
    """The request's place, or else that of the caller's newest memory that has one; blurred as they prefer."""
    preferences = (await preferences_of(call, call.user_id)).location
    if not (location := captured(call, preferences)):
        placed = Or((is_null("coordinates", False), is_null("city", False)))
        scope = scope_of(await open_view(call), Kind.MEMORY, placed)
        for hit in await call.services.index.select(scope, limit=1, sort=[Sort("created_at", descending=True)]):
            location = blurred(hit.row()["location"], precision_of(preferences))
    return Location.model_validate(location) if location else None
