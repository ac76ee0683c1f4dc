"""The GraphQL that the client sends. Values travel only as variables."""

from .results import MEMORY_FIELDS

WHERE_TYPE = "GetObjectsMemoryWhereInpObj"


def _operation(kind: str, field: str, selection: str, more: str = "", **types: str) -> str:
    """Each of the field's arguments is the variable of its name. `more` declares those of the selection."""
    declared = " ".join([*(f"${name}: {type}" for name, type in types.items()), more])
    passed = ", ".join(f"{name}: ${name}" for name in types)
    return f"{kind}({declared}) {{ result: {field}({passed}) {{ {selection} }} }}"


def _page_of(nodes: str) -> str:
    return f"nodes {{ {nodes} }} pageInfo {{ hasNextPage endCursor }}"


_SEARCH = {
    "query": "String!",
    "limit": "Int",
    "offset": "Int",
    "alpha": "Float",
    "filters": "SearchFilters",
    "where": WHERE_TYPE,
    "min_relevance": "Float",
    "include_low_trust": "Boolean",
    "as_of": "String",
    "tenant": "String",
}
_PAGE = {"first": "Int", "after": "String"}

ADD = _operation("mutation", "createMemory", MEMORY_FIELDS, input="MemoryInput!")
ADD_MESSAGES = _operation(
    "mutation",
    "addMessages",
    MEMORY_FIELDS,
    conversation_id="String!",
    messages="[MessageInput!]!",
    conversation_title="String",
    trust="Float",
    tags="[String!]",
    idempotency_key="String",
)
SEARCH = _operation(
    "query", "searchMemories", f"hits {{ score relevance is_match memory {{ {MEMORY_FIELDS} }} }}", **_SEARCH
)
PROMPT = _operation("query", "searchMemories", "prompt(max_tokens: $max_tokens)", "$max_tokens: Int", **_SEARCH)
GET = _operation("query", "memory", MEMORY_FIELDS, id="ID!", tenant="String")
MEMORIES = _operation(
    "query",
    "memories",
    _page_of(MEMORY_FIELDS),
    where=WHERE_TYPE,
    sort="[GetObjectsMemorySortInpObj]",
    tenant="String",
    deleted_filter="DeletedFilter",
    **_PAGE,
)
UPDATE = _operation("mutation", "updateMemory", MEMORY_FIELDS, id="ID!", input="MemoryPatch!", expected_version="Int")
DELETE = _operation("mutation", "deleteMemory", "token", id="ID!")
RESTORE = _operation("mutation", "restoreMemory", "token", id="ID!")
DELETE_MANY, RESTORE_MANY, PURGE_MANY = (
    _operation("mutation", f"{verb}Memories", "token preview { count }", ids="[ID!]", where=WHERE_TYPE)
    for verb in ("delete", "restore", "purge")
)
CONFIRM = _operation("mutation", "confirm", "success message", token="String!")
USERS = _operation("query", "users", _page_of("id"), **_PAGE)
ERASE_USER = _operation("mutation", "eraseUser", "token", user_id="String!")
CREATE_KEY = _operation("mutation", "createApiKey", "secret", input="ApiKeyInput!")
