"""A class with `multiTenancyConfig.enabled` has a list of tenants, each of which is active or not."""

from ...model.classes.declared import DeclaredClass, declared_in
from ...model.collection import Collection
from ...model.errors import BadInput, quoted
from ...stores import paths
from ...stores.records import RecordWrite
from ..core.context import RequestContext
from ..core.services import Services

HOT = "HOT"


class TenantRefused(BadInput):
    """In Weaviate's words, which its users' code looks for."""


async def forget_tenant(services: Services, tenant: str) -> None:
    """When its user is erased, or its space deleted."""
    if classes := declared_in(await services.current_catalog()):
        await services.records.commit([RecordWrite(paths.CLASS_TENANTS(each.name, tenant), None) for each in classes])


async def require_active(
    ctx: RequestContext, collection: Collection, tenant: str, *, is_named: bool, to_write: bool = False
) -> None:
    """Call it once the caller has a view of the tenant, so that no stranger learns who is one.

    A backend that names a tenant is held to the list, as by Weaviate. A user joins it with their own first write.
    """
    if not isinstance(collection, DeclaredClass) or not (config := collection.definition.multiTenancyConfig).enabled:
        return
    if ctx.actor.owns_every_tenant and not is_named:
        raise TenantRefused(f"class {collection} has multi-tenancy enabled, but request was without tenant")
    record = await ctx.services.records.get(path := paths.CLASS_TENANTS(collection.name, tenant))
    if record and record.data["status"] == HOT:
        return
    if record and not config.autoTenantActivation:
        raise TenantRefused(f"tenant not active: {quoted(tenant)}")
    if not record and is_named and ctx.actor.is_service and not (to_write and config.autoTenantCreation):
        raise TenantRefused(f'tenant not found: "{tenant}"')
    if record or to_write:
        await ctx.services.records.put(path, {"status": HOT})
