"""From a class's name to its collection, and who may change one."""

from ...model.classes.declared import DeclaredClass
from ...model.classes.properties import capitalized
from ...model.collection import Collection
from ...model.errors import BadInput, Forbidden, NotFound, quoted
from ..core.context import RequestContext


class NoSuchClass(NotFound):
    def __init__(self, name: object) -> None:
        super().__init__(f"class {quoted(name)} not found in schema. A service key declares it: POST /v1/schema.")


async def find_class(ctx: RequestContext, name: object) -> Collection:
    known = (await ctx.services.current_catalog()).by_class_name
    if not isinstance(name, str) or capitalized(name) not in known:
        raise NoSuchClass(name)
    return known[capitalized(name)]


def as_declared(collection: Collection) -> DeclaredClass:
    if not isinstance(collection, DeclaredClass):
        raise BadInput(f"{collection} is built in, and can only be read here. GraphQL's mutations change its rows.")
    return collection


async def find_declared(ctx: RequestContext, name: object) -> DeclaredClass:
    return as_declared(await find_class(ctx, name))


def require_service_key(ctx: RequestContext, *, to_change: bool = True, for_good: bool = False) -> None:
    if not ctx.actor.is_service:
        raise Forbidden("Classes and their tenants need a service key. `remember key create NAME --service` makes one.")
    if to_change:
        ctx.require_writable()
    if for_good:
        require_person(ctx)


def require_person(ctx: RequestContext) -> None:
    if not ctx.actor.can_approve:
        raise Forbidden("Only a person may remove anything for good. Use a key that is not an agent's, nor limited.")
