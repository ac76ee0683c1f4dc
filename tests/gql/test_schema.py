from graphql import get_introspection_query

from remember.gql.schema import schema_text
from support.schema import GRAPHQL_SCHEMA
from support.world import ROOT


def described_parts():
    for name, type in GRAPHQL_SCHEMA.type_map.items():
        if not name.startswith("__"):
            yield name, type
            for field_name, field in getattr(type, "fields", {}).items():
                yield f"{name}.{field_name}", field
                yield from ((f"{name}.{field_name}({key})", each) for key, each in getattr(field, "args", {}).items())


def test_the_schema_file_is_current():
    assert (ROOT / "schema.graphql").read_text("utf-8") == schema_text(), "run `make schema`"


def test_every_type_field_and_argument_has_a_description():
    assert [name for name, part in described_parts() if not part.description] == []


def test_every_trust_field_says_which_way_the_scale_runs():
    trust = {name: part for name, part in described_parts() if name.endswith(".trust") and "Aggregate" not in name}
    assert len(trust) >= 3
    assert [name for name, part in trust.items() if "more private" not in part.description] == []


async def test_the_fullest_introspection_query_is_within_the_limits(ann):
    query = get_introspection_query(
        specified_by_url=True, directive_is_repeatable=True, schema_description=True, input_value_deprecation=True
    )
    assert {"Memory", "GetObjectsMemoryWhereInpObj"} <= {each["name"] for each in (await ann.one(query))["types"]}
