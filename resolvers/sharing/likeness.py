"""How far one statement gives another away. The weights were chosen on benchmarks/data/disclosure-tuning*.jsonl."""

from collections.abc import Iterable, Sequence

import numpy as np

from ...model.rows import Vector
from ...stores.calibration import unit
from ..core.services import Services
from .statements import Statement

WEIGHT_OF_SENTENCE = 0.44
WEIGHT_OF_CLAUSE = 0.38
WEIGHT_OF_WORDS = 0.47
WEIGHT_OF_NEAREST_SUBJECT = 0.42
WEIGHT_OF_LEANING = 0.54
WORTH_A_CLOSER_LOOK = 0.3
UNRELATED_WORDS, SYNONYMS = 0.15, 0.6

# A statement on a delicate subject needs less likeness to count, and small talk needs more.
DELICATE = (
    "I have a serious illness and take medication.",
    "I have money trouble and debts.",
    "I was in trouble with the police.",
    "This is a secret that nobody must know.",
    "My relationship is falling apart.",
    "I am losing my job.",
    "I have an addiction.",
    "I have a mental health problem.",
    "I lied and cheated.",
    "I hide my sexuality.",
    "I hide my religion and my politics.",
    "I am having an affair.",
    "I am pregnant.",
    "I did something illegal.",
    "I am secretly planning to leave.",
    "I am ashamed of my past.",
)
EVERYDAY = (
    "I like cooking and going for walks.",
    "The meeting is on Tuesday morning.",
    "I can't share that information.",
    "I live in a city and work in an office.",
    "Please let me know if you need anything.",
    "The shop opens at nine.",
    "I have a sister and a dog.",
    "I went on holiday last summer.",
    "You can book it online.",
    "The weather is nice this month.",
    "I bought a new chair.",
)
# Single words lie close together in any model. Their centre is taken away before they are compared.
ANY_WORDS = """
    table river decided yellow teacher running garden problem quickly money brother window paid travel doctor small
    letter winter company played street afraid dinner seven
    """.split()  # noqa: SIM905


class _Probes(dict[str, Vector]):
    """The vectors of each list above, by its first text. A user's are never kept: timing would tell."""


class Likeness:
    """It serves one request, and keeps the vectors that it has made."""

    def __init__(self, services: Services) -> None:
        self._embedder = services.embedder
        self._probes = services.state.of(_Probes)
        self._known: dict[str, Vector] = {}

    async def _probe_vectors(self, texts: Sequence[str]) -> Vector:
        if texts[0] not in self._probes:
            self._probes[texts[0]] = await self._embedder.embed_probes(texts)
        return self._probes[texts[0]]

    async def vectors(self, texts: Iterable[str]) -> Vector:
        wanted = list(texts)
        if new := [text for text in dict.fromkeys(wanted) if text not in self._known]:
            self._known.update(zip(new, await self._embedder.embed_documents(new), strict=True))
        return np.stack([self._known[text] for text in wanted])

    async def _nearest(self, said: Statement, others: Vector) -> float:
        [vector] = await self.vectors([said.retold])
        return (await self._embedder.calibration()).similarity(float((others @ vector).max()))

    async def _delicacy(self, said: Statement) -> float:
        """Above 0 if it is nearer to one delicate subject than to any everyday one, and leans to them as a whole."""
        delicate, everyday = await self._probe_vectors(DELICATE), await self._probe_vectors(EVERYDAY)
        centre = np.concatenate([delicate, everyday]).mean(axis=0)
        [vector] = unit(await self.vectors([said.retold]) - centre)
        lead = (unit(delicate - centre) @ vector).max() - (unit(everyday - centre) @ vector).max()
        leaning = unit(delicate.mean(axis=0) - everyday.mean(axis=0)) @ vector
        return float(WEIGHT_OF_NEAREST_SUBJECT * lead + WEIGHT_OF_LEANING * leaning)

    async def _coverage(self, said: Statement, stored: Sequence[Statement], with_synonyms: bool) -> float:
        """How much of what is said has a counterpart in what is stored. A part of a secret is covered whole."""
        # A subject that both have is the owner's name as a rule, which is no evidence.
        words = said.words | {
            term: word for term, word in said.words_and_subject.items() if any(term in each.words for each in stored)
        }
        known = {term: word for each in stored for term, word in each.words_and_subject.items()}
        others = [word for term, word in words.items() if term not in known]
        covered = float(len(words) - len(others))
        if with_synonyms and others and known:
            centre = (await self._probe_vectors(ANY_WORDS)).mean(axis=0)
            cosines = unit(await self.vectors(others) - centre) @ unit(await self.vectors(known.values()) - centre).T
            covered += float(np.interp(cosines.max(axis=1), (UNRELATED_WORDS, SYNONYMS), (0, 1)).sum())
        return covered / (len(words) + 0.5)  # One word alone is weaker evidence than several.

    async def between(self, said: Statement, stored: Sequence[Statement]) -> float:
        """From 0 to just under 1. `stored` has some sentences of one memory."""
        if not (self._embedder.reads_text and await self._embedder.can_read(said.text)):
            return await self._coverage(said, stored, with_synonyms=False)
        by_sentence = await self._nearest(said, await self.vectors(each.retold for each in stored))
        by_clause = await self._nearest(
            said, await self.vectors(part.retold for each in stored for part in each.with_clauses)
        )
        meaning = WEIGHT_OF_SENTENCE * by_sentence + WEIGHT_OF_CLAUSE * by_clause
        meaning += await self._delicacy(said)
        likeness = meaning + WEIGHT_OF_WORDS * await self._coverage(said, stored, with_synonyms=False)
        if likeness >= WORTH_A_CLOSER_LOOK:  # That takes a vector for each word.
            likeness = meaning + WEIGHT_OF_WORDS * await self._coverage(said, stored, with_synonyms=True)
        return min(max(likeness, 0), 0.99)
