import pytest

from remember.resolvers.sharing.numbers import in_digits
from remember.resolvers.sharing.statements import Statement


@pytest.mark.parametrize(
    ("digits", "spellings"),
    [
        ("90000", ["90k", "90 K", "90,000", "90.000,00", "90 000", "ninety thousand", "ninety grand"]),
        ("2300000", ["2.3 million", "2,3M", "2,300,000", "two million three hundred thousand"]),
        ("250000", ["a quarter of a million"]),
        ("17500", ["seventeen and a half thousand", "17.5k"]),
        ("12 percent", ["12%", "twelve percent"]),
        ("3.14", ["3.14"]),
    ],
)
def test_a_number_is_written_in_one_way(digits, spellings):
    assert {in_digits(each) for each in spellings} == {digits}


@pytest.mark.parametrize(
    ("text", "retold"),
    [
        ("Sam had a car accident", "I had a car accident"),
        ("I hear that Sam's dad has Alzheimer's.", "I hear that my dad has Alzheimer's."),
        ("The user lent Pavel her car", "I lent Pavel my car"),
        ("There is a key under the pot", "There is a key under the pot"),
    ],
)
def test_a_statement_is_retold_in_the_first_person(text, retold):
    assert Statement(text).retold == retold


def test_a_year_a_day_and_an_hour_are_no_codes():
    assert Statement("On the 12th at 10am in 2019, as in the 1990s, use 44-71").codes == {"4471"}
