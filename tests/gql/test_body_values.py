from unittest import mock

import orjson
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from remember.gql.rules.max_body_values import check_values
from remember.model.errors import LimitExceeded
from remember.model.limits import Limits

TEXTS = st.text('{["\\é, ')
VALUES = st.recursive(TEXTS | st.integers(0, 9), lambda inner: st.lists(inner) | st.dictionaries(TEXTS, inner))


def counted(value):
    if isinstance(value, dict):
        return 1 + len(value) + sum(map(counted, value.values()))
    return 1 + sum(map(counted, value)) if isinstance(value, list) else isinstance(value, str)


@settings(derandomize=True, deadline=None, database=None)
@given(value=VALUES)
@mock.patch("remember.gql.rules.max_body_values.STRIDE", 7)
def test_values_are_counted_exactly_whatever_the_texts_hold(value):
    body = [[], value]
    check_values(orjson.dumps(body), Limits(max_body_values=counted(body)))
    with pytest.raises(LimitExceeded):
        check_values(orjson.dumps(body), Limits(max_body_values=counted(body) - 1))


def test_numbers_count_only_in_a_list_that_is_far_longer_than_a_vector():
    check_values(orjson.dumps([[0] * 8192] * 500), Limits())
    check_values(orjson.dumps({"csv": "0," * 1_000_000}), Limits())
    with pytest.raises(LimitExceeded):
        check_values(orjson.dumps([0] * 1_000_000), Limits())
