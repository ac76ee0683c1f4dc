"""A tool's input schema as a model is offered it: short, and in the part of JSON Schema that every vendor takes.

OpenAI's strict mode makes every argument required, so each optional one may be null. It takes no object with free keys,
and Gemini takes neither that, an untyped value, `additionalProperties`, nor null in an `enum`. So free JSON is
offered as text, and choices are named in words. `arguments.py` turns what comes back into what the tool accepts.
"""

from pydantic import Field

from ...model.base import Json

AS_JSON = Field(json_schema_extra={"format": "json"})
"""Marks a long and seldom used argument, which is then offered as JSON text with the names of its keys."""
MAX_STATED_BOUND = 10_000


def is_free(schema: Json) -> bool:
    """Whether it stands for any JSON, or for an object with any keys."""
    return not isinstance(schema.get("type"), str) or (schema["type"] == "object" and not schema.get("properties"))


def _keys_of(schema: Json) -> str:
    return ", ".join(schema.get("items", schema).get("properties", ()))


def _offered(schema: Json, is_optional: bool, is_nested: bool) -> Json:
    said = [schema.get("description", "")]
    if is_free(schema):
        offered: Json = {"type": "string"}
        said.append("As JSON." if schema.get("type") == "object" else "")
    elif (keys := _keys_of(schema)) and (is_nested or schema.get("format") == "json"):
        offered, said = {"type": "string"}, [*said, f"As JSON{' list' * ('items' in schema)}, with: {keys}."]
    elif "properties" in schema:
        offered = _object(schema, is_nested=True)
    elif "items" in schema:
        items = _offered(schema["items"] | {"description": ""}, is_optional=False, is_nested=False)
        offered = {"type": "array", "items": items}
    else:
        offered = {"type": schema["type"]}
        if schema.get("maximum", MAX_STATED_BOUND) < MAX_STATED_BOUND and "minimum" in schema:
            bounds = f"{schema['minimum']:g} to {schema['maximum']:g}"  # In words it is half as long.
            said.append("" if bounds in said[0] else f"{bounds}.")
        if not is_optional and "enum" in schema:
            offered["enum"] = schema["enum"]
        elif not all(choice in said[0] for choice in schema.get("enum", ())):
            said.append(f"One of: {', '.join(schema['enum'])}.")
    if is_optional:
        offered["type"] = [offered["type"], "null"]
    return offered | ({"description": text} if (text := " ".join(filter(None, said))) else {})


def _object(schema: Json, is_nested: bool) -> Json:
    required = schema.get("required", [])
    properties = {name: _offered(each, name not in required, is_nested) for name, each in schema["properties"].items()}
    return {"type": "object", "properties": properties} | ({"required": required} if required else {})


def offered_schema(accepted: Json) -> Json:
    return _object(accepted, is_nested=False)
