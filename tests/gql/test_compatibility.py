"""A client that was written against the last release must still work."""

import gzip

from graphql import build_schema, find_breaking_changes

from support.world import ROOT

RELEASED = gzip.decompress((ROOT / "tests/fixtures/schema-0.1.0.graphql.gz").read_bytes()).decode()


def breaks(schema):
    return [change.description for change in find_breaking_changes(build_schema(RELEASED), build_schema(schema))]


def test_the_schema_breaks_no_client_of_the_last_release():
    assert breaks((ROOT / "schema.graphql").read_text("utf-8")) == []


def test_a_field_that_is_renamed_counts_as_a_break():
    assert breaks(RELEASED.replace("  searchMemories(", "  search(")) == ["Field Query.searchMemories was removed."]
