"""The `memory.jsonl` of the MCP reference server, and of the forks that add times and tags to it.

An entity is a memory, and so is each observation about it. An import can then only add: two files that both know
a `user` never replace each other's facts.
"""

import unicodedata
from collections.abc import Iterable, Iterator
from typing import Annotated, Any

from pydantic import AfterValidator, AliasChoices, BeforeValidator, Field

from ...model.base import Json, Text
from .entry import Entry, Item, ReadOptions, Remark, stable_id
from .objects import Foreign, converted
from .typed import optional_time, usual_name

# Relations find entities by name, so an accent must be spelled one way. That takes quadratic time, hence the bound.
Name = Annotated[Text, Field(max_length=2048), AfterValidator(lambda name: unicodedata.normalize("NFC", name))]
CONTEXT = {"source": {"type": "import", "client": "mcp-memory"}}


def _any_of(*names: str, **default: Any) -> Any:
    return Field(validation_alias=AliasChoices(*names), **default)


def _listed(value: object) -> object:
    given = [value] if isinstance(value, str | dict) else value or []
    return [{"text": each} if isinstance(each, str) else each for each in given] if isinstance(given, list) else given


class Observation(Foreign):
    text: str = _any_of("text", "content", "observation", "value")


Observations = Annotated[list[Observation], BeforeValidator(_listed)]


class Entity(Foreign):
    name: Name
    entity_type: str | None = _any_of("entityType", "entity_type", default=None)
    observations: Observations = Field(default_factory=list)


class Addition(Foreign):
    """Observations on a line of their own."""

    name: Name = _any_of("entityName", "entity_name")
    observations: Observations = _any_of("contents", "observations", "content", "observation", "text")


class Relation(Foreign):
    source: Name = _any_of("from", "from_entity", "from_", "source")
    target: Name = _any_of("to", "to_entity", "target")
    relation_type: Text = _any_of("relationType", "relation_type")


def _further(given: Foreign, options: ReadOptions) -> tuple[Json, Json]:
    """The times and tags that a fork has added, and the rest of what it has added."""
    fields, others = {}, {}
    for key, value in (given.model_extra or {}).items():
        name = usual_name(key)
        if name == "type" or value in (None, "", [], {}):
            continue
        try:
            if name in ("created_at", "updated_at") and name not in fields:
                fields[name] = optional_time(value, options)
            elif name == "tags" and isinstance(value, list) and all(isinstance(each, str) for each in value):
                fields[name] = [each for each in value if each.strip()]
            else:
                others[key] = value
        except ValueError:
            others[key] = value
    return fields, others


class _Graph:
    def __init__(self, options: ReadOptions) -> None:
        self._options = options
        self._entities: dict[str, Json] = {}
        self._seen: set[str] = set()
        self.later: list[Entry] = []

    def _memory(self, place: str, line: Json, given: Foreign) -> Iterator[Item]:
        if line["id"] in self._seen:
            yield Remark("An entity, observation or relation that the file repeats is stored once.")
            return
        self._seen.add(line["id"])
        fields, others = _further(given, self._options)
        is_link = "kind" in line
        if others:
            fate = "left out of relationships" if is_link else "kept in `structured_content`"
            yield from (Remark(f"Fields that the reference server does not have are {fate}", key) for key in others)
        if not is_link and not (line | fields).keys() & {"created_at", "updated_at"}:
            yield Remark("What has no time in the file is dated today.")
        yield Entry(place, line | fields | ({"structured_content": others} if others and not is_link else {}))

    def _observations(self, place: str, entity: Json, observations: list[Observation]) -> Iterator[Item]:
        for each in observations:
            if each.text.strip():
                line = {"id": stable_id("observation", entity["id"], each.text), "content": each.text}
                yield from self._memory(place, entity | line | {"parent_id": entity["id"]}, each)

    def _entity(self, place: str, given: Entity, category: str) -> Iterator[Item]:
        name, id = given.name, stable_id("entity", given.name, category)
        if self._entities.get(name, {"id": id})["id"] != id:
            yield Remark("Where entities share a name, relations join the last", name)
        inherited = {key: value for key, value in _further(given, self._options)[0].items() if key != "updated_at"}
        about = {"id": id, "title": name, "category": category or None, "context": CONTEXT} | inherited
        self._entities[name] = about
        yield from self._memory(place, about | {"content": f"{name} ({category})" if category else name}, given)
        yield from self._observations(place, about, given.observations)

    def first(self, entry: Entry) -> Iterator[Item]:
        """Reads an entity, and puts off what refers to one."""
        fields = entry.fields
        kind = str(fields.get("type") or fields.get("_type") or "entity")
        if kind == "_aim":  # One fork marks its files with such a line.
            return
        if kind == "relation" or fields.keys() & {"relationType", "relation_type", "entityName", "entity_name"}:
            self.later.append(entry)
            return
        given = Entity.model_validate(fields)
        category = given.entity_type if given.entity_type is not None else "" if kind.lower() == "entity" else kind
        yield from self._entity(entry.place, given, category.strip())

    def second(self, entry: Entry) -> Iterator[Item]:
        if entry.fields.keys() & {"entityName", "entity_name"}:
            added = Addition.model_validate(entry.fields)
            if added.name not in self._entities:
                yield from self._entity(entry.place, Entity(name=added.name), "")
            more = added.model_extra or {}
            observations = [Observation.model_validate(more | each.model_dump()) for each in added.observations]
            yield from self._observations(entry.place, self._entities[added.name], observations)
            return
        given = Relation.model_validate(entry.fields)
        words = f"{given.source} {given.relation_type.replace('_', ' ')} {given.target}"
        ends = dict.fromkeys((given.source, given.target))
        members = [self._entities[name]["id"] for name in ends if name in self._entities]
        line: Json = {"id": stable_id("relation", given.source, given.relation_type, given.target, *members)}
        if len(members) == 2:
            line |= {"kind": "relationship", "memory_ids": members, "type": given.relation_type, "observation": words}
        else:
            yield Remark("A relation that does not join two entities of the file is kept as a memory.")
            line |= {"content": words, "context": CONTEXT}
        yield from self._memory(entry.place, line, given)


def read_knowledge_graph(objects: Iterable[Item], options: ReadOptions) -> Iterator[Item]:
    graph = _Graph(options)
    yield from converted(objects, graph.first)
    yield from converted(graph.later, graph.second)
