from remember.resolvers.access import parsed_records
from remember.resolvers.access.parsed_records import ParsedRecords
from remember.stores.records import Record


def test_each_revision_is_parsed_once_and_large_records_do_not_pile_up(monkeypatch):
    monkeypatch.setattr(parsed_records, "KEPT_BYTES", 10_000)
    parsed = []
    text_in = ParsedRecords(lambda record: parsed.append(record.id) or record.data["text"])
    first, second = Record(("a",), {"text": "first"}, "1"), Record(("a",), {"text": "second"}, "2")
    other = Record(("b",), {"text": "other"}, "2")
    assert [*map(text_in, [first, first, second, other, second])] == ["first", "first", "second", "other", "second"]
    assert parsed == ["a", "a", "b"]
    for revision in "12":
        text_in(Record(("large",), {"text": "x" * 10_000}, revision))
    assert (text_in(second), parsed[3:]) == ("second", ["large", "large", "a"])
