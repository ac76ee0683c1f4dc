"""The two collections that every server has."""

import hashlib

from .base import Json
from .collection import Audience, Catalog, Collection, DataType, Members, PolicyProperties, Property
from .memory import Memory
from .relationship import Relationship

_CONVERSATION_ID = Property("conversation_id", DataType.KEYWORD, source=("context", "conversation_id"))
_TERMS = Property("terms", DataType.TERMS, Audience.NOBODY)
_CONTEXT_TERMS = Property("context_terms", DataType.TERMS, Audience.NOBODY)
_COMMON = "id user_id type conversation_id tags confidence version created_at updated_at deleted_at"


def _valid_from(row: Json) -> str:
    return row.get("context", {}).get("timestamp") or row["created_at"]


def bare(text: str | None) -> str:
    """Without its letter case and spacing."""
    return " ".join((text or "").casefold().split())


def _text_digest(row: Json) -> str:
    return hashlib.blake2b(f"{bare(row.get('title'))}\n{bare(row['content'])}".encode(), digest_size=12).hexdigest()


MEMORY = Collection(
    "Memory",
    version=7,
    model=Memory,
    embedded=("title", "content"),
    policy=PolicyProperties(
        trust="trust", type="type", tags="tags", expiry="expires_at", sources="source_ids", author="created_by"
    ),
    derived=(
        _CONVERSATION_ID,
        Property("turn_number", DataType.INT, source=("context", "turn_number")),
        Property("city", DataType.KEYWORD, Audience.FULLY_TRUSTED, ("location", "address", "city")),
        Property("country", DataType.KEYWORD, Audience.FULLY_TRUSTED, ("location", "address", "country")),
        Property("coordinates", DataType.GEO, Audience.FULLY_TRUSTED, ("location", "gps")),
        Property("created_by", DataType.KEYWORD, derive=lambda row: row.get("created_by") or row["user_id"]),
        Property("valid_from", DataType.DATE, derive=_valid_from),
        Property("topic_key", DataType.KEYWORD, Audience.NOBODY, derive=lambda row: bare(row.get("topic")) or None),
        Property("text_digest", DataType.KEYWORD, Audience.NOBODY, derive=_text_digest),
        _TERMS,
        _CONTEXT_TERMS,
    ),
    listed_first=f"""content title summary {_COMMON} category template_id references weight trust required_trust
        turn_number expires_at city country coordinates supersedes document_id access_count last_accessed_at""",
)

RELATIONSHIP = Collection(
    "Relationship",
    version=4,
    model=Relationship,
    embedded=("observation",),
    policy=PolicyProperties(members=Members("memory_ids", MEMORY), tags="tags"),
    derived=(_CONVERSATION_ID, _TERMS, _CONTEXT_TERMS),
    listed_first=f"observation {_COMMON}",
)

BUILT_IN = Catalog((MEMORY, RELATIONSHIP))
