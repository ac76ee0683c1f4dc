"""Grants, views and rows for the policy's own tests, which need no store."""

from datetime import UTC, datetime, timedelta

from remember.model.built_in import MEMORY
from remember.model.collection import required_trust
from remember.model.grant import Grant
from remember.model.times import format_time
from remember.policy.matches import matches
from remember.policy.rewrite import scope_of
from remember.policy.view import owner_view, view_through

NOW = datetime(2026, 3, 15, tzinfo=UTC)
ID, OTHER_ID = "00000000-0000-4000-8000-000000000001", "00000000-0000-4000-8000-000000000002"
OWNER = owner_view("ann", NOW)


def day(offset):
    return format_time(NOW + timedelta(days=offset))


def grant(level=0.5, to="bob", by="ann", **terms):
    names = {"owner_user_id": "ann", "accessor_user_id": to, "granted_by": by, "granted_at": day(-5)}
    return Grant(**names | terms, trust_level=level)


def admin(level=0.5, **terms):
    return grant(level, **{"access_level": "admin", "admin_since": day(-5)} | terms)


def through(*chain):
    return view_through("ann", chain, NOW)


def view(level=0.5, **terms):
    return through(grant(level, **terms))


def memory(trust=0.5, **fields):
    usual = {"id": ID, "user_id": "ann", "content": "it", "type": "note", "tags": [], "created_at": day(-40)}
    return usual | {"trust": trust, "required_trust": required_trust(trust)} | fields


def relationship(**fields):
    return {"id": ID, "user_id": "ann", "memory_ids": [ID, OTHER_ID], "tags": []} | fields


def sees(viewer, row, **asked):
    return matches(scope_of(viewer, MEMORY, **asked).filter, row, {})
