"""From a query's text to a parsed query that is within the limits and valid."""

import asyncio
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial

from cachetools import LRUCache
from graphql import (
    DocumentNode,
    ExecutableDefinitionNode,
    FieldNode,
    GraphQLError,
    OperationDefinitionNode,
    SelectionSetNode,
    get_operation_ast,
    parse,
    validate,
    value_from_ast_untyped,
)

from ..model.base import Json
from ..model.errors import LimitExceeded, quoted
from ..model.limits import Limits
from ..resolvers.core.context import RequestContext
from .bound_schema import BoundSchema
from .errors import MAX_ERRORS, PARSE_FAILED, VALIDATION_FAILED, InvalidQuery
from .rules.max_argument_size import check_arguments
from .rules.max_depth_and_aliases import check_extent
from .rules.max_literal_size import check_as_written
from .rules.max_overlapping_fields import check_repeats
from .rules.max_tokens import NUMBER, SPACE, TEXT, check_tokens
from .rules.max_variable_expansion import check_uses
from .selections import Fragments, arguments_of, fields_in, fragments_of

# Weaviate's Python client 3 writes `objectLimit: 5tenant: "a"`, which Weaviate takes and the specification forbids.
GLUED_NUMBER = re.compile(rf"{TEXT}|[A-Za-z_]\w*+|({NUMBER})(?=[A-Za-z_])|\d++|\s{{9}}{SPACE}")


CACHED_CHARACTERS = 500_000
MAX_LENGTH_ON_LOOP = 4000


@dataclass(frozen=True, slots=True)
class Request:
    """`size` is how many bytes the request had, if that is known."""

    query: str
    variables: Json = field(default_factory=dict)
    operation_name: str | None = None
    size: int = 0


@dataclass(frozen=True, slots=True)
class ParsedQuery:
    schema: BoundSchema
    text: str
    tokens: int
    aliases: int
    node: DocumentNode
    fragments: Fragments

    def operation(self, name: str | None) -> OperationDefinitionNode:
        if operation := get_operation_ast(self.node, name):
            return operation
        problem = f"has no operation named {quoted(name)}" if name else "needs `operationName` to choose an operation"
        raise InvalidQuery("BAD_USER_INPUT", GraphQLError(f"The query {problem}."))

    def require_arguments_fit(self, operation: OperationDefinitionNode, variables: Json, limits: Limits) -> None:
        values = {
            each.variable.name.value: value_from_ast_untyped(each.default_value)
            for each in operation.variable_definitions or ()
            if each.default_value
        } | variables
        fields = [node for node in self.all_fields(operation.selection_set, values) if node.arguments]
        check_uses(fields if values else (), values, limits)
        check_arguments((arguments_of(node, values) for node in fields), limits, self.schema.catalog)

    def all_fields(self, selection_set: SelectionSetNode | None, variables: Json) -> Iterator[FieldNode]:
        for node in fields_in(selection_set, self.fragments, variables):
            yield node
            yield from self.all_fields(node.selection_set, variables)


def parse_query(schema: BoundSchema, request: Request, limits: Limits) -> ParsedQuery:
    text = request.query
    tokens = check_tokens(text, limits)
    check_as_written(tokens, limits)
    spaced = GLUED_NUMBER.sub(lambda match: f"{match[0]} " if match[1] else match[0], text)
    try:
        node = parse(spaced)
    except GraphQLError as error:
        if error.message.startswith("Syntax Error: Document is nested too deeply"):
            raise LimitExceeded("The query is nested too deeply to be read.", limit="max_depth") from None
        raise InvalidQuery(PARSE_FAILED, error) from None
    fragments = fragments_of(node)
    operations = [each.selection_set for each in node.definitions if isinstance(each, OperationDefinitionNode)]
    aliases = check_extent(operations, fragments, limits)
    check_repeats([each.selection_set for each in node.definitions if isinstance(each, ExecutableDefinitionNode)])
    parsed = ParsedQuery(schema, spaced, len(tokens), aliases, node, fragments)
    if operation := get_operation_ast(node, request.operation_name):
        parsed.require_arguments_fit(operation, request.variables, limits)
    if errors := validate(schema.core, node, max_errors=MAX_ERRORS):
        raise InvalidQuery(VALIDATION_FAILED, *errors)
    return parsed


class ParsedQueries(LRUCache[str, tuple[Limits, ParsedQuery]]):
    """By their text, the queries that have passed the limits. Nothing here depends on who asked."""

    def __init__(self) -> None:
        super().__init__(CACHED_CHARACTERS, lambda each: len(each[1].text) + 200)


async def prepare(schema: BoundSchema, ctx: RequestContext, request: Request) -> ParsedQuery:
    """Applies the limits and validates. Raises `InvalidQuery` or a `RememberError`."""
    limits, text, cache = ctx.services.limits, request.query, ctx.services.state.of(ParsedQueries)
    passed, parsed = cache.get(text, (None, None))
    if parsed and parsed.schema is schema and passed is limits:
        parsed.require_arguments_fit(parsed.operation(request.operation_name), request.variables, limits)
        return parsed
    parse_it = partial(parse_query, schema, request, limits)
    parsed = await asyncio.to_thread(parse_it) if len(text) > MAX_LENGTH_ON_LOOP else parse_it()
    if len(text) < CACHED_CHARACTERS / 20:
        cache[text] = (limits, parsed)
    return parsed
