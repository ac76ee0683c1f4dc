"""Deleting a template. Its versions stay, so the memories that use it are still checked against theirs."""

from ...model.base import Json, Model
from ...model.built_in import MEMORY
from ...model.errors import Conflict, quoted
from ...model.filters import any_value
from ...model.templates.models import Template
from ...policy.rewrite import scope_by_id
from ...policy.scope import Scope
from ...stores import paths
from ...stores.records import RecordWrite, retrying
from ..access.views import open_view
from ..commit.apply import ChangeSet, apply
from ..commit.confirmations import Confirmation, Outcome, Preview, ask
from ..commit.revisions import deletion_of
from ..core.context import RequestContext
from .editing import heirs_of, own_template, template_guard
from .repository import find_template

ACTION = "delete_template"


class TemplateDeletion(Model):
    """What came of deleting a template."""

    template_id: str
    """The template."""
    message: str
    """What happened, or what waits."""
    confirmation: Confirmation | None = None
    """Set if its memories are to go too. Nothing is deleted until this is confirmed."""


async def _removal(ctx: RequestContext, template: Template) -> RecordWrite:
    if heirs := await heirs_of(ctx, template.id):
        raise Conflict(
            f"The template {quoted(heirs[0].template_name)} inherits from this one. "
            "Delete it, or change its `parent_template_id`, first."
        )
    return RecordWrite(paths.TEMPLATES(ctx.tenant, template.id), None)


async def _derived(ctx: RequestContext, id: str) -> Scope:
    return scope_by_id(await open_view(ctx), MEMORY).narrowed(any_value("template_id", [id]))


async def delete_template(ctx: RequestContext, id: str, delete_derived_memories: bool = False) -> TemplateDeletion:
    async def attempt() -> TemplateDeletion:
        guard = await template_guard(ctx)
        template = await own_template(ctx, id)
        removal, name = await _removal(ctx, template), quoted(template.template_name)
        if delete_derived_memories and (count := await ctx.services.index.count(await _derived(ctx, template.id))):
            memories = "its memory" if count == 1 else f"its {count:,} memories"
            question = f"Delete the template {name} and {memories}? A memory can be restored."
            asked = await ask(ctx, ACTION, {"template_id": template.id, "count": count}, question, Preview())
            return TemplateDeletion(template_id=template.id, message=question, confirmation=asked)
        await apply(ctx, ChangeSet(ctx.tenant, ACTION, records=[guard, removal]))
        return TemplateDeletion(template_id=template.id, message=f"The template {name} is deleted, and no memory is.")

    return await retrying(attempt)


async def confirm_template_deletion(ctx: RequestContext, payload: Json, consume: RecordWrite) -> Outcome:
    guard, id = await template_guard(ctx), payload["template_id"]
    template = await find_template(ctx, ctx.tenant, id)
    hits = [hit async for hit in ctx.services.index.scan(await _derived(ctx, id), vectors=True)]
    if not template or len(hits) > payload["count"]:
        await ctx.services.records.commit([consume])
        message = "More memories use the template now. Ask again." if template else "The template is already deleted."
        return Outcome(success=False, message=message, action=ACTION)
    reason = f"Its template, {template.template_name}, was deleted."
    rows = [deletion_of(ctx, MEMORY, hit, reason) for hit in hits]
    await apply(ctx, ChangeSet(ctx.tenant, ACTION, rows, [guard, await _removal(ctx, template), consume]))
    return Outcome(success=True, message="The template and its memories are deleted.", action=ACTION)
