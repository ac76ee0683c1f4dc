"""Where the caller is, and what is stored of it."""

from datetime import datetime, timedelta

from pydantic import TypeAdapter, ValidationError

from ...model.base import Json, describe
from ...model.built_in import MEMORY
from ...model.errors import BadInput
from ...model.filters import Or, is_null
from ...model.location import Coordinates, Gps, Location
from ...model.precision import blurred, precision_of, with_precision
from ...model.preferences import LocationPreferences
from ...model.query import Sort
from ...model.times import parse_time
from ...policy.rewrite import scope_of
from ..core.context import RequestContext
from .client_context import sent
from .locale import request_locale
from .views import open_view, preferences_of

FRESH_FOR = timedelta(hours=1)
EPOCH_TIME = TypeAdapter(datetime)


def gps_in_our_spelling(given: object) -> object:
    """Platforms also send `lat` and `lng`, a browser's milliseconds since 1970, and readings such as its speed."""
    if not isinstance(given, dict):
        return given
    gps = {"latitude": given.get("lat"), "longitude": given.get("lng"), **given}
    if type(gps.get("timestamp")) in (int, float):
        gps["timestamp"] = EPOCH_TIME.validate_python(gps["timestamp"])
    return {name: gps.get(name) for name in Gps.model_fields}


def _in_our_spelling(given: Json) -> Json:
    """Platforms also send an address as one line."""
    address = given.get("address")
    address = {"formatted": address} if isinstance(address, str) else address
    return given | {"address": address, "gps": gps_in_our_spelling(given.get("gps"))}


def client_location(ctx: RequestContext) -> Location | None:
    """The place that came with the request, at full precision, if it is valid and fresh."""
    if not (given := sent(ctx, "location")):
        return None
    try:
        location = Location.model_validate(_in_our_spelling(given), extra="ignore")
    except ValidationError as error:
        return ctx.warn(f"The request's location was ignored: {describe(error)}.")
    taken = location.gps and location.gps.timestamp
    if taken and abs(ctx.now - parse_time(taken)) > FRESH_FOR:
        return ctx.warn(f"The request's location was ignored: it was taken at {taken}, over an hour from now.")
    if not location.gps and not location.address:
        return ctx.warn("The request's location was ignored: it has neither `gps` nor `address`.")
    return location


def here(ctx: RequestContext) -> Coordinates:
    """The point of a search "near here". Nothing is stored, so no preference applies."""
    location = client_location(ctx)
    if not location or not location.gps:
        raise BadInput(
            "This request has no valid position from the last hour. Give a point to search near, or send one in the "
            "header X-User-Location, the cookie user_location or the MCP `_meta` key remember/location."
        )
    return Coordinates(latitude=location.gps.latitude, longitude=location.gps.longitude)


def location_to_store(ctx: RequestContext, preferences: LocationPreferences) -> Json | None:
    """The request's place as it may be stored with a memory that names none."""
    location = client_location(ctx) if preferences.auto_capture else None
    return location and blurred(location.to_json(), precision_of(preferences))


def timezone_to_store(ctx: RequestContext, preferences: LocationPreferences) -> str | None:
    """A zone is named for a city, so it is kept only if a city may be."""
    allowed = preferences.auto_capture and precision_of(preferences) != "none"
    return request_locale(ctx).get("timezone") if allowed else None


def _details(fields: Json) -> set[tuple[str, object]]:
    """What the places among some fields say of where they are."""
    places = (fields.get("location"), ((fields.get("context") or {}).get("environment") or {}).get("location"))
    parts = (place.get(name) for place in places if place for name in ("gps", "address"))
    return {(name, value) for part in parts if part for name, value in part.items() if value is not None}


def apply_location_privacy(ctx: RequestContext, fields: Json, preferences: LocationPreferences) -> Json:
    """The fields that a caller gave, with only as much of their places as the owner wants kept."""
    precision = precision_of(preferences)
    kept = with_precision(fields, precision)
    if not _details(fields) <= _details(kept):
        ctx.warn(f"The location was cut to the precision `{precision}`, as the `location` preferences ask.")
    return kept


async def latest_location(ctx: RequestContext) -> Location | None:
    """The request's place, or else that of the caller's newest memory that has one; blurred as they prefer."""
    preferences = (await preferences_of(ctx, ctx.actor.user_id)).location
    if not (location := location_to_store(ctx, preferences)):
        placed = Or((is_null("coordinates", False), is_null("city", False)))
        scope = scope_of(await open_view(ctx), MEMORY, placed)
        for hit in await ctx.services.index.select(scope, limit=1, sort=[Sort("created_at", descending=True)]):
            location = blurred(hit.row()["location"], precision_of(preferences))
    return Location.model_validate(location) if location else None
