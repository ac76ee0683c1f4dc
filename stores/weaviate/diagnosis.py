"""What `remember doctor` says of how a Weaviate is set up."""

from ...model.collection import Catalog
from ...model.errors import Unavailable
from .cluster import read_nodes
from .connection import Connection
from .schema import Schema

# By a word of Weaviate's refusal. The free clusters of Weaviate Cloud have the first two.
FIXES = {
    '"collections"': "It limits the number of collections, and Remember needs {collections}. Raise "
    "MAXIMUM_ALLOWED_COLLECTIONS_COUNT, or use a paid cluster of Weaviate Cloud.",
    "vector_index_type": "It does not allow the vector index hnsw, which Remember needs. Add that to "
    "ALLOWED_VECTOR_INDEX_TYPES, or use a paid cluster of Weaviate Cloud.",
    "QUERY_MAXIMUM_RESULTS": "Set QUERY_MAXIMUM_RESULTS to 10000 or more.",
}


def explain_refusal(cause: str, catalog: Catalog) -> str:
    fixes = [fix.format(collections=len(list(catalog))) for word, fix in FIXES.items() if word in cause]
    return " ".join([*fixes, f"It refused: {cause.strip()}"])


async def cluster_warning(connection: Connection, schema: Schema) -> str | None:
    """Raises `Unavailable` if writes cannot work."""
    try:
        nodes = await read_nodes(connection)
    except Unavailable as fault:
        if not schema.has_replicas:
            return None
        raise Unavailable(
            "It does not say which of its nodes are up, and with replicas every write needs to know. "
            "Give REMEMBER_WEAVIATE_API_KEY the permission read_cluster."
        ) from fault
    if nodes.down:
        effect = "Each user can change some hundreds of rows" if schema.has_replicas else "Some users are unserved"
        return f"Of its {len(nodes)} nodes, {', '.join(sorted(nodes.down))} is down. {effect} until that is back."
    if len(nodes) > 1 and min(schema.replicas.values()) < 3:
        return (
            f"It has {len(nodes)} nodes, but fewer than three copies of each row, so some users are unserved while any "
            "node is down. docs/weaviate-engine.md says how to get three."
        )
    return None
