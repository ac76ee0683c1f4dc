"""Makes the two collections, and checks that those found are ours."""

from collections.abc import Iterable

from ...model.base import Json
from ...model.errors import Unavailable
from ...model.properties import Collection
from .connection import Connection, WeaviateError
from .layout import USUAL_VECTOR_LENGTH, class_name, declared_properties, vector_name

DESCRIPTION = "Kept by Remember, in layout 1. Do not write to it by other means."
ATTEMPTS = 3

# Every search has a filter, and under the cutoff Weaviate then compares all vectors, from memory. That is exact, and
# no hidden row can affect it. The graph is never walked, so it is as small as Weaviate allows.
VECTOR_CONFIG = {
    "vectorizer": {"none": {}},
    "vectorIndexType": "hnsw",
    "vectorIndexConfig": {
        "distance": "cosine",
        "flatSearchCutoff": 2**31 - 1,
        "maxConnections": 4,
        "efConstruction": 4,
        "skipDefaultQuantization": True,
    },
}


class ForeignCollection(Unavailable):
    def __init__(self, name: str) -> None:
        super().__init__(
            f"The collection {name} is not laid out as this version of Remember needs, and has not been touched. "
            "Point REMEMBER_WEAVIATE_URL at another Weaviate, or run the version that made it."
        )


def _definition(collection: Collection) -> Json:
    return {
        "class": class_name(collection),
        "description": DESCRIPTION,
        "multiTenancyConfig": {"enabled": True, "autoTenantCreation": True, "autoTenantActivation": True},
        "invertedIndexConfig": {"stopwords": {"preset": "none"}},
        "vectorConfig": {vector_name(USUAL_VECTOR_LENGTH): VECTOR_CONFIG},
        "properties": declared_properties(collection),
    }


def _fits(found: Json, wanted: Json) -> bool:
    properties = {each["name"]: each for each in found.get("properties") or ()}
    return (
        found.get("description") == wanted["description"]
        and wanted["multiTenancyConfig"].items() <= found.get("multiTenancyConfig", {}).items()
        and all(each.items() <= properties.get(each["name"], {}).items() for each in wanted["properties"])
    )


class Schema:
    """Other processes may be making the same changes, so each is followed by a fresh look."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._vector_names: dict[Collection, set[str]] = {}

    async def ensure(self) -> None:
        if len(self._vector_names) < len(Collection):
            await self.refresh()

    async def refresh(self) -> None:
        async with self._connection.in_time():
            for collection in Collection:
                await self._settle(collection, set())

    async def has_vectors_of(self, collection: Collection, length: int) -> bool:
        if vector_name(length) not in self._vector_names[collection]:
            await self._settle(collection, set())
        return vector_name(length) in self._vector_names[collection]

    async def allow_vectors_of(self, collection: Collection, lengths: Iterable[int]) -> None:
        if names := set(map(vector_name, lengths)) - self._vector_names[collection]:
            await self._settle(collection, names)

    async def _settle(self, collection: Collection, vector_names: set[str]) -> None:
        wanted, path = _definition(collection), f"/schema/{class_name(collection)}"
        refusal = WeaviateError("the collection was not made")
        for _ in range(ATTEMPTS):
            found = await self._connection.rest("GET", path)
            if found and not _fits(found, wanted):
                raise ForeignCollection(class_name(collection))
            if found and vector_names <= found["vectorConfig"].keys():
                self._vector_names[collection] = set(found["vectorConfig"])
                return
            try:
                if found:
                    found["vectorConfig"] = dict.fromkeys(vector_names, VECTOR_CONFIG) | found["vectorConfig"]
                    await self._connection.rest("PUT", path, found)
                else:
                    await self._connection.rest("POST", "/schema", wanted)
            except WeaviateError as error:
                refusal = error
        raise refusal
