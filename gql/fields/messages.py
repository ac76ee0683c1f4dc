"""Conversations."""

from typing import Annotated

from ...model.base import Label, Labels, Line, Unit
from ...model.memory import TRUST_SCALE, Memory
from ...model.message import MessageInput, MessageOptions
from ...model.rows import Row
from ...resolvers.core.context import RequestContext
from ...resolvers.ingest import extraction
from ...resolvers.ingest import messages as conversations
from ..declare import mutation, query
from ..paging import Before, Most


@mutation(returns=list[Memory])
async def add_messages(
    ctx: RequestContext,
    conversation_id: Annotated[Label, "Any text that names the conversation."],
    messages: Annotated[list[MessageInput], "The next turns, in order."],
    conversation_title: Annotated[Line | None, "The conversation's title."] = None,
    trust: Annotated[Unit | None, f"{TRUST_SCALE} The default is a preference."] = None,
    tags: Annotated[Labels | None, "Labels for each of the messages."] = None,
    idempotency_key: Annotated[Label | None, "Any text that names this call, so that a retry is safe."] = None,
    extract_facts: Annotated[bool, "Whether the server's language model, if any, draws facts from them."] = True,
) -> list[Row]:
    """Stores a memory for each message, all or none, and numbers them after the conversation's earlier turns."""
    ctx.count_rows(len(messages))
    options = MessageOptions(
        conversation_title=conversation_title,
        trust=trust,
        tags=tags,
        idempotency_key=idempotency_key,
        extract_facts=extract_facts,
    )
    return await conversations.add_messages(ctx, conversation_id, messages, options)


@query()
async def extractions(
    ctx: RequestContext,
    state: Annotated[extraction.State | None, "Only those that are waiting, running, done or failed."] = None,
    limit: Most = 50,
    before: Before = None,
) -> list[extraction.Extraction]:
    """The jobs that draw facts from your messages, newest first. One that has ended is listed for a week."""
    return await extraction.extractions(ctx, limit, before, state)
