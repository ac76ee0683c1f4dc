"""What a dry run shows beside its counts: the first memories, and who would see how many."""

import asyncio
from itertools import islice

from ...model.built_in import MEMORY
from ...model.rows import Row
from ...policy.matches import matches
from ...policy.rewrite import scope_of
from ...policy.view import View
from ..commit.access_diff import views_after
from ..commit.change_set import ChangeSet
from ..core.context import RequestContext
from .report import ImportAudience, ImportPreview, ImportReport

PREVIEWED = 5


def _seen(view: View, rows: list[Row]) -> int:
    visible = scope_of(view, MEMORY).filter
    return sum(matches(visible, row, {}) for row in rows)


async def with_preview(ctx: RequestContext, report: ImportReport, change: ChangeSet) -> ImportReport:
    rows = [each.after for each in change.rows if each.collection is MEMORY]
    if not rows:
        return report
    fields = ImportPreview.model_fields
    preview = [ImportPreview(**{name: row[name] for name in fields if name in row}) for row in islice(rows, PREVIEWED)]
    views, is_on = await views_after(ctx, change)
    audience = [
        ImportAudience(accessor_user_id=user, memories=await asyncio.to_thread(_seen, view, rows))
        for user, view in views.items()
    ]
    off = ["Sharing is switched off, so grantees see nothing until you switch it on."] * (bool(views) and not is_on)
    return report.model_copy(update={"preview": preview, "audience": audience, "notes": report.notes + off})
