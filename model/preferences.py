"""A user's preferences, in six categories."""

from functools import cache
from typing import Annotated, Literal
from zoneinfo import available_timezones

from pydantic import AfterValidator, Field, StrictBool

from .base import Labels, Model, TenantId, Time
from .errors import quoted


@cache
def _time_zones() -> dict[str, str]:
    # `ZoneInfo` opens any file of the system's folder, such as the server's own `localtime`, which another may lack.
    return {name.lower(): name for name in available_timezones() - {"localtime"}}


def _time_zone(name: str) -> str:
    if known := _time_zones().get(name.strip().lower()):
        return known
    raise ValueError(f"{quoted(name)} is not an IANA time zone, such as Europe/Amsterdam")


Share = Annotated[float, Field(ge=0, le=1, strict=True)]
TimeZone = Annotated[str, AfterValidator(_time_zone)]
Language = Annotated[str, Field(pattern=r"^[A-Za-z]{2,3}([-_][A-Za-z0-9]{2,8}){0,3}$")]
Currency = Annotated[str, Field(pattern=r"^[A-Za-z]{3}$"), AfterValidator(str.upper)]
DateFormat = Annotated[str, Field(pattern=r"^(MM?[-/. ]DD?[-/. ]YYYY|DD?[-/. ]MM?[-/. ]YYYY|YYYY[-/. ]MM?[-/. ]DD?)$")]
Precision = Literal["exact", "approximate", "city", "none"]
EnforcementMode = Literal["query", "prompt", "hybrid"]


class TemplatePreferences(Model):
    """When templates are suggested."""

    auto_suggest: StrictBool = True
    """Suggest templates for a new memory."""
    suggestion_threshold: Share = 0.6
    """The least confidence, from 0 to 1, at which a template is suggested."""
    max_suggestions: Annotated[int, Field(ge=1, le=5, strict=True)] = 3
    """The most templates to suggest, from 1 to 5."""
    show_preview: StrictBool = True
    """List a suggested template's fields."""
    remember_choice: StrictBool = True
    """Stop suggesting a template or a category once you have dismissed it."""
    suppressed_categories: Labels = Field(default_factory=list)
    """Categories of template that are never suggested."""
    suppressed_templates: Labels = Field(default_factory=list)
    """Templates that are never suggested."""
    always_suggest: Labels = Field(default_factory=list)
    """Templates that are suggested for every new memory."""


class SearchPreferences(Model):
    """How ranked search behaves. None of these touches `Get`."""

    default_limit: Annotated[int, Field(ge=1, le=100, strict=True)] = 10
    """How many hits a search gives, from 1 to 100."""
    include_low_trust: StrictBool = False
    """Also find your most private memories: those whose trust is below both 0.25 and your default."""
    weight_by_access: StrictBool = True
    """Let memories that are often found win near-ties."""
    weight_by_recency: StrictBool = True
    """Let memories that were found in the last week win near-ties."""
    default_alpha: Share = 0.7
    """The balance of a search, from 0 (keywords alone) to 1 (meaning alone)."""


class LocationPreferences(Model):
    """What is kept of where you are."""

    auto_capture: StrictBool = True
    """Give a new memory the position that your app sends with the request."""
    precision: Precision = "approximate"
    """What is stored: exact; approximate (about 100 m, no street); city; or none."""
    share_with_memories: StrictBool = True
    """Store a location with memories at all."""


class PrivacyPreferences(Model):
    """Who may learn what."""

    default_trust_level: Share = 0.5
    """The trust of a new memory: 1 may be told to anyone with a grant, 0 to nobody. Lower is more private."""
    allow_cross_user_access: StrictBool = False
    """Let grants work, and let others ask for one."""
    auto_approve_requests: StrictBool = False
    """Give reading at level 0.25 to anyone who asks and never had a grant."""
    audit_logging: StrictBool = True
    """Keep a trail of who read and changed what."""
    enforcement_mode: EnforcementMode = "query"
    """What a grantee learns of a memory above their level: query, nothing; prompt, a hint; hybrid, none at trust 0."""
    purge_trash_after_days: Annotated[int, Field(ge=0, le=36_500, strict=True)] = 0
    """Purge a memory for good this many days after it was deleted. With 0 the trash is never purged."""


class NotificationPreferences(Model):
    """What you are told about."""

    trust_violations: StrictBool = True
    """Someone was blocked for asking too often for a memory."""
    access_requests: StrictBool = True
    """Someone asks for access."""
    memory_reminders: StrictBool = False
    """A memory's `remind_at` has come."""
    relationship_suggestions: StrictBool = True
    """A new memory may be worth relating to others."""


class DisplayPreferences(Model):
    """How dates, times and amounts are read and written for you. Your app's locale fills in what you have not set."""

    date_format: DateFormat = "MM/DD/YYYY"
    """The order and separator of a date, such as MM/DD/YYYY, DD.MM.YYYY or YYYY-MM-DD."""
    time_format: Literal["12h", "24h"] = "12h"
    """12h or 24h."""
    timezone: TimeZone = "America/Los_Angeles"
    """Your IANA time zone."""
    language: Language = "en"
    """The language of weekday names, as a BCP 47 tag such as en or pt-BR."""
    currency: Currency = "USD"
    """The currency that your apps and agents should give amounts in, as an ISO 4217 code such as EUR."""


class Preferences(Model):
    """How Remember behaves for one user."""

    user_id: TenantId
    """Whose they are."""
    templates: TemplatePreferences = Field(default_factory=TemplatePreferences)
    """When templates are suggested."""
    search: SearchPreferences = Field(default_factory=SearchPreferences)
    """How ranked search behaves."""
    location: LocationPreferences = Field(default_factory=LocationPreferences)
    """What is kept of where you are."""
    privacy: PrivacyPreferences = Field(default_factory=PrivacyPreferences)
    """Who may learn what."""
    notifications: NotificationPreferences = Field(default_factory=NotificationPreferences)
    """What you are told about."""
    display: DisplayPreferences = Field(default_factory=DisplayPreferences)
    """How dates and times are read and written."""
    created_at: Time | None = None
    """When one was first changed."""
    updated_at: Time | None = None
    """When one last changed."""


CATEGORIES = ("templates", "search", "location", "privacy", "notifications", "display")
