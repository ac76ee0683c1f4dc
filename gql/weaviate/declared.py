"""What a query may ask of a declared class. Whatever Weaviate refuses for want of an index is refused here too."""

from ...model.classes.declared import SYSTEM_LABELS, DeclaredClass
from ...model.classes.properties import uncapitalized
from ...model.collection import Collection, Distance
from ...model.errors import BadInput, quoted
from ...model.filters import Operator

SYSTEM_PATHS = {"id": "id", "_id": "id"} | {
    SYSTEM_LABELS[name]: name for name in ("trust", "tags", "created_at", "updated_at")
}


def property_named(declared: DeclaredClass, path: list[str]) -> str:
    """The name that it is stored under."""
    name = SYSTEM_PATHS.get(path[0]) or declared.stored_names.get(uncapitalized(path[0].partition(".")[0]))
    if name is None:
        raise BadInput(f"no such prop with name {quoted(path[0])} found in class '{declared}' in the schema.")
    if name not in declared.properties:
        raise BadInput(f"`{declared.label(name)}` is a blob or an object, which a query can only select.")
    if len(path) > 1 or "." in path[0]:
        raise BadInput(f"This path cannot go on from `{declared.label(name)}`. Only a filter can follow a reference.")
    return name


def kind_of(collection: Collection, name: object) -> str | None:
    """Weaviate's name for the type of a declared property."""
    definition = collection.fields.get(str(name)) if isinstance(collection, DeclaredClass) else None
    return definition and definition.kind


def require_indexed(collection: Collection, name: str, operator: Operator, on_length: bool) -> None:
    if not isinstance(collection, DeclaredClass):
        return
    config, definition = collection.definition.invertedIndexConfig, collection.fields.get(name)
    if name in ("created_at", "updated_at") and not config.indexTimestamps:
        raise BadInput(
            "Timestamps must be indexed to be filterable! Add `indexTimestamps: true` to the invertedIndexConfig."
        )
    if definition is None:
        return
    if operator is Operator.IS_NULL and not config.indexNullState:
        raise BadInput(
            "Nullstate must be indexed to be filterable! Add `indexNullState: true` to the invertedIndexConfig."
        )
    if on_length and not config.indexPropertyLength:
        raise BadInput(
            "Property length must be indexed to be filterable! Add `indexPropertyLength: true` to the class."
        )
    is_indexed = definition.indexFilterable or definition.indexSearchable or definition.indexRangeFilters
    if not is_indexed and operator is not Operator.WITHIN_GEO_RANGE:
        raise BadInput(
            f"Filtering by property '{definition.name}' requires inverted index. Its `indexFilterable` is false."
        )


def require_cosine(collection: Collection) -> None:
    if collection.distance is not Distance.COSINE:
        raise BadInput(
            f"`certainty` needs the distance cosine, and {collection} has {collection.distance}. Use `distance`."
        )


def has_statistics(collection: Collection, name: str) -> bool:
    """A declared property may share its name with a field of the server's, or of the answer."""
    is_own = kind_of(collection, name) not in (None, "cref") and collection.label(name) not in ("meta", "groupedBy")
    return is_own or name in ("trust", "tags") or not collection.is_declared
