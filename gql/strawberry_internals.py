"""Every use of Strawberry beyond its documented interface, so that an upgrade of it has one file to check."""

from typing import Any

import strawberry
from graphql import GraphQLResolveInfo, GraphQLSchema
from strawberry.schema.schema import StrawberryGraphQLCoreExecutionContext
from strawberry.types.field import StrawberryField

StrawberryExecutor = StrawberryGraphQLCoreExecutionContext


def core_schema(schema: strawberry.Schema) -> GraphQLSchema:
    return schema._schema


def core_info(info: strawberry.Info) -> GraphQLResolveInfo:
    """It has the field's nodes as they were parsed. `selected_fields` would convert them all for each call."""
    return info._raw_info


def add_field(owner: Any, field: StrawberryField) -> None:
    """Types refer to each other, so each is declared first and gets its fields afterwards."""
    owner.__strawberry_definition__.fields.append(field)


def keep_input_as_dict(input_type: Any) -> None:
    """A resolver then gets the fields that were given, which pydantic validates, and no dataclass."""
    input_type.__strawberry_definition__.from_input = lambda _type, value, _context: value
