"""From the `path` of a filter, a sort or a grouping to a property, or to a place inside a JSON one."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from ...model.base import MAX_JSON_DEPTH
from ...model.classes.declared import DeclaredClass
from ...model.collection import Audience, Collection, DataType, Property
from ...model.errors import BadInput, LimitExceeded, quoted
from ...model.json_paths import MAX_JSON_PATHS, JsonPath, PropertyPath, path_parts
from .declared import property_named

ALIASES = {"_id": "id", "_creationTimeUnix": "created_at", "_lastUpdateTimeUnix": "updated_at"}
HALF_A_CHARACTER = re.compile(r"[\ud800-\udfff]")


def items(values: Sequence[Any] | None, name: str) -> list[Any]:
    """Weaviate's lists allow null in their types, though never in use."""
    if values and None in values:
        raise BadInput(f"`{name}` may not hold null.")
    return list(values or ())


def _property(collection: Collection, name: str) -> Property | None:
    nested = (flat for flat, source in collection.flat_views.items() if ".".join(source) == name)
    found = collection.properties.get(name) or collection.properties.get(next(nested, ALIASES.get(name, "")))
    return found if found and found.audience is not Audience.NOBODY else None


def parse_path(collection: Collection, path: Sequence[str | None] | None) -> PropertyPath:
    """Dots divide the first part alone, so that a later one can be a key that has a dot."""
    if not (parts := items(path, "path")):
        raise BadInput('`path` must name a property, as in path: ["type"].')
    if isinstance(collection, DeclaredClass):
        return property_named(collection, parts)
    first, *keys = [*parts[0].split("."), *parts[1:]]
    root = _property(collection, first)
    if root and root.type is DataType.JSON:
        if len(keys) > MAX_JSON_DEPTH or any(map(HALF_A_CHARACTER.search, keys)):
            raise BadInput(f"A path into `{first}` has at most {MAX_JSON_DEPTH} keys, each of whole characters.")
        return JsonPath(root.name, tuple(keys))
    if found := _property(collection, name := ".".join(parts)):
        return found.name
    if root:
        raise BadInput(f"`{first}` is not an object, so a path cannot go on to {quoted(keys[0])} inside it.")
    known = sorted(each.name for each in collection.properties.values() if each.audience is not Audience.NOBODY)
    raise BadInput(f"{collection} has no property {quoted(name)} to query by. It has {', '.join(known)}.")


def path_as_written(collection: Collection, path: PropertyPath) -> list[str]:
    return path_parts(path if isinstance(path, JsonPath) else collection.label(path))


def with_a_key(path: JsonPath) -> JsonPath:
    if not path.keys:
        raise BadInput(f'`{path.property}` is an object. Name a key in it, as in ["{path.property}", "project"].')
    return path


def parse_value_path(collection: Collection, path: Sequence[str | None] | None) -> PropertyPath:
    """A path that rows can be sorted or grouped by."""
    parsed = parse_path(collection, path)
    return with_a_key(parsed) if isinstance(parsed, JsonPath) else parsed


def require_few_json_paths(paths: Iterable[PropertyPath], what: str) -> None:
    if len({path for path in paths if isinstance(path, JsonPath)}) > MAX_JSON_PATHS:
        raise LimitExceeded(f"A {what} may use {MAX_JSON_PATHS} different paths into JSON.", limit="json_paths")
