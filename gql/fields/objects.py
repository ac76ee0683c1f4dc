"""The fields of a declared class's objects: its properties, and the hops along its references."""

import operator
from collections.abc import Iterator
from functools import partial, reduce
from typing import Annotated, Any

from ...model.base import Model
from ...model.classes.declared import DeclaredClass
from ...model.classes.properties import PropertyDefinition, capitalized
from ...model.collection import Collection
from ...model.rows import Row, vector_values
from ...resolvers.core.context import RequestContext
from ...resolvers.query.querying import count_vectors
from ...resolvers.query.references import targets_of
from ..declare import Binding, Selected, for_each_collection
from ..loaders import batched
from ..row_types import CLASS_KEY, row_type, stored_field
from ..scalars import INT_64
from ..types import OneOf
from ..weaviate.inputs import make_model

LEAF_TYPES = {"text": str, "int": INT_64, "number": float, "boolean": bool, "date": str, "uuid": str, "blob": str}


def _property_fields(parent: type[Model], prefix: str, key: str, definition: PropertyDefinition) -> Iterator[Binding]:
    description = definition.description or f"A property of the type {definition.dataType[0]}."
    one: Any = LEAF_TYPES.get(definition.kind)
    if definition.kind == "geoCoordinates":
        degrees = {"latitude": (float, "Degrees north."), "longitude": (float, "Degrees east.")}
        one = make_model(f"{prefix}{definition.name}GeoCoordinatesObj", "A place on the earth.", **degrees)
    elif definition.kind == "object":
        one = make_model(f"{prefix}_{definition.name}_object", description)
        for each in definition.nested:
            yield from _property_fields(one, f"{prefix}_{definition.name}", each.name, each)
    yield stored_field(parent, definition.name, key, (list[one] if definition.is_list else one) | None, description)


def _asked_for(targets: list[DeclaredClass], selected: Selected) -> list[DeclaredClass]:
    """As in Weaviate, a reference gives the targets of the classes that it has fragments for, in their order."""
    names = (name for path in sorted(selected) if path.startswith("on ") for name in path.split()[1:])
    return [each for name in dict.fromkeys(names) for each in targets if each.class_name == name] or targets


def _reference_field(declared: DeclaredClass, key: str) -> Binding:
    definition, targets = declared.fields[key], declared.targets(key)
    description = definition.description or "The objects that it refers to, and that you may see."
    union = OneOf(f"{declared}{capitalized(definition.name)}Obj", description)
    one: Any = Annotated[reduce(operator.or_, map(row_type, targets)), union]
    loads = {vectors: partial(targets_of, declared, vectors) for vectors in (False, True)}

    async def follow(ctx: RequestContext, parent: Row, selected: Selected) -> list[Row] | None:
        found = await batched(ctx, loads["_additional.vector" in selected], parent, parent.get(key, ()))
        found = [each for wanted in _asked_for(targets, selected) for each in found if each[0] is wanted]
        ctx.count_rows(len(found))
        count_vectors(ctx, [hit for _, _, hit in found])
        return [
            row | {CLASS_KEY: target.class_name, "vector": None if hit.vector is None else vector_values(hit.vector)}
            for target, row, hit in found
        ] or None

    return Binding(row_type(declared), definition.name, list[one] | None, description, {}, follow)


@for_each_collection
def _object_fields(collection: Collection) -> Iterator[Binding]:
    if not isinstance(collection, DeclaredClass):
        return
    parent = row_type(collection)
    for key, definition in collection.fields.items():
        if not definition.is_reference:
            yield from _property_fields(parent, collection.class_name, key, definition)
        elif collection.targets(key):
            yield _reference_field(collection, key)
    yield stored_field(
        parent, "_trust", "trust", float, "How freely it may be told, from 0 to 1. Lower is more private."
    )
    yield stored_field(parent, "_tags", "tags", list[str], "Labels that grants and keys can be limited by.")
