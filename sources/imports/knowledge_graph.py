"""The `memory.jsonl` of the MCP reference server.

An entity is a memory, and so is each observation about it. An import can then only add: two files that both know
a `user` never replace each other's facts.
"""

import unicodedata
from collections.abc import Iterable, Iterator
from typing import Annotated

from pydantic import AfterValidator, Field

from ...model.base import Text
from .entry import Entry, Item, ReadOptions, Remark, stable_id
from .objects import Foreign, converted

# Relations find entities by name, so an accent must be spelled one way. That takes quadratic time, hence the bound.
Name = Annotated[Text, Field(max_length=2048), AfterValidator(lambda name: unicodedata.normalize("NFC", name))]
CONTEXT = {"source": {"type": "import", "client": "mcp-memory"}}


class Entity(Foreign):
    name: Name
    entity_type: str = Field(alias="entityType")
    observations: list[str]


class Relation(Foreign):
    source: Name = Field(alias="from")
    target: Name = Field(alias="to")
    relation_type: Text = Field(alias="relationType")


def read_knowledge_graph(objects: Iterable[Item], options: ReadOptions) -> Iterator[Item]:
    ids: dict[str, str] = {}
    relations: list[tuple[str, Relation]] = []

    def convert(entry: Entry) -> Iterator[Item]:
        if entry.fields.get("type") == "relation" or "relationType" in entry.fields:
            relations.append((entry.place, Relation.model_validate(entry.fields)))
            return
        entity = Entity.model_validate(entry.fields)
        name, category = entity.name, entity.entity_type.strip()
        id = ids[name] = stable_id("entity", name, category)
        about = {"title": name, "category": category or None, "context": CONTEXT}
        yield Entry(entry.place, about | {"id": id, "content": f"{name} ({category})" if category else name})
        for fact in filter(str.strip, entity.observations):
            yield Entry(
                entry.place, about | {"id": stable_id("observation", id, fact), "content": fact, "parent_id": id}
            )

    yield from converted(objects, convert)
    for place, each in relations:
        words = f"{each.source} {each.relation_type.replace('_', ' ')} {each.target}"
        members = [ids[name] for name in dict.fromkeys((each.source, each.target)) if name in ids]
        id = stable_id("relation", each.source, each.relation_type, each.target, *members)
        if len(members) == 2:
            link = {"kind": "relationship", "memory_ids": members, "type": each.relation_type, "observation": words}
            yield Entry(place, link | {"id": id})
        else:
            yield Remark("A relation that does not join two entities of the file is kept as a memory.")
            yield Entry(place, {"id": id, "content": words, "context": CONTEXT})
