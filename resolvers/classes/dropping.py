"""Deletes a class, or some tenants of one, for good. Each step can be repeated."""

from collections.abc import Sequence
from contextlib import suppress

from ...model.classes.declared import DeclaredClass, declared_in, with_classes
from ...model.classes.definition import ClassDefinition
from ...model.collection import Catalog, Collection
from ...stores import paths
from ...stores.records import RecordWrite
from ..access.waiting import all_requests
from ..core.context import RequestContext
from ..core.services import Services
from .declaring import change_classes, class_write
from .finding import NoSuchClass, find_declared, require_service_key
from .unsharing import end_access_to


async def _remove_history(services: Services, collection: Collection, tenant: str) -> None:
    await services.records.delete_tree(paths.OBJECT_HISTORY(tenant, collection.name)[:-1])


async def _remove_waiting(services: Services, collection: Collection, tenants: Sequence[str] | None = None) -> bool:
    """Whether there were any. A change that waits quotes its objects, and may be to a tenant that has none yet."""
    waiting = [
        record.path
        for record in await all_requests(services)
        if any(row[0] == collection.name for row in record.data["payload"].get("rows", ()))
        and (tenants is None or record.data["payload"]["owner"] in tenants)
    ]
    for path in waiting:
        await services.records.put(path, None)
    return bool(waiting)


async def _compact(services: Services) -> None:
    await services.index.compact()
    await services.records.compact()


async def drop_tenants(services: Services, collection: Collection, tenants: Sequence[str]) -> None:
    """A tenant leaves the list last, so a removal that was cut short shows, and can be asked for again."""
    await _remove_waiting(services, collection, tenants)
    for tenant in tenants:
        await _remove_history(services, collection, tenant)
        await services.index.drop(collection, tenant)
    await _compact(services)
    for tenant in tenants:
        await services.records.put(paths.CLASS_TENANTS(collection.name, tenant), None)


async def drop_class(services: Services, collection: Collection) -> None:
    """For one that is no longer declared."""
    tenants = await services.index.tenants_of(collection)
    for tenant in tenants:
        await _remove_history(services, collection, tenant)
    await services.index.drop(collection)
    if await _remove_waiting(services, collection) or tenants:
        await _compact(services)
    await services.records.delete_tree(paths.CLASSES(collection.name))


async def finish_deletions(services: Services) -> None:
    """Also those that a crash cut short."""
    for record in await services.records.children(paths.CLASSES()):
        if record.data.get("is_deleted"):
            stored = (record.id, record.data["version"], ClassDefinition.model_validate(record.data["definition"]))
            await drop_class(services, *declared_in(with_classes(Catalog(()), [stored])))


async def delete_class(ctx: RequestContext, name: str) -> None:
    """As in Weaviate, it is no error if there is none."""
    require_service_key(ctx, for_good=True)

    async def change(_: Catalog) -> RecordWrite:
        declared = await find_declared(ctx, name)
        await end_access_to(ctx.services, declared.class_name)  # First, so that no kill frees the name before.
        return class_write(declared.name, declared.version, declared.definition, is_deleted=True)

    with suppress(NoSuchClass):
        await change_classes(ctx, change)
    await ctx.services.current_catalog()
    await finish_deletions(ctx.services)


async def require_still_declared(ctx: RequestContext, declared: DeclaredClass) -> None:
    """After a write. One that was under way while its class was deleted must leave nothing behind."""
    if declared.name not in (await ctx.services.current_catalog()).by_name:
        await _remove_history(ctx.services, declared, ctx.tenant)
        await drop_class(ctx.services, declared)
        raise NoSuchClass(declared.class_name)
