"""Guesses whether a later memory replaces an earlier one that the writer has not linked to it.

"I moved to Lisbon" has no word of "Where do I live?". But it is the nearest later memory to that question and "I live
in Berlin" together, and the model puts it among statements that something has changed.
"""

import math
import re
from collections.abc import Sequence

import numpy as np

from ....model.built_in import bare
from ....model.rows import Vector
from ....model.terms import query_words
from ....stores.calibration import unit
from ..pool import Candidate, Signals
from ..question import Meaning, Question, Words
from .fitted import CHANGE_WEIGHTS

MAX_STATEMENT_LENGTH = 400
ONE_FACT_LENGTH = 120
USUAL_LIKENESS = 0.8
CROWD = 5  # Where so many later memories are like the earlier one, they only share its subject or its speaker.
MAX_LEAD = 0.4
USUAL_MATCHES = (0.7, 1.3)  # A rival is held against the earlier memory's match, within these bounds.

_ASKS_OF_THE_PAST = re.compile(
    r"\b(did|was|were|used? to|before|previous(ly)?|former(ly)?|originally|früher|antes|avant|раньше)\b", re.IGNORECASE
)
_NUMBER = re.compile(r"\d")
_NAME = re.compile(r"\w [A-Z][a-z]")


def asks_what_holds(question: Question) -> bool:
    # "Was" is German for "what".
    return not question.days and not _ASKS_OF_THE_PAST.search(re.sub(r"^\W*[Ww]as\b(?! I\b)", "", question.text))


def is_statement(candidate: Candidate) -> bool:
    is_short = len(candidate.text) <= MAX_STATEMENT_LENGTH and "document_id" not in candidate.row
    return is_short and candidate.vector is not None and not candidate.text.rstrip().endswith("?")


def _centred(meaning: Meaning, candidates: Sequence[Candidate]) -> Vector:
    vectors = np.array([each.vector for each in candidates])
    return unit(np.subtract(vectors, meaning.relevance.document_centre, dtype=np.float32))


def where_to_look(meaning: Meaning, earlier: Candidate) -> Vector:
    return unit(meaning.direction + _centred(meaning, [earlier])[0])


def answer_of(question: Question, earlier: Candidate) -> Words:
    """What it says beyond the question, such as "Berlin"."""
    return {word: forms for word, forms in query_words(earlier.text).items() if word not in question.words}


def _moment(candidate: Candidate) -> tuple[object, ...]:
    return candidate.begins, candidate.row.get("conversation_id", ""), candidate.row.get("turn_number", 0)


def _follows(later: Candidate, earlier: Candidate) -> bool:
    """A memory on a topic of its own replaces none on another, and nobody changes what somebody else has said."""
    same_talk = later.turn and earlier.turn and later.turn[0] == earlier.turn[0]
    is_later = _moment(later) > _moment(earlier) if same_talk else later.begins > earlier.begins
    pairs = [(later.row.get(key), earlier.row.get(key)) for key in ("role", "topic")]
    pairs.append((later.speaker, earlier.speaker))
    return is_later and all(not one or not other or bare(one) == bare(other) for one, other in pairs)


def rivals_of(earlier: Candidate, near: Sequence[Candidate]) -> list[Candidate]:
    """Those that may replace it: statements that come after the last time that it was said."""
    last = max((each for each in [earlier, *near] if bare(each.text) == bare(earlier.text)), key=_moment)
    rivals = sorted((each for each in near if is_statement(each) and _follows(each, last)), key=_moment)
    return list({bare(each.text): each for each in rivals}.values())


def _excess_length(candidate: Candidate) -> float:
    """A long text says many things, and to be like it in one of them means little."""
    return math.log(max(len(candidate.text) / ONE_FACT_LENGTH, 1))


def evidence(question: Question, meaning: Meaning, earlier: Candidate, rivals: Sequence[Candidate]) -> Signals:
    """What speaks for each rival's replacing the earlier memory."""
    vectors, [own] = _centred(meaning, rivals), _centred(meaning, [earlier])
    scale = meaning.relevance.answered
    alike, match = vectors @ own / scale, vectors @ meaning.direction / scale
    change = meaning.axes.change.of(np.array([each.vector for each in rivals]))
    near = alike + match + change / 2
    *_, second, first = np.sort([0.0, *near])
    answer = answer_of(question, earlier).values()
    signs = {
        "prior": np.ones(len(rivals)),
        "match": match,
        "earlier_match": np.full(len(rivals), np.clip(own @ meaning.direction / scale, *USUAL_MATCHES)),
        "earlier_lasts": np.full(len(rivals), meaning.axes.permanence.of(np.array(earlier.vector))),
        "lead": np.minimum(near - np.where(near == first, second, first), MAX_LEAD),
        "changes_the_same": change * alike,
        "earlier_length": np.full(len(rivals), _excess_length(earlier)),
        "crowd": np.full(len(rivals), max(np.sort([*np.zeros(CROWD), *alike])[-CROWD] - USUAL_LIKENESS, 0)),
        "names_the_old": [any(not forms.isdisjoint(each.terms) for forms in answer) for each in rivals],
        "both_numbers": [bool(_NUMBER.search(each.text) and _NUMBER.search(earlier.text)) for each in rivals],
        "both_names": [bool(_NAME.search(each.text) and _NAME.search(earlier.text)) for each in rivals],
    }
    return {name: np.asarray(values, np.float64) for name, values in signs.items()}


def likely_successor(question: Question, earlier: Candidate, near: Sequence[Candidate]) -> Candidate | None:
    if question.meaning is None or not (rivals := rivals_of(earlier, near)):
        return None
    signs = evidence(question, question.meaning, earlier, rivals)
    odds = np.sum([CHANGE_WEIGHTS[name] * values for name, values in signs.items()], axis=0)
    return rivals[int(odds.argmax())] if odds.max() > 0 else None
