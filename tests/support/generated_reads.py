"""Generated rows and reads for a `MemoryIndex`, with values that are chosen to be awkward."""

import random
from datetime import timedelta

import numpy as np

from remember.model.built_in import MEMORY, RELATIONSHIP
from remember.model.collection import TEXT_TYPES, Audience, DataType
from remember.model.filters import CONTAINS, RANGES, And, Condition, GeoRange, Not, Operator, Or, is_null
from remember.model.json_paths import JsonPath
from remember.model.query import DeletedFilter, Fusion, Hybrid, Keyword, Match, Near, Sort
from remember.model.terms import text_terms
from remember.model.times import format_time
from remember.model.tokens import value_tokens
from remember.policy.fields import may_read
from support.indexes import NOW, grantees_scope, id_of, memory, owners_scope, relationship

WORDS = ["tea", "Tea", "green", "café", "CAFÉ", "teapot", "the", "a_b", "42", "İz", "ΟΔΟΣ", "绿茶", "<ß\\y>", "😀"]
LABELS = ["a", "A", "a b", "a-b", "b", "é", "É", '"q"', "<", "a\nb", "a*", "[a]", "the", "😀", "\uffff", "l" * 99]
LABELS += [f"{LABELS[-1]}b", f"{LABELS[-1]}a"]
PATTERNS = ["*", "?", "te*", "*a*", "a?b", "a*b", "caf? gr*", "[a]", "??", "*茶", "l*b", "."]
MOMENTS = [NOW + timedelta(days=days, microseconds=days % 3) for days in (-30_000, -9, -1, 0, 1, 400, 70_000)]
UNITS = [0.0, 0.1, 0.3, 0.5, 0.7, 1.0]
ROWS = 150
KEYS = ["a", "", "a.b", "*", "é"]
NUMBERS = [0, -0.0, 1, 1.0, 1.5, -1, 16, 17, 1e-300, 2**53, 2**53 + 1, -(2**63), 1e300]
TEXTS = ["", " a ", "a;", "\0", "2026-01-01", "2026-01-01T01:00:00+01:00", *LABELS]


class Chance(random.Random):
    def maybe(self, value, share=0.6):
        return value if self.random() < share else None

    def text(self, least=1):
        return " ".join(self.choices(WORDS, k=self.randint(least, 6)))

    def vector(self):
        return np.array([self.randint(1, 3), self.randint(-2, 2), self.randint(-2, 2)], np.float32)

    def point(self):
        return self.choice([-89.9, 0, 48.1, 48.2, 70]), self.choice([-180, -179.9, 0, 2.1, 179.9])

    def json(self, depth=0):
        if depth == 0 or (depth < 3 and self.random() < 0.25):
            return {key: self.json(depth + 1) for key in self.sample(KEYS, self.randint(0, 5))}
        if depth < 3 and self.random() < 0.25:
            return [self.json(depth + 1) for _ in range(self.randint(0, 3))]
        return self.choice(self.choice([NUMBERS, TEXTS, [True, False, None]]))

    def path(self, property):
        if property.type is not DataType.JSON:
            return property.name
        return JsonPath(property.name, tuple(self.choices(KEYS, k=self.choice([1, 1, 1, 2]))))

    def shared_fields(self):
        return {
            "type": self.choice([*LABELS[:5], "audit"]),
            "tags": self.choices(LABELS, k=self.randint(0, 3)),
            "confidence": self.choice(UNITS),
            "version": self.randint(1, 3),
            "created_at": format_time(self.choice(MOMENTS)),
            "updated_at": format_time(NOW - timedelta(seconds=self.randrange(10**6))),
            "deleted_at": self.maybe(format_time(self.choice(MOMENTS)), 0.1),
            "vector": self.maybe(self.vector(), 0.9),
        }

    def memory(self):
        gps = dict(zip(("latitude", "longitude"), self.point(), strict=True))
        return memory(
            self.randrange(ROWS),
            self.text(),
            title=self.maybe(self.text(0)),
            summary=self.maybe(self.text(0), 0.3),
            category=self.maybe(self.choice(LABELS)),
            trust=self.choice(UNITS),
            weight=self.choice(UNITS),
            expires_at=self.maybe(format_time(self.choice(MOMENTS)), 0.2),
            location=self.maybe({"gps": self.maybe(gps), "address": {"city": self.choice(["", *LABELS])}}),
            structured_content=self.maybe(self.json(), 0.8),
            context=self.maybe({"turn_number": self.randrange(4)}),
            **self.shared_fields(),
        )

    def relationship(self):
        members = self.sample(range(ROWS), self.randint(2, 3))
        return relationship(self.randrange(ROWS), members, observation=self.text(), **self.shared_fields())

    def value(self, property):
        if property.name in ("id", "memory_ids"):
            return id_of(self.randrange(ROWS))
        if property.type is DataType.TEXT:
            return " ".join([self.choice(WORDS[:5]), self.choice(WORDS)][: self.randint(1, 2)])
        pools = {DataType.DATE: MOMENTS, DataType.INT: range(-1, 4), DataType.NUMBER: UNITS}
        pools[DataType.BOOLEAN] = [True, False]
        return self.choice(pools.get(property.type, ["", " a ", *LABELS]))

    def filter(self, properties, depth=0):
        if depth < 3 and self.random() < 0.4:
            operands = tuple(self.filter(properties, depth + 1) for _ in range(self.randint(0, 3)))
            return self.choice([And(operands), Or(operands), Not(Or(operands)), Not(And(operands))])
        property, comparisons = self.choice(properties), [Operator.EQUAL, Operator.NOT_EQUAL, *sorted(RANGES)]
        name, draw = self.path(property), self.random()
        if draw < 0.1:
            return is_null(name, self.random() < 0.5)
        if property.type is DataType.GEO:
            return Condition(name, Operator.WITHIN_GEO_RANGE, GeoRange(*self.point(), 10 ** self.uniform(3, 7.5)))
        if property.type in TEXT_TYPES and draw < 0.25:
            return Condition(name, self.choice(comparisons), self.randint(0, 4), on_length=True)
        if draw < (0.45 if property.type in TEXT_TYPES else 0.2 if property.type is DataType.JSON else 0):
            return Condition(name, Operator.LIKE, self.choice(PATTERNS))
        values = tuple(self.value(property) for _ in range(self.randint(1, 3)))
        if property.type is DataType.JSON:
            values = tuple(self.choices(self.choice([NUMBERS, TEXTS, MOMENTS, [True, False]]), k=len(values)))
        if draw < 0.55:
            return Condition(name, self.choice(sorted(CONTAINS)), values)
        return Condition(name, self.choice(comparisons), values[0])

    def scope(self):
        collection = self.choice([MEMORY] * 3 + [RELATIONSHIP])
        make, terms = self.choice(
            [
                (owners_scope, {"deleted": self.choice(list(DeletedFilter))}),
                (grantees_scope, {"trust_level": 1.0, "blocked_memory_ids": [id_of(1), id_of(2)]}),
                (grantees_scope, {"trust_level": 0.7, "excluded_tags": self.sample(LABELS, 2)}),
            ]
        )
        view = make(None, collection, **terms).view
        known = (each for each in collection.properties.values() if each.audience is not Audience.NOBODY)
        properties = [each for each in known if may_read(view, collection, each.name)]
        properties += [each for each in properties if each.type is DataType.JSON] * 9
        return make(self.maybe(self.filter(properties), 0.8), collection, **terms), properties

    def keyword(self, scope):
        # An owner's scores on the other properties are Weaviate's own.
        if scope.view.is_owner or self.random() < 0.3:
            return Keyword({term: self.choice([0.5, 1]) for term in text_terms(self.text())}, {"terms": 1.0})
        names = self.sample(scope.collection.searchable, self.randint(1, len(scope.collection.searchable)))
        terms = {term: self.randint(1, 2) for term in value_tokens(MEMORY.properties["content"], self.text())[:3]}
        boosts = {name: self.choice([1.0, 2.5]) for name in names}
        return Keyword(terms, boosts, self.choice(list(Match)), self.randint(1, 2))

    def read(self):
        """The name of a method of `MemoryIndex`, and its arguments."""
        scope, properties = self.scope()
        limit, vector = self.choice([1, 3, 10, 500]), self.vector()
        names = [self.path(each) for each in properties]
        countable = [self.path(each) for each in properties if each.type is not DataType.GEO]
        summarised = [each for each in countable if isinstance(each, str)]
        sort = [Sort(name, self.random() < 0.5) for name in self.sample(names, self.randint(0, 2))]
        statistics = dict.fromkeys(self.sample(summarised, self.choice([0, 0, 2])), 3)
        hybrid = Hybrid(self.keyword(scope), Near(vector), self.choice(UNITS), self.choice(list(Fusion)))
        method, arguments = self.choice(
            [
                ("select", {"sort": sort, "offset": self.choice([0, 0, 4])}),
                ("select", {"sort": sort[:1], "vectors": True}),
                ("nearest", {"vector": vector, "max_distance": self.maybe(self.choice(UNITS))}),
                ("keyword", {"keyword": self.keyword(scope)}),
                ("hybrid", {"search": hybrid, "vector": vector}),
                ("aggregate", {"statistics": statistics, "group_by": self.maybe(self.choice(countable))}),
            ]
        )
        return method, {"scope": scope, "limit": limit, **arguments}


def plain(method, answer):
    if method == "aggregate":
        return answer
    return [(hit.id, hit.score, hit.distance, hit.vector is not None and list(hit.vector), hit.row()) for hit in answer]
