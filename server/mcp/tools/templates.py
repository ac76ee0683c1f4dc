"""Templates."""

from typing import Annotated, Any

from ....model.base import Count, JsonObject, Label, Model
from ....model.templates.models import Template, TemplateFields, TemplateInput, TemplatePatch
from ....resolvers.commit.confirmations import Confirmation
from ....resolvers.core.context import RequestContext
from ....resolvers.templates import deleting, editing, repository, suggesting, validation
from ....resolvers.templates.suggesting import Dismissal
from ....resolvers.templates.validation import MemoryValidation
from ..arguments import from_json_text
from ..declare import tool
from ..offered_schemas import AS_JSON


class _Named(Model):
    template_id: Label
    """The template's id or name."""


class ListArguments(Model):
    category: Label | None = None
    """Only those of this category, such as contacts, work, personal or travel."""
    sort_by: repository.Order = "name"
    """Their order. Counts and times go from the greatest down."""
    limit: Count | None = None
    """The most to give. The default is all."""


class CreateArguments(TemplateInput):
    fields: Annotated[TemplateFields | None, AS_JSON] = None
    """Such as [{"name": "year", "type": "integer"}]. Types: string, text, url, enum, number, integer, boolean,
    datetime, array, object, computed."""


class UpdateArguments(TemplatePatch, _Named):
    fields: Annotated[TemplateFields | None, AS_JSON] = None
    """Replaces its own fields."""
    add_fields: Annotated[TemplateFields | None, AS_JSON] = None
    """Fields to add, or to replace by name."""


class DeleteArguments(_Named):
    delete_derived_memories: bool = False
    """Whether to delete the memories that use it too. The person is asked first."""


class ValidateArguments(_Named):
    content: JsonObject
    """The values of the template's fields, by name."""
    version: Label | None = None
    """One of its versions. The default is the current one."""


class DismissArguments(_Named):
    whole_category: bool = False
    """Whether to dismiss every template of its category."""


class TemplateChange(Model):
    template_id: str
    """The template."""
    template_version: str | None = None
    """Its version now."""
    message: str
    """What happened."""


class ListedTemplate(Template):
    template_id: str
    """The same as `id`."""
    usage_count: int
    """How many memories use it."""


class Templates(Model):
    templates: list[ListedTemplate]
    """The user's own templates and the built-in ones."""


def _with_typed_defaults(value: Any) -> Any:
    """A default is offered as text, whatever its field's type."""
    if isinstance(value, list):
        return list(map(_with_typed_defaults, value))
    if not isinstance(value, dict):
        return value
    typed = {name: _with_typed_defaults(each) if name.endswith("fields") else each for name, each in value.items()}
    if "default_value" in value and value.get("type") in ("number", "float", "integer", "boolean"):
        typed["default_value"] = from_json_text(value["default_value"])
    return typed


def _saved(template: Template) -> TemplateChange:
    message = f"{template.template_name} has the fields {', '.join(field.name for field in template.fields)}."
    return TemplateChange(template_id=template.id, template_version=template.template_version, message=message)


@tool()
async def create_template(ctx: RequestContext, args: CreateArguments) -> TemplateChange:
    """Makes a template: typed fields for a kind of memory that the user keeps often.

    Look at remember_list_templates first, as one may fit or serve as the parent. To use a template, pass `template_id`
    and `structured_content` to remember_create_memory.
    """
    given = TemplateInput.parse(_with_typed_defaults(args.model_dump(exclude_unset=True)))
    return _saved(await editing.create_template(ctx, given))


@tool(read_only=True)
async def list_templates(ctx: RequestContext, args: ListArguments) -> Templates:
    """Lists the templates that a memory can follow, with their fields."""
    templates = await repository.list_templates(ctx, args.category, args.sort_by, args.limit)
    counts = await repository.usage_counts(ctx, ctx.tenant, [each.id for each in templates])
    listed = zip(templates, counts, strict=True)
    return Templates(templates=[ListedTemplate(**dict(t), template_id=t.id, usage_count=count) for t, count in listed])


@tool()
async def update_template(ctx: RequestContext, args: UpdateArguments) -> TemplateChange:
    """Makes a new version of one of the user's templates. Memories keep the version that they use."""
    patch = TemplatePatch.parse(_with_typed_defaults(args.model_dump(exclude_unset=True, exclude={"template_id"})))
    return _saved(await editing.update_template(ctx, args.template_id, patch))


@tool(destructive=True)
async def delete_template(ctx: RequestContext, args: DeleteArguments) -> TemplateChange | Confirmation:
    """Deletes one of the user's templates. Its memories stay, unless you ask otherwise."""
    done = await deleting.delete_template(ctx, args.template_id, args.delete_derived_memories)
    return done.confirmation or TemplateChange(template_id=done.template_id, message=done.message)


@tool(read_only=True)
async def validate_memory(ctx: RequestContext, args: ValidateArguments) -> MemoryValidation:
    """Checks values against a template, with a message for each field that is wrong. It stores nothing."""
    return await validation.validate_memory(ctx, args.template_id, args.content, args.version)


@tool(idempotent=True)
async def dismiss_template_suggestion(ctx: RequestContext, args: DismissArguments) -> Dismissal:
    """Stops a template, or its whole category, from being suggested. Use it when the user says not to suggest it."""
    return await suggesting.dismiss(ctx, args.template_id, args.whole_category)
