"""Checks content against a template's fields, and fills in its defaults and computed values."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from ..base import Json, Model
from ..errors import LimitExceeded, quoted
from .formulas import evaluate
from .models import TemplateField, TemplateSubfield
from .values import checked_value

MAX_FINDINGS = 100
CPU_SECONDS = 2.0


class FieldMessage(Model):
    """What there is to say about one field."""

    field: str
    """Its name, or its path, such as action_items[0].task."""
    message: str
    """What is wrong with it."""


@dataclass
class Allowance:
    """The processor time that is left for the checks of one request."""

    seconds: float = CPU_SECONDS


def is_derived(definition: TemplateSubfield) -> bool:
    """Whether it depends on other fields, and so is settled after them."""
    return definition.type == "computed" or definition.conditional is not None


def subfields(definition: TemplateSubfield) -> Sequence[TemplateSubfield]:
    return (definition.fields or ()) if isinstance(definition, TemplateField) else ()


def _is_empty(value: Any) -> bool:
    return value is None or (isinstance(value, str) and not value.strip())


@dataclass
class Check:
    """One check, on one thread. What it finds is left in `errors` and `warnings`."""

    now: datetime
    allowance: Allowance = field(default_factory=Allowance)
    fill_defaults: bool = True
    errors: list[FieldMessage] = field(default_factory=list)
    warnings: list[FieldMessage] = field(default_factory=list)
    _clock: float = field(default_factory=time.thread_time)

    def _spend(self) -> None:
        before, self._clock = self._clock, time.thread_time()
        self.allowance.seconds -= self._clock - before
        if self.allowance.seconds < 0:
            raise LimitExceeded("Checking this against its template takes too long. Send less at a time.")

    def _note(self, findings: list[FieldMessage], path: str, message: str) -> None:
        if len(findings) < MAX_FINDINGS:
            findings.append(FieldMessage(field=path, message=message))

    def _formula(self, formula: str, values: Json, path: str) -> Any:
        self._spend()
        try:
            return evaluate(formula, values, self.now)
        except ValueError as error:
            self._note(self.warnings, path, f"has a formula that could not be worked out: {error}")

    def completed(self, definitions: Sequence[TemplateSubfield], content: Json, prefix: str = "") -> Json:
        """The content as it is stored. A key that the template does not know is kept."""
        values, known = dict(content), {each.name for each in definitions}
        for name in content:
            if name not in known:
                self._note(self.warnings, prefix + name[:100], "is not in the template, so it is kept unchecked")
        for definition in sorted(definitions, key=is_derived):
            value = self._settled(definition, values, prefix + definition.name)
            if value is None:
                values.pop(definition.name, None)
            else:
                values[definition.name] = value
        return values

    def _settled(self, definition: TemplateSubfield, values: Json, path: str) -> Any:
        condition = definition.conditional and definition.conditional.show_if
        applies = not condition or self._formula(condition, values, path)
        if definition.formula:
            return self._formula(definition.formula, values, path) if applies else None
        value = values.get(definition.name)
        if _is_empty(value):
            value = definition.default_value if applies and (self.fill_defaults or definition.required) else None
        if applies and definition.required and value in (None, []):
            self._note(self.errors, path, f"is required when {condition}" if condition else "is required")
            return None
        if value is not None and not applies:
            self._note(self.warnings, path, f"applies only when {condition}")
        return None if value is None else self.value(definition, definition.type, value, path)

    def value(self, definition: TemplateSubfield, type: str | None, value: Any, path: str) -> Any:
        self._spend()
        try:
            value = checked_value(definition, type, value)
        except ValueError as error:
            return self._note(self.errors, path, str(error))
        if type == "array":
            item_type = definition.item_type or ("object" if subfields(definition) else None)
            return [self.value(definition, item_type, item, f"{path}[{at}]") for at, item in enumerate(value)]
        if type == "object" and subfields(definition):
            return self.completed(subfields(definition), value, f"{path}.")
        return value


def in_words(findings: Sequence[FieldMessage]) -> str:
    return "; ".join(f"{quoted(each.field, 120)}: {each.message.rstrip('.')}" for each in findings)
