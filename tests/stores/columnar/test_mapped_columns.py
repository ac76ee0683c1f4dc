from itertools import product

from remember.stores.columnar.mapped_columns import Lexicon


def test_a_lexicon_finds_just_its_items_whatever_their_first_bytes_share():
    words = [
        start + b"".join(end)
        for start in (b"", b"elephan", b"\xff" * 8)
        for size in range(4)
        for end in product([b"\0", b"t", b"\xfe"], repeat=size)
    ]
    items = sorted(words)[::2]
    lexicon = Lexicon(Lexicon.arrays(items))
    assert [lexicon.find(word) for word in words] == [items.index(word) if word in items else None for word in words]
    assert Lexicon(Lexicon.arrays([])).find(b"tea") is None
