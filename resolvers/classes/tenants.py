"""The tenants of a class, as a service key lists and changes them."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field, RootModel, ValidationError

from ...model.base import Json, TenantId, describe
from ...model.classes.declared import DeclaredClass
from ...model.classes.properties import Settings
from ...model.errors import BadInput, NotFound, quoted
from ...stores import paths
from ...stores.records import Record, RecordWrite, retrying, unchanged_since
from ..access.class_tenants import HOT
from ..core.context import RequestContext
from .dropping import drop_tenants
from .finding import find_declared, require_service_key

MAX_TENANTS_A_REQUEST = 1000
OLDER_NAMES = {"ACTIVE": HOT, "INACTIVE": "COLD", "OFFLOADED": "FROZEN"}
Status = Annotated[
    Literal["HOT", "COLD", "FROZEN", "ACTIVE", "INACTIVE", "OFFLOADED"],
    AfterValidator(lambda status: OLDER_NAMES.get(status, status)),
]


class Tenant(Settings):
    name: TenantId
    activityStatus: Status | None = None


class _Tenants(RootModel[Annotated[list[Tenant], Field(max_length=MAX_TENANTS_A_REQUEST)]]):
    pass


def _tenants_in(given: object) -> list[Tenant]:
    try:
        return list({each.name: each for each in _Tenants.model_validate(given).root}.values())
    except ValidationError as error:
        raise BadInput(f'Send a list of tenants, like [{{"name": "ann"}}]: {describe(error)}') from None


async def _with_tenants(ctx: RequestContext, name: str) -> DeclaredClass:
    declared = await find_declared(ctx, name)
    if not declared.definition.multiTenancyConfig.enabled:
        raise BadInput(f"multi-tenancy is not enabled for class {declared}")
    return declared


def _shown(record: Record) -> Json:
    return {"name": record.id, "activityStatus": record.data["status"]}


async def list_tenants(ctx: RequestContext, name: str) -> list[Json]:
    require_service_key(ctx, to_change=False)
    declared = await _with_tenants(ctx, name)
    return list(map(_shown, await ctx.services.records.children(paths.CLASS_TENANTS(declared.name))))


async def find_tenant(ctx: RequestContext, name: str, tenant: str) -> Json:
    require_service_key(ctx, to_change=False)
    declared = await _with_tenants(ctx, name)
    if not (record := await ctx.services.records.get(paths.CLASS_TENANTS(declared.name, tenant))):
        raise NotFound(f"tenant not found: {quoted(tenant)}")
    return _shown(record)


async def put_tenants(ctx: RequestContext, name: str, given: object, *, are_new: bool) -> list[Json]:
    """Adds tenants, leaving those that exist as they are, or changes the status of ones that exist."""
    require_service_key(ctx)
    declared, tenants = await _with_tenants(ctx, name), _tenants_in(given)
    wanted = [paths.CLASS_TENANTS(declared.name, each.name) for each in tenants]

    async def attempt() -> None:
        writes = []
        for path, tenant, stored in zip(wanted, tenants, await ctx.services.records.get_many(wanted), strict=True):
            if not are_new and not (stored and tenant.activityStatus):
                raise BadInput(f"tenant {quoted(tenant.name)}: {'give an activityStatus' if stored else 'not found'}")
            if not (are_new and stored):
                writes.append(RecordWrite(path, {"status": tenant.activityStatus or HOT}, unchanged_since(stored)))
        await ctx.services.records.commit(writes)

    await retrying(attempt)
    return [each.to_json() for each in tenants]


async def remove_tenants(ctx: RequestContext, name: str, given: object) -> None:
    require_service_key(ctx, for_good=True)
    declared = await _with_tenants(ctx, name)
    if not isinstance(given, list):
        raise BadInput('Send a list of names, like ["ann"].')
    await drop_tenants(ctx.services, declared, [each.name for each in _tenants_in([{"name": each} for each in given])])


async def shards(ctx: RequestContext, name: str, tenant: str | None) -> list[Json]:
    """A write can be found once it is answered, so every shard is ready. Only a service key is told of other users."""
    declared, names = await find_declared(ctx, name), [tenant or ctx.tenant]
    if declared.definition.multiTenancyConfig.enabled and ctx.actor.is_service:
        names = [each["name"] for each in await list_tenants(ctx, name) if tenant in (None, each["name"])]
    return [{"name": each, "status": "READY", "vectorQueueSize": 0} for each in names]
