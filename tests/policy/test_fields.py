"""Which fields a grantee may read, ask by and change."""

from dataclasses import replace
from typing import Annotated

import pytest

from remember.model.base import JsonObject
from remember.model.built_in import MEMORY, RELATIONSHIP
from remember.model.collection import DataType
from remember.model.errors import Forbidden
from remember.model.filters import Not, Or, any_value
from remember.model.json_paths import JsonPath
from remember.model.query import AggregateQuery, DeletedFilter, GetQuery, GroupBy, Hybrid, Keyword, Sort
from remember.policy.editing import require_editable
from remember.policy.fields import grantee_fields, may_read, redact
from remember.policy.rewrite import rewrite, scope_by_id, scope_of
from support.collections import BOOK, Book
from support.policy import OWNER, admin, grant, through, view

ROW = dict.fromkeys(["content", "structured_content", "city", "location", "context", "access_count", "hint"], "x")
WAYS_TO_ASK_BY = {
    "where": lambda name: GetQuery(MEMORY, 1, where=Or((Not(any_value(name, ["x"])),))),
    "sort": lambda name: GetQuery(MEMORY, 1, sort=(Sort("id"), Sort(name))),
    "groups": lambda name: GetQuery(MEMORY, 1, group_by=GroupBy(name, 1, 1)),
    "bm25": lambda name: GetQuery(MEMORY, 1, search=Keyword({"x": 1}, {name: 1})),
    "hybrid": lambda name: AggregateQuery(MEMORY, search=Hybrid(Keyword({"x": 1}, {name: 1}), None)),
    "statistics": lambda name: AggregateQuery(MEMORY, statistics={name: 1}),
    "aggregated groups": lambda name: AggregateQuery(MEMORY, group_by=name),
}


@pytest.mark.parametrize(
    ("viewer", "names"),
    [
        (view(0.99), "content structured_content"),
        (through(grant(1, to="cy", by="bob"), admin(0.9)), "content structured_content"),
        (view(1), "content structured_content city location context"),
        (OWNER, " ".join(ROW)),
    ],
)
def test_a_row_is_cut_to_the_allowlist(viewer, names):
    assert redact(viewer, MEMORY, ROW) == dict.fromkeys(names.split(), "x")
    assert [name for name in ROW if may_read(viewer, MEMORY, name)] == names.split()


def test_each_kind_has_its_own_allowlist():
    assert {"observation", "memory_ids"} <= grantee_fields(RELATIONSHIP, False)
    assert not {"position", "terms", "observation"} & grantee_fields(MEMORY, True)


@pytest.mark.parametrize("way", WAYS_TO_ASK_BY)
def test_to_ask_by_a_field_is_to_read_it(way):
    query = WAYS_TO_ASK_BY[way]
    with pytest.raises(Forbidden, match="`city`"):
        rewrite(view(), query("city"))
    for viewer, name in ((view(), "type"), (view(1), "city"), (OWNER, "access_count")):
        assert rewrite(viewer, query(name)) == scope_of(viewer, MEMORY, query(name).where)


@pytest.mark.parametrize("way", ["where", "sort", "groups", "aggregated groups"])
def test_a_path_into_json_is_as_private_as_its_property(way):
    class Private(Book):
        extras: Annotated[JsonObject | None, DataType.JSON] = None

    query = replace(WAYS_TO_ASK_BY[way](JsonPath("extras", ("blurb",))), collection=replace(BOOK, model=Private))
    assert rewrite(OWNER, query).where == query.where
    with pytest.raises(Forbidden, match="`extras`"):
        rewrite(view(1), query)


@pytest.mark.parametrize("deleted", [DeletedFilter.include, DeletedFilter.only])
def test_deleted_rows_are_the_owners_alone(deleted):
    query = GetQuery(RELATIONSHIP, 1, deleted=deleted)
    assert rewrite(OWNER, query) == scope_of(OWNER, RELATIONSHIP, deleted=deleted)
    with pytest.raises(Forbidden, match="deleted_filter"):
        rewrite(view(1), query)
    with pytest.raises(Forbidden, match="deleted_filter"):
        scope_by_id(view(1), MEMORY, deleted)


@pytest.mark.parametrize("access_level", ["read_write", "admin"])
def test_a_grantee_edits_text_and_nothing_else(access_level):
    editor = view(access_level=access_level)
    require_editable(editor, ["title", "summary", "content", "structured_content"])
    for name in ("trust", "tags", "type", "expires_at", "hint", "vector"):
        require_editable(OWNER, [name])
        with pytest.raises(Forbidden, match=f"`{name}`.*title, summary"):
            require_editable(editor, ["content", name])


def test_a_reader_edits_nothing():
    with pytest.raises(Forbidden, match="for reading"):
        require_editable(view(1), ["content"])
