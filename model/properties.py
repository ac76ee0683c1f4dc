"""The one table of what can be filtered, sorted, grouped and aggregated.

It drives the schema, the validation of queries, the policy's allowlist and both engines.
"""

from dataclasses import dataclass
from enum import Enum, StrEnum, auto


class Collection(StrEnum):
    MEMORY = "Memory"
    RELATIONSHIP = "Relationship"


class DataType(Enum):
    TEXT = auto()  # text in Weaviate's `word` tokens, searched by bm25
    KEYWORD = auto()  # text in `field` tokens
    KEYWORD_LIST = auto()  # a list of those
    NUMBER = auto()
    INT = auto()
    DATE = auto()
    GEO = auto()
    TERMS = auto()  # the tokens of ranked search, which `terms.row_terms` derives from the row


class Audience(Enum):
    """Who may read a property, or ask anything by it."""

    GRANTEE = auto()
    FULLY_TRUSTED = auto()
    OWNER = auto()
    NOBODY = auto()


@dataclass(frozen=True, slots=True)
class Property:
    name: str
    type: DataType
    audience: Audience = Audience.GRANTEE


TEXT_TYPES = frozenset({DataType.TEXT, DataType.KEYWORD, DataType.KEYWORD_LIST})


def _table(*rows: tuple[str, DataType, Audience]) -> dict[str, Property]:
    return {name: Property(name, type, audience) for names, type, audience in rows for name in names.split()}


_COMMON = (
    ("id user_id type conversation_id", DataType.KEYWORD, Audience.GRANTEE),
    ("tags", DataType.KEYWORD_LIST, Audience.GRANTEE),
    ("confidence", DataType.NUMBER, Audience.GRANTEE),
    ("version", DataType.INT, Audience.GRANTEE),
    ("created_at updated_at deleted_at", DataType.DATE, Audience.GRANTEE),
    ("position", DataType.INT, Audience.NOBODY),  # the order of insertion
    ("terms", DataType.TERMS, Audience.NOBODY),
)

PROPERTIES: dict[Collection, dict[str, Property]] = {
    Collection.MEMORY: _table(
        ("content title summary", DataType.TEXT, Audience.GRANTEE),
        *_COMMON,
        ("category template_id", DataType.KEYWORD, Audience.GRANTEE),
        ("references", DataType.KEYWORD_LIST, Audience.GRANTEE),
        ("weight trust required_trust", DataType.NUMBER, Audience.GRANTEE),
        ("turn_number", DataType.INT, Audience.GRANTEE),
        ("expires_at", DataType.DATE, Audience.GRANTEE),
        ("city country", DataType.KEYWORD, Audience.FULLY_TRUSTED),
        ("coordinates", DataType.GEO, Audience.FULLY_TRUSTED),
        ("supersedes document_id", DataType.KEYWORD, Audience.OWNER),
        ("access_count", DataType.INT, Audience.OWNER),
        ("last_accessed_at remind_at", DataType.DATE, Audience.OWNER),
    ),
    Collection.RELATIONSHIP: _table(
        ("observation", DataType.TEXT, Audience.GRANTEE),
        *_COMMON,
        ("memory_ids", DataType.KEYWORD_LIST, Audience.GRANTEE),
        ("strength", DataType.NUMBER, Audience.GRANTEE),
    ),
}

SEARCHABLE: dict[Collection, tuple[str, ...]] = {
    collection: tuple(name for name, each in table.items() if each.type is DataType.TEXT)
    for collection, table in PROPERTIES.items()
}

# Each flat view, and the nested field that it shows.
FLAT_VIEWS: dict[str, tuple[str, ...]] = {
    "conversation_id": ("context", "conversation_id"),
    "turn_number": ("context", "turn_number"),
    "city": ("location", "address", "city"),
    "country": ("location", "address", "country"),
    "coordinates": ("location", "gps"),
}
