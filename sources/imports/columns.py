"""Which column of a table gives which of a memory's fields."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress

from ...model.base import Json
from ...model.errors import quoted
from .entry import Entry, Item, ReadOptions, Remark
from .text import NOT_TEXT, is_text
from .typed import CREATED, AmbiguousDate, field_names, plain_name, typed_fields, typed_time

# In both, the `note` is a remark on the row, and most rows have none.
READWISE, DAYLIO = {"highlight", "book_title"}, {"full_date", "mood"}


class Columns:
    def __init__(self, header: list[str], content: int, options: ReadOptions) -> None:
        """`content` is the column that has a usual name for the text, or the name that the user gave."""
        self._options = options
        self._names = names = [name or f"column {number}" for number, name in enumerate(header, 1)]
        if not is_text("".join(names)):
            raise ValueError(NOT_TEXT)
        if twice := [name for name, count in Counter(names).items() if count > 1]:
            raise ValueError(f"has {quoted(twice[0])} twice. Remove or rename one")
        plain = [plain_name(name) for name in names]
        is_readwise = not options.content_column and READWISE.issubset(plain) and plain[content].startswith("note")
        self._content = plain.index("highlight") if is_readwise else content
        self._may_be_empty = bool(options.content_column) or DAYLIO.issubset(plain)
        # A row is known by what its columns' names alone make of it, as in 0.1.0, whichever column dates it.
        self._identities = [self._by_name(at) for at in dict.fromkeys((self._content, content))]
        self._fields = self._identities[0]
        self._date = self._date_column(plain)
        if self._date is not None:
            others = [None if field == "created_at" else field for field in self._fields]
            self._fields = ["created_at" if at == self._date else field for at, field in enumerate(others)]
        self._kept = [name for name, field in zip(header, self._fields, strict=True) if name and not field]

    def _by_name(self, content: int) -> list[str | None]:
        names = ["content" if at == content else name for at, name in enumerate(self._names)]
        if self._options.content_column:  # It overrules a column that is called `content`.
            names = ["" if at != content and plain_name(name) == "content" else name for at, name in enumerate(names)]
        return field_names(names)

    def _date_column(self, plain: list[str]) -> int | None:
        if wanted := self._options.date_column:
            if plain_name(wanted) not in plain or plain.index(plain_name(wanted)) == self._content:
                raise ValueError(f"has no date column named {quoted(wanted)}")
            return plain.index(plain_name(wanted))
        if "created_at" in self._fields and ("created_at" in plain or "full_date" not in plain):
            return self._fields.index("created_at")
        return next((plain.index(name) for name in CREATED if name in plain and plain[self._content] != name), None)

    def remarks(self) -> Iterator[Remark]:
        if self._kept:
            yield Remark(f"These columns are kept in `structured_content`: {', '.join(map(quoted, self._kept))}.")
        if self._date is not None and self._fields != self._identities[0] and not self._options.date_column:
            yield Remark(f"Rows are dated by {quoted(self._names[self._date])}. --date-column names another column.")

    def _date_fault(self, cells: list[str]) -> str | None:
        try:
            if self._date is not None and (text := "".join(cells[self._date : self._date + 1])):
                typed_time(text, self._options)
        except ValueError as error:
            advice = "" if isinstance(error, AmbiguousDate) else ", or name another column with --date-column"
            return f"{self._names[self._date or 0]}: {error}{advice}"
        return None

    def _text_of_other_cells(self, cells: list[str]) -> str:
        filled = {name: cell for name, cell in zip(self._names, cells, strict=False) if cell}
        if self._may_be_empty:
            return "\n".join(f"{name}: {cell}" for name, cell in filled.items())
        own, fullest = self._names[self._content], max(filled, key=lambda name: sum(map(str.isalpha, filled[name])))
        raise ValueError(
            f"{own}: is empty. If the text is in another column, such as {quoted(fullest)}, name it with "
            f"--content-column. Naming {quoted(own)} makes such a row's text from its other cells"
        )

    def read(self, place: str, cells: list[str]) -> Iterator[Item]:
        fields = self._fields
        if fault := self._date_fault(cells):
            if self._options.date_column or "created_at" in self._identities[0]:
                raise ValueError(fault)
            fields = self._identities[0]  # The column was only a guess.
            yield Remark("Rows whose date cannot be read are dated today; --date-order may help", place)
        line = typed_fields(self._names, fields, cells, self._options)
        known_by: list[Json] = []
        for each in self._identities:
            with suppress(ValueError):
                known_by.append(line if each == fields else typed_fields(self._names, each, cells, self._options))
        if "content" not in line:
            line = line | {"content": self._text_of_other_cells(cells)}
            yield Remark(f"Rows with nothing in {quoted(self._names[self._content])} get their other cells as text.")
        yield Entry(place, line, known_by=tuple(known_by))
