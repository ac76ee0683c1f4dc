"""A user's templates: a line for the current version of each, and one for every version that there has been."""

from ...model.base import UUID, Json
from ...model.templates.checking import Allowance
from ...model.templates.definitions import require_sound
from ...model.templates.models import Template
from ..core.context import Call
from ..templates.editing import MOST_TEMPLATES, take_turn
from ..templates.repository import templates_path, versions_path
from .record_lines import USER, Kept, RecordKind, Run, is_later, require


class TemplateVersions(RecordKind):
    def from_line(self, call: Call, fields: Json) -> Json:
        template = Template.checked(fields | {"user_id": call.user_id})
        require(UUID.fullmatch(template.id) and not template.built_in, "a template of your own has a UUID as its id")
        # A request has one allowance of processor time for all its templates. An operator's command has no need of it.
        allowance = Allowance() if call.caller.channel == "cli" else call.memo.setdefault(Allowance, Allowance())
        require_sound(template.template_name, template.fields, call.now, allowance)
        return template.to_json()

    def to_data(self, line: Json) -> Json:
        return line


async def _other_names(call: Call, id: str, run: Run) -> list[str]:
    """Those of the user's other templates, as they will be."""
    collection = templates_path(call.user_id)
    stored = {each.id: each.data for each in await call.services.records.children(collection)}
    coming = {path[-1]: write.data for path, write in run.writes.items() if path[:-1] == collection and write.data}
    return [data["template_name"].casefold() for other, data in (stored | coming).items() if other != id]


class Templates(TemplateVersions):
    async def merged(self, call: Call, line: Json, stored: Json | None, run: Run) -> Json | Kept:
        turn = await take_turn(call)
        is_known = await call.services.records.get((*versions_path(call.user_id, line["id"]), line["template_version"]))
        if stored is None and is_known and not run.options.overwrite:
            return Kept("was deleted")
        if stored and (is_known or not is_later(line, stored)):
            return Kept(f"has changed since: it is at version {stored['template_version']}")
        names = await _other_names(call, line["id"], run)
        if line["template_name"].casefold() in names:
            return Kept("of that name is another one. Rename it, and import again")
        if len(names) >= MOST_TEMPLATES:
            return Kept(f"list is full, at {MOST_TEMPLATES}. Delete one, and import again")
        run.writes.setdefault(turn.path, turn)
        return line


TEMPLATES = Templates("template", (*templates_path(USER), "{id}"), Template)
TEMPLATE_VERSIONS = TemplateVersions("template_version", (*versions_path(USER, "{id}"), "{template_version}"), Template)
