"""The client's methods."""

from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from typing import Any, Self, Unpack

from ..model.errors import BadInput, Conflict, quoted
from . import queries
from .connection import Connection
from .options import AddOptions, KeyTerms, ListOptions, Message, MessageOptions, SearchOptions, Selection, UpdateOptions
from .results import Hit, Memory
from .transport import Json
from .variables import message_inputs, require_known, selecting, stored, with_idempotency_key

PAGE = 500


class AsyncRemember:
    """The memories of one user: on the server at `url`, or with no arguments in this process.

    `timeout` is how many seconds to wait for a server's answer. A refusal raises a `RememberError`.
    """

    def __init__(self, url: str | None = None, key: str | None = None, *, timeout: float = 60) -> None:
        self._connection = Connection(url, key, timeout)
        self._user_id: str | None = None

    def user(self, user_id: str) -> Self:
        """The same client, acting as that user. Over HTTP it needs a service key. This sends nothing."""
        if not isinstance(user_id, str):  # None would be the backend itself, and so mix everyone's memories.
            raise BadInput(f"A user's id is text, and {quoted(user_id)} is not.")
        other = copy(self)
        other._user_id = user_id
        return other

    async def add(self, content: str, **fields: Unpack[AddOptions]) -> Memory:
        """Stores a memory. If the answer is lost it asks again, which never stores a second one."""
        given = with_idempotency_key(stored(fields)) | {"content": content}
        return Memory.from_json(await self._result(queries.ADD, {"input": given}, repeatable=True))

    async def add_messages(
        self, conversation_id: str, messages: Iterable[Message], **options: Unpack[MessageOptions]
    ) -> list[Memory]:
        """Stores the next turns of a conversation, a memory for each. It is retried as safely as `add`."""
        require_known(options, MessageOptions)
        turns = {"conversation_id": conversation_id, "messages": message_inputs(messages, options.get("metadata"))}
        rows = await self._result(queries.ADD_MESSAGES, with_idempotency_key(options) | turns, repeatable=True)
        return [Memory.from_json(row) for row in rows]

    async def search(self, query: str, **options: Unpack[SearchOptions]) -> list[Hit]:
        """The memories that best answer a question, best first."""
        found = await self._result(queries.SEARCH, selecting(options, SearchOptions) | {"query": query}, True)
        return [
            Hit(hit["score"], hit["relevance"], Memory.from_json(hit["memory"]), hit["is_match"])
            for hit in found["hits"]
        ]

    async def prompt(self, query: str, *, max_tokens: int | None = None, **options: Unpack[SearchOptions]) -> str:
        """What `search` finds, as dated lines that fit in `max_tokens`."""
        variables = selecting(options, SearchOptions) | {"query": query, "max_tokens": max_tokens}
        return (await self._result(queries.PROMPT, variables, repeatable=True))["prompt"]

    async def get(self, id: str, *, tenant: str | None = None) -> Memory | None:
        """None if there is no such memory, or it is deleted."""
        row = await self._result(queries.GET, {"id": id, "tenant": tenant}, repeatable=True)
        return Memory.from_json(row) if row else None

    async def memories(self, *, limit: int | None = None, **options: Unpack[ListOptions]) -> list[Memory]:
        """All that match, or the first `limit`. They are newest first, unless `sort` says otherwise."""
        rows = await self._nodes(queries.MEMORIES, selecting(options, ListOptions), limit)
        return [Memory.from_json(row) for row in rows]

    async def update(self, id: str, *, expected_version: int | None = None, **fields: Unpack[UpdateOptions]) -> Memory:
        """Replaces each field that is given, `metadata` too. None clears one."""
        variables = {"id": id, "input": stored(fields), "expected_version": expected_version}
        return Memory.from_json(await self._result(queries.UPDATE, variables))

    async def delete(self, id: str) -> None:
        """Moves a memory to the trash."""
        await self._confirmed(queries.DELETE, {"id": id})

    async def restore(self, id: str) -> None:
        """Brings a memory back from the trash."""
        await self._confirmed(queries.RESTORE, {"id": id})

    async def purge(self, id: str) -> None:
        """Removes a memory for good, with its history. It may be in the trash."""
        await self.purge_many([id])

    async def delete_many(self, ids: Sequence[str] | None = None, **filter: Unpack[Selection]) -> int:
        """Moves all that are named or that match to the trash, or none of them. Gives how many."""
        return await self._change_many(queries.DELETE_MANY, ids, filter)

    async def restore_many(self, ids: Sequence[str] | None = None, **filter: Unpack[Selection]) -> int:
        """Brings back all that are named or that match, or none of them. Gives how many."""
        return await self._change_many(queries.RESTORE_MANY, ids, filter)

    async def purge_many(self, ids: Sequence[str] | None = None, **filter: Unpack[Selection]) -> int:
        """Removes for good all that are named or that match, in the trash too. Gives how many."""
        return await self._change_many(queries.PURGE_MANY, ids, filter)

    async def create_key(self, **terms: Unpack[KeyTerms]) -> str:
        """A key of this user's alone, such as for their browser. One that a backend makes lasts an hour by default."""
        return (await self._result(queries.CREATE_KEY, {"input": terms}))["secret"]

    async def users(self) -> list[str]:
        """Every user's id. Over HTTP it needs a service key."""
        return [user["id"] for user in await self._nodes(queries.USERS, {}, None)]

    async def erase_user(self, user_id: str) -> None:
        """Removes all of a user's data and keys for good. Over HTTP it needs a service key."""
        await self._confirmed(queries.ERASE_USER, {"user_id": user_id})

    async def graphql(self, query: str, variables: Mapping[str, Any] | None = None) -> dict[str, Any]:
        """The `data` of any query or mutation. Its first error is raised."""
        return await self._connection.request(query, variables or {}, self._user_id, "mutation" not in query)

    async def close(self) -> None:
        """Frees the connection, or the store and the model. One that `user` gave leaves them to the others."""
        if self._user_id is None:
            await self._connection.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def _result(self, query: str, variables: Json, repeatable: bool = False) -> Any:
        return (await self._connection.request(query, variables, self._user_id, repeatable))["result"]

    async def _nodes(self, query: str, variables: Json, limit: int | None) -> list[Json]:
        nodes: list[Json] = []
        after = None
        while True:
            first = PAGE if limit is None else min(PAGE, limit - len(nodes))
            page = await self._result(query, variables | {"first": first, "after": after}, repeatable=True)
            nodes += page["nodes"]
            after = page["pageInfo"]["endCursor"]
            if not page["pageInfo"]["hasNextPage"] or len(nodes) == limit:
                return nodes

    async def _change_many(self, query: str, ids: Sequence[str] | None, filter: Selection) -> int:
        return (await self._confirmed(query, selecting(filter, Selection) | {"ids": ids}))["preview"]["count"]

    async def _confirmed(self, query: str, variables: Json) -> Json:
        asked = await self._result(query, variables, repeatable=True)  # To ask changes nothing.
        outcome = await self._result(queries.CONFIRM, {"token": asked["token"]})
        if not outcome["success"]:
            raise Conflict(outcome["message"])
        return asked
