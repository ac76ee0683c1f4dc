"""Seeded rows, grants and queries. Values come from small pools, so that filters and searches often hit."""

import json
import random
import uuid

WORDS = [
    "tea",
    "Tea",
    "bread",
    "garden",
    "piano",
    "rain",
    "the",
    "with",
    "café",
    "Oslo",
    "x-ray",
    "42",
    "绿茶",
    "train",
]
TYPES = ["note", "note", "event", "recipe", "journal", "audit", "ghost"]
TAGS = ["home", "Home", "work", "private", "long read", "x-y"]
UNITS = [0, 0.1, 0.25, 0.3, 0.5, 0.5, 0.7, 0.75, 0.9, 1]
PLACES = [("Oslo", "Norway", 59.91, 10.75), ("Suva", "Fiji", -16.8, 179.99), ("Taveuni", "Fiji", -16.8, -179.99)]
COMPARISONS = ["Equal", "NotEqual", "GreaterThan", "GreaterThanEqual", "LessThan", "LessThanEqual"]
CONTAINS = ["ContainsAny", "ContainsAll", "ContainsNone"]

TEXTS = {"Memory": ["content", "title", "summary"], "Relationship": ["observation"]}
LABELS = {
    "Memory": ["type", "category", "tags", "conversation_id", "city", "user_id"],
    "Relationship": ["type", "tags"],
}
NUMBERS = {"Memory": ["weight", "trust", "confidence"], "Relationship": ["strength", "confidence"]}
INTS = {"Memory": ["version", "turn_number", "access_count"], "Relationship": ["version"]}
DATES = {"Memory": ["created_at", "updated_at", "expires_at"], "Relationship": ["created_at"]}
FIELDS = {
    "Memory": "content title type tags weight trust created_at city access_count turn_number required_trust",
    "Relationship": "observation type tags memory_ids strength created_at",
}

JSON_VALUES = {
    "valueText": ["tea", "Tea", "green tea", "", "42", "2025-02-01"],
    "valueInt": [0, 1, 42, -3],
    "valueNumber": [0.5, 1.0, -2.75],
    "valueBoolean": [True, False],
    "valueDate": ["2025-02-01T00:00:00Z", "2025-02-01T00:30:00+01:00"],
}
JSON_PATHS = [["structured_content", *keys.split()] for keys in ("project", "project", "size", "trip", "trip project")]


class Bare(str):
    """An enum value, which GraphQL writes without quotes."""


def literal(value):
    if isinstance(value, dict):
        return f"{{{arguments(value)}}}"
    if isinstance(value, list):
        return f"[{', '.join(map(literal, value))}]"
    return value if isinstance(value, Bare) else json.dumps(value, ensure_ascii=False)


def arguments(given):
    return ", ".join(f"{name}: {literal(value)}" for name, value in given.items())


def called(name, given):
    return f"{name}({arguments(given)})" if given else name


class Generator(random.Random):
    """`ids` are those that queries mention: add any, stored or not."""

    def __init__(self, seed, dimensions=64):
        super().__init__(seed)
        self.dimensions = dimensions
        self.ids = []

    def maybe(self, chance=0.5):
        return self.random() < chance

    def some(self, pool, least=0, most=2):
        return self.sample(pool, self.randint(least, min(most, len(pool))))

    def new_id(self):
        return str(uuid.UUID(int=self.getrandbits(128), version=4))

    def known_id(self):
        return self.choice(self.ids) if self.ids and self.maybe(0.9) else self.new_id()

    def text(self, most=8):
        return " ".join(self.choices(WORDS, k=self.randint(1, most)))

    def time(self):
        return f"2025-{self.randint(1, 4):02}-{self.randint(1, 28):02}T{self.choice(['00', '09', '23'])}:00:00Z"

    def vector(self):
        return [round(self.gauss(0, 1), 3) for _ in range(self.dimensions)]

    def optional(self, chance, **fields):
        return {name: value for name, value in fields.items() if self.maybe(chance)}

    def json_value(self):
        scalars = [None, *(value for values in JSON_VALUES.values() for value in values)]
        return self.choice(scalars) if self.maybe(0.8) else self.some(scalars, 0, 3)

    def structured_content(self):
        trips = [{"project": self.json_value()} for _ in range(2)]
        trip = self.choice([trips, trips[0], {}, self.json_value()])
        return self.optional(0.7, project=self.json_value(), size=self.json_value(), trip=trip)

    def memory(self, **fixed):
        """A line of an import file."""
        city, country, latitude, longitude = self.choice(PLACES)
        place = {"address": {"city": city, "country": country}, "gps": {"latitude": latitude, "longitude": longitude}}
        talk = {"conversation_id": f"talk-{self.randint(1, 2)}", "turn_number": self.randint(0, 12)}
        always = {"id": self.new_id(), "content": self.text(), "type": self.choice(TYPES), "tags": self.some(TAGS)}
        numbers = {name: self.choice(UNITS) for name in NUMBERS["Memory"]}
        counts = {"version": self.randint(1, 3), "access_count": self.randint(0, 5)}
        often = self.optional(
            0.5, title=self.text(3), summary=self.text(4), category=self.choice(TAGS), location=place, context=talk
        )
        often |= self.optional(0.7, structured_content=self.structured_content())
        seldom = self.optional(
            0.1,
            deleted_at=self.time(),
            expires_at=self.choice([self.time(), "2999-01-01T00:00:00Z"]),
            hint=self.text(2),
        )
        return always | numbers | counts | {"created_at": self.time()} | often | seldom | fixed

    def relationship(self, memory_ids, **fixed):
        return {
            "kind": "relationship",
            "id": self.new_id(),
            "memory_ids": self.some(memory_ids, 2, 3),
            "type": self.choice(["causes", "supports"]),
            "observation": self.text(),
            "tags": self.some(TAGS, 0, 1),
            "strength": self.choice(UNITS),
            "created_at": self.time(),
            **self.optional(0.1, deleted_at=self.time()),
            **fixed,
        }

    def grant_terms(self):
        """The fields of a `GrantInput`, less the accessor."""
        scope = self.optional(
            0.3,
            allowed_memory_types=self.some(sorted(set(TYPES)), 2, 4),
            allowed_tags=self.some(TAGS, 2, 4),
            excluded_tags=self.some(TAGS, 1, 2),
        )
        return {"trust_level": self.choice([0.25, 0.3, 0.5, 0.5, 0.75, 1]), **scope}

    def condition(self, kind):
        def test(path, operators, field, make):
            operator = self.choice(operators)
            value = [make() for _ in range(self.randint(1, 3))] if operator in CONTAINS else make()
            return {"path": path if isinstance(path, list) else [path], "operator": Bare(operator), field: value}

        def label():
            return self.choice([*TYPES, *TAGS, "Oslo", "talk-1", "causes", "ann"])

        def pattern():
            return self.choice(["t*", "*a*", "?ea", "no*", "*o?e", "*", "x-*", "gar*n pi*"])

        def circle():
            _, _, latitude, longitude = self.choice(PLACES)
            centre = {"latitude": latitude, "longitude": longitude}
            return {"geoCoordinates": centre, "distance": {"max": self.choice([500, 5000, 20_000_000])}}

        textual = TEXTS[kind] + LABELS[kind]
        every = COMPARISONS + CONTAINS
        tests = [
            (self.choice(TEXTS[kind]), every, "valueText", lambda: self.text(2)),
            (self.choice(LABELS[kind]), every, "valueText", label),
            (self.choice(textual), ["Like"], "valueText", pattern),
            (self.choice(NUMBERS[kind]), every, "valueNumber", lambda: self.choice(UNITS)),
            (self.choice(INTS[kind]), every, "valueInt", lambda: self.randint(0, 5)),
            (self.choice(DATES[kind]), every, "valueDate", self.time),
            (self.choice(textual + DATES[kind] + INTS[kind]), ["IsNull"], "valueBoolean", self.maybe),
            (f"len({self.choice(textual)})", COMPARISONS, "valueInt", lambda: self.choice([0, 1, 2, 4, 20])),
            (self.choice(["id", "memory_ids"]) if kind == "Relationship" else "id", every, "valueText", self.known_id),
            *[("coordinates", ["WithinGeoRange"], "valueGeoRange", circle)] * (kind == "Memory"),
        ]
        if kind == "Memory":
            field, path = self.choice(list(JSON_VALUES)), self.choice(JSON_PATHS)
            tests += [(path, every, field, lambda: self.choice(JSON_VALUES[field]))] * 3
            tests += [
                self.choice([(path, ["Like"], "valueText", pattern), (path, ["IsNull"], "valueBoolean", self.maybe)])
            ]
        return test(*self.choice(tests))

    def where(self, kind, depth=2):
        if not depth or self.maybe(0.55):
            return self.condition(kind)
        operator = self.choice(["And", "Or", "Or", "Not"])
        count = 1 if operator == "Not" else self.randint(1, 3)
        return {"operator": Bare(operator), "operands": [self.where(kind, depth - 1) for _ in range(count)]}

    def near(self):
        bound = self.choice([{}, {}, {"distance": 0.85}, {"certainty": 0.6}])
        move = {
            "force": self.choice(UNITS),
            **self.choice([{"concepts": [self.text(2)]}, {"objects": [{"id": self.known_id()}]}]),
        }
        return self.choice([
            {"nearVector": {"vector": self.vector(), **bound}},
            {"nearObject": {"id": self.known_id(), **bound}},
            {"nearText": {"concepts": [self.text(3)], **self.optional(0.2, moveTo=move, moveAwayFrom=move), **bound}},
        ])  # fmt: skip

    def keywords(self, kind, operator_name):
        operator = {
            "operator": Bare(self.choice(["And", "Or", "AndCross"])),
            **self.optional(0.4, minimumOrTokensMatch=2),
        }
        properties = [name + self.choice(["", "^2"]) for name in self.some(TEXTS[kind], 1, 2)]
        return {"query": self.text(3), **self.optional(0.3, properties=properties, **{operator_name: operator})}

    def hybrid(self, kind):
        fusion = Bare(self.choice(["rankedFusion", "relativeScoreFusion"]))
        options = self.optional(
            0.3, alpha=self.choice(UNITS), fusionType=fusion, vector=self.vector(), maxVectorDistance=0.9
        )
        return {"hybrid": self.keywords(kind, "bm25SearchOperator") | options}

    def sortable(self, kind):
        return self.path_among(kind, [*TEXTS[kind], *LABELS[kind], *NUMBERS[kind], *INTS[kind], *DATES[kind]])

    def path_among(self, kind, names):
        return self.choice(JSON_PATHS) if kind == "Memory" and self.maybe(0.25) else [self.choice(names)]

    def sort(self, kind):
        paths = [self.sortable(kind) if self.maybe(0.9) else ["_id"] for _ in range(self.randint(1, 2))]
        return [{"path": path, "order": Bare(self.choice(["asc", "desc"]))} for path in paths]

    def kind(self):
        return "Memory" if self.maybe(0.75) else "Relationship"

    def get(self, **common):
        kind = self.kind()
        given = self.optional(0.6, where=self.where(kind), limit=self.randint(1, 12)) | self.optional(0.2, offset=2)
        extra = "id"
        match self.choice(["list", "sort", "after", "near", "near", "bm25", "bm25", "hybrid", "hybrid"]):
            case "sort":
                given["sort"] = self.sort(kind)
            case "after":
                given = {"after": self.choice(["", self.known_id()]), "limit": self.randint(1, 8)}
            case "near":
                given |= self.near() | self.optional(0.2, sort=self.sort(kind), autocut=1)
                extra = "id distance certainty"
            case "bm25":
                given |= {"bm25": self.keywords(kind, "searchOperator")} | self.optional(0.2, autocut=1)
                extra = "id score"
            case "hybrid":
                given |= self.hybrid(kind) | self.optional(0.2, autocut=2)
                extra = "id score"
        if extra != "id" and self.maybe(0.15):
            given["groupBy"] = {"path": self.path_among(kind, LABELS[kind]), "groups": 3, "objectsPerGroup": 2}
            extra = "group { id count groupedBy { value } hits { type _additional { id } } }"
        hop = (
            "relationships { id memories { id } }"
            if kind == "Memory"
            else "orphaned memories { id relationships { id } }"
        )
        fields = [*self.some(FIELDS[kind].split(), 1, 5), *[hop] * self.maybe(0.15), f"_additional {{ {extra} }}"]
        return f"Get {{ {called(kind, given | common)} {{ {' '.join(fields)} }} }}"

    def aggregate(self, **common):
        kind = self.kind()
        given = self.optional(0.5, where=self.where(kind), groupBy=self.sortable(kind)) | self.optional(0.2, limit=3)
        if self.maybe(0.35):
            given |= self.choice([self.near(), self.hybrid(kind)]) | {"objectLimit": self.randint(1, 15)}
        top = f"topOccurrences(limit: {self.randint(1, 4)}) {{ value occurs }}"
        statistics = [
            f"{self.choice(TEXTS[kind] + LABELS[kind])} {{ count {top} }}",
            f"{self.choice(NUMBERS[kind] + INTS[kind])} {{ count sum mean median mode minimum maximum }}",
            f"{self.choice(DATES[kind])} {{ count minimum maximum median mode }}",
        ]
        fields = " ".join(["meta { count } groupedBy { value }", *self.some(statistics)])
        return f"Aggregate {{ {called(kind, given | common)} {{ {fields} }} }}"

    def explore(self):
        return f"{called('Explore', self.near() | self.optional(0.5, limit=4, offset=1))} {{ beacon distance }}"

    def query(self, **common):
        """A `Get` or an `Aggregate`, with `common` (such as `tenant`) among its arguments. Some are refused."""
        return f"{{ {self.get(**common) if self.maybe(0.7) else self.aggregate(**common)} }}"
