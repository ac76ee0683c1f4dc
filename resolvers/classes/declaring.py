"""Declares classes and changes them. Every process follows at its next request: see `stores/classes.py`."""

from collections.abc import Awaitable, Callable
from typing import Any

from ...model.base import Json
from ...model.classes.declared import DeclaredClass
from ...model.classes.definition import ClassDefinition
from ...model.classes.properties import PropertyDefinition
from ...model.collection import Catalog
from ...model.errors import BadInput, LimitExceeded
from ...model.times import ordered_id
from ...stores import paths
from ...stores.records import Expect, RecordWrite, retrying
from ..core.context import RequestContext
from .finding import find_declared, require_service_key

IMMUTABLE = (
    "class",
    "vectorizer",
    "vectorIndexType",
    "vectorIndexConfig.distance",
    "multiTenancyConfig.enabled",
    "invertedIndexConfig.indexNullState",
    "invertedIndexConfig.indexPropertyLength",
)


def class_write(name: str, version: int, definition: ClassDefinition, **more: bool) -> RecordWrite:
    return RecordWrite(paths.CLASSES(name), {"version": version, "definition": definition.to_json(), **more})


async def change_classes(ctx: RequestContext, change: Callable[[Catalog], Awaitable[RecordWrite]]) -> None:
    """Changes are made one at a time, each on the classes as the last one left them."""

    async def attempt() -> None:
        catalog = await ctx.services.current_catalog()
        guard = RecordWrite(paths.CLASS_CHANGES(), {"id": ordered_id()}, catalog.revision or Expect.ABSENT)
        await ctx.services.records.commit([await change(catalog), guard])

    await retrying(attempt)


def _require_targets(catalog: Catalog, name: str, properties: list[PropertyDefinition]) -> None:
    for each in properties:
        for target in each.dataType if each.is_reference else ():
            if target != name and not isinstance(catalog.by_class_name.get(target), DeclaredClass):
                raise BadInput(
                    f"property '{each.name}': reference property to nonexistent class {target}. Declare it first."
                )


async def declare(ctx: RequestContext, given: object) -> ClassDefinition:
    require_service_key(ctx)
    definition, maximum = ClassDefinition.parse(given), ctx.services.limits.max_classes

    async def change(catalog: Catalog) -> RecordWrite:
        for each in catalog:
            if each.class_name.lower() == definition.name.lower():
                raise BadInput(f"class name {each} already exists{'' if each.is_declared else ': it is built in'}")
        if sum(each.is_declared for each in catalog) >= maximum:
            raise LimitExceeded(f"A server may have {maximum:,} classes. Delete one first.", limit="max_classes")
        _require_targets(catalog, definition.name, definition.properties)
        return class_write(f"Class{ordered_id()}", 1, definition)

    await change_classes(ctx, change)
    return definition


async def add_property(ctx: RequestContext, name: str, given: object) -> PropertyDefinition:
    require_service_key(ctx)
    added = PropertyDefinition.parse(given)

    async def change(catalog: Catalog) -> RecordWrite:
        nonlocal added
        declared = await find_declared(ctx, name)
        before = declared.definition.to_json()
        after = ClassDefinition.parse(before | {"properties": [*before["properties"], given]})
        _require_targets(catalog, after.name, [added := after.properties[-1]])
        return class_write(declared.name, declared.version + 1, after)

    await change_classes(ctx, change)
    return added


def _at(definition: Json, path: str) -> Any:
    outer, _, inner = path.partition(".")
    return (definition[outer].get(inner) if inner else definition[outer]) or None


def _fixed_parts(definition: ClassDefinition) -> dict[str, Json]:
    return {each.name: each.model_dump(exclude={"description", "moduleConfig"}) for each in definition.properties}


async def update(ctx: RequestContext, name: str, given: object) -> ClassDefinition:
    """Replaces the settings that stored objects do not depend on."""
    require_service_key(ctx)
    wanted = ClassDefinition.parse(given)

    async def change(_: Catalog) -> RecordWrite:
        declared = await find_declared(ctx, name)
        for path in IMMUTABLE:
            if _at(declared.definition.to_json(), path) != _at(wanted.to_json(), path):
                raise BadInput(f"{path} is immutable. To change it, declare another class and copy the objects.")
        if _fixed_parts(declared.definition) != _fixed_parts(wanted):
            raise BadInput(f"Properties cannot be changed here. Add one with POST /v1/schema/{declared}/properties.")
        order = [each.name for each in declared.definition.properties]  # They are stored by their places.
        wanted.properties.sort(key=lambda each: order.index(each.name))
        return class_write(declared.name, declared.version + 1, wanted)

    await change_classes(ctx, change)
    return wanted
