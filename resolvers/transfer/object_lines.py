"""The lines of a declared class's objects. They name the class and its properties as callers do."""

from ...model.base import Json
from ...model.classes.declared import DeclaredClass, StoredObject
from ...model.classes.values import fields_from, properties_of
from ...model.collection import Catalog
from ...model.errors import BadInput, quoted
from ...model.rows import Row

OBJECT = "object"


def object_line(declared: DeclaredClass, row: Row) -> Json:
    properties = {name: value for name, value in properties_of(declared, row).items() if name in declared.stored_names}
    kept = {name: row[name] for name in StoredObject.model_fields if name in row}
    return {"class": declared.class_name, **kept, "properties": properties}


def class_of_line(catalog: Catalog, fields: Json) -> DeclaredClass:
    name = fields.get("class")
    if not isinstance(found := catalog.by_class_name.get(str(name)), DeclaredClass):
        raise BadInput(f"class: {quoted(name)} is not declared on this server. Declare it with a service key first.")
    return found


def object_fields(declared: DeclaredClass, line: Json) -> Json:
    """The fields of the row. A reference may lead to an object that is not there, as it may in the store."""
    if unknown := line.keys() - {"class", "properties", *StoredObject.model_fields}:
        raise BadInput(f"{min(unknown)[:80]}: no such field")
    fields = {name: value for name, value in fields_from(declared, line.get("properties")).items() if value is not None}
    for name in fields.keys() & set(declared.references):
        if not all(beacon.class_name for beacon in fields[name]):
            raise BadInput(f"{declared.label(name)}: each beacon must name its class")
        fields[name] = list(map(str, fields[name]))
    return {name: value for name, value in line.items() if name in StoredObject.model_fields} | fields
