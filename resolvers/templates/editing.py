"""Making and changing templates. Every change is a new version, of the template and of those that inherit from it."""

import asyncio
import re
import uuid
from collections.abc import Iterator

from ...model.base import Json
from ...model.errors import BadInput, Conflict, Forbidden, LimitExceeded, quoted
from ...model.templates.built_in import built_in_templates
from ...model.templates.checking import Allowance
from ...model.templates.definitions import overlaid, require_sound
from ...model.templates.models import Template, TemplateField, TemplateInput, TemplatePatch
from ...model.times import MICROSECOND, parse_time
from ...stores import paths
from ...stores.records import Expect, RecordWrite, retrying
from ..commit.apply import ChangeSet, apply
from ..core.context import RequestContext
from ..core.locks import version_guard
from .repository import require_template, templates_of, versions_of

MAX_TEMPLATES = 200
PLAIN = {"template_name", "description", "category", "trigger_keywords", "auto_apply"}


async def template_guard(ctx: RequestContext) -> RecordWrite:
    """The version guard for a change to the user's templates, which are then read afresh."""
    ctx.require_writable()
    ctx.cache.clear()
    return await version_guard(ctx.services.records, ctx.tenant, "templates")


async def own_template(ctx: RequestContext, name: str) -> Template:
    if (template := await require_template(ctx, name)).built_in:
        raise Forbidden(
            f"The template {template.id} is built in, and stays as it is. Make one of your own with it as "
            "`parent_template_id`, or dismiss it as a suggestion."
        )
    return template


async def heirs_of(ctx: RequestContext, id: str) -> list[Template]:
    return [each for each in (await templates_of(ctx, ctx.tenant)).values() if each.parent_template_id == id]


def _successors(version: str) -> Iterator[str]:
    """After 1 come 2 and 3; after 1.9, 1.10; after draft, draft.2."""
    parts = re.fullmatch(r"(.*?)([0-9]{1,9})", version)
    stem, number = (parts[1], int(parts[2])) if parts else (f"{version}.", 1)
    while True:
        number += 1
        yield f"{stem[:90]}{number}"


async def _next_version(ctx: RequestContext, template: Template, wanted: str | None = None) -> str:
    taken = await versions_of(ctx, template)
    if wanted in taken:
        raise Conflict(f"The template has had a version {quoted(wanted)}. Name a new one, or leave `version` out.")
    return wanted or next(each for each in _successors(template.template_version) if each not in taken)


def _composed(ctx: RequestContext, values: Json, parent: Template | None, own: list[TemplateField]) -> Template:
    inherited, names = parent.fields if parent else [], {field.name for field in own}
    # Versions are ordered by their time, and a request that lost a race is older than the one that beat it.
    earliest = parse_time(values["updated_at"]) + MICROSECOND if values.get("updated_at") else ctx.now
    values = values | {
        "fields": overlaid(inherited, own),
        "inherited_fields": [field.name for field in inherited if field.name not in names],
        "parent_template_id": parent and parent.id,
        "updated_at": max(ctx.now, earliest),
    }
    return Template.parse({name: value for name, value in values.items() if value is not None})


async def _store(ctx: RequestContext, action: str, templates: list[Template], guard: RecordWrite) -> None:
    first, allowance, writes = templates[0], Allowance(), [guard]
    for other in (await templates_of(ctx, ctx.tenant)).values():
        if other.id != first.id and not other.built_in and other.is_called(first.template_name):
            raise Conflict(f"You have a template named {quoted(other.template_name)}. Update it, or use another name.")
    for each in templates:
        await asyncio.to_thread(require_sound, each.template_name, each.fields, ctx.now, allowance)
        version = paths.TEMPLATE_VERSIONS(ctx.tenant, each.id, each.template_version)
        writes.append(RecordWrite(paths.TEMPLATES(ctx.tenant, each.id), each.to_json()))
        writes.append(RecordWrite(version, each.to_json(), Expect.ABSENT))
    await apply(ctx, ChangeSet(ctx.tenant, action, records=writes))


async def create_template(ctx: RequestContext, given: TemplateInput) -> Template:
    async def attempt() -> Template:
        guard = await template_guard(ctx)
        if len(await templates_of(ctx, ctx.tenant)) >= MAX_TEMPLATES + len(built_in_templates()):
            raise LimitExceeded(f"You may have {MAX_TEMPLATES} templates. Delete one that you no longer use.")
        parent = await require_template(ctx, given.parent_template_id) if given.parent_template_id else None
        values = given.model_dump(include=PLAIN) | {
            "id": str(uuid.uuid4()),
            "user_id": ctx.tenant,
            "category": given.category or (parent and parent.category),
            "template_version": given.version,
            "created_at": ctx.timestamp,
        }
        template = _composed(ctx, values, parent, given.fields or [])
        await _store(ctx, "create_template", [template], guard)
        return template

    return await retrying(attempt)


def _patched_fields(template: Template, patch: TemplatePatch) -> list[TemplateField]:
    own = (patch.fields or []) if "fields" in patch.model_fields_set else template.own_fields
    removed = patch.remove_fields or []
    for name in removed:
        if name not in [field.name for field in own]:
            cause = "is inherited: change the parent" if name in template.inherited_fields else "is not in the template"
            raise BadInput(f"The field {quoted(name)} cannot be removed, as it {cause}.")
    return overlaid([field for field in own if field.name not in removed], patch.add_fields or [])


async def _parent_for(ctx: RequestContext, template: Template, name: str | None) -> Template | None:
    parent = ancestor = await require_template(ctx, name) if name else None
    templates = await templates_of(ctx, ctx.tenant)
    for _ in templates:
        if ancestor and ancestor.id == template.id:
            raise BadInput("A template cannot inherit from itself, or from one that inherits from it.")
        ancestor = ancestor and templates.get(ancestor.parent_template_id or "")
    return parent


async def _with_heirs(ctx: RequestContext, template: Template) -> list[Template]:
    """The template, and a new version of each one below it whose fields change with it."""
    changed = [template]
    for parent in changed:
        for heir in await heirs_of(ctx, parent.id):
            renewed = _composed(ctx, dict(heir), parent, heir.own_fields)
            if renewed.fields != heir.fields:
                changed.append(renewed.model_copy(update={"template_version": await _next_version(ctx, heir)}))
    return changed


async def update_template(ctx: RequestContext, id: str, patch: TemplatePatch) -> Template:
    if not patch.model_fields_set:
        raise BadInput("The update names nothing to change. Give `add_fields`, for example.")

    async def attempt() -> Template:
        guard = await template_guard(ctx)
        before = await own_template(ctx, id)
        source = patch if "parent_template_id" in patch.model_fields_set else before
        parent = await _parent_for(ctx, before, source.parent_template_id)
        values = dict(before) | patch.model_dump(include=PLAIN, exclude_unset=True)
        values["template_version"] = await _next_version(ctx, before, patch.version)
        template = _composed(ctx, values, parent, _patched_fields(before, patch))
        await _store(ctx, "update_template", await _with_heirs(ctx, template), guard)
        return template

    return await retrying(attempt)
