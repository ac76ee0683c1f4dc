"""Shows what the policy makes of a query, without running it."""

from collections.abc import Iterator
from typing import Any

from graphql import (
    ArgumentNode,
    FieldNode,
    GraphQLObjectType,
    NameNode,
    OperationDefinitionNode,
    OperationType,
    Visitor,
    get_argument_values,
    get_named_type,
    get_variable_values,
    parse_value,
    print_ast,
    visit,
)

from ..model.base import Json
from ..model.built_in import MEMORY, RELATIONSHIP
from ..model.collection import Catalog, Collection
from ..model.errors import BadInput
from ..model.filters import And
from ..model.query import DeletedFilter
from ..policy.rewrite import scope_by_id, scope_of
from ..policy.scope import Scope
from ..resolvers.access.views import open_view
from ..resolvers.core.context import RequestContext
from ..resolvers.query.querying import scoped
from .class_schemas import schema_of
from .errors import InvalidQuery
from .fields.explain import Explanation, PolicyClause, RewrittenField
from .parsing import ParsedQuery, Request, prepare
from .selections import fields_in, selected_below
from .weaviate.printing import where_text
from .weaviate.queries import aggregate_query, get_query

CLASS_QUERIES = {"Get": get_query, "Aggregate": aggregate_query}
BY_ID = {"memory": MEMORY, "relationship": RELATIONSHIP}


def _shown_filter(scope: Scope) -> str:
    shown = [clause.filter for clause in scope.clauses if not clause.secret]
    return where_text(And((*shown, *([scope.where] if scope.where else []))), scope.collection.label)


def _described(path: str, scope: Scope) -> RewrittenField:
    clauses = [
        PolicyClause(
            name=each.name,
            reason=each.reason,
            filter=None if each.secret else where_text(each.filter, scope.collection.label),
        )
        for each in scope.clauses
    ]
    return RewrittenField(
        path=path,
        className=scope.collection.class_name,
        tenant=scope.tenant,
        clauses=clauses,
        where=_shown_filter(scope),
    )


class _WithPolicy(Visitor):
    def __init__(self, filters: dict[int, str]) -> None:
        super().__init__()
        self._filters = filters

    def enter_field(self, node: FieldNode, *_: Any) -> FieldNode | None:
        if (filter := self._filters.get(id(node))) is None:
            return None
        where = ArgumentNode(name=NameNode(value="where"), value=parse_value(filter))
        others = [each for each in node.arguments or () if each.name.value != "where"]
        return FieldNode(
            alias=node.alias,
            name=node.name,
            arguments=(*others, where),
            directives=node.directives,
            selection_set=node.selection_set,
        )


def _collections_read_by(catalog: Catalog, type: Any, seen: set[str]) -> Iterator[Collection]:
    """The classes whose rows a field gives, itself or inside its result."""
    named = get_named_type(type)
    if named and named.name in catalog.by_name:
        yield catalog[named.name]
    elif isinstance(named, GraphQLObjectType) and named.name not in seen:
        seen.add(named.name)
        for field in named.fields.values():
            yield from _collections_read_by(catalog, field.type, seen)


async def _scopes(
    ctx: RequestContext, parsed: ParsedQuery, operation: OperationDefinitionNode, given: Json
) -> list[tuple[str, FieldNode | None, Scope]]:
    variables = get_variable_values(
        parsed.schema.core, operation.variable_definitions or (), given, max_errors=1, hide_suggestions=True
    )
    if isinstance(variables, list):
        raise BadInput(f"The query to explain is refused: {variables[0].message[:300]}")
    catalog = parsed.schema.catalog
    roots = parsed.schema.core.query_type.fields if parsed.schema.core.query_type else {}
    found: list[tuple[str, FieldNode | None, Scope]] = []
    for root in fields_in(operation.selection_set, parsed.fragments, variables.coerced):
        name, key = root.name.value, (root.alias or root.name).value
        if name in CLASS_QUERIES:
            classes: Any = get_named_type(roots[name].type)
            for node in fields_in(root.selection_set, parsed.fragments, variables.coerced):
                if node.name.value in classes.fields:
                    arguments = get_argument_values(classes.fields[node.name.value], node, variables)
                    selected = selected_below([node], parsed.fragments, variables.coerced)
                    query = CLASS_QUERIES[name](
                        catalog.by_class_name[node.name.value], arguments, selected, ctx.services.limits
                    )
                    found.append((f"{key}.{(node.alias or node.name).value}", node, await scoped(ctx, query)))
        elif name in roots:
            arguments = get_argument_values(roots[name], root, variables)
            deleted = arguments.get("deleted_filter") or DeletedFilter.exclude
            for collection in (
                await ctx.services.current_catalog()
                if name == "Explore"
                else dict.fromkeys(_collections_read_by(catalog, roots[name].type, set()))
            ):
                view = await open_view(ctx, arguments.get("tenant"))
                scope = (
                    scope_by_id(view, collection, deleted)
                    if name in BY_ID
                    else scope_of(view, collection, deleted=deleted)
                )
                found.append((key, None, scope))
    return found


async def explain(ctx: RequestContext, request: Request) -> Explanation:
    try:
        parsed = await prepare(await schema_of(ctx, request.query), ctx, request)
        operation = parsed.operation(request.operation_name)
    except InvalidQuery as refusal:
        raise BadInput(f"The query to explain is refused: {refusal.errors[0]['message']}") from None
    if operation.operation is not OperationType.QUERY:
        raise BadInput("Only a query can be explained.")
    found = await _scopes(ctx, parsed, operation, request.variables)
    rewritten = visit(parsed.node, _WithPolicy({id(node): _shown_filter(scope) for _, node, scope in found if node}))
    return Explanation(rewritten=print_ast(rewritten), fields=[_described(path, scope) for path, _, scope in found])
