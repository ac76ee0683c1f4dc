from remember.resolvers.transfer.line_kinds import LINE_KINDS
from remember.stores import paths


def test_a_kind_gives_one_record_or_their_parent():
    assert paths.AUDIT("ann", "7") == ("users", "ann", "audit", "7")
    assert paths.AUDIT("ann") == ("users", "ann", "audit")
    assert paths.AUDIT("{tenant}", "a/b") == ("users", "{tenant}", "audit", "a/b")


def test_a_path_is_of_one_kind():
    for kind in paths.KINDS:
        path = kind(*"abcd"[: kind.template.count("{")])
        assert [each for each in paths.KINDS if each.has(path)] == [kind]


def test_an_export_has_each_kind_that_the_table_says():
    assert set(LINE_KINDS) == {kind.exported_as for kind in paths.KINDS if kind.exported_as}


def test_erasure_reaches_each_kind_that_can_hold_a_rows_text():
    roots = {tree[0] for tree in paths.tenant_trees("ann")}
    assert [kind for kind in paths.KINDS if kind.holds_row_text and kind.pattern[0] not in roots] == []
