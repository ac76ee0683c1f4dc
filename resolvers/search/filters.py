"""The plain filters of ranked search, as a `Filter` tree."""

from datetime import date
from typing import Annotated

from pydantic import BeforeValidator, Field

from ...model.base import Labels, Model, Time, Unit
from ...model.errors import BadInput
from ...model.filters import Condition, Filter, GeoRange, Operator, all_of, any_value
from ...model.location import Gps
from ...model.memory import TRUST_SCALE
from ...model.times import parse_time
from ..access.location import gps_in_our_spelling, here
from ..core.context import RequestContext

DEFAULT_RADIUS_METRES = 1000


def _through_the_day(value: object) -> object:
    try:
        return f"{date.fromisoformat(str(value).strip())}T23:59:59.999999Z"
    except ValueError:
        return value


LastMoment = Annotated[Time, BeforeValidator(_through_the_day)]
"""A time, or the end of a UTC day."""


class CoordinatesInput(Gps):
    """A point on the earth. A location's whole `gps` will do: only its latitude and longitude count."""


class SearchFilters(Model):
    """Narrows a search. Every filter that is given must hold."""

    types: Labels | None = None
    """Only memories of one of these types."""
    tags: Labels | None = None
    """Only memories with one of these tags."""
    tags_all: Labels | None = None
    """Only memories with every one of these tags."""
    weight_min: Unit | None = None
    """The least weight."""
    trust_min: Unit | None = Field(default=None, description=f"The least trust. {TRUST_SCALE}")
    date_from: Time | None = None
    """Only memories made at or after this ISO 8601 time."""
    date_to: LastMoment | None = None
    """Only memories made at or before this ISO 8601 time. A date alone takes in that whole UTC day."""
    near_location: Annotated[CoordinatesInput | None, BeforeValidator(gps_in_our_spelling)] = None
    """Only memories made near this point."""
    near_here: bool | None = None
    """Only memories made near the position that your app sent with this request."""
    near_current_location: bool | None = None
    """Another name for `near_here`."""
    radius_meters: Annotated[float, Field(gt=0, le=20_100_000)] | None = None
    """How near, in metres. The default is 1,000."""


def at_least(path: str, minimum: float | None) -> Filter | None:
    return None if minimum is None else Condition(path, Operator.GREATER_THAN_EQUAL, minimum)


def one_of(path: str, values: list[str] | None) -> Filter | None:
    return any_value(path, values) if values else None


def _place(ctx: RequestContext, filters: SearchFilters) -> Filter | None:
    near_here = filters.near_here or filters.near_current_location
    if near_here and filters.near_location:
        raise BadInput("Give `near_location` or `near_here`, not both.")
    centre = here(ctx) if near_here else filters.near_location
    if centre is None:
        if filters.radius_meters:
            raise BadInput("`radius_meters` needs a centre. Give `near_location` or `near_here`.")
        return None
    circle = GeoRange(centre.latitude, centre.longitude, filters.radius_meters or DEFAULT_RADIUS_METRES)
    return Condition("coordinates", Operator.WITHIN_GEO_RANGE, circle)


def filter_tree(ctx: RequestContext, filters: SearchFilters | None) -> Filter | None:
    if filters is None:
        return None
    start, end = (parse_time(time) if time else None for time in (filters.date_from, filters.date_to))
    if start and end and start > end:
        raise BadInput("`date_from` is after `date_to`, so nothing could match. Swap them.")
    return all_of(
        one_of("type", filters.types),
        one_of("tags", filters.tags),
        Condition("tags", Operator.CONTAINS_ALL, tuple(filters.tags_all)) if filters.tags_all else None,
        at_least("weight", filters.weight_min),
        at_least("trust", filters.trust_min),
        start and Condition("created_at", Operator.GREATER_THAN_EQUAL, start),
        end and Condition("created_at", Operator.LESS_THAN_EQUAL, end),
        _place(ctx, filters),
    )
