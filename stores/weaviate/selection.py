"""The rows of one tenant that pass one filter. Every read is made through it, so none goes without the policy."""

from collections.abc import Awaitable, Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import numpy as np
from weaviate.proto.v1 import aggregate_pb2, search_get_pb2

from ...model.collection import Collection, Property
from ...model.filters import RANGES, AllMembers, And, Condition, Filter, GeoRange, Not, Operator, Or
from ...model.json_paths import TEXT, JsonPath
from ..hits import Hit
from ..index import PAGE
from ..ranking.geometry import within
from .connection import MAX_RESULTS, Reader
from .filters import COMPARISONS, Where, box_around, compared, every, having, json_having, negated, some, translated
from .json_index import texts_in
from .layout import ROW_JSON, axes_of, class_name, tenant_name, unpacked

Result = search_get_pb2.SearchResult
SortBy = search_get_pb2.SortBy
T = TypeVar("T")

MAX_WHOLE_ROWS = PAGE + 100  # with room for ties
# A keyword search decodes all of each row's properties. For more rows, a second call that names them is cheaper.
MAX_KEYWORD_ROWS = 40
FILTER_SIZES = ("allow_list_doc_ids_count", "kwd_filter_size")  # in the profile of a list, and of a keyword search


def whole_if_few(count: int) -> list[str]:
    """What to ask for. Of a search for more rows, only those that make the answer are fetched whole."""
    return [ROW_JSON] if count <= MAX_WHOLE_ROWS else []


def field(result: Result, name: str) -> Any:
    """One of the properties that were asked for. If the row lacks it, it reads as 0 or as empty."""
    return result.properties.non_ref_props.fields[name]


def to_hit(result: Result, score: float | None = None) -> Hit:
    metadata = result.metadata
    return Hit(metadata.id, field(result, ROW_JSON).text_value, score, None, unpacked(metadata.vectors))


async def past_ties(
    ask: Callable[[int], Awaitable[Sequence[T]]], wanted: int, tied: Callable[[T, T], bool], spare: int = 1
) -> Sequence[T] | None:
    """The first `wanted` of a ranking and all that tie with the last of them, since Weaviate cuts a tie anywhere.

    None means that they are more than Weaviate will give.
    """
    depth = wanted + spare
    while True:
        depth = min(depth, MAX_RESULTS)
        found = await ask(depth)
        if len(found) < depth or (wanted < depth and not tied(found[wanted - 1], found[-1])):
            return found
        if depth == MAX_RESULTS:
            return None
        depth += max(100, 3 * depth)


@dataclass(frozen=True, slots=True)
class Selection:
    connection: Reader
    tenant: str
    collection: Collection
    where: Where = True

    def narrowed(self, *by: Where) -> "Selection":
        return replace(self, where=every([self.where, *by]))

    async def matching(self, tree: Filter) -> "Selection":
        """What needs a look-up comes last, when the fewest rows are left to look at."""
        parts = list(_conjuncts(tree))
        plain = self.narrowed(*(translated(self.collection, part) for part in parts if not _needs_look_up(part)))
        return plain.narrowed(*[await plain._looked_up(part) for part in parts if _needs_look_up(part)])

    async def search(
        self, limit: int, properties: Sequence[str], vectors: bool = False, **how: Any
    ) -> Sequence[Result]:
        if self.where is False or not limit:
            return ()
        return await self.connection.search(self._request(limit, properties, vectors, **how))

    def _request(
        self, limit: int, properties: Sequence[str], vectors: bool, **how: Any
    ) -> search_get_pb2.SearchRequest:
        return search_get_pb2.SearchRequest(
            limit=limit,
            properties=search_get_pb2.PropertiesRequest(non_ref_properties=properties),
            metadata=search_get_pb2.MetadataRequest(uuid=True, vector=vectors, score="bm25_search" in how),
            uses_127_api=True,
            **self._address(),
            **how,
        )

    async def aggregate(self, **what: Any) -> aggregate_pb2.AggregateReply:
        if self.where is False:
            return aggregate_pb2.AggregateReply()
        request = aggregate_pb2.AggregateRequest(**self._address(), **what)
        return await self.connection.aggregate(request)

    async def count(self) -> int:
        return (await self.counted(()))[0]

    async def counted(self, properties: Sequence[str], **how: Any) -> tuple[int, Result | None]:
        """How many rows there are, and the first. The count takes in index entries that a crash has left without one.

        Weaviate's aggregation reads every row that it counts. A search's profile has the number from the indexes.
        """
        if self.where is False:
            return 0, None
        reply = await self.connection.profiled(self._request(1, properties, False, **how))
        if not reply.results:
            return 0, None
        profiles = (each.details for shard in reply.query_profile.shards for each in shard.searches.values())
        sizes = [int(details[name]) for details in profiles for name in FILTER_SIZES if name in details]
        count = sizes[0] if sizes else (await self.aggregate(objects_count=True)).single_result.objects_count
        return count, reply.results[0]

    async def totals(self, *names: str) -> tuple[int, dict[str, Any]]:
        """How many rows there are, and the count and sum of each of those number properties. It reads every row."""
        asked = [{"property": name, "number": {"count": True, "sum": True}} for name in ("version", *names)]
        reply = await self.aggregate(aggregations=asked)
        found = {each.property: each.number for each in reply.single_result.aggregations.aggregations}
        return found.pop("version").count if found else 0, found

    def _address(self) -> dict[str, Any]:
        if self.where is True:
            raise TypeError("A read needs a filter.")
        return {"collection": class_name(self.collection), "tenant": tenant_name(self.tenant), "filters": self.where}

    async def ids(self) -> list[str]:
        return [result.metadata.id for result in await self.all(())]

    async def all(self, properties: Sequence[str], vectors: bool = False) -> Sequence[Result]:
        """However many there are, in no order."""
        if len(page := await self.search(MAX_RESULTS, properties, vectors)) < MAX_RESULTS:
            return page
        found: dict[str, Result] = {}
        rest, by_position = self, [SortBy(path=["position"], ascending=True)]
        while True:
            page = await rest.search(MAX_RESULTS, [*{*properties, "position"}], vectors, sort_by=by_position)
            found |= {result.metadata.id: result for result in page}
            if len(page) < MAX_RESULTS:
                return list(found.values())
            # Two processes may have given out the same position, so the next page starts with the last one again.
            last = field(page[-1], "position").number_value
            tied = [result.metadata.id for result in page if field(result, "position").number_value == last]
            rest = rest.narrowed(compared("position", Operator.GREATER_THAN_EQUAL, last), negated(having("id", tied)))

    async def among(
        self, ids: Sequence[str], properties: Sequence[str] = (ROW_JSON,), vectors: bool = False
    ) -> dict[str, Result]:
        found: dict[str, Result] = {}
        for start in range(0, len(ids), PAGE):
            page = self.narrowed(having("id", ids[start : start + PAGE]))
            found |= {result.metadata.id: result for result in await page.search(MAX_RESULTS, properties, vectors)}
        return found

    async def _looked_up(self, tree: Filter) -> Where:
        """A filter that is right for the rows of this selection."""
        match tree:
            case And(operands) | Or(operands):
                join = every if isinstance(tree, And) else some
                return join([await self._looked_up(operand) for operand in operands])
            case Not(operand):
                return negated(await self._looked_up(operand))
            case AllMembers():
                return await self._all_members(tree)
            case Condition(str(name), value=GeoRange() as circle):
                return await self._within(self.collection.properties[name], circle)
            case Condition(JsonPath() as path, test, str(bound)) if test in RANGES:
                return await self._texts_beyond(path, test, bound)
        return translated(self.collection, tree)

    async def _all_members(self, tree: AllMembers) -> Where:
        members = {
            result.metadata.id: list(field(result, tree.members.path).list_value.text_values.values)
            for result in await self.all([tree.members.path])
        }
        visible = await Selection(self.connection, self.tenant, tree.members.collection).matching(tree.filter)
        seen = await visible.among(list({id for ids in members.values() for id in ids}), ())
        return having("id", (id for id, ids in members.items() if all(member in seen for member in ids)))

    async def _texts_beyond(self, path: JsonPath, test: Operator, bound: str) -> Where:
        """Weaviate's own range would run on into the tokens of other keys."""
        with_text, compare, passing = self.narrowed(json_having(path, [TEXT])), COMPARISONS[test][1], []
        ids = await with_text.ids()
        for start in range(0, len(ids), PAGE):
            for id, result in (await with_text.among(ids[start : start + PAGE], [path.property])).items():
                tokens = field(result, path.property).list_value.text_values.values
                if any(compare(text, bound) for text in texts_in(tokens, path.keys)):
                    passing.append(id)
        return having("id", passing)

    async def _within(self, property: Property, circle: GeoRange) -> Where:
        """Weaviate's own geo index stops at 800 points, and counts hidden ones among them."""
        box, axes = box_around(property, circle), axes_of(property)
        points = await self.narrowed(box).all(axes)
        east, north = (np.array([field(point, axis).number_value for point in points]) for axis in axes)
        ids, inside = np.array([point.metadata.id for point in points]), within(circle, north, east)
        if 2 * inside.sum() <= len(ids):
            return having("id", ids[inside].tolist())
        return every([box, negated(having("id", ids[~inside].tolist()))])


def _conjuncts(tree: Filter) -> Iterator[Filter]:
    if isinstance(tree, And):
        for operand in tree.operands:
            yield from _conjuncts(operand)
    else:
        yield tree


def _needs_look_up(tree: Filter) -> bool:
    match tree:
        case Condition(JsonPath(), test, value):
            return test in RANGES and isinstance(value, str)
        case Condition():
            return isinstance(tree.value, GeoRange)
        case And(operands) | Or(operands):
            return any(map(_needs_look_up, operands))
        case Not(operand):
            return _needs_look_up(operand)
    return True
