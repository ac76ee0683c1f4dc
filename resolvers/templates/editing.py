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
from ...stores.records import Expect, RecordWrite, retrying
from ..commit.apply import Change, apply
from ..core.context import Call
from ..core.locks import turn_to_write
from .repository import require_template, templates_of, templates_path, versions_of, versions_path

MOST_TEMPLATES = 200
PLAIN = {"template_name", "description", "category", "trigger_keywords", "auto_apply"}


async def take_turn(call: Call) -> RecordWrite:
    """The turn to change the user's templates, which are then read afresh."""
    call.require_writable()
    call.memo.clear()
    return await turn_to_write(call.services.records, ("users", call.user_id), "templates")


async def own_template(call: Call, name: str) -> Template:
    if (template := await require_template(call, name)).built_in:
        raise Forbidden(
            f"The template {template.id} is built in, and stays as it is. Make one of your own with it as "
            "`parent_template_id`, or dismiss it as a suggestion."
        )
    return template


async def heirs_of(call: Call, id: str) -> list[Template]:
    return [each for each in (await templates_of(call, call.user_id)).values() if each.parent_template_id == id]


def _successors(version: str) -> Iterator[str]:
    """After 1 come 2 and 3; after 1.9, 1.10; after draft, draft.2."""
    parts = re.fullmatch(r"(.*?)([0-9]{1,9})", version)
    stem, number = (parts[1], int(parts[2])) if parts else (f"{version}.", 1)
    while True:
        number += 1
        yield f"{stem[:90]}{number}"


async def _next_version(call: Call, template: Template, wanted: str | None = None) -> str:
    taken = await versions_of(call, template)
    if wanted in taken:
        raise Conflict(f"The template has had a version {quoted(wanted)}. Name a new one, or leave `version` out.")
    return wanted or next(each for each in _successors(template.template_version) if each not in taken)


def _composed(call: Call, values: Json, parent: Template | None, own: list[TemplateField]) -> Template:
    inherited, names = parent.fields if parent else [], {field.name for field in own}
    # Versions are ordered by their time, and a request that lost a race is older than the one that beat it.
    earliest = parse_time(values["updated_at"]) + MICROSECOND if values.get("updated_at") else call.now
    values = values | {
        "fields": overlaid(inherited, own),
        "inherited_fields": [field.name for field in inherited if field.name not in names],
        "parent_template_id": parent and parent.id,
        "updated_at": max(call.now, earliest),
    }
    return Template.checked({name: value for name, value in values.items() if value is not None})


async def _store(call: Call, action: str, templates: list[Template], turn: RecordWrite) -> None:
    first, allowance, writes = templates[0], Allowance(), [turn]
    for other in (await templates_of(call, call.user_id)).values():
        if other.id != first.id and not other.built_in and other.is_called(first.template_name):
            raise Conflict(f"You have a template named {quoted(other.template_name)}. Update it, or use another name.")
    for each in templates:
        await asyncio.to_thread(require_sound, each.template_name, each.fields, call.now, allowance)
        version = (*versions_path(call.user_id, each.id), each.template_version)
        writes.append(RecordWrite((*templates_path(call.user_id), each.id), each.to_json()))
        writes.append(RecordWrite(version, each.to_json(), Expect.ABSENT))
    await apply(call, Change(call.user_id, action, records=writes))


async def create_template(call: Call, given: TemplateInput) -> Template:
    async def attempt() -> Template:
        turn = await take_turn(call)
        if len(await templates_of(call, call.user_id)) >= MOST_TEMPLATES + len(built_in_templates()):
            raise LimitExceeded(f"You may have {MOST_TEMPLATES} templates. Delete one that you no longer use.")
        parent = await require_template(call, given.parent_template_id) if given.parent_template_id else None
        values = given.model_dump(include=PLAIN) | {
            "id": str(uuid.uuid4()),
            "user_id": call.user_id,
            "category": given.category or (parent and parent.category),
            "template_version": given.version,
            "created_at": call.timestamp,
        }
        template = _composed(call, values, parent, given.fields or [])
        await _store(call, "create_template", [template], turn)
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


async def _parent_for(call: Call, template: Template, name: str | None) -> Template | None:
    parent = ancestor = await require_template(call, name) if name else None
    templates = await templates_of(call, call.user_id)
    for _ in templates:
        if ancestor and ancestor.id == template.id:
            raise BadInput("A template cannot inherit from itself, or from one that inherits from it.")
        ancestor = ancestor and templates.get(ancestor.parent_template_id or "")
    return parent


async def _with_heirs(call: Call, template: Template) -> list[Template]:
    """The template, and a new version of each one below it whose fields change with it."""
    changed = [template]
    for parent in changed:
        for heir in await heirs_of(call, parent.id):
            renewed = _composed(call, dict(heir), parent, heir.own_fields)
            if renewed.fields != heir.fields:
                changed.append(renewed.model_copy(update={"template_version": await _next_version(call, heir)}))
    return changed


async def update_template(call: Call, id: str, patch: TemplatePatch) -> Template:
    if not patch.model_fields_set:
        raise BadInput("The update names nothing to change. Give `add_fields`, for example.")

    async def attempt() -> Template:
        turn = await take_turn(call)
        before = await own_template(call, id)
        source = patch if "parent_template_id" in patch.model_fields_set else before
        parent = await _parent_for(call, before, source.parent_template_id)
        values = dict(before) | patch.model_dump(include=PLAIN, exclude_unset=True)
        values["template_version"] = await _next_version(call, before, patch.version)
        template = _composed(call, values, parent, _patched_fields(before, patch))
        await _store(call, "update_template", await _with_heirs(call, template), turn)
        return template

    return await retrying(attempt)
