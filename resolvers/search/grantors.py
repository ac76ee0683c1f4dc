"""A sign that the answer lies in what someone shares with the caller, which no search covers unasked."""

from ...model.built_in import MEMORY
from ...policy.rewrite import scope_of
from ..access.audit import audit_read
from ..access.views import open_view
from ..core.context import RequestContext
from ..sharing.grants import shared_with_me
from .question import read_question
from .ranking import ranked

MAX_GRANTORS = 20
HITS = 10


async def grantors_with_a_match(ctx: RequestContext, query: str, searched: set[str]) -> list[str]:
    """Best first. It gives none of their text, and counts as a reading of those that it names."""
    others = [each.owner_user_id for each in await shared_with_me(ctx) if each.owner_user_id not in searched]
    scopes = [scope_of(await open_view(ctx, tenant), MEMORY) for tenant in others[:MAX_GRANTORS]]
    if not scopes:
        return []
    ctx.count_rows(HITS)
    best = await ranked(ctx, scopes, await read_question(ctx, query, None), HITS)
    views = {each.candidate.view.tenant: each.candidate.view for each in best if each.is_match}
    for view in views.values():
        audit_read(ctx, view, [])
    return list(views)


async def warn_of_grantors(ctx: RequestContext, query: str) -> None:
    """For a tool's search that found nothing. It names nobody, since a stranger chooses their own id."""
    if count := len(await grantors_with_a_match(ctx, query, set())):
        ctx.warn(
            f"Other users who share a memory that seems to match: {count}. The GraphQL field `also_shared_by` of "
            "searchMemories names them. Pass one as `owner` to search what they share."
        )
