"""Deleting a template. Its versions stay, so the memories that use it are still checked against theirs."""

from ...model.base import Json, Model
from ...model.errors import Conflict, quoted
from ...model.filters import any_value
from ...model.properties import Kind
from ...model.templates.models import Template
from ...policy.rewrite import scope_by_id
from ...policy.scope import Scope
from ...stores.records import RecordWrite, retrying
from ..access.views import open_view
from ..commit.apply import Change, apply
from ..commit.confirmations import Confirmation, Outcome, Preview, ask
from ..commit.revisions import deletion_of
from ..core.context import Call
from .editing import heirs_of, own_template, take_turn
from .repository import find_template, templates_path

ACTION = "delete_template"


class TemplateDeletion(Model):
    """What came of deleting a template."""

    template_id: str
    """The template."""
    message: str
    """What happened, or what waits."""
    confirmation: Confirmation | None = None
    """Set if its memories are to go too. Nothing is deleted until this is confirmed."""


async def _removal(call: Call, template: Template) -> RecordWrite:
    if heirs := await heirs_of(call, template.id):
        raise Conflict(
            f"The template {quoted(heirs[0].template_name)} inherits from this one. "
            "Delete it, or change its `parent_template_id`, first."
        )
    return RecordWrite((*templates_path(call.user_id), template.id), None)


async def _derived(call: Call, id: str) -> Scope:
    return scope_by_id(await open_view(call), Kind.MEMORY).narrowed(any_value("template_id", [id]))


async def delete_template(call: Call, id: str, delete_derived_memories: bool = False) -> TemplateDeletion:
    async def attempt() -> TemplateDeletion:
        turn = await take_turn(call)
        template = await own_template(call, id)
        removal, name = await _removal(call, template), quoted(template.template_name)
        if delete_derived_memories and (count := await call.services.index.count(await _derived(call, template.id))):
            memories = "its memory" if count == 1 else f"its {count:,} memories"
            question = f"Delete the template {name} and {memories}? A memory can be restored."
            asked = await ask(call, ACTION, {"template_id": template.id, "count": count}, question, Preview())
            return TemplateDeletion(template_id=template.id, message=question, confirmation=asked)
        await apply(call, Change(call.user_id, ACTION, records=[turn, removal]))
        return TemplateDeletion(template_id=template.id, message=f"The template {name} is deleted, and no memory is.")

    return await retrying(attempt)


async def confirm_template_deletion(call: Call, payload: Json, consume: RecordWrite) -> Outcome:
    turn, id = await take_turn(call), payload["template_id"]
    template = await find_template(call, call.user_id, id)
    hits = [hit async for hit in call.services.index.scan(await _derived(call, id), vectors=True)]
    if not template or len(hits) > payload["count"]:
        await call.services.records.commit([consume])
        message = "More memories use the template now. Ask again." if template else "The template is already deleted."
        return Outcome(success=False, message=message, action=ACTION)
    reason = f"Its template, {template.template_name}, was deleted."
    rows = [deletion_of(call, Kind.MEMORY, hit, reason) for hit in hits]
    await apply(call, Change(call.user_id, ACTION, rows, [turn, await _removal(call, template), consume]))
    return Outcome(success=True, message="The template and its memories are deleted.", action=ACTION)
