"""CSV: a header, and then a memory a row."""

import csv
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import IO

from ...model.errors import BadInput, quoted
from .columns import Columns
from .entry import Fault, Item, ReadOptions, Remark
from .text import NOT_TEXT, is_text, lines_of
from .typed import plain_name

DELIMITERS = ",;\t|"
CONTENT_COLUMNS = ("content", "text", "memory", "body", "note", "notes", "highlight")
LINES_ABOVE_HEADER = 20

csv.field_size_limit(2**30)  # The content limit is checked later, and names the line.


@dataclass(frozen=True)
class Header:
    line: int
    delimiter: str
    names: list[str]
    content: int


def find_header(file: IO[bytes], options: ReadOptions) -> Header | None:
    """The first line that names the content's column. One that names nothing else may be a title, so it comes last."""
    wanted = [plain_name(options.content_column)] if options.content_column else CONTENT_COLUMNS
    found = []
    for number, line in enumerate(islice(lines_of(file, options), LINES_ABOVE_HEADER), 1):
        splits = {each: next(csv.reader([line], delimiter=each, skipinitialspace=True), []) for each in DELIMITERS}
        delimiter = max(splits, key=lambda each: len(splits[each]))
        names = [name.strip() for name in splits[delimiter]]
        plain = [plain_name(name) for name in names]
        if content := [plain.index(name) for name in wanted if name in plain]:
            found.append(Header(number, delimiter, names, content[0]))
    return next((each for each in found if sum(map(bool, each.names)) > 1), found[0] if found else None)


def _rows(file: IO[bytes], options: ReadOptions, header: Header) -> Iterator[tuple[str, list[str]]]:
    lines = islice(lines_of(file, options), header.line, None)
    reader = csv.reader(lines, delimiter=header.delimiter, skipinitialspace=True, strict=True)
    place = f"line {header.line + 1}"
    try:
        for cells in reader:
            yield place, [cell.strip() for cell in cells]
            place = f"line {header.line + reader.line_num + 1}"
    except csv.Error as error:
        # After a stray quote there is no telling where rows begin, so none can be skipped to.
        raise BadInput(
            f'{place}: is not CSV ({error}). Write a quote inside quotes as "". Nothing was stored.'
        ) from None


def read_table(file: IO[bytes], options: ReadOptions) -> Iterator[Item]:
    if not (header := find_header(file, options)):
        wanted, first = (
            quoted(options.content_column or "content"),
            next(filter(str.strip, lines_of(file, options)), ""),
        )
        raise BadInput(
            f"The file has no column named {wanted}: it starts with {quoted(first.strip(), 200)}. "
            "Add a header, or name the column with --content-column."
        )
    try:
        columns = Columns(header.names, header.content, options)
    except ValueError as error:
        raise BadInput(f"line {header.line}: {error}. Nothing was stored.") from None
    if header.line > 1:
        yield Remark(f"The header is on line {header.line}, and what stands above it is left out.")
    yield from columns.remarks()
    named = max(number for number, name in enumerate(header.names, 1) if name)
    for place, cells in _rows(file, options, header):
        if not any(cells) or cells == header.names:
            continue
        try:
            if not is_text("".join(cells)):
                raise ValueError(NOT_TEXT)
            if any(cells[len(header.names) :]) or len(cells) < named:
                advice = f"Put quotes around text that has a {header.delimiter!r} or a line break"
                raise ValueError(f"has {len(cells)} cells, and the header has {len(header.names)}. {advice}")
            yield from columns.read(place, cells)
        except ValueError as error:
            yield Fault(place, str(error))
