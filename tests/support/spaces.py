"""Setting up spaces, and working in them."""

from remember.model.actor import Actor
from support.world import User

CREATE = "mutation($name: String!) { createSpace(input: {name: $name}) { id } }"
INVITE = """mutation($space: ID!, $user: String!, $role: SpaceRole!) {
    inviteToSpace(space_id: $space, user_id: $user, role: $role) { success }
}"""
JOIN = "mutation($space: ID!) { joinSpace(space_id: $space) { id name role } }"
LEAVE = "mutation($space: ID!) { leaveSpace(space_id: $space) { success } }"
REMOVE = "mutation($space: ID!, $user: String!) { removeFromSpace(space_id: $space, user_id: $user) { success } }"
WRITE = "mutation($space: String, $input: MemoryInput!) { createMemory(input: $input, tenant: $space) { id } }"
CHANGE = """mutation($space: String, $id: ID!, $input: MemoryPatch!) {
    updateMemory(id: $id, input: $input, tenant: $space) { version }
}"""
DELETE = "mutation($space: String, $id: ID!) { deleteMemory(id: $id, tenant: $space) { token message } }"
PURGE = "mutation($space: String, $id: ID!) { purgeMemories(ids: [$id], tenant: $space) { token message } }"
PUBLISH = "mutation($id: ID!, $space: ID!) { publishMemory(id: $id, space_id: $space) { id } }"
RETRACT = "mutation($id: ID!, $space: ID) { retractMemory(id: $id, space_id: $space) { success } }"
CONFIRM = "mutation($token: String!) { confirm(token: $token) { success } }"


async def invite(admin, space, user, role):
    await admin.data(INVITE, space=space, user=user, role=role)


async def team(admin, name="Team", **roles):
    """A new space's id. Each user in `roles` has joined it."""
    space = (await admin.one(CREATE, name=name))["id"]
    for user, role in roles.items():
        await invite(admin, space, user, role)
        await User(admin.services, Actor(user)).data(JOIN, space=space)
    return space


async def write(user, space, content, **fields):
    return (await user.one(WRITE, space=space, input={"content": content, **fields}))["id"]


async def publish(user, id, space):
    return (await user.one(PUBLISH, id=id, space=space))["id"]


async def confirmed(user, asking, **variables):
    return (await user.one(CONFIRM, token=(await user.one(asking, **variables))["token"]))["success"]
