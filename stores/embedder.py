"""The contract for the models that turn text into vectors."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from ..model.errors import Unavailable
from ..model.rows import Vector
from .axes import AXIS_PROBES, Axes, measure_axes
from .calibration import Calibration, calibrate, measure_relevance
from .probes import SEARCHES, STATEMENTS
from .scripts import LATIN, main_script, sample_names, understands

Progress = Callable[[int], object]


class WrongModel(Unavailable):
    """The model's vectors cannot be compared with the store's."""


def changed_length() -> WrongModel:
    return WrongModel("The length of the embedding model's vectors has just changed. Try again.")


@dataclass(frozen=True, slots=True)
class StoredVectors:
    """What a store records of its vectors. Without a revision, they are by the model's files as they were found."""

    dimensions: int
    revision: str | None = None


@dataclass(frozen=True, slots=True, eq=False)
class QuestionVectors:
    whole: Vector
    words: Mapping[str, Vector]
    """What each word means in this question, on the scale of `whole`. It is empty where a model does not show that."""


class Embedder(ABC):
    """Vectors come as a matrix with one unit-length row for each text. Faults raise `Unavailable`.

    A text's vector never depends on the texts beside it: otherwise hidden rows would change visible ones.
    """

    name: str
    """What the store records, so that it can refuse another model."""

    reads_text: bool = True
    """False for the model `none`, with which callers bring vectors and the embedding methods raise `BadInput`."""

    is_remote: bool = False
    """Whether another server runs it, which may be slow or away."""

    pinned_revision: str | None = None
    """The version of the model's files that a new store gets."""

    _stored: StoredVectors | None = None
    _calibration: Calibration | None = None
    _calibrated_length = 0
    _axes: Axes | None = None
    _scripts_read: Mapping[str, bool] = {}

    @property
    def revision(self) -> str | None:
        return self._stored.revision if self._stored else self.pinned_revision

    def match(self, stored: StoredVectors | None) -> None:
        """From now on it gives vectors that compare with these, or raises `WrongModel`. None is for a new store."""
        revision, self._stored = self.revision, stored
        if revision != self.revision or (stored and stored.dimensions != self._calibrated_length):
            self._calibration = None

    def _checked(self, vectors: Vector) -> Vector:
        """An endpoint may begin to serve another model under the same name, and may be put right again."""
        count, length = vectors.shape
        if count and self._stored and length != self._stored.dimensions:
            raise WrongModel(
                f"The embedding model {self.name} gives vectors of {length} numbers, and this store's have "
                f"{self._stored.dimensions}. The operator should bring back the model that made them, "
                "or run `remember reindex` to embed everything again."
            )
        if count and length != self._calibrated_length:
            self._calibration = None
        return vectors

    @abstractmethod
    async def load(self) -> None:
        """Fetches and starts the model, unless that has been done. The embedding methods call it by themselves."""

    @abstractmethod
    async def embed_documents(self, texts: Sequence[str], progress: Progress | None = None) -> Vector:
        """`progress` is told how many more texts are done. It marks a long job, which sits out a brief outage."""

    @abstractmethod
    async def embed_queries(self, texts: Sequence[str]) -> Vector: ...

    @abstractmethod
    async def close(self) -> None: ...

    async def embed_probes(self, texts: Sequence[str], as_queries: bool = False) -> Vector:
        """For Remember's own fixed sentences, whose vectors may be kept on disk. Never give it a user's text."""
        return await (self.embed_queries(texts) if as_queries else self.embed_documents(texts))

    async def embed_question(self, text: str) -> QuestionVectors:
        return QuestionVectors((await self.embed_queries([text]))[0], {})

    async def can_read(self, text: str) -> bool:
        """Whether the text's vector says anything. Those that callers bring are taken on trust."""
        if not self.reads_text or (script := main_script(text)) == LATIN:
            return True
        calibration = await self.calibration()
        if script not in self._scripts_read:
            names = sample_names(script)
            vectors = await self.embed_probes([*names, *sample_names(LATIN)])
            is_read = bool(names) and understands(vectors[: len(names)], vectors[len(names) :], calibration)
            self._scripts_read = {**self._scripts_read, script: is_read}
        return self._scripts_read[script]

    async def axes(self) -> Axes:
        await self.calibration()
        if self._axes is None:
            self._axes = measure_axes(await self.embed_probes(AXIS_PROBES))
        return self._axes

    async def calibration(self) -> Calibration:
        """Turns this model's cosines into the similarity and the relevance that every threshold is stated in."""
        if not self.reads_text:
            return Calibration()
        if self._calibration is None:
            statements, rewordings, questions = zip(*STATEMENTS, strict=True)
            searches, passages = zip(*SEARCHES, strict=True)
            answers = await self.embed_probes([*statements, *passages])
            asked = await self.embed_probes([*questions, *searches], as_queries=True)
            reworded = await self.embed_probes(rewordings)
            if not answers.shape[1] == asked.shape[1] == reworded.shape[1]:
                raise changed_length()
            self._calibration = calibrate(answers[: len(statements)], reworded, measure_relevance(asked, answers))
            self._calibrated_length, self._axes, self._scripts_read = answers.shape[1], None, {}
        return self._calibration
