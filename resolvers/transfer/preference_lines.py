"""A user's preferences as one line, which like their record holds only what they have set."""

from ...model.base import Json
from ...model.preferences import CATEGORIES, Preferences
from ...stores import paths
from ...stores.records import Path
from ..access.records import parse_preferences
from ..core.context import RequestContext
from .record_lines import Kept, LineKind, Run, is_later


def _only_what_is_set(preferences: Preferences) -> Json:
    return {name: value for name, value in preferences.model_dump(exclude_unset=True).items() if value}


def _without_widening(ctx: RequestContext, line: Json, stored: Json, run: Run) -> Json:
    """Of the privacy preferences, only a lower default trust comes back unasked: it can only hide more."""
    now, given = parse_preferences(ctx.tenant, stored).privacy.model_dump(), line.get("privacy", {})
    differing = {name: value for name, value in given.items() if value != now[name]}
    safe = {name: value for name, value in differing.items() if name == "default_trust_level" and value < now[name]}
    if safe != differing:
        run.tally.note("The privacy preferences are left out. Bring them back with --with-grants.")
    return line | {"privacy": safe}


class PreferenceLines(LineKind):
    def to_line(self, path: Path, data: Json) -> Json:
        return _only_what_is_set(parse_preferences(path[-1], data))

    def from_line(self, ctx: RequestContext, fields: Json) -> Json:
        return _only_what_is_set(Preferences.parse(fields | {"user_id": ctx.tenant}))

    def to_data(self, line: Json) -> Json:
        return line

    async def merged(self, ctx: RequestContext, line: Json, stored: Json | None, run: Run) -> Json | Kept:
        """Where both have set one preference, the later of the two wins."""
        stored = stored or {}
        if not run.options.with_grants:
            line = _without_widening(ctx, line, stored, run)
        older, newer = (stored, line) if is_later(line, stored) else (line, stored)
        both = older | newer | {name: older.get(name, {}) | newer.get(name, {}) for name in CATEGORIES}
        both = {name: value for name, value in both.items() if value}
        lost = [
            f"{part}.{name}"
            for part in CATEGORIES
            for name in line.get(part, ())
            if both[part][name] != line[part][name]
        ]
        if lost and both == stored:
            return Kept(f"have changed since: {', '.join(lost)}")
        if lost:
            run.tally.note(f"These preferences were set here more recently, and stay: {', '.join(lost)}.")
        return both


PREFERENCES = PreferenceLines(paths.PREFERENCES, Preferences)
