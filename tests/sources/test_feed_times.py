import pytest

from remember.sources.feed_reader import read


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("Fri, Jun 07 2024 04:15:00 PM", "2024-06-07T16:15:00Z"),
        ("Fri, 07 Jun 2024 12:15 am EDT", "2024-06-07T04:15:00Z"),
        ("June 7, 2024 4:15 p.m.", "2024-06-07T16:15:00Z"),
        ("Fri, 07 Jun 2024 16:15:00 +02:00", "2024-06-07T14:15:00Z"),
        ("Fri, 07 Jun 2024 16:15:00 GMT+0200", "2024-06-07T14:15:00Z"),
        ("Fri, 07 Jun 2024 16:15:00 CEST", "2024-06-07T14:15:00Z"),
        ("Fri, 07 Jun 24 16:15:00 GMT", "2024-06-07T16:15:00Z"),
        ("2024-06-07T16:15:00.250-05:00", "2024-06-07T21:15:00Z"),
        ("2024-06-07", "2024-06-07T00:00:00Z"),
        ("Παρ, 07 Ιούν 2024 16:15:00 GMT", "2024-06-07T16:15:00Z"),
        ("Fri, 07 Jun 2024 16:15:00 IST", None),
        ("ven, 07 giu 2024 16:15:00 +0200", None),
        ("06/07/2024 16:15", None),
        ("Friday 16:15", None),
        ("", None),
    ],
)
def test_an_entry_has_the_right_time_or_none(written, meant):
    feed = f'<rss version="2.0"><channel><item><title>Fair</title><pubDate>{written}</pubDate></item></channel></rss>'
    assert read(feed.encode(), "application/xml", "")["entries"][0]["published_at"] == meant
