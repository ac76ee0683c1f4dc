"""Directions among a model's vectors that say what kind of text one is. They are measured on fixed probes."""

from dataclasses import dataclass

from ..model.rows import Vector


@dataclass(frozen=True, slots=True, eq=False)
class Axis:
    origin: Vector
    step: Vector

    @classmethod
    def between(cls, low: Vector, high: Vector) -> "Axis":
        origin, span = low.mean(axis=0), high.mean(axis=0) - low.mean(axis=0)
        return cls(origin, span / max(float(span @ span), 1e-12))

    def of(self, vectors: Vector) -> Vector:
        """About 0 for a text like the low probes, and about 1 for one like the high probes."""
        return (vectors - self.origin) @ self.step


@dataclass(frozen=True, slots=True)
class Axes:
    change: Axis
    """From a passing remark to the news that something has changed."""
    substance: Axis
    """From small talk to a statement."""
