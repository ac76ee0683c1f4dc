"""What becomes of an action that waits for a yes: the person is asked if the client can do that, or the token returns.

An answer comes only from the client's own elicitation result, which no tool argument can reach.
"""

import re
import secrets
from collections.abc import Mapping
from dataclasses import replace
from datetime import timedelta

from mcp_types import ElicitRequestFormParams, ElicitResult

from ...model.base import Json, Model
from ...model.errors import BadInput, quoted
from ...model.times import format_time
from ...resolvers import confirm
from ...resolvers.access.reauthorize import recheck_if_slow
from ...resolvers.commit.approval_gate import STORED_AT_DEFAULT
from ...resolvers.commit.confirmations import Confirmation, NeedsApproval, is_open
from ...resolvers.core.context import RequestContext
from ...stores import paths
from .declare import Tool, uninterrupted

PATIENCE = timedelta(minutes=10)
QUESTION_ID = re.compile("[0-9a-f]{32}")
# A field to fill in, because some clients accept an empty form without showing it.
FORM = {"type": "object", "properties": {"confirm": {"type": "boolean", "title": "Go ahead"}}, "required": ["confirm"]}
FOR_THE_PERSON = "Nothing has changed yet. The person must approve it, in the console or with `remember approve`."
FOR_THE_AGENT = "Nothing has changed yet. Ask the person, then pass the token to remember_confirm or remember_deny."


class PendingResult(Model):
    """A tool's result before anyone is asked. Either it has `result`, or the whole action is `waiting`."""

    tool: str
    result: Json | None = None
    waiting: Confirmation | None = None
    was_refused: bool = False
    """Whether it waits because it would widen access, and not because the tool always asks."""
    held: list[Confirmation]
    """The parts that wait while the rest went ahead."""
    warnings: list[str]

    @property
    def confirmations(self) -> list[Confirmation]:
        return [self.waiting, *self.held] if self.waiting else self.held


async def run_tool(tool: Tool, ctx: RequestContext, arguments: Json) -> PendingResult:
    try:
        result = await tool.run(ctx, arguments)
        own = {"waiting": result} if isinstance(result, Confirmation) else {"result": _compact(result)}
    except NeedsApproval as refusal:
        own = {"waiting": refusal.confirmation, "was_refused": True}
    return PendingResult.model_validate(
        {"tool": tool.name, "held": ctx.pending_approvals, "warnings": ctx.warnings, **own}
    )


def _compact(result: Model) -> Json:
    return result.model_dump(mode="json", exclude_none=True, by_alias=True)


def question(confirmation: Confirmation) -> ElicitRequestFormParams:
    content = confirmation.preview.content
    about = f"\n\nThe memory: {quoted(content, 210)}" if content else ""
    return ElicitRequestFormParams(message=confirmation.message + about, requested_schema=FORM)


def _unanswered(confirmation: Confirmation, success: bool = False) -> Json:
    said = _compact(confirmation)
    del said["created_at"]
    advice = FOR_THE_PERSON if confirmation.needs_person else FOR_THE_AGENT
    return {"success": success, **said, "message": f"{confirmation.message} {advice}"}


async def _carry_out(ctx: RequestContext, confirmation: Confirmation, answer: ElicitResult) -> Json:
    if confirmation.needs_person and (answer.action == "cancel" or not ctx.actor.relays_approval):
        return _unanswered(confirmation)
    await recheck_if_slow(ctx)  # The person may have taken minutes.
    person = RequestContext(ctx.services, replace(ctx.actor, is_agent=ctx.actor.is_oauth), ctx.client_context)
    if answer.action == "accept" and (answer.content or {}).get("confirm") is True:
        return _compact(await confirm.confirm(person, confirmation.token))
    # A question that was only dismissed is dropped too, or the agent could answer it in the person's place.
    outcome = await confirm.deny(person, confirmation.token)
    refusal = {"success": False, "message": "The person did not agree, so this was not done."}
    return _compact(outcome) | (refusal if outcome.success else {})


async def resolve(ctx: RequestContext, pending: PendingResult, replies: Mapping[str, ElicitResult]) -> Json:
    """The final result. `replies` has, by token, the answer to each question that was asked."""

    async def ending(confirmation: Confirmation, success: bool = False) -> Json:
        if not (answer := replies.get(confirmation.token)):
            return _unanswered(confirmation, success)
        return await uninterrupted(_carry_out(ctx, confirmation, answer))

    result = await ending(pending.waiting, not pending.was_refused) if pending.waiting else pending.result or {}
    held = [await ending(each) for each in pending.held]
    still_waits = any("token" in each for each in held)
    warnings = [each for each in pending.warnings if still_waits or each != STORED_AT_DEFAULT]
    return result | {name: items for name, items in (("warnings", warnings), ("held", held)) if items}


async def save_state(ctx: RequestContext, data: Json) -> str:
    """Keeps what is needed when an answer comes, which may be to another worker."""
    id = secrets.token_hex(16)
    await ctx.services.records.put(
        paths.MCP_QUESTIONS(ctx.actor.user_id, id), data | {"expires_at": format_time(ctx.now + PATIENCE)}
    )
    return id


async def load_state(ctx: RequestContext, tool: Tool, id: str) -> PendingResult:
    ctx.require_writable()
    record = (
        await ctx.services.records.get(paths.MCP_QUESTIONS(ctx.actor.user_id, id))
        if QUESTION_ID.fullmatch(id)
        else None
    )
    if not record or not is_open(ctx, record) or record.data.get("draft", {}).get("tool") != tool.name:
        raise BadInput("That question is unknown, answered or expired. Call the tool again.")
    await ctx.services.records.put(record.path, None, record.revision)
    return PendingResult.model_validate(record.data["draft"])
