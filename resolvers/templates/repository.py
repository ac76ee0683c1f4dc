"""Finding templates. A user's record holds the current version; every version is also kept below it, for good."""

from collections.abc import Sequence
from typing import Literal

from ...model.built_in import MEMORY
from ...model.errors import NotFound, quoted
from ...model.filters import any_value
from ...model.templates.built_in import built_in_templates
from ...model.templates.models import Template
from ...policy.rewrite import scope_of
from ...stores import paths
from ..access.views import open_view
from ..core.context import RequestContext

Order = Literal["name", "usage_count", "created_at", "updated_at"]


class _Templates(dict[str, dict[str, Template]]):
    """By tenant, and then by id."""


async def templates_of(ctx: RequestContext, tenant: str) -> dict[str, Template]:
    """The owner's own, and then the built-in ones."""
    known = ctx.cache.of(_Templates)
    if tenant not in known:
        records = await ctx.services.records.children(paths.TEMPLATES(tenant))
        known[tenant] = {each.id: Template.model_validate(each.data) for each in records} | built_in_templates()
    return known[tenant]


async def find_template(ctx: RequestContext, tenant: str, name: str) -> Template | None:
    """By its id, or else by its name, in any letter case."""
    if name in built_in_templates():
        return built_in_templates()[name]
    templates = await templates_of(ctx, tenant)
    return templates.get(name) or next((each for each in templates.values() if each.is_called(name)), None)


def no_template(name: str) -> NotFound:
    return NotFound(f"There is no template {quoted(name)}. List the templates to get their ids.")


async def require_template(ctx: RequestContext, name: str) -> Template:
    if template := await find_template(ctx, ctx.tenant, name):
        return template
    raise no_template(name)


async def template_at(ctx: RequestContext, tenant: str, name: str, version: str | None) -> Template | None:
    """One version, also of a deleted template, or without `version` the current one."""
    current = await find_template(ctx, tenant, name)
    if version is None or (current and current.template_version == version):
        return current
    record = await ctx.services.records.get(paths.TEMPLATE_VERSIONS(tenant, current.id if current else name, version))
    return Template.model_validate(record.data) if record else None


async def versions_of(ctx: RequestContext, template: Template) -> list[str]:
    """Their names, oldest first."""
    records = await ctx.services.records.children(paths.TEMPLATE_VERSIONS(ctx.tenant, template.id))
    made = sorted(records, key=lambda each: _sortable(each.data.get("updated_at")))
    return [each.id for each in made] or [template.template_version]


def _sortable(time: str | None) -> str:
    """Stored times sort as text once the Z is gone, whether or not they have a fraction."""
    return (time or "").removesuffix("Z")


async def usage_counts(ctx: RequestContext, tenant: str, ids: Sequence[str]) -> list[int]:
    if not ids:
        return []
    scope = scope_of(await open_view(ctx, tenant), MEMORY, any_value("template_id", ids))
    groups = await ctx.services.index.aggregate(scope, statistics={}, group_by="template_id", limit=len(ids))
    counts = {group.value: group.count for group in groups}
    return [counts.get(id, 0) for id in ids]


async def list_templates(
    ctx: RequestContext, category: str | None = None, sort_by: Order = "name", limit: int | None = None
) -> list[Template]:
    templates = sorted((await templates_of(ctx, ctx.tenant)).values(), key=lambda t: t.template_name.casefold())
    if category:
        templates = [each for each in templates if (each.category or "").casefold() == category.casefold()]
    if sort_by == "usage_count":
        ids = [each.id for each in templates]
        counts = dict(zip(ids, await usage_counts(ctx, ctx.tenant, ids), strict=True))
        templates.sort(key=lambda each: -counts[each.id])
    elif sort_by != "name":
        templates.sort(key=lambda each: _sortable(getattr(each, sort_by)), reverse=True)
    return templates[:limit]
