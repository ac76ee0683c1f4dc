"""The users, as a backend's service key sees them."""

from bisect import bisect_right
from typing import Annotated

from ...model.base import Count, Model, UserId
from ...model.built_in import MEMORY, RELATIONSHIP
from ...resolvers.admin import backends
from ...resolvers.admin.users import rows_stored
from ...resolvers.commit.confirmations import Confirmation
from ...resolvers.core.context import RequestContext
from ..declare import field_of, mutation, query
from .connections import DEFAULT_FIRST, PageInfo, page_size


class User(Model):
    """Someone who has memories, a key or preferences. Nobody registers."""

    id: UserId
    """What to send as X-Remember-User, or as `tenant`."""


class UserEdge(Model):
    """A user and their place in the list."""

    cursor: str
    """Give it as `after` for the users that follow."""
    node: User
    """The user."""


class UserConnection(Model):
    """One page of users."""

    edges: list[UserEdge]
    """Its users, each with a cursor."""
    nodes: list[User]
    """Its users alone."""
    pageInfo: PageInfo
    """Where it lies in the list."""
    totalCount: int
    """How many users there are."""


@field_of(User)
async def memory_count(ctx: RequestContext, parent: User) -> int:
    """How many memories they have, with those that are deleted or expired."""
    return await rows_stored(ctx.services, parent.id, MEMORY)


@field_of(User)
async def relationship_count(ctx: RequestContext, parent: User) -> int:
    """How many relationships they have, with those that are deleted."""
    return await rows_stored(ctx.services, parent.id, RELATIONSHIP)


@query()
async def users(
    ctx: RequestContext,
    first: Annotated[Count | None, f"The most users. The default is {DEFAULT_FIRST}."] = None,
    after: Annotated[str, "A cursor from an earlier page. Users who come or go meanwhile do not move it."] = "",
) -> UserConnection:
    """Every user, in the order of their ids. For a service key only."""
    ids, size = await backends.all_user_ids(ctx), page_size(ctx, first)
    start = bisect_right(ids, after)
    page = ids[start : start + size]
    ctx.count_rows(len(page))
    nodes = [User(id=id) for id in page]
    return UserConnection(
        edges=[UserEdge(cursor=node.id, node=node) for node in nodes],
        nodes=nodes,
        pageInfo=PageInfo.of(page, start + size < len(ids), after),
        totalCount=len(ids),
    )


@mutation()
async def erase_user(ctx: RequestContext, user_id: Annotated[UserId, "Whom to erase."]) -> Confirmation:
    """Asks to remove all of a user's data, keys and grants for good, which `confirm` does. For a service key only."""
    return await backends.ask_to_erase(ctx, user_id)
