"""Cuts a text into statements, and evens out what a retelling changes: who is speaking, and how numbers look."""

import re
from dataclasses import dataclass
from functools import cached_property

from ...model.languages import FUNCTION_WORDS
from ...model.rows import Row
from ...model.terms import text_terms
from .numbers import in_digits, joined_groups

MAX_CHARACTERS = 30_000
MAX_WORDS = 30
QUOTED_TERMS = 4

SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])|\n+")
CLAUSE_END = re.compile(r"[,;:]\s|\s[-–—]\s|—|\s(?:and|but|because|although|though|after|since|so|as|while)\s")
# A PIN, an amount or an account number, and not a year, a day or an hour.
CODE = re.compile(r"(?!(?:19|20)\d\ds?$|\d\d(?:st|nd|rd|th|am|pm)$)(?=.*\d)\w{4,}")
WORD = re.compile(r"\w+(?:['’]\w+)?")
PRONOUN = re.compile(r"\b(?:(my|his|her|their|our|your)|i|he|she|they|we|him|me|them|us)\b", re.I)
_VERB = r"""is|was|ha[sd]|did|will|would|can|could|may|might|must|once|never|also|just|still|now|got|went|lost|took|made
    |left|spent|lent|paid|sold|bought|won|quit|met|found|broke|stole|told|kept|fell|gave|\w+n['’]t|[a-z]{2,}(?:s|ed|ly)"""
# What stands before a verb or a possessive, as a name does.
SUBJECT = re.compile(rf"\b([A-Z]\w+|[Tt]he\ user)(?:(['’]s)(?=\ \w)|(?=\ (?:{_VERB})\b))", re.X)
# They say little of what a statement is about.
LIGHT_WORDS = FUNCTION_WORDS | frozenset(
    """
    again ago already another anyone anything because cannot day days didn doesn don down ever every everyone get gets
    getting go goes going gone got hasn haven here isn just last lately like likes made make makes month months more
    most never next no nobody not nothing now off often once only other out over own since someone something soon
    still take takes time too took under until up usually very week weeks went won year years
    """.split()  # noqa: SIM905
)


def _in_first_person(text: str) -> str:
    """Only the first name is taken for the speaker's."""
    name = next((match[1] for match in SUBJECT.finditer(text) if match[1].lower() not in LIGHT_WORDS), None)

    def replaced(match: re.Match[str]) -> str:
        return match[0] if match[1] != name else "my" if match[2] else "I"

    return PRONOUN.sub(lambda match: "my" if match[1] else "I", SUBJECT.sub(replaced, text))


def _meaningful_words(text: str) -> dict[str, str]:
    """Each by its stem."""
    found = {term: word for word in WORD.findall(text.lower()) for term in text_terms(word, LIGHT_WORDS)}
    return dict(list(found.items())[:MAX_WORDS])


@dataclass(frozen=True)
class Statement:
    """A sentence, or a clause of one."""

    text: str

    @cached_property
    def _in_digits(self) -> str:
        return in_digits(self.text[:MAX_CHARACTERS])

    @cached_property
    def retold(self) -> str:
        return _in_first_person(self._in_digits)

    @cached_property
    def terms(self) -> list[str]:
        return text_terms(self._in_digits, FUNCTION_WORDS)

    @cached_property
    def distinct(self) -> frozenset[str]:
        return frozenset(self.terms)

    @cached_property
    def codes(self) -> frozenset[str]:
        written = [*self.distinct, *text_terms(self.text[:MAX_CHARACTERS]), *joined_groups(self._in_digits)]
        return frozenset(filter(CODE.fullmatch, written))

    @cached_property
    def words(self) -> dict[str, str]:
        return _meaningful_words(self.retold)

    @cached_property
    def words_and_subject(self) -> dict[str, str]:
        """What was taken for a name may be none, as in "Chemotherapy starts on Monday"."""
        return _meaningful_words(self._in_digits)

    @cached_property
    def with_clauses(self) -> list["Statement"]:
        parts = CLAUSE_END.split(self.text[:MAX_CHARACTERS])
        clauses = (Statement(each.strip()) for each in parts[:MAX_WORDS] if len(parts) > 1)
        return [self, *(each for each in clauses if len(each.words) > 1)]

    def overlap(self, other: "Statement") -> float:
        """The share of the shorter one's terms that both have."""
        return len(self.distinct & other.distinct) / max(min(len(self.distinct), len(other.distinct)), 3)

    def quotes(self, other: "Statement") -> bool:
        length = min(QUOTED_TERMS, max(len(other.terms), 2))
        return not self._runs(length).isdisjoint(other._runs(length)) or not self.codes.isdisjoint(other.codes)

    def _runs(self, length: int) -> set[tuple[str, ...]]:
        return {tuple(self.terms[start : start + length]) for start in range(len(self.terms) - length + 1)}


def sentences(text: str) -> list[Statement]:
    return [Statement(part.strip()) for part in SENTENCE_END.split(text) if part.strip()]


def sentences_of(row: Row) -> list[Statement]:
    values = map(str, row.get("structured_content", {}).values())
    return sentences("\n".join([row["content"], row.get("title", ""), row.get("summary", ""), *values]))
