"""From Weaviate's search arguments to the query tree, refusing what Weaviate refuses."""

import math
import re
from collections import Counter

from ...model.base import Json, parse_id
from ...model.collection import Collection
from ...model.errors import BadInput, quoted
from ...model.query import Anchor, Concepts, Fusion, Hybrid, Keyword, Match, Move, Near, Search
from ...model.rows import to_vector
from ...model.tokens import value_tokens
from .declared import require_cosine
from .paths import items

NEAR = ("nearVector", "nearObject", "nearText")
BEACON = re.compile(r"weaviate://[^/]*/(?:([A-Z]\w*)/)?([^/]+)")
MAX_CONCEPTS = 32
MAX_QUERY_LENGTH = 32_768
DEFAULT_ALPHA = 0.75
MAX_BOOST = 1e6


def parse_search(collection: Collection, arguments: Json) -> Search | None:
    near = parse_near(arguments)
    if near and any((arguments.get(name) or {}).get("certainty") for name in NEAR):
        require_cosine(collection)
    if "bm25" in arguments:
        if near:
            raise BadInput("Give `bm25` or a near… search, not both. `hybrid` joins the two.")
        if not arguments["bm25"].get("query"):
            raise BadInput("`bm25` needs a `query`.")
        return _keyword(collection, arguments["bm25"], arguments["bm25"].get("searchOperator"))
    hybrid = _hybrid(collection, arguments["hybrid"]) if "hybrid" in arguments else None
    return near or hybrid


def parse_near(arguments: Json) -> Near | None:
    given = [name for name in NEAR if arguments.get(name) is not None]
    if not given:
        return None
    if len(given) > 1:
        raise BadInput(f"Give only one of {' and '.join(given)}.")
    near = arguments[given[0]]
    distance, certainty = near.get("distance"), near.get("certainty")
    if distance is not None and certainty is not None:
        raise BadInput("Give `distance` or `certainty`, not both.")
    # Weaviate reads a certainty of 0 as none.
    bound = (1 - certainty) * 2 if certainty else distance
    if given[0] == "nearVector":
        return Near(to_vector(near["vector"]), bound)
    if given[0] == "nearObject":
        return Near(_anchor(near), bound)
    if not (texts := _texts(near["concepts"])):
        raise BadInput("`concepts` needs at least one text.")
    return Near(Concepts(texts, _move(near.get("moveTo")), _move(near.get("moveAwayFrom"))), bound)


def _texts(concepts: list[str | None] | None) -> tuple[str, ...]:
    texts = items(concepts, "concepts")
    if len(texts) > MAX_CONCEPTS or sum(map(len, texts)) > MAX_QUERY_LENGTH:
        raise BadInput(f"A search may have {MAX_CONCEPTS} texts, of {MAX_QUERY_LENGTH:,} characters in all.")
    return tuple(texts)


def _anchor(given: Json) -> Anchor:
    if given.get("id"):
        return Anchor(parse_id(given["id"]))
    if not (beacon := BEACON.fullmatch(given.get("beacon") or "")):
        raise BadInput("Give an `id`, or a `beacon` such as weaviate://localhost/Memory/ID.")
    return Anchor(parse_id(beacon[2]), beacon[1])


def _move(given: Json | None) -> Move | None:
    if given is None:
        return None
    objects = items(given.get("objects"), "objects")
    if len(objects) > MAX_CONCEPTS:
        raise BadInput(f"A move may have {MAX_CONCEPTS} objects.")
    move = Move(given["force"], _texts(given.get("concepts")), tuple(map(_anchor, objects)))
    if not (move.concepts or move.anchors) or not 0 <= move.force <= 1:
        raise BadInput("A move needs `concepts` or `objects`, and a `force` from 0 to 1.")
    return move if move.force else None


def _boosts(collection: Collection, properties: list[str]) -> dict[str, float]:
    if not properties:
        return dict.fromkeys(collection.searchable, 1.0)
    boosts, searchable = {}, {collection.label(name): name for name in collection.searchable}
    for each in properties:
        label, has_boost, boost = each.partition("^")
        if not (name := searchable.get(label)):
            raise BadInput(f"Keywords cannot search {quoted(label)}. They search {', '.join(searchable) or 'nothing'}.")
        try:
            boosts[name] = float(boost) if has_boost else 1.0
        except ValueError:
            boosts[name] = math.nan
        if not 0 <= boosts[name] <= MAX_BOOST:
            raise BadInput(f"The boost in {quoted(each)} must be a number from 0 to a million, as in title^2.")
    return boosts


def _keyword(collection: Collection, given: Json, operator: Json | None) -> Keyword:
    [text] = _texts([given.get("query") or ""])
    operator = operator or {}
    boosts = _boosts(collection, items(given.get("properties"), "properties"))
    match = Match(operator.get("operator") or Match.OR)
    alike = {collection.properties[name].tokenization: collection.properties[name] for name in boosts}
    terms = {tokenization: Counter(value_tokens(each, text)) for tokenization, each in alike.items()}
    if match is Match.AND_CROSS and len(alike) > 1:
        raise BadInput("AndCross needs `properties` that have the same tokenization.")
    minimum = max(operator.get("minimumOrTokensMatch") or 1, 1)
    if len(terms) == 1:
        return Keyword(terms.popitem()[1], boosts, match, minimum)
    # All are in one order, since that decides how a score is rounded.
    union = {term: count for each in terms.values() for term, count in each.items()}
    terms = {key: {term: each[term] for term in union if term in each} for key, each in terms.items()}
    by_property = {name: terms[collection.properties[name].tokenization] for name in boosts}
    return Keyword(union, boosts, match, minimum, by_property)


def _hybrid(collection: Collection, given: Json) -> Hybrid:
    alpha = DEFAULT_ALPHA if given.get("alpha") is None else given["alpha"]
    if not 0 <= alpha <= 1:
        raise BadInput("`alpha` must be from 0 (keywords alone) to 1 (meaning alone).")
    near = parse_near(next(iter(items(given.get("searches"), "searches")), {}))
    if given.get("vector"):
        if near:
            raise BadInput("Give a hybrid search `vector` or `searches`, not both.")
        near = Near(to_vector(given["vector"]))
    if not near and not given.get("query"):
        raise BadInput("`hybrid` needs a `query` or a `vector`.")
    return Hybrid(
        keyword=_keyword(collection, given, given.get("bm25SearchOperator")),
        near=(near or Near(Concepts((given["query"],)))) if alpha else None,
        alpha=alpha if given.get("query") or not alpha else 1.0,
        fusion=Fusion(given.get("fusionType") or Fusion.RELATIVE_SCORE),
        max_vector_distance=given.get("maxVectorDistance"),
    )
