"""Templates, and their suggestions for a memory."""

from typing import Annotated

from ...model.base import Count, JsonObject, Label
from ...model.memory import Memory
from ...model.rows import Row
from ...model.templates.models import Template, TemplateInput, TemplatePatch
from ...resolvers.core.context import RequestContext
from ...resolvers.templates import deleting, editing, repository, suggesting, validation
from ...resolvers.templates.deleting import TemplateDeletion
from ...resolvers.templates.suggesting import Dismissal, TemplateSuggestion
from ...resolvers.templates.validation import MemoryValidation
from ..declare import field_of, mutation, query
from ..loaders import batched

TemplateId = Annotated[Label, "The template's id or name."]
Version = Annotated[Label | None, "One of its versions. The default is the current one."]


@query()
async def templates(
    ctx: RequestContext,
    category: Annotated[Label | None, "Only those of this category."] = None,
    sort_by: Annotated[repository.Order, "name (the default), usage_count, created_at or updated_at."] = "name",
    limit: Annotated[Count | None, "The most to give. The default is all."] = None,
) -> list[Template]:
    """Your own templates and the built-in ones."""
    return await repository.list_templates(ctx, category, sort_by, limit)


@query()
async def template(ctx: RequestContext, id: TemplateId, version: Version = None) -> Template | None:
    """One template, or null. With its id and a `version`, it is found even when it has been deleted."""
    return await repository.template_at(ctx, ctx.tenant, id, version)


@query()
async def validate_memory(
    ctx: RequestContext,
    template_id: TemplateId,
    content: Annotated[JsonObject, "What would be a memory's `structured_content`."],
    version: Version = None,
) -> MemoryValidation:
    """Checks content against a template, and stores nothing."""
    return await validation.validate_memory(ctx, template_id, content, version)


@field_of(Template)
async def usage_count(ctx: RequestContext, parent: Template) -> int:
    """How many of your memories use it, in any version."""
    return await batched(ctx, repository.usage_counts, {"user_id": ctx.tenant}, parent.id)


@field_of(Template)
async def versions(ctx: RequestContext, parent: Template) -> list[str]:
    """The names of all its versions, oldest first."""
    return await repository.versions_of(ctx, parent)


@field_of(Memory)
async def template_suggestions(ctx: RequestContext, parent: Row) -> list[TemplateSuggestion] | None:
    """Templates that may suit it, best first, unless it has one. Only the owner is told."""
    return await batched(ctx, suggesting.suggestions_for, parent, parent)


@mutation()
async def create_template(ctx: RequestContext, input: Annotated[TemplateInput, "The template."]) -> Template:
    """Makes a template, which only you can see."""
    return await editing.create_template(ctx, input)


@mutation()
async def update_template(
    ctx: RequestContext, id: TemplateId, input: Annotated[TemplatePatch, "What to change."]
) -> Template:
    """Makes a new version of a template, and of those that inherit from it. Memories keep the version that they use."""
    return await editing.update_template(ctx, id, input)


@mutation()
async def delete_template(
    ctx: RequestContext,
    id: TemplateId,
    delete_derived_memories: Annotated[bool, "Whether to delete its memories too, after a confirmation."] = False,
) -> TemplateDeletion:
    """Deletes one of your templates. The memories that use it are still checked against their version."""
    return await deleting.delete_template(ctx, id, delete_derived_memories)


@mutation()
async def dismiss_template_suggestion(
    ctx: RequestContext,
    template_id: TemplateId,
    whole_category: Annotated[bool, "Whether to dismiss every template of its category."] = False,
) -> Dismissal:
    """Stops a template from being suggested, if the preference `remember_choice` is on."""
    return await suggesting.dismiss(ctx, template_id, whole_category)
