"""Every kind of record, and where it is. Export, erasure, migration and the sweeping of expired records read this.

A kind gives its paths when it is called: `AUDIT("ann", id)` is one entry, and `AUDIT("ann")` is the parent of them all.
Stored paths never change. A field in `found_by` needs an index in `firestore.indexes.json`.
"""

from dataclasses import dataclass, replace
from functools import cache, cached_property

from ..model.built_in import BUILT_IN
from ..model.collection import Collection
from .records import Findable, Path

TENANT = "{tenant}"
ACCESSOR = "{accessor_user_id}"


@dataclass(frozen=True)
class RecordKind:
    template: str
    holds_row_text: bool = False
    """Whether it can quote a row, so that removing the row's text for good must reach it.

    A purge removes such a record if it has the id of a purged row."""
    exported_as: str | None = None
    """The `kind` of its lines in an export."""
    found_by: tuple[Findable, ...] = ()
    """With `expires_at`, it is removed once that time has passed."""
    is_portable: bool = True
    """False if it describes one particular store, and would mean nothing in a copy."""

    @cached_property
    def pattern(self) -> Path:
        return tuple(self.template.split("/"))

    @property
    def name(self) -> str:
        """What `RecordStore.find` knows it by."""
        return self.pattern[-2]

    def __call__(self, *ids: str) -> Path:
        remaining, path = list(ids), []
        for part in self.pattern:
            if part[0] == "{" and not remaining:
                break
            path.append(remaining.pop(0) if part[0] == "{" else part)
        return tuple(path)

    def has(self, path: Path) -> bool:
        parts = zip(self.pattern, path, strict=False)
        return len(path) == len(self.pattern) and all(part[0] == "{" or part == id for part, id in parts)


@cache
def history_kind(collection: Collection) -> RecordKind:
    if collection.is_declared:
        return replace(OBJECT_HISTORY, template=OBJECT_HISTORY.template.replace("{class}", collection.name))
    name = f"{collection.noun}_history"
    return RecordKind(f"users/{TENANT}/{name}/{{row_id}}/versions/{{id}}", holds_row_text=True, exported_as=name)


EXPIRING: tuple[Findable, ...] = ("expires_at",)

# Who may see what
API_KEYS = RecordKind("api_keys/{digest}", found_by=("user_id", "expires_at"))
OAUTH_CLIENTS = RecordKind("oauth_clients/{client_id}", found_by=EXPIRING)
SIGN_IN_LINKS = RecordKind("users/{tenant}/sign_in_links/{digest}", found_by=EXPIRING)
PREFERENCES = RecordKind("user_preferences/{tenant}", exported_as="preferences")
PREFERENCE_CHANGES = RecordKind("user_preferences/{tenant}/change_history/{id}", exported_as="preference_change")
GRANTS = RecordKind(
    "user_permissions/{tenant}/allowed_accessors/{accessor_user_id}",
    exported_as="grant",
    found_by=("accessor_user_id",),
)
ACCESS_REQUESTS = RecordKind(
    "users/{tenant}/access_requests/{accessor_user_id}", found_by=("accessor_user_id", "expires_at")
)
GRANT_USES = RecordKind("users/{tenant}/grant_uses/{accessor_user_id}")  # Apart, so that a use conflicts with no edit.
REFUSALS = RecordKind("users/{tenant}/refusals/{accessor_user_id}", exported_as="refusals")  # By memory: `count`, `at`.
HINTED = RecordKind("users/{tenant}/hinted/{accessor_user_id}", exported_as="hinted")  # By memory: how often.
TRUST_NOTES = RecordKind("users/{tenant}/trust_notes/{id}", exported_as="trust_note")
SPACES = RecordKind("spaces/{tenant}", found_by=("due_at",))  # It is due while it is being deleted.
MEMBERS = RecordKind("users/{tenant}/members/{accessor_user_id}", found_by=("accessor_user_id",))
SPACE_AGENTS = RecordKind("users/{tenant}/member_agents/{accessor_user_id}/keys/{key_id}")  # Those that may write.

# Logs. Unread notifications are kept apart, so that to look for them costs nothing however many have been read.
ACTIONS = RecordKind("users/{tenant}/actions/{id}")
AUDIT = RecordKind("users/{tenant}/audit/{id}", found_by=EXPIRING)
NOTIFICATIONS = RecordKind("users/{tenant}/notifications/{id}", holds_row_text=True)
READ_NOTIFICATIONS = RecordKind("users/{tenant}/read_notifications/{id}", holds_row_text=True)

# What waits
CONFIRMATIONS = RecordKind("users/{tenant}/requests/{token}", holds_row_text=True, found_by=EXPIRING)
MCP_QUESTIONS = RecordKind("users/{tenant}/mcp_questions/{id}", holds_row_text=True, found_by=EXPIRING)
IDEMPOTENCY_KEYS = RecordKind("users/{tenant}/idempotency_keys/{digest}", found_by=EXPIRING)
REMINDERS = RecordKind("users/{tenant}/reminders/{row_id}", found_by=("due_at",))
EXTRACTIONS = RecordKind("users/{tenant}/extractions/{id}", found_by=("due_at", "expires_at"))
PURGES = RecordKind("users/{tenant}/purges/{id}", found_by=("due_at",))
TRASH_TIMER = RecordKind("users/{tenant}/trash_timers/next", found_by=("due_at",))
TASKS = RecordKind("users/{tenant}/tasks/{id}", found_by=("next_run_at",))

# Content beside the rows
DOCUMENTS = RecordKind("users/{tenant}/documents/{id}", holds_row_text=True, exported_as="document")
TEMPLATES = RecordKind("users/{tenant}/templates/{id}", exported_as="template")
TEMPLATE_VERSIONS = RecordKind(
    "users/{tenant}/templates/{id}/versions/{template_version}", exported_as="template_version"
)
CONVERSATIONS = RecordKind("users/{tenant}/conversations/{digest}")  # The number of each one's last turn.
VOLATILE = RecordKind("users/{tenant}/volatile/{id}", found_by=EXPIRING)
VOLATILE_LEDGER = RecordKind("users/{tenant}/guards/volatile")
USER_SETTINGS = RecordKind("users/{tenant}/settings/{key}")
GLOBAL_SETTINGS = RecordKind("settings/{key}")

# Declared classes, each under the name that the stores know it by
CLASSES = RecordKind("classes/{class}")
CLASS_CHANGES = RecordKind("class_changes/latest")
CLASS_TENANTS = RecordKind("classes/{class}/tenants/{name}")
CLASS_VECTORS = RecordKind("classes/{class}/vectors/length")
OBJECT_HISTORY = RecordKind("users/{tenant}/object_history/{class}/rows/{row_id}/versions/{id}", holds_row_text=True)

# Bookkeeping
VERSION_GUARDS = RecordKind("users/{tenant}/turns/{subject}")
GLOBAL_VERSION_GUARDS = RecordKind("turns/{subject}")
LEASE = RecordKind("users/{tenant}/index_writes/head", holds_row_text=True, found_by=("until",), is_portable=False)
BACKLOG = RecordKind("users/{tenant}/index_writes/backlog", found_by=("until",), is_portable=False)
BACKLOG_ROWS = RecordKind("users/{tenant}/backlog_rows/{key}", holds_row_text=True, is_portable=False)
EMBEDDING_MODEL = RecordKind("store/embedding")
ERASURES = RecordKind("erasures/{digest}", found_by=("due_at", "expires_at"))
FINISHED_MIGRATION = RecordKind("migrations/finished", is_portable=False)

KINDS = (*(each for each in list(globals().values()) if isinstance(each, RecordKind)), *map(history_kind, BUILT_IN))


def kind_of(path: Path) -> RecordKind | None:
    return next((kind for kind in KINDS if kind.has(path)), None)


def tenant_trees(tenant: str) -> list[Path]:
    """All of a tenant's records lie under these, but for its keys."""
    return list(dict.fromkeys((kind.pattern[0], tenant) for kind in KINDS if kind.pattern[1] == TENANT))
