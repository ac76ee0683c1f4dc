"""The one resource: the GraphQL schema, for a model that writes its own queries."""

from functools import cache
from typing import Any

import mcp_types as types
from mcp.server.context import ServerRequestContext
from mcp.shared.exceptions import MCPError
from mcp_types.version import MODERN_PROTOCOL_VERSIONS

from ...model.built_in import BUILT_IN
from ...model.errors import quoted

NOT_FOUND_BEFORE_2026 = -32002
SCHEMA = types.Resource(
    uri="remember://schema.graphql",
    name="schema.graphql",
    title="GraphQL schema",
    description="Every type, field and argument that the `graphql` of remember_query_memory may use.",
    mime_type="application/graphql",
)


@cache
def _schema_text() -> str:
    from graphql import print_schema

    from ...gql.schema import schema_for

    return print_schema(schema_for(BUILT_IN).core)


def require_first_page(params: types.PaginatedRequestParams | None) -> None:
    if params and params.cursor:
        raise MCPError(types.INVALID_PARAMS, "Each list is one page, so no cursor is valid. Leave it out.")


async def list_resources(_: object, params: types.PaginatedRequestParams | None) -> types.ListResourcesResult:
    require_first_page(params)
    return types.ListResourcesResult(resources=[SCHEMA])


async def list_templates(_: object, params: types.PaginatedRequestParams | None) -> types.ListResourceTemplatesResult:
    require_first_page(params)
    return types.ListResourceTemplatesResult(resource_templates=[])


async def read_resource(
    context: ServerRequestContext[Any, Any], params: types.ReadResourceRequestParams
) -> types.ReadResourceResult:
    if params.uri != SCHEMA.uri:
        code = types.INVALID_PARAMS if context.protocol_version in MODERN_PROTOCOL_VERSIONS else NOT_FOUND_BEFORE_2026
        message = f"There is no resource {quoted(params.uri)}. The only one is {SCHEMA.uri}."
        raise MCPError(code, message, {"uri": params.uri})
    contents = types.TextResourceContents(uri=SCHEMA.uri, mime_type=SCHEMA.mime_type, text=_schema_text())
    return types.ReadResourceResult(contents=[contents])
