"""Creating and changing memories, and their history."""

from contextlib import suppress
from typing import Annotated, Any

from pydantic import Field, create_model

from ....model.base import Count, Label, Model, TenantId, Text
from ....model.built_in import MEMORY
from ....model.context import MemoryContext
from ....model.descriptions import field_description
from ....model.errors import BadInput, RememberError
from ....model.location import Location
from ....model.memory import MemoryInput, MemoryPatch, OnDuplicate
from ....model.rows import Row
from ....resolvers.access.acting import within
from ....resolvers.access.views import open_view
from ....resolvers.commit import history
from ....resolvers.commit.confirmations import PREVIEW_CHARACTERS
from ....resolvers.core.context import RequestContext
from ....resolvers.memories import creating, suggestions, updating
from ....resolvers.query.lookup import stored_hit
from ....resolvers.search.similar import Similar
from ....resolvers.spaces.finding import space_called, space_holding, where_memory_is
from ....resolvers.templates.suggesting import TemplateSuggestion, suggestions_for
from ..declare import tool
from ..models import MAX_CONTENT_LENGTH, ExpectedVersion, MemoryId, Reason, ToSpace, Trust
from ..offered_schemas import AS_JSON

RESULT_NAMES = {"type": "content_type", "trust": "trust_score"}


# The tools take a memory's fields as the model declares them, less those that have arguments or tools of their own.
_DECLARED: dict[str, Any] = {
    name: (
        field.rebuild_annotation(),
        Field(field.default, description=field_description(MemoryPatch, name)),
    )
    for name, field in MemoryPatch.model_fields.items()
    if name not in ("content", "location", "context", "vector", "role", "speaker")
}
_DECLARED["trust"] = (Trust, None)
_Fields: Any = create_model("_Fields", __base__=Model, **_DECLARED)


class _Content(Model):
    content: Text
    """The text to remember, written so that it makes sense on its own."""


class CreateArguments(_Fields, _Content):
    model_config = Model.model_config

    location: Annotated[Location | None, AS_JSON] = None
    """Where it was made. Leave it out to use the position that the client sends."""
    conversation_id: Label | None = None
    """The conversation that it comes from."""
    turn_number: Count | None = None
    """Its position in that conversation."""
    context: Annotated[MemoryContext | None, AS_JSON] = None
    """More about that conversation. The user's searches also find the words of its `summary`."""
    idempotency_key: Label | None = None
    """Any text that names this create, so that a retry stores nothing twice."""
    on_duplicate: OnDuplicate = OnDuplicate.keep
    """With skip, the same text is not stored twice."""
    skip_template_suggestion: bool = False
    """Leave out template suggestions."""
    space: ToSpace = None


class Neighbour(Model):
    memory_id: str
    title: str | None
    content: str
    """The start of its text."""
    similarity: float


class Created(Model):
    memory_id: str
    created_at: str
    message: str
    near_duplicates: list[Neighbour] | None = None
    """Memories that say much the same."""
    may_replace: list[Neighbour] | None = None
    """Older memories on its subject. If it makes one untrue, give that id to remember_update_memory as `supersedes`."""
    relationship_suggestions: list[Neighbour] | None = None
    """Memories that may be worth linking to it with remember_create_relationship."""
    template_suggestions: list[TemplateSuggestion] | None = None
    """Templates that may suit it."""


def _neighbours(found: list[Similar] | None) -> list[Neighbour]:
    return [
        Neighbour(
            memory_id=each.memory["id"],
            title=each.memory.get("title"),
            content=each.memory["content"][:PREVIEW_CHARACTERS],
            similarity=each.similarity,
        )
        for each in found or ()
    ]


async def replaceable(ctx: RequestContext, row: Row) -> list[Neighbour]:
    with suppress(RememberError):  # An error now would make the model store it twice.
        return _neighbours((await suggestions.may_replace(ctx, row["user_id"], [row]))[0])
    return []


async def _add_suggestions(ctx: RequestContext, row: Row, created: Created) -> None:
    [duplicates] = await suggestions.near_duplicates(ctx, row["user_id"], [row])
    [related] = await suggestions.relationship_suggestions(ctx, row["user_id"], [row])
    created.near_duplicates, created.relationship_suggestions = _neighbours(duplicates), _neighbours(related)
    created.may_replace = await replaceable(ctx, row)
    [created.template_suggestions] = await suggestions_for(ctx, row["user_id"], [row])


async def store(ctx: RequestContext, args: CreateArguments) -> Row:
    fields = args.model_dump(exclude_none=True, exclude={"space"})
    context = fields.get("context", {})
    beside = {name: fields.pop(name) for name in ("conversation_id", "turn_number") if name in fields}
    if twice := [name for name, value in beside.items() if context.get(name, value) != value]:
        raise BadInput(f"`{twice[0]}` and `context.{twice[0]}` differ. Give one of them.")
    input = MemoryInput.parse(fields | {"context": context | beside or None})
    async with within(ctx, args.space and await space_called(ctx, args.space)) as there:
        return (await creating.create_memories(there, [input]))[0]


@tool()
async def create_memory(ctx: RequestContext, args: CreateArguments) -> Created:
    """Stores something worth remembering: a fact, an event, a preference, a note.

    Give a fact that can change a `topic`, such as home city. The result lists similar and older memories.
    """
    row = await store(ctx, args)
    message = "The memory is stored." if row["created_at"] == ctx.timestamp else "The memory was stored already."
    created = Created(memory_id=row["id"], created_at=row["created_at"], message=message)
    try:
        await _add_suggestions(ctx, row, created)
    except RememberError as error:  # An error now would make the model store it twice.
        ctx.warnings.append(f"There are no suggestions: {error.message}")
    return created


class _Target(Model):
    memory_id: MemoryId
    content: Text | None = None
    """The new text, whole."""


class UpdateArguments(_Fields, _Target):
    model_config = Model.model_config

    clear: Annotated[list[Label], Field(max_length=50)] | None = None
    """The names of fields to empty, such as title, expires_at or location."""
    expected_version: ExpectedVersion = None
    reason: Reason = None
    owner: TenantId | None = None
    """The memory's owner, if it is another user who lets you edit its text."""


class Updated(Model):
    memory_id: str
    updated_at: str
    version: int
    updated_fields: list[str] | None = None
    message: str


@tool(destructive=True)
async def update_memory(ctx: RequestContext, args: UpdateArguments) -> Updated:
    """Changes only the fields that you name. A list is replaced whole, and the history keeps the old values.

    A change that would show the memory to someone new waits for the person.
    """
    values = args.model_dump(include={"content", *_Fields.model_fields}, exclude_none=True)
    values = dict.fromkeys(args.clear or ()) | values
    patch = MemoryPatch.parse(values)
    tenant = args.owner or await space_holding(ctx, args.memory_id)
    row = await updating.update_memory(ctx, args.memory_id, patch, args.expected_version, tenant, args.reason)
    return Updated(
        memory_id=row["id"],
        updated_at=row["updated_at"],
        version=row["version"],
        updated_fields=[RESULT_NAMES.get(name, name) for name in values],
        message="The memory is updated.",
    )


class HistoryArguments(Model):
    memory_id: MemoryId
    limit: Annotated[int, Field(ge=1, le=100)] = 10
    """The most changes to return."""
    before: Label | None = None
    """The `id` of the last change of the page before, to get older ones."""


class History(Model):
    memory_id: str
    version: int
    """The current version."""
    history: list[history.HistoryEntry]


def _shortened(value: object) -> object:
    return f"{value[:MAX_CONTENT_LENGTH]}…" if isinstance(value, str) and len(value) > MAX_CONTENT_LENGTH else value


@tool(read_only=True)
async def get_history(ctx: RequestContext, args: HistoryArguments) -> History:
    """Lists the changes to one of your memories, newest first, with the old and new values."""
    view = await open_view(ctx, await space_holding(ctx, args.memory_id))
    row = (await stored_hit(ctx, view, MEMORY, args.memory_id)).row()
    entries = await history.history_of(ctx, MEMORY, row, args.limit, args.before) or []
    for change in (change for entry in entries for change in entry.changes):
        change.old_value, change.new_value = _shortened(change.old_value), _shortened(change.new_value)
    return History(memory_id=row["id"], version=row["version"], history=entries)


class RevertArguments(Model):
    memory_id: MemoryId
    version: Count
    """The version to go back to. remember_get_history lists them, and 1 is the memory as it was created."""
    expected_version: ExpectedVersion = None
    reason: Reason = None


@tool(destructive=True)
async def revert_memory(ctx: RequestContext, args: RevertArguments) -> Updated:
    """Gives a memory the values of an earlier version. That makes a new version, so it can be undone too."""
    async with where_memory_is(ctx, args.memory_id) as there:
        row = await updating.revert_memory(there, args.memory_id, args.version, args.expected_version, args.reason)
    message = f"The memory has the values of version {args.version} again."
    return Updated(memory_id=row["id"], updated_at=row["updated_at"], version=row["version"], message=message)
