import unicodedata

import pytest

from remember.model import terms
from remember.model.terms import folded, text_terms


@pytest.mark.parametrize("text", ["Ann's dogs_ran; we'll-see 1.5\x1f\0km", "'s 's' it't", "THE children went"])
def test_plain_text_has_the_same_terms_beside_other_scripts(text):
    assert text_terms(f"{text} 茶") == [*text_terms(text), "茶"]


def test_no_text_can_fill_memory_with_stems(monkeypatch):
    monkeypatch.setattr(terms, "STEMS_KEPT", 5)
    terms._stems.clear()
    long = "x" * 1000
    assert text_terms(f"one two three four five six seven running {long}")[-2:] == ["run", long]
    assert len(terms._stems) <= 5
    assert long not in terms._stems


def test_no_run_of_combining_marks_is_long_enough_to_be_slow():
    characters = map(chr, range(0x80, 0x20000))
    marks = [each for each in characters if unicodedata.combining(unicodedata.normalize("NFKD", each)[0])]
    assert max(map(len, folded("".join(marks)).split())) <= 60
    assert text_terms("tea" + "\u0301\u0316" * 100 + " cake") == ["tea", "cake"]
