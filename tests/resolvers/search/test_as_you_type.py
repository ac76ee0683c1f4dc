"""What a search box needs: unfinished words, emoji, and the memories that have expired."""

import pytest

SEARCH = """query($text: String!, $typing: Boolean! = true, $expired: Boolean! = false, $tenant: String) {
  searchMemories(query: $text, complete_last_word: $typing, include_expired: $expired, tenant: $tenant) {
    hits { is_match memory { content } } } }"""
LIST = "query($tenant: String) { memories(include_expired: true, tenant: $tenant) { totalCount nodes { content } } }"


async def matches(user, text, **options):
    hits = (await user.one(SEARCH, text=text, **options))["hits"]
    return {hit["memory"]["content"] for hit in hits if hit["is_match"]}


async def test_an_unfinished_word_finds_the_words_that_begin_so(ann):
    await ann.load(*({"content": text} for text in ("Renew the passport", "Boil pasta", "A car", "A carpet")))
    assert await matches(ann, "Pas") == {"Renew the passport", "Boil pasta"}
    assert await matches(ann, "renew passp") == {"Renew the passport"}
    assert await matches(ann, "car") == {"A car"}
    assert await matches(ann, "passp ") == await matches(ann, "passp", typing=False) == set()


async def test_a_hidden_word_neither_completes_one_nor_stops_its_completion(ann, bob):
    await ann.remember("Boil pasta", trust=1)
    await ann.share("bob", 1)
    before = await bob.one(SEARCH, text="pas", tenant="ann")
    await ann.load({"content": "pas", "trust": 0}, {"content": "password password password", "trust": 0})
    assert await bob.one(SEARCH, text="pas", tenant="ann") == before
    assert await matches(bob, "pas", tenant="ann") == {"Boil pasta"}


@pytest.mark.parametrize(("typed", "found"), [("🎂", "Party🎂🎉"), ("👍", "Fine 👍🏽"), ("❤", "Us ❤️"), ("🇵🇹", "To 🇵🇹")])
async def test_an_emoji_is_found(ann, typed, found):
    await ann.load(*({"content": text} for text in ("Party🎂🎉", "Fine 👍🏽", "Us ❤️", "To 🇵🇹", "To 🇹🇷🇵🇱", "Plain")))
    assert await matches(ann, typed) == {found}


async def test_only_its_owner_lists_and_finds_an_expired_memory(world, ann, bob):
    await ann.remember("Old voucher", trust=1, expires_at="2020-01-01T00:00:00Z")
    await ann.share("bob", 1)
    assert await ann.one(LIST) == {"totalCount": 1, "nodes": [{"content": "Old voucher"}]}
    assert await matches(ann, "voucher", expired=True) == {"Old voucher"}
    assert await matches(ann, "voucher") == await matches(bob, "voucher", expired=True, tenant="ann") == set()
    assert await bob.one(LIST, tenant="ann") == {"totalCount": 0, "nodes": []}
    assert (await (await world.user_with_key("ann", allowed_tags=["work"])).one(LIST))["totalCount"] == 0
