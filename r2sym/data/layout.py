"""Where the table is in a file. The header is the row that holds the wanted names, which also shows the delimiter."""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass
from itertools import islice, pairwise

from r2sym.data.cells import marks_of
from r2sym.data.grids import RUNS, Grid
from r2sym.errors import InputError, quoted, suggestion

SEARCHED_ROWS = 200
MAX_COLUMNS = 20_000


@dataclass(frozen=True)
class Layout:
    grid: Grid
    header_row: int  # counted from 1
    header: list[str]  # with an empty name in front if the rows carry R's row names
    indices: list[int]  # of the wanted columns
    agreement: float  # the share of rows that are as wide as the header


def _key(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).replace("\ufeff", "").replace("\u200b", "").casefold().split())


def _positions(name: str, header: list[str]) -> list[int]:
    exact = [i for i, cell in enumerate(header) if cell.strip() == name.strip()]
    return exact or [i for i, cell in enumerate(header) if _key(cell) == _key(name)]


def is_blank(row: list[str]) -> bool:
    return not "".join(row).strip()


def find_layout(readings: list[Grid], wanted: list[str]) -> Layout:
    found, keys = [], set(map(_key, wanted))
    samples: list[list[tuple[int, list[str]]]] = []
    for grid in readings:
        try:
            sample = [(i, row) for i, row in enumerate(islice(grid.rows(), SEARCHED_ROWS), 1) if not is_blank(row)]
        except InputError:  # a stray quote can spoil one delimiter and not another
            if grid is readings[-1] and not samples:
                raise
            continue
        samples.append(sample)
        headers = [k for k, (_, row) in enumerate(sample) if keys <= set(map(_key, row))]
        if headers:
            # A title can hold the names too; the header is the last such row before the numbers.
            numbers = (k for k, (_, row) in enumerate(sample) if k > headers[0] and k not in headers and _numeric(row))
            first_number = next(numbers, len(sample))
            k = max(k for k in headers if k < first_number)
            found.append(_layout(grid, *sample[k], [row for _, row in sample[k + 1 :]], wanted))
        if found and (grid.sheet or found[-1].agreement == 1):
            break
    if not found:
        raise _missing(samples, wanted)
    layout = max(found, key=lambda layout: layout.agreement)
    if len(layout.header) > MAX_COLUMNS:
        raise InputError(f"a table is limited to {MAX_COLUMNS:,} columns")
    for name in wanted:
        if len(_positions(name, layout.header)) > 1:
            raise InputError(f"row {layout.header_row}: more than one column is named {quoted(name)}")
    return layout


def _numeric(row: list[str]) -> bool:
    return any(marks_of(cell) for cell in row)


def _layout(grid: Grid, number: int, header: list[str], body: list[list[str]], wanted: list[str]) -> Layout:
    width = len(header)
    if grid.delimiter == RUNS and header[0] == "#":
        header, width = header[1:], width - 1
    even = sum(len(row) == width or (len(row) == width + 1 and not row[-1].strip()) for row in body)
    longer = [row for row in body if len(row) == width + 1]
    if body and _has_row_names(grid, longer, len(body)):
        header, even = ["", *header], 0.9 * len(longer)  # type: ignore[assignment]
    indices = [_positions(name, header)[0] for name in wanted]
    return Layout(grid, number, header, indices, even / len(body) if body else 0)


def _has_row_names(grid: Grid, longer: list[list[str]], count: int) -> bool:
    """R writes a header one field short, then a different name at the start of each row."""
    if len(longer) < 0.9 * count or len({row[0] for row in longer}) < len(longer):
        return False
    if sum(not row[-1].strip() for row in longer) > len(longer) / 2:
        return False
    if grid.quoted_start or not any(marks_of(row[0]) for row in longer):
        return True
    # Unquoted, the extra field could instead be the decimals of 2,5 or the thousands of 1 200.
    tail = r"\d+" if grid.delimiter == "," else r"\d{3}([.,]\d+)?" if grid.delimiter == RUNS else "$^"
    splittable = all(any(a.lstrip("-").isdigit() and re.fullmatch(tail, b) for a, b in pairwise(r[1:])) for r in longer)
    return all(row[0].isdigit() for row in longer) and not splittable


def _missing(samples: list[list[tuple[int, list[str]]]], wanted: list[str]) -> InputError:
    """Pick the likeliest header, to list the columns that there are."""
    candidates = []
    for sample in filter(None, samples):
        widths = Counter(len(row) for _, row in sample)
        usual, count = widths.most_common(1)[0]
        for position, (_, row) in enumerate(sample[:30]):
            hits = sum(bool(_positions(name, row)) for name in wanted)
            filled = sum(bool(cell.strip()) for cell in row)
            fits = usual > 1 and len(row) in (usual, usual - 1) and filled > max(1, usual / 2) - (usual == 1)
            candidates.append(((fits and not _numeric(row), hits, fits, count, -position), row))
    if not candidates:
        return InputError("the file is empty")
    header = max(candidates, key=lambda candidate: candidate[0])[1]
    names = [" ".join(cell.split())[:40] for cell in header if cell.strip()]
    if not all(name.isprintable() for name in names):
        return InputError("this is not a text table or a workbook")
    known = ", ".join(names[:40]) + ", ..." * (len(names) > 40)
    advice = "; add a row of column names at the top" if all(map(marks_of, names)) else ""
    absent = [name for name in wanted if not _positions(name, header)]
    return InputError(
        *(f"no column {quoted(n)}; the columns are {known}{advice or suggestion(n, names)}" for n in absent)
    )
