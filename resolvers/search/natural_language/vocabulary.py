"""The types, tags and places that a question may name: those of the memories that the caller can see, and no others."""

from collections.abc import Sequence

from ....model.collection import STOPWORDS
from ....model.filters import Condition, Filter, Operator, Or, any_value
from ....model.terms import FUNCTION_WORDS, folded, text_terms
from ....model.tokens import words
from ....policy.fields import may_read
from ....policy.scope import Scope
from ....stores.index import MemoryIndex
from .sentence import WORD, Sentence

MAX_VALUES = 5000
MAX_NAME_LENGTH = 4
IRREGULAR = {"people": "person", "persons": "person"}


def _key(text: str) -> str:
    return "".join(words(folded(text))) or text


def singulars(word: str) -> list[str]:
    """What the word would be the plural of, if it is one."""
    if word in IRREGULAR:
        return [IRREGULAR[word]]
    endings = (("s", ""), ("es", ""), ("ies", "y"))
    is_plural = len(word) > 3 and not word.endswith("ss")
    return [word.removesuffix(old) + new for old, new in endings if is_plural and word.endswith(old)]


class Vocabulary:
    def __init__(self, index: MemoryIndex, scopes: Sequence[Scope]) -> None:
        self._index, self._scopes = index, scopes
        self._known: dict[str, dict[str, list[str]]] = {}

    async def _values(self, path: str) -> dict[str, list[str]]:
        if path not in self._known:
            known = self._known[path] = {}
            values: set[str] = set()
            for scope in self._scopes:
                if may_read(scope.view, scope.collection, path):
                    groups = await self._index.aggregate(scope, statistics={}, group_by=path, limit=MAX_VALUES)
                    values.update(group.value for group in groups if group.value)
            for value in sorted(values):
                known.setdefault(_key(value), []).append(value)
        return self._known[path]

    async def spellings(self, path: str, name: str, inflect: bool = True) -> list[str]:
        """The stored values that a name stands for, whatever their case, accents and punctuation."""
        known, key = await self._values(path), _key(name)
        forms = [key, *singulars(key), f"{key}s"] if inflect else [key]
        return [value for form in dict.fromkeys(forms) for value in known.get(form, ())]

    async def named(self, sentence: Sentence, *paths: str) -> Filter | None:
        """Takes the longest name that comes next and that a memory has in one of those properties."""
        start, inflect = sentence.position, "city" not in paths and "country" not in paths
        for more in reversed(range(MAX_NAME_LENGTH)):
            if name := sentence.take(rf"(?:{WORD})(?:\.? (?:{WORD})){{{more}}}"):
                found = {path: await self.spellings(path, sentence.as_typed(name), inflect) for path in paths}
                if filters := [any_value(path, values) for path, values in found.items() if values]:
                    return any_of(filters)
                sentence.position = start
        return None


def any_of(filters: list[Filter]) -> Filter:
    return filters[0] if len(filters) == 1 else Or(tuple(filters))


def mentioning(topic: str) -> list[Filter]:
    """For each word of a topic, a filter for the memories that have it, in the singular or the plural."""
    filters: list[Filter] = []
    for word in dict.fromkeys(words(topic)):
        if len(text_terms(word)) > 1:  # A script without spaces.
            filters.append(Or(tuple(Condition(path, Operator.LIKE, f"*{word}*") for path in ("title", "content"))))
        elif forms := [each for each in (word, *(singulars(word) or [f"{word}s"])) if _is_searchable(word, each)]:
            filters.append(Or(tuple(any_value(path, forms) for path in ("title", "content", "tags"))))
    return filters


def _is_searchable(word: str, form: str) -> bool:
    return all(each not in FUNCTION_WORDS and each not in STOPWORDS and each != "s" for each in (word, form))
