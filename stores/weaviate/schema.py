"""Makes a class for each collection, adds the properties of its later versions, and checks that it is ours."""

import re
from collections.abc import Iterable
from contextlib import suppress
from weakref import WeakKeyDictionary

from ...model.base import Json
from ...model.collection import Catalog, Collection
from ...model.errors import Unavailable
from ..layouts import IncompatibleStore, Layout, require_known
from .cluster import read_nodes
from .connection import Connection, WeaviateError
from .layout import CLASS_PREFIX, USUAL_VECTOR_LENGTH, class_name, declared_properties, vector_name

# A class's description says which version of the collection it has. An earlier release refuses any but its own.
DESCRIPTION = re.compile(r"Kept by Remember, in layout (\d+)(, which is being filled in)?\. Do not write to it.*")
# The records say which version a declared class has, and it only ever gains properties.
DECLARED = "Kept by Remember, for a declared class. Do not write to it by other means."
ATTEMPTS = 5
REPLICAS = 3

# Every search has a filter. While fewer rows pass it than the cutoff, Weaviate compares all their vectors, which is
# exact, and which no hidden row can affect. With more it walks its graph, and keeps `ef` rows in sight.
INDEX_CONFIG = {
    "flatSearchCutoff": 40_000,
    "maxConnections": 32,
    "efConstruction": 128,
    "ef": 1536,  # With 384 it missed 4% of the nearest of 200,000 rows.
    "skipDefaultQuantization": True,
}


class ForeignCollection(IncompatibleStore):
    def __init__(self, name: str) -> None:
        super().__init__(
            f"The collection {name} is not laid out as this version of Remember needs, and has not been touched. "
            "Point REMEMBER_WEAVIATE_URL at another Weaviate, or run the version that made it."
        )


def _description(layout: Layout) -> str:
    state = "" if layout.complete else ", which is being filled in"
    return f"Kept by Remember, in layout {layout.version}{state}. Do not write to it by other means."


def _layout_of(found: Json) -> Layout | None:
    match = DESCRIPTION.fullmatch(found.get("description") or "")
    return Layout(int(match[1]), complete=not match[2]) if match else None


def _vector_config(collection: Collection) -> Json:
    index = INDEX_CONFIG | {"distance": collection.distance.value}
    return {"vectorizer": {"none": {}}, "vectorIndexType": "hnsw", "vectorIndexConfig": index}


def _definition(collection: Collection) -> Json:
    return {
        "class": class_name(collection),
        "description": DECLARED if collection.is_declared else _description(Layout(collection.version)),
        "multiTenancyConfig": {"enabled": True, "autoTenantCreation": True, "autoTenantActivation": True},
        "invertedIndexConfig": {
            "stopwords": {"preset": "none"},
            "bm25": {"k1": collection.bm25_k1, "b": collection.bm25_b},  # It proposes rows best if it ranks as we do.
        },
        "vectorConfig": {vector_name(USUAL_VECTOR_LENGTH): _vector_config(collection)},
        "properties": declared_properties(collection),
    }


def _missing_properties(found: Json, wanted: Json, may_lack_some: bool) -> list[Json]:
    properties = {each["name"]: each for each in found.get("properties") or ()}
    missing = [each for each in wanted["properties"] if each["name"] not in properties]
    fits = wanted["multiTenancyConfig"].items() <= found.get("multiTenancyConfig", {}).items() and all(
        each.items() <= properties.get(each["name"], each).items() for each in wanted["properties"]
    )
    if not fits or (missing and not may_lack_some):
        raise ForeignCollection(wanted["class"])
    return missing


class Schema:
    """Other processes may be making the same changes, so each is followed by a fresh look."""

    def __init__(self, connection: Connection, catalog: Catalog) -> None:
        self.catalog = catalog
        self._connection = connection
        self._vector_names: WeakKeyDictionary[Collection, set[str]] = WeakKeyDictionary()
        self._incomplete: set[Collection] = set()
        self.replicas: dict[str, int] = {}
        """How many copies of its rows each collection has."""

    @property
    def has_replicas(self) -> bool:
        return any(count > 1 for count in self.replicas.values())

    @property
    def needs_upgrade(self) -> bool:
        return not self._incomplete.isdisjoint(self.catalog)

    async def ensure(self, *used: Collection) -> None:
        """A declared class is made, or given its new properties, when it is first `used`."""
        if any(collection not in self._vector_names for collection in self.catalog.built_in):
            await self.refresh()
        for collection in used:
            if collection not in self._vector_names:
                await self._settle(collection, set())

    async def refresh(self) -> None:
        async with self._connection.in_time():
            for collection in self.catalog.built_in:
                await self._settle(collection, set())

    async def _classes(self) -> list[Json]:
        classes = (await self._connection.rest("GET", "/schema") or {}).get("classes") or ()
        return [each for each in classes if each["class"].startswith(CLASS_PREFIX)]

    async def class_names(self) -> list[str]:
        """Weaviate's names for all our classes, whichever process made them."""
        return [
            each["class"] for each in await self._classes() if _layout_of(each) or each.get("description") == DECLARED
        ]

    async def drop(self, collection: Collection) -> None:
        await self._connection.rest("DELETE", f"/schema/{class_name(collection)}")
        self._vector_names.pop(collection, None)
        self.replicas.pop(collection.name, None)

    async def layouts(self) -> dict[str, Layout]:
        ours = await self._classes()
        return {each["class"].removeprefix(CLASS_PREFIX): layout for each in ours if (layout := _layout_of(each))}

    async def set_layout(self, collection: Collection, *, complete: bool) -> None:
        await self._settle(collection, set(), finish=complete)

    async def has_vectors_of(self, collection: Collection, length: int) -> bool:
        if vector_name(length) not in self._vector_names[collection]:
            await self._settle(collection, set())
        return vector_name(length) in self._vector_names[collection]

    async def allow_vectors_of(self, collection: Collection, lengths: Iterable[int]) -> None:
        if names := set(map(vector_name, lengths)) - self._vector_names[collection]:
            await self._settle(collection, names)

    async def _replication(self) -> Json:
        """Weaviate keeps one copy unless it is asked for more, however many nodes it has."""
        with suppress(Unavailable):
            if len(await read_nodes(self._connection)) >= REPLICAS:
                return {"replicationConfig": {"factor": REPLICAS}}
        return {}

    async def _settle(self, collection: Collection, vector_names: set[str], finish: bool = False) -> None:
        """An earlier version's class is marked incomplete before it gains a property, and stays so until `finish`."""
        wanted, path = _definition(collection), f"/schema/{class_name(collection)}"
        refusal = WeaviateError("the collection was not made")
        for attempt in range(ATTEMPTS):
            if not (found := await self._connection.rest("GET", path)):
                # Weaviate's own minimum or maximum may refuse our number of replicas.
                steps = [("POST", "/schema", wanted | ({} if attempt else await self._replication()))]
            elif layout := Layout(collection.version) if collection.is_declared else _layout_of(found):
                require_known({collection.name: layout}, Catalog((collection,)))
                missing = _missing_properties(
                    found, wanted, collection.is_declared or layout != Layout(collection.version)
                )
                target = Layout(collection.version, layout == Layout(collection.version) or (finish and not missing))
                steps = [("POST", f"{path}/properties", each) for each in missing]
                if layout != target or not vector_names <= found["vectorConfig"].keys():
                    vectors = dict.fromkeys(vector_names, _vector_config(collection)) | found["vectorConfig"]
                    described = DECLARED if collection.is_declared else _description(target)
                    steps.insert(0, ("PUT", path, found | {"description": described, "vectorConfig": vectors}))
                if not steps:
                    self._vector_names[collection] = set(found["vectorConfig"])
                    self.replicas[collection.name] = found.get("replicationConfig", {}).get("factor", 1)
                    (self._incomplete.discard if layout.complete else self._incomplete.add)(collection)
                    return
            else:
                raise ForeignCollection(class_name(collection))
            try:
                for step in steps:
                    await self._connection.rest(*step)
            except WeaviateError as error:
                refusal = error
        raise refusal
