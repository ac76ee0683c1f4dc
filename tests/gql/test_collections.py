"""A collection that is only declared gets its part of the schema, and the policy, on whichever engine runs."""

import pytest

from remember.model.base import Model
from remember.model.collection import Collection
from support.collections import WITH_BOOKS, Book, book
from support.indexes import EARLIER, id_of


@pytest.fixture(autouse=True)
async def shelf(world, ann):
    await world.services.index.upgrade(WITH_BOOKS)
    books = [
        book(1, "Whales of the north", openness=0.9, shelves=["sea"], price=12, margin_note="A gift"),
        book(2, "Whales and my divorce", openness=0.1, vector=(1, 0.1)),
        book(3, "Whales in therapy", openness=0.9, shelves=["health"], vector=(1, 0.2)),
        book(4, "Whales, thrown away", openness=0.9, deleted_at=EARLIER),
        book(5, "Gardens", openness=0.6, vector=(0, 1)),
    ]
    await world.services.index.write("ann", books)
    await ann.share("bob", 0.5, excluded_tags=["health"], allowed_classes=["Book"])


async def blurbs(user, arguments=""):
    return [
        row["blurb"] for row in (await user.one(f'{{ Get {{ Book(tenant: "ann" {arguments}) {{ blurb }} }} }}'))["Book"]
    ]


async def test_each_query_reaches_only_what_the_caller_may_see(world, ann, bob):
    assert len(await blurbs(ann)) == 4
    assert await blurbs(ann, "deleted_filter: only") == ["Whales, thrown away"]
    assert await blurbs(bob) == ["Whales of the north", "Gardens"]
    assert await blurbs(bob, 'bm25: {query: "whales"}') == ["Whales of the north"]
    assert await blurbs(bob, "nearVector: {vector: [0.1, 1]}") == ["Gardens", "Whales of the north"]
    assert await blurbs(bob, 'where: {path: ["openness"], operator: LessThan, valueNumber: 0.7}') == ["Gardens"]
    counted = await bob.one('{ Aggregate { Book(tenant: "ann") { meta { count } openness { minimum } } } }')
    assert counted == {"Book": [{"meta": {"count": 2}, "openness": {"minimum": 0.6}}]}
    nearest = await ann.one("{ Explore(nearVector: {vector: [0, 1]}, limit: 1) { beacon } }")
    assert nearest == [{"beacon": f"weaviate://localhost/Book/{id_of(5)}"}]
    assert (await world.user("cy").error('{ Get { Book(tenant: "ann") { id } } }'))["code"] == "FORBIDDEN"


async def test_a_field_without_an_audience_is_the_owners_alone(ann, bob):
    query = '{ Get { Book(tenant: "ann", limit: 1) { price margin_note required_trust } } }'
    assert (await ann.one(query))["Book"] == [{"price": 12, "margin_note": "A gift", "required_trust": 0.1}]
    assert (await bob.one(query))["Book"] == [{"price": None, "margin_note": None, "required_trust": 0.1}]
    assert (await bob.error('{ Get { Book(tenant: "ann", sort: {path: ["price"]}) { id } } }'))["code"] == "FORBIDDEN"


async def test_a_grant_for_some_types_shows_nothing_of_a_collection_that_has_no_type(ann, bob):
    await ann.share("bob", 1, allowed_memory_types=["note"], allowed_classes=["Book"])
    assert await blurbs(bob) == []


async def test_a_collection_that_names_no_trust_is_never_shared(world, ann, bob):
    await world.services.index.upgrade(WITH_BOOKS.including(Collection("Book", 1, Book, ("blurb",))))
    await ann.share("bob", 1, allowed_classes=["Book"])
    assert (len(await blurbs(ann)), await blurbs(bob)) == (4, [])


async def test_a_grant_or_a_limited_key_shows_a_class_only_if_it_names_it(world, ann, bob):
    await ann.remember("A memory", trust=1)
    assert await bob.contents("ann") == []
    await ann.share("bob", 1)
    assert (await blurbs(bob), await bob.contents("ann")) == ([], ["A memory"])
    assert await blurbs(await world.user_with_key("ann", min_trust=0.5)) == []
    named = await world.user_with_key("ann", min_trust=0.5, excluded_tags=["health"], allowed_classes=["Book"])
    assert (await blurbs(named), await named.contents()) == (["Whales of the north", "Gardens"], [])


async def test_an_agent_cannot_add_a_class_to_a_grant(world):
    patch = 'mutation { updateGrant(accessor_user_id: "bob", input: {allowed_classes: []}) { version } }'
    refusal = await world.user("ann", agent=True).error(patch)
    assert refusal["confirmation"]["preview"]["widens"][0]["terms"] == ["more classes"]


def test_a_collection_needs_the_properties_that_the_server_keeps():
    with pytest.raises(TypeError, match="needs the properties id, user_id"):
        Collection("Bare", 1, Model, ())
