"""A call that succeeds, with as many arguments as can go together, for every GraphQL field and MCP tool.

The arguments come from the schemas, so a new one is tried as soon as it exists. `scenes.py` stores what a call needs.
"""

from graphql import GraphQLEnumType, GraphQLInputObjectType, GraphQLList, get_named_type, get_nullable_type

from support.anything import Caller
from support.generate import Bare
from support.odd import LeftOut, sent
from support.scenes import SCENES

PAST, FUTURE = "2025-03-01T10:00:00Z", "2999-03-01T10:00:00Z"
FIELD = {
    "name": "height", "type": "number", "required": False, "description": "In metres", "default_value": 1,
    "validation": {"min": 0, "max": 9, "error_message": "Too tall"}, "placeholder": "1.5", "ui_hint": "slider",
}  # fmt: skip
TEXTS = {
    **dict.fromkeys(("tenant", "owner"), "ann"),
    **dict.fromkeys(("accessor", "accessor_user_id"), "bob"),
    **dict.fromkeys(("date_from", "timestamp", "at"), PAST),
    **dict.fromkeys(("date_to", "as_of", "expires_at", "remind_at"), FUTURE),
    **dict.fromkeys(("template_id", "parent_template_id"), "Plant"),
    "access_level": "read",
    "content_column": "text",
    "cron": "0 7 * * *",
    "date_order": "dmy",
    "encoding": "utf-8",
    "filename": "care.md",
    "prefix": "weather.",
    "role": "user",
    "sort_by": "name",
    "source": "manual",
    "timezone": "Pacific/Kiritimati",
    "trust_scale": "levels",
    "url": "https://example.test/care.md",
}
OTHERS = {"fields": [FIELD], "add_fields": [FIELD], "offset": 0, "radius_meters": 5000.0, "excluded_tags": ["coffee"]}
OTHERS |= dict.fromkeys(("after", "before", "near_here", "idempotency_key", "ids"))
BY_TYPE = {"Int": 1, "Float": 0.5, "Boolean": False, "JSON": {"species": "Fern"}}
GRAPHQL_NAMES = {"string": "String", "integer": "Int", "number": "Float", "boolean": "Boolean"}
ID_NAMES = ("id", "memory_id", "relationship_id", "document_id")


class GoodCalls(Caller):
    """Calls by `ann`. `ids` are memories of hers that stay as they are."""

    def __init__(self, seed, world, ids):
        super().__init__(seed)
        self.world, self.ids = world, ids

    def is_wanted(self, name, required):
        """For the fields below the one that is called."""
        return required

    def text(self, most=8):
        """Never stopwords alone, which a filter refuses."""
        return f"{super().text(most)} tea"

    def known_id(self):
        return self.choice(self.ids)

    async def _values(self, scene):
        usual = {"memory_id": self.ids[0], "row_id": self.ids[0], "memory_ids": self.ids[:2], "supersedes": self.ids[1]}
        usual |= {"vector": self.vector(), "where": self.where("Memory")}
        own = await SCENES[scene](self.world, self.world.user("ann"), self) if scene in SCENES else {}
        if "id" in own:
            own |= dict.fromkeys([*ID_NAMES, *["template_id"] * ("template" in scene)], own["id"])
        return OTHERS | usual | own

    async def of_field(self, scene, field):
        return _arguments(await self._values(scene), field.args, _of_graphql_type)

    async def of_tool(self, scene, tool):
        return _arguments(await self._values(scene), tool.accepted["properties"], _of_json_schema)


def _arguments(values, definitions, usual_for):
    def chosen(name, definition):
        if values.get(name) is not None:
            return values[name]
        usual = usual_for(values, name, definition)
        return LeftOut(sent(usual)) if name in values else usual

    return {name: chosen(name, definition) for name, definition in definitions.items()}


def _scalar(name, type_name):
    return BY_TYPE.get(type_name, TEXTS.get(name, "tea"))


def _of_graphql_type(values, name, definition):
    type = get_named_type(definition.type)
    if isinstance(type, GraphQLInputObjectType):
        one = _arguments(values, type.fields, _of_graphql_type)
    else:
        one = Bare(next(iter(type.values))) if isinstance(type, GraphQLEnumType) else _scalar(name, type.name)
    return [one] if isinstance(get_nullable_type(definition.type), GraphQLList) else one


def _of_json_schema(values, name, schema):
    if "enum" in schema:
        return schema["enum"][0]
    if schema.get("type") == "array":
        return [_of_json_schema(values, name, schema["items"])]
    if "properties" in schema:
        return _arguments(values, schema["properties"], _of_json_schema)
    return _scalar(name, GRAPHQL_NAMES.get(str(schema.get("type")), "JSON"))
