"""Makes Strawberry types from the pydantic models, so that a shape and its descriptions are written once."""

import inspect
import operator
from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum
from functools import reduce
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

import strawberry
from pydantic import BaseModel
from strawberry.annotation import StrawberryAnnotation
from strawberry.types.field import StrawberryField

from ..model.base import Identifier
from ..model.descriptions import field_description
from .scalars import JSON, SCALARS
from .strawberry_internals import add_field, keep_input_as_dict

INPUT_SUFFIXES = ("Input", "Patch", "InpObj", "Filters")


@dataclass(frozen=True)
class OneOf:
    """Names a union of models, as in `Annotated[A | B, OneOf("Result", "…")]`."""

    name: str
    description: str


def description_of(documented: object) -> str:
    return " ".join((inspect.getdoc(documented) or "").split())


class TypeBuilder:
    """`nullable` has, for a model, the fields that may be withheld although the model always has them."""

    def __init__(self, nullable: dict[type, set[str]], taken: Iterable[str] = (), first: Iterable[type] = ()) -> None:
        """Of two types with one name, the later gets an underscore. The models in `first` choose before the others."""
        self._taken = set(taken)
        self._names: dict[object, str] = {}
        for model in first:
            self._name((model, False), model.__name__)
        self._nullable = nullable
        self._in_unions: set[type] = set()
        self._made: dict[tuple[object, bool], Any] = {}

    def _name(self, owner: object, wanted: str) -> str:
        if owner not in self._names:
            while wanted in self._taken:
                wanted += "_"
            self._taken.add(wanted)
            self._names[owner] = wanted
        return self._names[owner]

    def name_of(self, model: type) -> str | None:
        """None until something has needed its type."""
        return self._names[model, False] if (model, False) in self._made else None

    def of(self, annotation: Any, as_input: bool = False, marks: Iterable[object] = ()) -> Any:
        origin, parts = get_origin(annotation), get_args(annotation)
        if origin is Annotated:
            return self.of(parts[0], as_input, (*marks, *parts[1:]))
        if union := next((mark for mark in marks if isinstance(mark, OneOf)), None):
            self._in_unions.update(parts or [annotation])
            members = reduce(operator.or_, map(self.of, parts or [annotation]))
            name = self._name((union, annotation), union.name)
            return Annotated[members, strawberry.union(name, description=union.description)]
        if origin in (Union, UnionType):
            [inner] = [part for part in parts if part is not NoneType]
            return self.of(inner, as_input, marks) | None
        if origin is list:
            # As in Weaviate, a vector takes a variable of type [Float] as well as one of type [Float!].
            return list[float | None] if as_input and parts[0] is float else list[self.of(parts[0], as_input)]
        if origin is Literal:
            return str
        if annotation is Any or origin is dict:
            return JSON
        if annotation is str:
            return strawberry.ID if Identifier in marks else str
        if annotation in (int, float, bool) or annotation in SCALARS:
            return annotation
        if issubclass(annotation, Enum):
            return self._enum(annotation)
        return self._made.get((annotation, as_input)) or self._model(annotation, as_input)

    def _enum(self, enum: type[Enum]) -> Any:
        if (enum, False) not in self._made:
            self._made[enum, False] = strawberry.enum(enum, description=description_of(enum))
        return self._made[enum, False]

    def _model(self, model: type[BaseModel], as_input: bool) -> Any:
        name = model.__name__
        if as_input and not name.endswith(INPUT_SUFFIXES):
            name += "Input"
        name, test = self._name((model, as_input), name), getattr(model, "is_type_of", None)
        if model in self._in_unions and not test:
            test = lambda value: type(value) is model  # noqa: E731
        members = {"is_type_of": classmethod(lambda _, value, info: test(value))} if test else {}
        declare = strawberry.input if as_input else strawberry.type
        made = self._made[model, as_input] = declare(
            type(name, (), members), name=name, description=description_of(model)
        )
        if as_input:
            keep_input_as_dict(made)
        if not model.__pydantic_fields_complete__:
            model.model_rebuild()
        for field_name, info in model.model_fields.items():
            field_type = self.of(info.annotation, as_input, info.metadata)
            if as_input:
                optional = not info.is_required()
            else:
                optional = field_name in self._nullable.get(model, ()) or (field_type is JSON and info.default is None)
            annotation = StrawberryAnnotation(field_type | None if optional else field_type)
            description = " ".join((field_description(model, field_name) or "").split())
            add_field(made, StrawberryField(field_name, type_annotation=annotation, description=description))
        return made
