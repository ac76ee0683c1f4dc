import numpy as np

from remember.stores.columnar import kept_rows


def counted(stored):
    def fetch(changes, documents, vectors):
        fetch.rows += len(changes)
        return {change: stored[change] for change in changes if change in stored}

    fetch.rows = 0
    return fetch, kept_rows.KeptRows(fetch, np.arange(100))


def test_rows_are_kept_only_after_much_use_and_a_missing_one_is_asked_for():
    fetch, rows = counted(dict.fromkeys(range(99), (b"{}", None)))
    for change in range(25):
        rows.get([change], True, False)
    assert (fetch.rows, rows.nbytes) == (25, 0)
    assert [list(rows.get([change], True, False)) for change in (30, 31)] == [[30], [31]]
    assert (fetch.rows, rows.nbytes > 0) == (125, True)
    assert (list(rows.get([98, 99], True, False)), fetch.rows) == ([98], 127)


def test_rows_that_are_too_large_are_tried_once_and_never_kept(monkeypatch):
    monkeypatch.setattr(kept_rows, "MAX_BYTES", 1000)
    fetch, rows = counted(dict.fromkeys(range(100), (b"{}", None)))
    for _ in range(3):
        assert len(rows.get(list(range(30)), True, False)) == 30
    assert (fetch.rows, rows.nbytes) == (190, 0)
