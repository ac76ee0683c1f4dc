"""The store's operations."""

from collections.abc import Iterable, Sequence
from itertools import takewhile

from langgraph.store.base import BaseStore, GetOp, ListNamespacesOp, Op, PutOp, Result, SearchOp, validate_op_namespace

from ...model.errors import BadInput, LimitExceeded
from ..asynchronous import AsyncRemember
from ..background import submit
from ..synchronous import Remember, as_async
from .filters import namespace_matches
from .items import ITEM_TYPE, SEPARATOR, address_of, item_of, items_with, stored_as, under
from .searching import search

MAX_NAMESPACES = 10_000
NAMESPACES = """query($where: AggregateObjectsMemoryWhereInpObj, $limit: Int) { Aggregate {
    Memory(where: $where, groupBy: ["structured_content", "namespace"], limit: $limit) { groupedBy { value } } } }"""


class RememberStore(BaseStore):
    """Keeps its items among the memories of the client's user.

    With `user_at`, the label at that position of each namespace names the user instead. `fields` are the parts of a
    value that a search compares, as LangGraph's paths.
    """

    def __init__(
        self, memory: Remember | AsyncRemember, *, user_at: int | None = None, fields: Sequence[str] = ("$",)
    ) -> None:
        self._memory, self._user_at, self._fields = as_async(memory), user_at, fields

    def batch(self, ops: Iterable[Op]) -> list[Result]:
        return submit(self.abatch(list(ops))).result()

    async def abatch(self, ops: Iterable[Op]) -> list[Result]:
        """As in LangGraph's own stores, the reads come first, and the last write to a key wins."""
        ops = list(ops)
        for op in ops:
            validate_op_namespace(op)
        results = [None if isinstance(op, PutOp) else await self._read(op) for op in ops]
        for op in {(op.namespace, op.key): op for op in ops if isinstance(op, PutOp)}.values():
            await self._write(op)
        return results

    def _memory_for(self, namespace: Sequence[str]) -> AsyncRemember:
        if self._user_at is None:
            return self._memory
        if not 0 <= self._user_at < len(namespace):
            raise BadInput(f"The namespace {tuple(namespace)} has no label at position {self._user_at} to name a user.")
        return self._memory.user(namespace[self._user_at])

    async def _read(self, op: GetOp | SearchOp | ListNamespacesOp) -> Result:
        if isinstance(op, SearchOp):
            return await search(self._memory_for(op.namespace_prefix), op)
        if isinstance(op, ListNamespacesOp):
            return await self._namespaces(op)
        where = items_with(address=address_of(op.namespace, op.key))
        found = await self._memory_for(op.namespace).memories(where=where, limit=1)
        return item_of(found[0]) if found else None

    async def _namespaces(self, op: ListNamespacesOp) -> list[tuple[str, ...]]:
        conditions = op.match_conditions or ()
        prefix = next((each.path for each in conditions if each.match_type == "prefix"), ())
        known = list(takewhile(lambda label: label != "*", prefix))
        variables = {"where": items_with(**under(known)), "limit": MAX_NAMESPACES}
        groups = (await self._memory_for(known).graphql(NAMESPACES, variables))["Aggregate"]["Memory"]
        if len(groups) == MAX_NAMESPACES:
            raise LimitExceeded(f"There are {MAX_NAMESPACES:,} namespaces or more to look at. Give a longer prefix.")
        namespaces = [tuple(each["groupedBy"]["value"].split(SEPARATOR)) for each in groups]
        matching = {each[: op.max_depth] for each in namespaces if all(namespace_matches(each, c) for c in conditions)}
        return sorted(matching)[op.offset : op.offset + op.limit]

    async def _write(self, op: PutOp) -> None:
        memory, address = self._memory_for(op.namespace), address_of(op.namespace, op.key)
        where = items_with(address=address)
        if op.value is None:
            await memory.delete_many(where=where)
            return
        content, metadata = stored_as(op, self._fields)
        if not (found := await memory.memories(where=where, limit=1)):
            # Writers who race to make one item use the same key, and so get the same memory.
            deleted = await memory.memories(where=where, limit=1, deleted_filter="only")
            key = "/".join([address, *(each.id for each in deleted)])
            found = [await memory.add(content, type=ITEM_TYPE, metadata=metadata, idempotency_key=key)]
            if found[0].metadata == metadata:
                return
        await memory.update(found[0].id, content=content, metadata=metadata)
