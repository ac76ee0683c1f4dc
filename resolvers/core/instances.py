"""A place for the state of modules that lie above this one, each under its own class."""

from typing import Any, TypeVar

T = TypeVar("T")


class Instances:
    def __init__(self) -> None:
        self._by_class: dict[type, Any] = {}

    def of(self, cls: type[T]) -> T:
        """The one object of that class here. It is made, with no arguments, on first use."""
        if (found := self._by_class.get(cls)) is None:
            found = self._by_class[cls] = cls()
        return found

    def clear(self) -> None:
        self._by_class.clear()
