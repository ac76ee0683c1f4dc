"""Generated classes, objects and queries, with every data type, tokenization and distance."""

import random
import uuid
from contextlib import asynccontextmanager

import httpx
import orjson

from support.rest_steps import beacon, prop

WORDS = ["Tea", "tea", "the", "green-tea", "lemon", "Lemon,", "cake", "of", "a_b", "Öl", "teapot", "x", "42", "rain"]
MOMENTS = [f"2024-0{month}-01T10:00:00Z" for month in range(1, 7)]
KEYS = [str(uuid.UUID(int=number * 7919)) for number in range(1, 5)]
TEXTS = {"word": "body", "lowercase": "low", "whitespace": "spaced", "field": "whole", "trigram": "tri"}
LISTS = {"words": "text", "labels": "text", "ints": "int", "nums": "number", "flags": "boolean", "dates": "date"}
LISTS |= {"keys": "uuid"}
SINGLES = dict.fromkeys(TEXTS.values(), "text") | {
    "n": "int",
    "x": "number",
    "ok": "boolean",
    "at": "date",
    "key": "uuid",
}
KINDS = SINGLES | LISTS
VALUE_FIELDS = {"text": "valueText", "uuid": "valueText", "int": "valueInt", "number": "valueNumber"}
VALUE_FIELDS |= {"boolean": "valueBoolean", "date": "valueDate"}
COMPARISONS = ["Equal", "NotEqual", "GreaterThan", "GreaterThanEqual", "LessThan", "LessThanEqual"]
CONTAINS = ["ContainsAny", "ContainsAll", "ContainsNone"]
NUMBERS = "count type sum mean median mode minimum maximum"
STATISTICS = {"int": NUMBERS, "number": NUMBERS, "date": "count minimum maximum median mode"}
STATISTICS |= {"boolean": "count type totalTrue totalFalse percentageTrue percentageFalse"}
STATISTICS |= {"text": "count type topOccurrences(limit: 200) { value occurs }"}
INDEXES = {"indexNullState": True, "indexPropertyLength": True}
TUNED = {"bm25": {"k1": 2, "b": 0.3}, "stopwords": {"preset": "en", "additions": ["cake"], "removals": ["of"]}}


def declared(name, distance, *properties, **inverted):
    indexes = {"vectorIndexConfig": {"distance": distance}, "invertedIndexConfig": INDEXES | inverted}
    return {"class": name, "vectorizer": "none", "vectorIndexType": "flat", "properties": list(properties)} | indexes


CLASSES = [
    declared("Shop", "l2-squared", prop("body", "text"), prop("n", "int"), prop("near", "Shop")),
    declared("Maker", "dot", prop("body", "text"), prop("n", "int")),
    declared(
        "Item",
        "cosine",
        *(prop(name, "text", tokenization=tokenization) for tokenization, name in TEXTS.items()),
        *(prop(name, kind) for name, kind in SINGLES.items() if kind != "text"),
        *(
            prop(name, f"{kind}[]", **({"tokenization": "field"} if name == "labels" else {}))
            for name, kind in LISTS.items()
        ),
        *(prop(name, "geoCoordinates") for name in ("home", "away")),
        prop("picture", "blob"),
        prop("parts", "object[]", nestedProperties=[prop("name", "text"), prop("sizes", "int[]")]),
        prop("from", "Shop", "Maker"),
        **TUNED,
    ),
]
FROM = "from { __typename ... on Shop { n near { ... on Shop { n } } } ... on Maker { body _additional { id } } }"
BY_ID = '{path: ["_id"], order: asc}'


def literal(value):
    return orjson.dumps(value).decode()


class Objects(random.Random):
    def new_id(self):
        return str(uuid.UUID(int=self.getrandbits(128), version=4))

    def value(self, kind, words=4):
        if kind == "text":
            return " ".join(self.choices(WORDS, k=self.randint(1, words)))
        pools = {"int": [-2, 0, 1, 3, 5, 1_234_567], "number": [-1.5, 0, 0.25, 2, 7.5], "boolean": [True, False]}
        return self.choice((pools | {"date": MOMENTS, "uuid": KEYS})[kind])

    def vector(self):
        return [round(self.uniform(-2, 2), 3) for _ in range(4)]

    def place(self):
        return {"latitude": self.randint(480, 520) / 10, "longitude": self.randint(40, 80) / 10}

    def object(self, name, targets=()):
        given = {"body": self.value("text"), "n": self.value("int")}
        links = [
            beacon(each["class"], each["id"]) for each in self.sample(targets, min(len(targets), self.randint(1, 3)))
        ]
        if name == "Item":
            given = {key: self.value(kind) for key, kind in SINGLES.items()}
            given |= {key: [self.value(kind, 2) for _ in range(self.randint(0, 3))] for key, kind in LISTS.items()}
            given |= {"home": self.place(), "away": self.place(), "picture": "aGk=", "from": links}
            given |= {"parts": [{"name": self.value("text"), "sizes": [1, 2]}, {}]}
        elif name == "Shop" and links:
            given["near"] = links
        properties = {key: value for key, value in given.items() if self.random() < 0.8}
        return {"class": name, "id": self.new_id(), "properties": properties, "vector": self.vector()}

    def objects(self, items=40):
        """Each comes after those that it refers to."""
        made = [self.object("Shop") for _ in range(4)]
        made += [self.object("Shop", made[:4]) for _ in range(6)] + [self.object("Maker") for _ in range(8)]
        return made + [self.object("Item", made) for _ in range(items)]

    def condition(self, path, kind, operators):
        operator = self.choice(operators)
        value = [self.value(kind, 2) for _ in range(2)] if operator in CONTAINS else self.value(kind, 2)
        if operator == "Like":
            value = self.choice(["tea*", "*ea", "?ea", "Lem*", "*a*", "te?pot", "tea l*"])
        return f"{{path: {literal(path)}, operator: {operator}, {VALUE_FIELDS[kind]}: {literal(value)}}}"

    def where(self, depth=0):
        draw, name = self.random(), self.choice(list(KINDS))
        if draw < 0.15 and depth < 2:
            operator = self.choice(["And", "Or", "Not"])
            operands = [self.where(depth + 1) for _ in range(1 if operator == "Not" else 2)]
            return f"{{operator: {operator}, operands: [{', '.join(operands)}]}}"
        if draw < 0.22:
            name = self.choice([name, name, "from"])
            return f'{{path: ["{name}"], operator: IsNull, valueBoolean: {literal(self.random() < 0.5)}}}'
        if draw < 0.32:
            path = self.choice(["from", f"len({self.choice([*LISTS, *TEXTS.values()])})"])
            return f'{{path: ["{path}"], operator: {self.choice(COMPARISONS)}, valueInt: {self.randint(0, 3)}}}'
        if draw < 0.45:
            through = self.choice([["from", "Shop"], ["from", "Maker"], ["from", "Shop", "near", "Shop"]])
            last = self.choice(["body", "n"])
            return self.condition([*through, last], KINDS[last], COMPARISONS + CONTAINS)
        if draw < 0.49:
            circle = "{geoCoordinates: {latitude: 50, longitude: 6}, distance: {max: 130000}}"
            return f'{{path: ["{self.choice(["home", "away"])}"], operator: WithinGeoRange, valueGeoRange: {circle}}}'
        return self.condition([name], KINDS[name], COMPARISONS + CONTAINS + ["Like"] * 2 * (KINDS[name] == "text"))

    def keywords(self):
        names = self.sample([*TEXTS.values(), "words", "labels"], self.randint(0, 3))
        boosted = [name + self.choice(["", "", "^2"]) for name in names]
        return f"query: {literal(self.value('text', 2))}" + (f", properties: {literal(boosted)}" if names else "")

    def query(self, tenant=""):
        """`tenant` is an argument, with its comma."""
        draw, names = self.random(), [name for name, kind in KINDS.items() if kind != "uuid"]
        if draw < 0.4:
            return f"{{ Get {{ Item({tenant}where: {self.where()}, sort: {BY_ID}) {{ _additional {{ id }} }} }} }}"
        if draw < 0.48:
            keys = f'{{path: ["{self.choice(names)}"], order: {self.choice(["asc", "desc"])}}}, {BY_ID}'
            return f"{{ Get {{ Item({tenant}sort: [{keys}], limit: 12) {{ _additional {{ id }} }} }} }}"
        if draw < 0.52:
            fields = f"{' '.join(KINDS)} home {{ latitude longitude }} picture parts {{ name sizes }} {FROM}"
            return f"{{ Get {{ Item({tenant}limit: 2, offset: {self.randint(0, 20)}) {{ {fields} }} }} }}"
        if draw < 0.68:
            operator = self.choice(["", "", ", searchOperator: {operator: And}"])
            return (
                f"{{ Get {{ Item({tenant}bm25: {{{self.keywords()}{operator}}}) {{ _additional {{ id score }} }} }} }}"
            )
        name = self.choice(["Shop", "Maker", "Item"])
        if draw < 0.76:
            bound = self.choice(["", "", ", distance: 0.5", ", distance: 6", ", distance: -1", ", certainty: 0.7"])
            search = f"nearVector: {{vector: {self.vector()}{bound}}}, limit: 5"
            return f"{{ Get {{ {name}({tenant}{search}) {{ _additional {{ id distance }} }} }} }}"
        if draw < 0.8:
            search = (
                f'hybrid: {{query: "lemon rain", properties: ["body"], vector: {self.vector()}, alpha: 0.6}}, limit: 5'
            )
            return f"{{ Get {{ {name}({tenant}{search}) {{ _additional {{ id score }} }} }} }}"
        name = self.choice(names)
        filtered = f"where: {self.condition(['n'], 'int', ['NotEqual', 'GreaterThan'])}, " * (self.random() < 0.5)
        if draw < 0.9:
            # Weaviate miscounts, or fails, when it aggregates a reference under a filter.
            fields = f"{name} {{ {STATISTICS[KINDS[name]]} }}" + " from { type pointingTo }" * (not filtered)
            return f"{{ Aggregate {{ Item({tenant}{filtered}limit: 200) {{ {fields} }} }} }}"
        by = f'groupBy: ["{self.choice([name] if filtered else [name, "from"])}"]'
        fields = "groupedBy { path value } meta { count } n { sum }"
        return f"{{ Aggregate {{ Item({tenant}{filtered}{by}) {{ {fields} }} }} }}"


@asynccontextmanager
async def rest(url, key=None):
    headers = {"Authorization": f"Bearer {key}"} if key else {}
    async with httpx.AsyncClient(base_url=f"{url}/v1", headers=headers, trust_env=False, timeout=60) as client:
        yield client


async def sent(client, method, path, body=None, status=200):
    reply = await client.request(method, path, json=body)
    assert reply.status_code == status, reply.text
    return reply.json() if reply.content else None


async def store(client, objects, **more):
    """A batch may not refer to its own objects, so those without references go first."""
    plain = [each for each in objects if not each.get("properties", {}).keys() & {"near", "from"}]
    linked = [[each for each in objects if name in each.get("properties", {})] for name in ("near", "from")]
    for batch in filter(None, [plain, *linked]):
        results = await sent(client, "POST", "/batch/objects", {"objects": [each | more for each in batch]})
        assert [each["result"] for each in results if each["result"]["status"] != "SUCCESS"] == []
