"""How dates and times are read and written for the caller."""

from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING
from zoneinfo import ZoneInfo

from ...model.base import Json
from ...model.errors import BadInput
from ...model.preferences import DisplayPreferences
from ...model.times import parse_time
from ..core.context import RequestContext
from .client_context import sent
from .views import preferences_of

if TYPE_CHECKING:
    from babel import Locale

CLOCKS = {"12h": "h:mm a", "24h": "HH:mm"}


def request_locale(ctx: RequestContext) -> Json:
    """Those of the display settings that came with the request and are valid."""
    given, usable = sent(ctx, "locale") or {}, {}
    given = given | {"language": given.get("language") or given.get("full_locale")}
    for name in DisplayPreferences.model_fields:
        if given.get(name) is not None:
            try:
                usable[name] = getattr(DisplayPreferences.parse({name: given[name]}), name)
            except BadInput as error:
                ctx.warn(f"Part of the request's locale was ignored: {error.message}.")
    return usable


async def display_of(ctx: RequestContext) -> DisplayPreferences:
    """What the caller has set, else what the request's locale says, else the default."""
    chosen = (await preferences_of(ctx, ctx.actor.user_id)).display
    return chosen.model_copy(update=request_locale(ctx) | chosen.model_dump(exclude_unset=True))


@lru_cache(maxsize=32)
def _names_in(language: str) -> "Locale":
    from babel import Locale, UnknownLocaleError, localedata

    # Babel keeps every locale that it has loaded, 200 MB in all, and every tag that it was asked about.
    localedata.clear_caches()
    localedata.exists.cache_clear()
    try:
        return Locale.parse(language.replace("_", "-"), sep="-")
    except (UnknownLocaleError, ValueError):
        general = language.replace("_", "-").rpartition("-")[0]
        return _names_in(general or "en")


def display_time(time: str, display: DisplayPreferences) -> str:
    """A stored time as a person reads it, such as `Sat 03/01/2025 2:00 AM`."""
    from babel.dates import format_datetime

    date = display.date_format.replace("D", "d").replace("Y", "y")
    pattern = f"EEE {date} {CLOCKS[display.time_format]}"
    try:
        return format_datetime(parse_time(time), pattern, ZoneInfo(display.timezone), _names_in(display.language))
    except OverflowError:  # The first and the last day of the calendar do not exist in every zone.
        return time


async def display_times(ctx: RequestContext, _tenant: str, times: Sequence[str]) -> list[str]:
    display = await display_of(ctx)
    return [display_time(time, display) for time in times]
