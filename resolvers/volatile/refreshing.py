"""Fills volatile records from their sources, now or on a schedule."""

from functools import partial

from ...model.base import Json
from ...model.errors import BadInput, Forbidden, NotFound, RememberError, Unavailable, quoted
from ...model.stored_settings import FEEDS
from ...model.volatile import (
    HERE,
    SOURCE_TTL,
    FetchInput,
    SourceResult,
    Task,
    TaskInput,
    VolatileInput,
    VolatileRecord,
    canonical_key,
)
from ...sources.news import read_news
from ...sources.quotes import parse_symbol, read_quote
from ...sources.replies import Get
from ...sources.weather import OpenMeteo, Place
from ...stores.records import Path
from ..access.location import latest_location
from ..core.context import RequestContext
from ..core.locks import reader_slot
from .downloads import allowance, download, warn_if_sources_are_off
from .stored_settings import Effective, effective, effective_under
from .tasks import add_task, mark_task_read
from .volatile import note_failure, store_volatile

MAX_REPLY_BYTES = 4 * 2**20


def _getter(ctx: RequestContext, setting: Effective) -> Get:
    return partial(download, ctx, trusted=setting.by_operator, max_bytes=MAX_REPLY_BYTES)


async def _service(ctx: RequestContext, key: str) -> tuple[Get, Json]:
    setting = await effective(ctx.services, ctx.actor.user_id, key)
    if setting.value is None:
        raise Unavailable(f"This source has no address yet. The operator gives it with `remember settings set {key}`.")
    return _getter(ctx, setting), setting.value


async def _own_place(ctx: RequestContext, service: OpenMeteo) -> Place:
    location = await latest_location(ctx)
    address = location.address if location else None
    if location and location.gps:
        name = address.city if address and address.city else "your latest location"
        return Place(name, location.gps.latitude, location.gps.longitude)
    if not address or not address.city:
        raise BadInput("No location of yours is known. Give a city as the key, or send one in X-User-Location.")
    try:
        return await service.locate(", ".join(filter(None, (address.city, address.state, address.country))))
    except NotFound:  # A device may name the region in another language than the search does.
        return await service.locate(address.city)


async def _weather(ctx: RequestContext, key: str) -> SourceResult:
    service = OpenMeteo(*await _service(ctx, "api.openmeteo"))
    place = await (_own_place(ctx, service) if key == HERE else service.locate(key))
    return await service.forecast(place, (await effective(ctx.services, ctx.actor.user_id, "weather.units")).value)


async def feeds_of(ctx: RequestContext) -> dict[str, Effective]:
    return {
        each.key.removeprefix(FEEDS): each for each in await effective_under(ctx.services, ctx.actor.user_id, FEEDS)
    }


async def _feed(ctx: RequestContext, name: str) -> Effective:
    if name not in (feeds := await feeds_of(ctx)):
        known = f" You have {', '.join(list(feeds)[:20])}." if feeds else ""
        raise NotFound(f"There is no feed {quoted(name)}. Put its address in a setting named {FEEDS}NAME.{known}")
    return feeds[name]


def _key_of(given: FetchInput) -> str:
    if given.namespace != "weather" and "key" not in given.model_fields_set:
        raise BadInput(f"key: {given.namespace} needs one, which is the name of a feed or a ticker symbol.")
    return canonical_key(given.namespace, given.key)


async def read_source(ctx: RequestContext, given: FetchInput) -> SourceResult:
    key = _key_of(given)
    await allowance(ctx)
    if given.namespace == "weather":
        return await _weather(ctx, key)
    if given.namespace == "news":
        feed = await _feed(ctx, key)
        reply = await _getter(ctx, feed)(feed.value)
        async with reader_slot(ctx, "feeds"):
            return await read_news(key, reply)
    return await read_quote(*await _service(ctx, "api.alpha_vantage"), key)


async def keep_reading(
    ctx: RequestContext, given: FetchInput, reading: SourceResult, task: Path | None = None
) -> VolatileRecord:
    ttl = given.ttl_seconds or SOURCE_TTL[given.namespace]
    fields = {"namespace": given.namespace, "key": given.key, "content": reading.content, "data": reading.data}
    return await store_volatile(ctx, VolatileInput.parse(fields | {"ttl_seconds": ttl}), reading.source, task=task)


async def fetch_volatile(ctx: RequestContext, given: FetchInput) -> VolatileRecord:
    """If the source fails, gives the last good value with its `refresh_error`, or raises if there is none."""
    ctx.require_writable()
    mark_task_read(ctx, given.namespace, given.key)
    try:
        reading = await read_source(ctx, given)
    except RememberError as error:
        is_allowed = not isinstance(error, Forbidden)
        if not (is_allowed and (last := await note_failure(ctx, given.namespace, given.key, error.message))):
            raise
        ctx.warn(f"This is the value of {last.stored_at}, because the refresh failed: {error.message}")
        return last
    return await keep_reading(ctx, given, reading)


async def schedule_task(ctx: RequestContext, given: TaskInput) -> Task:
    """Replaces the record's task, if it has one."""
    key = _key_of(given)
    if given.namespace == "news":
        await _feed(ctx, key)
    elif given.namespace == "quotes":
        parse_symbol(key)
    task = await add_task(ctx, given, replace=True)
    assert task
    await warn_if_sources_are_off(ctx)
    return task
