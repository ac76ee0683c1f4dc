"""The GraphQL type of a collection's rows."""

from collections.abc import Callable
from typing import Any
from weakref import WeakKeyDictionary

from ..model.base import Model
from ..model.classes.declared import DeclaredClass
from ..model.collection import Collection
from ..model.rows import Row
from .declare import Binding
from .weaviate.inputs import make_model

CLASS_KEY = "class"
"""Where a row that a reference has led to says what it is."""

_MADE: WeakKeyDictionary[Collection, type[Model]] = WeakKeyDictionary()


def row_type(collection: Collection) -> type[Model]:
    """A declared class's has no fields of its own, since pydantic would refuse some names. Bindings give it them."""
    if not isinstance(collection, DeclaredClass):
        return collection.model
    if collection not in _MADE:
        name = collection.class_name
        made: Any = make_model(name, collection.definition.description or f"An object of the class {name}.")
        made.is_type_of = staticmethod(lambda row: row.get(CLASS_KEY, name) == name)
        _MADE[collection] = made
    return _MADE[collection]


def _reader(key: str) -> Callable[[Row], Any]:
    return lambda parent: parent.get(key)


def stored_field(parent: type[Model], name: str, key: str, returns: Any, description: str) -> Binding:
    """A field that shows what its parent, a dict, has under another name."""
    return Binding(parent, name, returns, description, {}, _reader(key), reads=key)
