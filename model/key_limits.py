"""What a limited key may see. The limits hold in every tenant that it reaches, on top of its user's own access."""

from dataclasses import dataclass
from typing import Self

from pydantic import Field

from .base import Labels, Model, Unit
from .grant import ALLOWED_CLASSES, EXCLUDED_TAGS


class LimitTerms(Model):
    """A key that has any of these is a limited key."""

    min_trust: Unit | None = None
    """Only memories with at least this `trust`. A memory with lower `trust` is more private."""
    allowed_tags: Labels | None = None
    """Only memories with one of these tags. What the key creates gets the first."""
    excluded_tags: Labels | None = Field(default=None, description=EXCLUDED_TAGS)
    allowed_classes: Labels | None = Field(default=None, description=ALLOWED_CLASSES)


@dataclass(frozen=True, slots=True)
class KeyLimits:
    min_trust: float | None = None
    allowed_tags: tuple[str, ...] = ()
    excluded_tags: tuple[str, ...] = ()
    allowed_classes: tuple[str, ...] = ()

    @classmethod
    def of(cls, terms: LimitTerms) -> Self | None:
        """None if the terms set no limit."""
        lists = (terms.allowed_tags, terms.excluded_tags, terms.allowed_classes)
        limits = cls(terms.min_trust, *(tuple(each or ()) for each in lists))
        return None if limits == cls() else limits
