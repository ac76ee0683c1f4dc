"""`addMessages`: a memory for each turn of a conversation, numbered after those that it has."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from ...model.built_in import MEMORY
from ...model.errors import BadInput
from ...model.filters import all_of, any_value, is_null
from ...model.memory import MemoryInput
from ...model.message import MESSAGE_TYPE, MessageInput, MessageOptions
from ...model.query import DeletedFilter, Sort
from ...model.rows import Row, make_row, own_fields
from ...policy.rewrite import scope_by_id
from ...stores import paths
from ...stores.records import RecordWrite, unchanged_since
from ..access.views import open_view
from ..commit.apply import ChangeSet
from ..core.context import RequestContext
from ..core.locks import semaphore_for
from ..memories.creating import create_memories
from .extraction import extraction_jobs


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def _memory_input(conversation_id: str, number: int, message: MessageInput, options: MessageOptions) -> MemoryInput:
    key = options.idempotency_key and f"{_digest(f'{conversation_id}/{options.idempotency_key}')}/{number}"
    context = {"conversation_id": conversation_id, "conversation_title": options.conversation_title}
    said = {"content": message.content, "role": message.role, "speaker": message.name, "type": MESSAGE_TYPE}
    filed = {"trust": options.trust, "tags": options.tags, "idempotency_key": key, "skip_template_suggestion": True}
    about = {"context": context | {"timestamp": message.at}, "structured_content": message.structured_content}
    return MemoryInput.parse(said | filed | about)


async def _last_stored_turn(ctx: RequestContext, conversation_id: str) -> int:
    """A turn may also have come by `createMemory` or by an import."""
    turns = all_of(any_value("conversation_id", [conversation_id]), is_null("turn_number", False))
    scope = scope_by_id(await open_view(ctx), MEMORY, DeletedFilter.include).narrowed(turns)
    hits = await ctx.services.index.select(scope, limit=1, sort=[Sort("turn_number", descending=True)])
    return hits[0].row()["turn_number"] if hits else 0


def _as_turn(row: Row, number: int) -> Row:
    context = row["context"] | {"turn_number": number}
    return make_row(MEMORY, own_fields(MEMORY, row) | {"context": context}, row["position"])


async def _numbered(ctx: RequestContext, conversation_id: str, extract: bool, change: ChangeSet) -> ChangeSet:
    """The count is stored with the turns, so of two writers who read the same one, the second starts again.

    A limited key has a count of its own, since a gap in its numbers would tell of hidden turns.
    """
    path = paths.CONVERSATIONS(ctx.tenant, _digest(ctx.actor.own_name(conversation_id)))
    count = await ctx.services.records.get(path)
    last = max(count.data["last_turn"] if count else 0, await _last_stored_turn(ctx, conversation_id))
    rows = [replace(each, after=_as_turn(each.after, number)) for number, each in enumerate(change.rows, last + 1)]
    counted = RecordWrite(path, {"last_turn": last + len(rows)}, unchanged_since(count))
    jobs = extraction_jobs(ctx, [each.after for each in rows]) if extract else []
    return replace(change, action="add_messages", rows=rows, records=[*change.records, counted, *jobs])


async def add_messages(
    ctx: RequestContext, conversation_id: str, messages: Sequence[MessageInput], options: MessageOptions
) -> list[Row]:
    """Stores all of the messages or none."""
    if not messages:
        raise BadInput("`messages` is empty. Give at least one.")
    inputs = [_memory_input(conversation_id, number, each, options) for number, each in enumerate(messages)]
    async with semaphore_for(ctx, "conversation", ctx.tenant, conversation_id):  # It saves the retries.
        return await create_memories(ctx, inputs, partial(_numbered, ctx, conversation_id, options.extract_facts))
