"""The used columns of a table, streamed into exact sums."""

import re
from collections.abc import Sequence
from itertools import islice
from pathlib import Path

from r2sym.data.cells import Mark, all_plain, column_of, is_plain, marks_of, plain_number
from r2sym.data.grids import RUNS, Stored, grids
from r2sym.data.layout import Layout, find_layout, is_blank
from r2sym.data.sums import Data, Term
from r2sym.errors import InputError, at, quoted

MAX_ROWS = 20_000_000
CHUNK_CELLS = 50_000
BULK_CELLS = 120_000  # from here on, NumPy repays the time that it takes to import
MAX_FAULTS = 5
SUMMARY = re.compile(r"\s*(?:(?:grand |sub)?totals?|sum|average|mean|gesamt|summe)\s*:?\s*", re.IGNORECASE)

Rows = list[tuple[int, list[str]]]


def read_table(path: Path, names: list[str], terms: list[Term], sheet: str | None, mark: Mark | None) -> Data:
    label = "standard input" if str(path) == "-" else str(path)
    with at(label), grids(path, sheet) as readings:
        layout = find_layout(readings, names)
        source = Path(label).name + (f", sheet {layout.grid.sheet}" if layout.grid.sheet else "")
        data = Data([" ".join(layout.header[i].split()) for i in layout.indices], terms, source=source)
        _Reader(layout, mark).fill(data)
        if not data.n:
            raise InputError(f"no row has a number in every used column ({', '.join(data.names)})")
    return data


class _Reader:
    def __init__(self, layout: Layout, mark: Mark | None) -> None:
        self.layout, self.width = layout, len(layout.header)
        self.marks: dict[int, Mark] = dict.fromkeys(layout.indices, mark) if mark else {}
        self.faults: list[str] = []
        self.shown: dict[int, Mark | None] = {}  # by each column of the chunk in hand

    def fail(self, number: int, cause: object, index: int | None = None) -> None:
        column = "" if index is None else f", column {quoted(self.layout.header[index].strip())}"
        self.faults.append(f"row {number}{column}: {cause}")
        if len(self.faults) >= MAX_FAULTS:
            raise InputError(*self.faults, "there may be more")

    def fill(self, data: Data) -> None:
        body, last = islice(enumerate(self.layout.grid.rows(), 1), self.layout.header_row, None), None
        while chunk := list(islice(body, CHUNK_CELLS // self.width + 1)):
            if chunk[-1][0] > MAX_ROWS:
                raise InputError(f"a table is limited to {MAX_ROWS:,} rows")
            if not (chunk := self.regular(chunk)):
                continue
            last, numbers = chunk[-1], [number for number, _ in chunk]
            cells = list(zip(*(row for _, row in chunk), strict=True))
            self.check_quotes(numbers, cells)
            self.shown.clear()
            columns = [self.plain(index, chunk, cells[index]) for index in self.layout.indices]
            if gaps := {k for column in columns if "" in column for k, cell in enumerate(column) if not cell}:
                data.dropped += [numbers[k] for k in sorted(gaps)]
                columns = [[cell for k, cell in enumerate(column) if k not in gaps] for column in columns]
            if columns[0] and data.n * len(columns) > BULK_CELLS and all(term.power == 1 for term in data.terms):
                from r2sym.data.bulk import add_in_bulk

                add_in_bulk(data, columns)
            elif columns[0]:
                data.add([column_of(column) for column in columns])
        if last and last[0] not in data.dropped[-1:] and (word := next(filter(SUMMARY.fullmatch, last[1]), None)):
            self.fail(last[0], f"{quoted(word.strip())} looks like a summary of the rows above; remove or rename it")
        if self.faults:
            raise InputError(*self.faults)

    def regular(self, chunk: Rows) -> Rows:
        """Rows as wide as the header, without the blank ones."""
        width, rows = self.width, []
        for number, row in chunk:
            if len(row) == width and row[0] and row[-1].strip():
                rows.append((number, row))
            elif is_blank(row) or (len(row) == 1 and row[0].strip() in ("\x1a", "```")):
                continue
            elif not is_blank(row[width:]) or (len(row) < width and self.layout.grid.delimiter == RUNS):
                self.fail(
                    number, f"{len(row)} cells, but the header has {width}; quote any cell that holds the delimiter"
                )
            else:
                rows.append((number, (row + [""] * width)[:width]))
        return rows

    def check_quotes(self, numbers: list[int], cells: list[tuple[str, ...]]) -> None:
        """A quote that is never closed swallows the rows after it into one cell."""
        delimiter = self.layout.grid.delimiter
        for index, column in enumerate(cells if delimiter else ()):
            if index not in self.layout.indices and "\n" in "".join(column):
                for number, cell in zip(numbers, column, strict=True):
                    swallowed = (line.split(delimiter) for line in cell.split("\n")[1:])
                    if any(
                        len(row) > max(self.layout.indices) and all(marks_of(row[i]) for i in self.layout.indices)
                        for row in swallowed
                    ):
                        self.fail(number, "a quote is left open, so later rows are inside this cell", index)

    def plain(self, index: int, chunk: Rows, cells: Sequence[str]) -> Sequence[str]:
        """The cells as plain decimals, with "" for a gap."""
        text = "|".join(cells) + "|"
        typed = "".join(cell for cell in cells if type(cell) is not Stored) if self.layout.grid.sheet else text
        marked = "." in typed or "," in typed
        mark = self.mark(index, chunk) if marked else "point"
        if text.count("|") == len(cells):
            if mark == "point" and all_plain(text):
                return cells
            if mark == "comma" and "." not in text and all_plain(text := text.replace(",", ".")):
                return text[:-1].split("|")
        plain = []
        for (number, _), cell in zip(chunk, cells, strict=True):
            own: Mark = "point" if type(cell) is Stored else mark
            try:
                plain.append(cell if own == "point" and is_plain(cell) else plain_number(cell, own) or "")
            except InputError as error:
                self.fail(number, error, index)
                plain.append("")
        return plain

    def shown_by(self, index: int, chunk: Rows) -> Mark | None:
        """The mark of the column's first cell that can be read only one way."""
        if index not in self.shown:
            self.shown[index] = next((marks[0] for _, row in chunk if len(marks := _marks(row[index])) == 1), None)
        return self.shown[index]

    def mark(self, index: int, chunk: Rows) -> Mark:
        """Decided by the column's first cell that can be read only one way, or else by the other columns.

        Only the first chunk with a mark is searched: a later cell that does not fit the decision is an error.
        """
        if index in self.marks:
            return self.marks[index]
        if own := self.shown_by(index, chunk):
            return self.marks.setdefault(index, own)
        votes = {mark for k in range(self.width) if (mark := self.shown_by(k, chunk))}
        doubtful = [(number, row[index].strip()) for number, row in chunk if _marks(row[index])]
        if len(votes) != 1 and doubtful:
            number, cell = next((item for item in doubtful if "," in item[1]), doubtful[0])
            dollars = cell.lstrip("-(").startswith(("$", "£"))
            if not dollars and ("," in cell or self.layout.grid.delimiter == ";" or "€" in cell):
                thousands = "point" if "," in cell else "comma"
                raise InputError(
                    f"row {number}, column {quoted(self.layout.header[index].strip())}: {quoted(cell)} is ambiguous; "
                    f"use --decimal {thousands} if it is {re.sub('[.,]', '', cell)}, or --decimal "
                    f"{'comma' if ',' in cell else 'point'} if it has decimals"
                )
        return self.marks.setdefault(index, votes.pop() if len(votes) == 1 else "point")


def _marks(cell: str) -> Sequence[Mark]:
    """The decimal marks under which a cell that has a point or a comma is a number."""
    return marks_of(cell) if type(cell) is not Stored and ("." in cell or "," in cell) else ()
