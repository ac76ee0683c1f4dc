"""The contract for the models that score texts against a query."""

from abc import ABC, abstractmethod
from collections.abc import Sequence


class Reranker(ABC):
    @abstractmethod
    async def scores(self, query: str, texts: Sequence[str]) -> list[float]:
        """Higher is a better match. A text's score never depends on the others. Faults raise `Unavailable`."""
