"""The Strawberry schema of one catalog, with what plans and limits need to know of it."""

from typing import Any

import strawberry

from ..model.collection import Catalog
from .declare import Binding
from .strawberry_internals import core_schema


def read_field(parent: Any, name: str) -> Any:
    """A result may be a model, or a dict with its fields."""
    return parent.get(name) if type(parent) is dict else getattr(parent, name)


class BoundSchema(strawberry.Schema):
    def __init__(
        self, catalog: Catalog, bindings: dict[tuple[str, str], Binding], root_names: frozenset[str], **options: Any
    ) -> None:
        super().__init__(**options)
        self.catalog = catalog
        self.core = core_schema(self)
        self.bindings = bindings
        """By the names of a type and of its field."""
        self.root_names = root_names
        """The operations, and the classes of `Get` and `Aggregate`."""

    def process_errors(self, errors: object, execution_context: object = None) -> None:
        """Strawberry would log each error, and a caller's text with it. `errors.py` logs those that are our fault."""
