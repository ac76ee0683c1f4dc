"""A user's templates: a line for the current version of each, and one for every version that there has been."""

from ...model.base import UUID, Json
from ...model.templates.checking import Allowance
from ...model.templates.definitions import require_sound
from ...model.templates.models import Template
from ...stores import paths
from ..core.context import RequestContext
from ..templates.editing import MAX_TEMPLATES, template_guard
from .record_lines import Kept, LineKind, Run, is_later, require


class TemplateVersions(LineKind):
    def from_line(self, ctx: RequestContext, fields: Json) -> Json:
        template = Template.parse(fields | {"user_id": ctx.tenant})
        require(UUID.fullmatch(template.id) and not template.built_in, "a template of your own has a UUID as its id")
        # A request has one allowance of processor time for all its templates. An operator's command has no need of it.
        allowance = Allowance() if ctx.actor.channel == "cli" else ctx.cache.of(Allowance)
        require_sound(template.template_name, template.fields, ctx.now, allowance)
        return template.to_json()

    def to_data(self, line: Json) -> Json:
        return line


async def _other_names(ctx: RequestContext, id: str, run: Run) -> list[str]:
    """Those of the user's other templates, as they will be."""
    parent = paths.TEMPLATES(ctx.tenant)
    stored = {each.id: each.data for each in await ctx.services.records.children(parent)}
    coming = {path[-1]: write.data for path, write in run.writes.items() if path[:-1] == parent and write.data}
    return [data["template_name"].casefold() for other, data in (stored | coming).items() if other != id]


class Templates(TemplateVersions):
    async def merged(self, ctx: RequestContext, line: Json, stored: Json | None, run: Run) -> Json | Kept:
        guard = await template_guard(ctx)
        is_known = await ctx.services.records.get(
            paths.TEMPLATE_VERSIONS(ctx.tenant, line["id"], line["template_version"])
        )
        if stored is None and is_known and not run.options.overwrite:
            return Kept("was deleted")
        if stored and (is_known or not is_later(line, stored)):
            return Kept(f"has changed since: it is at version {stored['template_version']}")
        names = await _other_names(ctx, line["id"], run)
        if line["template_name"].casefold() in names:
            return Kept("of that name is another one. Rename it, and import again")
        if len(names) >= MAX_TEMPLATES:
            return Kept(f"list is full, at {MAX_TEMPLATES}. Delete one, and import again")
        run.writes.setdefault(guard.path, guard)
        return line


TEMPLATES = Templates(paths.TEMPLATES, Template)
TEMPLATE_VERSIONS = TemplateVersions(paths.TEMPLATE_VERSIONS, Template)
