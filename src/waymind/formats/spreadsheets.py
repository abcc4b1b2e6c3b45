"""CSV grids, as spreadsheets, LDtk's simple export and Tiled's export write them."""

import csv
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import count

import numpy as np
from numpy.typing import NDArray

from waymind.core import checks
from waymind.core.errors import InputError
from waymind.core.limits import MAX_SIDE
from waymind.formats.document import Document, Label
from waymind.formats.fields import parsed, quoted
from waymind.formats.plain import one_grid
from waymind.level.text import lines_of

_SEPARATORS = "\t;,"  # beside semicolons, a comma is a decimal one
_MOST_VALUES = 2**16
_BLANK = 0
_FLOORS = ("-1", "0")  # Tiled's, in whose files 0 is a tile; and everyone else's
_FORMULA_ERROR = re.compile(r"#N/A|#[A-Z][A-Z/0]+[!?]")

_Grid = NDArray[np.uint32]


def read_csv(text: str, solid: Sequence[str]) -> Document:
    """Each value is a name. The floor's is one only if `solid` spells it out, so that `*` leaves it."""
    lines = lines_of(text)
    if lines and lines[0].lower().startswith("sep="):  # Excel's hint
        lines[0] = ""
    codes: defaultdict[str, int] = defaultdict(count(_BLANK + 1).__next__, {"": _BLANK})
    rows = dict(_rows(lines, codes))
    numbers: dict[str, int] = {}
    alike = np.array([numbers.setdefault(_value(spelling), len(numbers)) for spelling in codes], np.uint32)
    floor = next((value for value in _FLOORS if value in numbers), None)
    grid = _grid({line: alike[row] for line, row in rows.items()}, has_floor=floor is not None)
    _check_no_headings(grid, list(numbers))
    labels = {
        n: Label((value,)) for value, n in numbers.items() if value and (value != floor or floor in solid)
    }
    return one_grid("CSV", grid, labels)


def _rows(lines: list[str], codes: defaultdict[str, int]) -> Iterator[tuple[int, _Grid]]:
    """The number of each line that is not empty, and a code for each of its fields."""
    separator = max(_SEPARATORS, key=lambda each: sum(each in line for line in lines))
    checks.whole(max((line.count(separator) for line in lines), default=0), "a row's length", limit=MAX_SIDE)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    try:
        for fields in reader:
            if len(fields) > 1 or "".join(fields).strip():
                yield reader.line_num, np.fromiter(map(codes.__getitem__, fields), np.uint32, len(fields))
                checks.whole(len(codes), "the number of different values", limit=_MOST_VALUES)
    except csv.Error as error:
        raise InputError(f"line {reader.line_num} is cut off or malformed: {error}") from None


def _value(spelling: str) -> str:
    """One spelling for each number, so that 1.0 is 1."""
    if _FORMULA_ERROR.fullmatch(spelling):
        raise InputError(f"a cell holds {spelling}, which is a spreadsheet's error and no value")
    number = parsed(spelling.replace(",", "."))
    if not isinstance(number, float):
        return spelling.strip()
    return str(int(number)) if number.is_integer() else str(number)


def _grid(rows: dict[int, _Grid], *, has_floor: bool) -> _Grid:
    """Blank cells are floor. But where the floor is written out, whole blank rows and columns are padding."""
    checks.whole(len(rows), "the number of rows", least=1, limit=MAX_SIDE)
    grid = np.zeros((len(rows), max(map(len, rows.values()))), np.uint32)
    for cells, row in zip(grid, rows.values(), strict=True):
        cells[: len(row)] = row
    is_used, columns = grid.any(axis=1), np.flatnonzero(grid.any(axis=0))
    cropped = grid[:, columns[0] : columns[-1] + 1] if len(columns) else grid
    if has_floor or _is_written_out(cropped):
        _check_filled(cropped[is_used], np.array(list(rows))[is_used].tolist())
        return cropped[is_used]
    ends_with_separator = grid.shape[1] > 1 and grid[:, :-1].all() and not grid[:, -1].any()
    return grid[:, :-1] if ends_with_separator else grid


def _is_written_out(grid: _Grid) -> bool:
    """Whether its body is full rows of several values, so that one of those must be the floor."""
    full = np.flatnonzero(grid.all(axis=1))
    is_body = len(full) > 1 and full[-1] - full[0] == len(full) - 1 and 2 * len(full) > grid.any(axis=1).sum()
    return bool(is_body and np.ptp(grid[full]))


def _check_filled(grid: _Grid, lines: list[int]) -> None:
    if not grid.all():
        row, column = divmod(int((grid == _BLANK).argmax()), grid.shape[1])
        cause = "as the grid writes its floor out. Fill the cell, or remove a title or a stray value"
        raise InputError(
            f"line {lines[row]} must have a value in column {column + 1} of {grid.shape[1]}, {cause}"
        )


def _check_no_headings(grid: _Grid, values: list[str]) -> None:
    """They would shift the whole map: words beside nothing but numbers, or the numbers of many columns."""
    is_word = np.array([isinstance(parsed(value or "0"), str) for value in values])
    for name, first, rest in ("row", grid[0], grid[1:]), ("column", grid[:, 0], grid[:, 1:]):
        headings = [values[code] for code in first]
        are_words = (
            len(set(headings)) == len(headings) > 1 and is_word[first].all() and not is_word[rest].any()
        )
        counts = any(headings == [str(n + start) for n in range(len(headings))] for start in (0, 1))
        if rest.size and (are_words or (counts and len(headings) > 4 and not np.isin(first[-1], rest))):
            raise InputError(
                f"the first {name} must be cells, and not headings such as {quoted(headings[-1])}"
            )
