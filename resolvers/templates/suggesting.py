"""Suggesting templates for a memory, within its owner's preferences."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from ...model.base import Model
from ...model.built_in import MEMORY
from ...model.errors import BadInput, Unavailable
from ...model.preferences import TemplatePreferences
from ...model.rows import Row, embedded_text
from ...model.templates.cues import Cues, Wording, cues_of, either
from ...model.templates.models import Template
from ...policy.rewrite import everything_of
from ..access.views import open_view, preferences_of
from ..core.context import RequestContext
from ..core.embedding import stored_dimensions
from ..preferences.preferences import update_preference
from .classifier import likenesses
from .repository import require_template, templates_of

SKIP = "skip_template_suggestion"
"""A row that a create returns has this key if the input did. It is never stored."""
CHARACTERS_READ = 1000


class TemplateSuggestion(Model):
    """A template that may suit a memory. To take it, update the memory's `template_id` and `structured_content`."""

    template_id: str
    """The template."""
    template_name: str
    """Its name."""
    category: str | None = None
    """Its category."""
    confidence: float
    """How well it suits, from 0 to 1. It is 1 for a template in the preference `always_suggest`."""
    fields: list[str] | None = None
    """The names of its fields, unless the preference `show_preview` is off."""
    required_fields: list[str] | None = None
    """Those of them that need a value, likewise."""


class Dismissal(Model):
    """What came of dismissing a suggestion."""

    remembered: bool
    """Whether it will stay away. That takes the preference `remember_choice`."""
    message: str
    """What happened, and how to undo it."""


def _is_forced(template: Template, preferences: TemplatePreferences) -> bool:
    return any(map(template.is_called, preferences.always_suggest))


def _is_welcome(template: Template, preferences: TemplatePreferences) -> bool:
    return (
        (template.auto_apply or _is_forced(template, preferences))
        and not any(map(template.is_called, preferences.suppressed_templates))
        and (template.category or "").casefold() not in map(str.casefold, preferences.suppressed_categories)
    )


async def _meanings(ctx: RequestContext, rows: list[Row], own: list[Template]) -> dict[str, dict[str, float]]:
    """From the vectors that are stored. The words decide alone without a model, or while it is out of reach."""
    with suppress(Unavailable):
        if ctx.services.embedder.reads_text and await stored_dimensions(ctx.services, fresh=False):
            scope = everything_of(ctx.tenant, MEMORY, ctx.now)
            hits = await ctx.services.index.fetch(scope, [row["id"] for row in rows], vectors=True)
            if vectors := {id: hit.vector for id, hit in hits.items() if hit.vector is not None}:
                found = await likenesses(ctx.services, np.array(list(vectors.values())), own)
                return dict(zip(vectors, found, strict=True))
    return {}


def _best(
    row: Row, meaning: dict[str, float], candidates: list[Cues], preferences: TemplatePreferences
) -> list[TemplateSuggestion]:
    wording, found = Wording(embedded_text(MEMORY, row)[:CHARACTERS_READ], row["type"]), []
    for cues in candidates:
        each = cues.template
        signs = [cues.chance(wording, alone=not meaning), meaning.get(each.id, 0)]
        confidence = 1.0 if _is_forced(each, preferences) else min(round(either(signs), 2), 0.99)
        if confidence > 0 and confidence >= preferences.suggestion_threshold:
            about = {"template_id": each.id, "template_name": each.template_name, "category": each.category}
            if preferences.show_preview:
                about["fields"] = [field.name for field in each.fields]
                about["required_fields"] = [field.name for field in each.fields if field.required]
            found.append(TemplateSuggestion(confidence=confidence, **about))
    return sorted(found, key=lambda each: -each.confidence)[: preferences.max_suggestions]


async def suggestions_for(
    ctx: RequestContext, tenant: str, rows: Sequence[Row]
) -> list[list[TemplateSuggestion] | None]:
    """For each of the owner's memories, the best first. Only the owner is told."""
    if not (await open_view(ctx, tenant)).is_owner:
        return [None] * len(rows)
    preferences = (await preferences_of(ctx, tenant)).templates
    plain = [row for row in rows if not (row.get(SKIP) or row.keys() & {"template_id", "document_id", "role"})]
    if not preferences.auto_suggest or not plain:
        return [[] for _ in rows]
    templates = [each for each in (await templates_of(ctx, tenant)).values() if _is_welcome(each, preferences)]
    meanings = await _meanings(ctx, plain, [each for each in templates if not each.built_in])

    def choose() -> dict[str, list[TemplateSuggestion]]:
        candidates = [cues_of(each) for each in templates]
        return {row["id"]: _best(row, meanings.get(row["id"], {}), candidates, preferences) for row in plain}

    best = await asyncio.to_thread(choose)
    return [best.get(row["id"], []) for row in rows]


async def _append(ctx: RequestContext, preference: str, item: str) -> None:
    wanted = [*getattr((await preferences_of(ctx, ctx.tenant)).templates, preference), item]
    while True:
        wanted = list(dict.fromkeys(wanted))
        change = await update_preference(ctx, f"templates.{preference}", wanted, "A suggestion was dismissed.")
        if not (overwritten := [each for each in change.old_value if each not in wanted]):
            return
        wanted += overwritten  # Another dismissal came between the read and the write.


async def dismiss(ctx: RequestContext, id: str, whole_category: bool = False) -> Dismissal:
    ctx.require_writable()
    template = await require_template(ctx, id)
    item = template.category if whole_category else template.id
    if item is None:
        raise BadInput("The template has no category. Dismiss the template alone.")
    if not (await preferences_of(ctx, ctx.tenant)).templates.remember_choice:
        return Dismissal(remembered=False, message="It may be suggested again, as templates.remember_choice is off.")
    preference = "suppressed_categories" if whole_category else "suppressed_templates"
    await _append(ctx, preference, item)
    what = f"The category {item}" if whole_category else template.template_name
    return Dismissal(remembered=True, message=f"{what} is no longer suggested. To undo, edit templates.{preference}.")
