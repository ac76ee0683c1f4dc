from datetime import UTC, datetime

import pytest

from remember.model.errors import LimitExceeded
from remember.model.templates.checking import Allowance, Check
from remember.model.templates.formulas import evaluate
from remember.model.templates.models import TemplateField

NOW = datetime(2025, 3, 1, tzinfo=UTC)
VALUES = {"a": 6, "b": 4, "name": "Ann", "marks": [1, 2, 3], "due": "2025-03-11", "long": "x" * 10_000}


def checked(fields, content):
    check = Check(NOW)
    completed = check.completed([TemplateField.parse(each) for each in fields], content)
    return completed, {each.field: each.message for each in check.errors}, [each.field for each in check.warnings]


@pytest.mark.parametrize(
    ("field", "good", "bad", "message"),
    [
        ({}, "a", 1, "must be text"),
        ({"type": "number"}, 0, True, "must be a number"),
        ({"type": "integer"}, 2.0, 2.5, "must be a whole number"),
        ({"type": "boolean", "required": True}, False, "yes", "must be true or false"),
        ({"type": "datetime"}, "2025-03-01", "01/02/2025", "ISO 8601"),
        ({"type": "url"}, "https://site.example/a", "site.example", "http://"),
        ({"type": "enum", "options": ["low", "high"]}, "low", ["low"], "one of low, high"),
        ({"type": "array", "validation": {"max_items": 1}}, [{}], [1, 2], "at most 1 items"),
        ({"type": "object"}, {"any": 1}, [1], "must be an object"),
        ({"required": True}, "a", "  ", "is required"),
        ({"validation": {"min": 2}}, "ab", "a", "at least 2 characters"),
        ({"validation": {"pattern": r"^\d+$"}}, "12", "12\n", "must match"),
        ({"validation": {"pattern": "@", "error_message": "Give an address"}}, "a@b", "ab", "Give an address"),
        ({"validation": {"pattern": "^(a+)+$"}}, "a" * 100_000, "a" * 100_000 + "b", "must match"),
        ({"validation": {"pattern": ".{900}$"}}, "a" * 900, "a" * 100_000, "to be checked against its pattern"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_each_type_and_rule(field, good, bad, message):
    assert checked([{"name": "x", **field}], {"x": good}) == ({"x": good}, {}, [])
    assert message in checked([{"name": "x", **field}], {"x": bad})[1]["x"]


def test_nested_fields_are_named_by_their_path():
    inner = [{"name": "n", "type": "number", "required": True}, {"name": "twice", "type": "computed", "formula": "n*2"}]
    fields = [{"name": "rows", "type": "array", "fields": inner}]
    assert checked(fields, {"rows": [{"n": 2, "extra": 1}]}) == (
        {"rows": [{"n": 2, "extra": 1, "twice": 4}]},
        {},
        ["rows[0].extra"],
    )
    assert list(checked(fields, {"rows": [{"n": 1}, {}, 3]})[1]) == ["rows[1].n", "rows[2]"]


def test_a_conditional_field_is_required_only_while_its_condition_holds():
    fields = [
        {"name": "finished", "type": "datetime", "required": True, "conditional": {"show_if": "status == 'done'"}},
        {"name": "status", "type": "enum", "options": ["open", "done"]},
    ]
    assert checked(fields, {"status": "open"}) == ({"status": "open"}, {}, [])
    assert checked(fields, {"status": "Done"})[1] == {"finished": "is required when status == 'done'"}
    assert checked(fields, {"finished": "2025-03-01"})[1:] == ({}, ["finished"])


@pytest.mark.parametrize(
    ("formula", "result"),
    [
        ("(a + b) * -2 / 8", -2.5),
        ("concat(upper(name), ': ', marks, absent)", "ANN: 1, 2, 3"),
        ("round(sum(marks) / count(marks) + 1 / 3, 2)", 2.33),
        ("round(a, -999999999)", 0),
        ("max(a, b) - min(marks)", 5),
        ("date_diff(due, now())", 10),
        ("date_diff(now(), due, 'weeks')", -1),
        ("'many' if a > b and not false else 'few'", "many"),
        ("2 in marks", True),
        ("absent + 1", None),
        ("absent == null", True),
    ],
)
def test_formulas(formula, result):
    assert evaluate(formula, VALUES, NOW) == result


@pytest.mark.parametrize(
    "formula",
    [
        "a / 0",
        "name * 99999",
        "'%9999999d' % a",
        "concat(long, long)",
        "9e18 * a",
        "1e999",
        "count(a)",
        "marks",
        r"'\ud800'",
    ],
)
def test_a_formula_that_cannot_be_worked_out_leaves_its_field_empty_with_a_warning(formula):
    fields = [{"name": "x", "type": "computed", "formula": formula}]
    completed, errors, warnings = checked(fields, VALUES | {"x": "stale"})
    assert "x" not in completed and not errors and "x" in warnings


def test_a_request_has_only_so_much_time_for_its_checks():
    with pytest.raises(LimitExceeded):
        Check(NOW, Allowance(1e-9)).completed([TemplateField(name="x", type="array")], {"x": [1] * 100_000})
