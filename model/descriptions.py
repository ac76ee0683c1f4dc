"""A field's description is the docstring below it.

pydantic can read those too, but does so for every model as it is defined, which took a tenth of each command's start.
"""

import ast
import inspect
import sys
from collections.abc import Iterator
from functools import cache
from itertools import pairwise

from pydantic import BaseModel


def _docstrings(node: ast.AST, scope: str = "") -> Iterator[tuple[str, str]]:
    """Each under the qualified name of its field."""
    body = getattr(node, "body", [])
    for pair in pairwise(body):
        match pair:
            case ast.AnnAssign(target=ast.Name(id=name)), ast.Expr(value=ast.Constant(value=str(text))):
                yield scope + name, inspect.cleandoc(text)
    for each in body:
        if isinstance(each, ast.ClassDef):
            yield from _docstrings(each, f"{scope}{each.name}.")


@cache
def _docstrings_of(module: str) -> dict[str, str]:
    try:
        return dict(_docstrings(ast.parse(inspect.getsource(sys.modules[module]))))
    except (KeyError, OSError, TypeError):  # It has no source.
        return {}


def field_description(model: type[BaseModel], name: str) -> str | None:
    if given := model.model_fields[name].description:
        return given
    owner = next(each for each in model.__mro__ if name in inspect.get_annotations(each))
    return _docstrings_of(owner.__module__).get(f"{owner.__qualname__}.{name}")
