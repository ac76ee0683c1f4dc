"""A question that is still being typed: its last word stands for the words that begin so."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from ...model.filters import Condition, Operator, Or
from ...model.query import Keyword
from ...model.terms import query_terms, text_terms
from ...model.tokens import words
from ...policy.scope import Scope
from ..core.context import RequestContext
from .question import Question

TEXTS = ("title", "content")
ROWS_READ = 50
MAX_COMPLETIONS = 20


async def completions(ctx: RequestContext, scopes: Sequence[Scope], text: str) -> list[str]:
    """Of the last word, commonest first. There are none if a memory has that word as it stands."""
    index = ctx.services.index
    if not text[-1:].isalnum() or not (start := "".join(words(text)[-1:])):
        return []
    whole = Keyword(dict.fromkeys(query_terms(start), 1.0), {"terms": 1.0})
    if any([await index.keyword(scope, whole, limit=1) for scope in scopes]):
        return []
    beginning_so = Or(tuple(Condition(path, Operator.LIKE, f"{start}*") for path in TEXTS))
    rows = [hit.row() for scope in scopes for hit in await index.select(scope.narrowed(beginning_so), limit=ROWS_READ)]
    counts = Counter(
        word for row in rows for path in TEXTS for word in words(row.get(path, "")) if word.startswith(start)
    )
    return [word for word, _ in counts.most_common(MAX_COMPLETIONS)]


def completed(text: str, endings: list[str]) -> str:
    return re.sub(r"(?<![^\W_])[^\W_]+$", endings[0], text) if endings else text


def with_any_of(question: Question, endings: list[str]) -> Question:
    """The question has the first of the endings. Each of the others counts as that word too."""
    last, others = text_terms(" ".join(endings[:1])), frozenset(text_terms(" ".join(endings)))
    forms = {word: question.words.get(word, frozenset()) | others for word in last}
    return replace(question, words={**question.words, **forms})
