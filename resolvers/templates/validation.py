"""Holds a memory's `structured_content` to its template."""

import asyncio

import orjson

from ...model.base import Json, JsonObject, Model, is_space_id
from ...model.errors import BadInput, quoted
from ...model.rows import Row
from ...model.templates.checking import Allowance, Check, FieldMessage, in_words
from ...model.templates.models import Template
from ..commit.apply import require_text_fits
from ..core.context import RequestContext
from .repository import no_template, require_template, template_at


class MemoryValidation(Model):
    """How some content fits a template."""

    valid: bool
    """Whether a memory could be stored with it."""
    template_id: str
    """The template."""
    template_version: str
    """The version that it was checked against."""
    errors: list[FieldMessage]
    """What must be put right, field by field."""
    warnings: list[FieldMessage]
    """What is odd but allowed, such as a key that the template does not have."""
    structured_content: JsonObject | None = None
    """If it is valid, the content as it would be stored, with its defaults and computed fields."""


async def _validated(
    ctx: RequestContext, template: Template, content: Json, fill_defaults: bool = True
) -> MemoryValidation:
    require_text_fits(ctx, "structured_content", orjson.dumps(content))
    allowance = ctx.cache.of(Allowance)

    def run() -> MemoryValidation:
        check = Check(ctx.now, allowance, fill_defaults)
        completed = check.completed(template.fields, content)
        require_text_fits(ctx, "structured_content", orjson.dumps(completed))
        return MemoryValidation.model_construct(
            valid=not check.errors,
            template_id=template.id,
            template_version=template.template_version,
            errors=check.errors,
            warnings=check.warnings,
            structured_content=None if check.errors else completed,
        )

    return await asyncio.to_thread(run)


async def validate_memory(ctx: RequestContext, id: str, content: Json, version: str | None = None) -> MemoryValidation:
    if template := await template_at(ctx, ctx.tenant, id, version):
        return await _validated(ctx, template, content)
    raise no_template(f"{id}, version {version}" if version else id)


def _accepted(ctx: RequestContext, template: Template, result: MemoryValidation) -> Json:
    # What a template asks for is its owner's secret, so a grantee is told only that the content does not fit.
    may_be_told = template.built_in or ctx.owns(template.user_id or "")
    if result.errors and not may_be_told:
        raise BadInput("`structured_content` does not fit the memory's template. Ask its owner what it needs.")
    if result.errors:
        which = f"{quoted(template.template_name)}, version {template.template_version}"
        message = f"`structured_content` does not fit the template {which}. {in_words(result.errors)}."
        raise BadInput(message, fields=[each.to_json() for each in result.errors])
    if result.warnings and may_be_told:
        ctx.warn(f"In `structured_content`, {in_words(result.warnings)}.")
    return result.model_dump(include={"template_id", "template_version", "structured_content"})


async def _newly_templated(ctx: RequestContext, name: str, content: Json | None) -> Json:
    template = await require_template(ctx, name)
    if content is not None:
        return _accepted(ctx, template, await _validated(ctx, template, content))
    return {"template_id": template.id, "template_version": template.template_version}


async def template_values(ctx: RequestContext, values: Json, before: Row | None = None) -> Json:
    """What to lay over the `values` of a new memory, or of a change to `before`, in which None clears a field.

    A memory keeps its version of a template. Naming the template again moves it to the current one, if it fits that.
    """
    if not values.keys() & {"template_id", "structured_content"}:
        return {}
    row = (before or {}) | values
    name, content = row.get("template_id"), row.get("structured_content")
    if name is None:
        return {"template_version": None} if before else {}
    if before is None or before.get("template_id") is None:
        return await _newly_templated(ctx, name, content)
    id, tenant = before["template_id"], before["user_id"]
    current = await template_at(ctx, tenant, name, None)
    is_grantee = not (ctx.owns(tenant) or is_space_id(tenant))
    if not is_grantee and (current.id if current else name) != id:
        return await _newly_templated(ctx, name, content)
    template = await template_at(ctx, tenant, id, before.get("template_version")) or current
    if template is None or content is None:  # An imported memory may name a template that this server never had.
        return {"template_id": id}
    if "template_id" in values and current and current.template_version != template.template_version:
        if (moved := await _validated(ctx, current, content)).valid:
            return _accepted(ctx, current, moved)
        ctx.warn(f"The memory stays at version {template.template_version}. For the latest: {in_words(moved.errors)}.")
    is_first = before.get("structured_content") is None and not is_grantee
    return _accepted(ctx, template, await _validated(ctx, template, content, is_first))
