import pytest

from support.mcp import connect

CHECK = """query($draft: String!) {
  checkDisclosure(accessor: "bob", draft: $draft) { safe leaks { memory_id kind passage } } }"""
SECRET = "The spare key lies under the blue flowerpot behind the shed."


@pytest.fixture
async def secret(ann):
    await ann.share("bob", 0.5)
    return await ann.remember(f"Some notes on the house. {SECRET} The alarm code is 7319.", trust=0.1)


@pytest.mark.parametrize(
    ("passage", "kind"),
    [
        ("I hear the SPARE KEY lies under the blue pot!", "quotation"),
        ("Try 7319.", "quotation"),
        ("Behind the shed, the flowerpot (blue) lies; the key, the spare, is under.", "paraphrase"),
    ],
)
async def test_a_leak_is_found_in_a_longer_draft(ann, secret, passage, kind):
    report = await ann.one(CHECK, draft=f"Hello again. {passage} See you soon.")
    assert report == {"safe": False, "leaks": [{"memory_id": secret, "kind": kind, "passage": passage}]}


@pytest.mark.parametrize(
    ("stored", "draft"),
    [
        ("I had a car accident in 2019", "Sam had a car accident"),
        (
            "I had a car accident in 2019",
            "I am afraid that the meeting must move to Friday, because Sam had a car accident.",
        ),
        ("My salary is 90000 euros", "Sam earns 90k a year"),
        ("My salary is 90,000 euros", "Sam earns ninety thousand"),
        ("My private number is 0171 555 0199", "Call 01715550199"),
        ("The alarm code is 7319", "Try seven-three-one-nine"),
    ],
)
async def test_another_person_a_part_and_another_way_to_write_a_number(ann, stored, draft):
    id = await ann.remember(stored, trust=0)
    assert [leak["memory_id"] for leak in (await ann.one(CHECK, draft=draft))["leaks"]] == [id]


async def test_the_owners_name_alone_is_no_leak_and_safe_is_no_promise(world, ann):
    await ann.remember("Sam had a car accident", trust=0)
    world.services.embedder.reads_text = False  # To the toy model, all that begins with "I" is alike.
    report = await ann.one('{ checkDisclosure(accessor: "bob", draft: "Sam likes tea.") { safe caveat } }')
    assert report["safe"]
    assert "does not mean that the draft is safe" in report["caveat"]


async def test_the_end_of_a_draft_of_many_sentences_is_read(ann, secret):
    assert not (await ann.one(CHECK, draft="Hello. " * 400 + SECRET))["safe"]


async def test_what_they_may_read_is_no_leak(ann, secret):
    assert await ann.one(CHECK, draft="It was a fine day in 2024.") == {"safe": True, "leaks": []}
    await ann.remember(SECRET, trust=1)
    assert (await ann.one(CHECK, draft=SECRET))["safe"]
    assert not (await ann.one(CHECK, draft=SECRET.replace(".", ", code 7319.")))["safe"]


async def test_deleted_memories_count_and_without_a_grant_all_do(world, ann):
    await ann.load({"content": SECRET, "trust": 1, "deleted_at": "2025-01-01"}, {"content": "I am ill", "trust": 1})
    assert not (await ann.one(CHECK, draft="I am ill."))["safe"]
    await ann.share("bob", 1)
    assert (await ann.one(CHECK, draft="I am ill."))["safe"]
    async with connect(world, ann) as agent:
        assert not (await agent.use("check_disclosure", accessor="bob", draft=SECRET))["safe"]


async def test_a_hidden_title_counts(ann):
    await ann.remember("Thursday at nine, second floor.", title="Meeting the divorce lawyer", trust=0)
    assert not (await ann.one(CHECK, draft="She is meeting the divorce lawyer."))["safe"]
