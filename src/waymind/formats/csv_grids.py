"""CSV grids, as spreadsheets, LDtk's simple export and Tiled's export write them."""

import csv
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import count

import numpy as np
from numpy.typing import NDArray

from waymind.core import checks
from waymind.core.errors import InputError
from waymind.core.limits import MAX_SIDE
from waymind.formats.document import Document, Label
from waymind.formats.fields import parsed, quoted
from waymind.formats.plain import one_grid
from waymind.formats.rules import Rules
from waymind.level.text import lines_of

_SEPARATORS = "\t;,"  # beside semicolons, a comma is a decimal one
_MOST_VALUES = 2**16
_BLANK = 0
_FLOORS = ("-1", "0")  # Tiled's, in whose files 0 is a tile; and everyone else's
_FORMULA_ERROR = re.compile(r"#N/A|#[A-Z][A-Z/0]+[!?]")

_Grid = NDArray[np.uint32]


def read_csv(text: str, rules: Rules) -> Document:
    """Each value is a name. The floor's is one only if `solid` spells it out, so that `*` leaves it."""
    lines = lines_of(text)
    if lines and lines[0].lower().startswith("sep="):  # Excel's hint
        lines[0] = ""
    codes: defaultdict[str, int] = defaultdict(count(_BLANK + 1).__next__, {"": _BLANK})
    rows = dict(_rows(lines, codes))
    numbers: dict[str, int] = {}
    alike = np.array([numbers.setdefault(_value(spelling), len(numbers)) for spelling in codes], np.uint32)
    grid, values = alike[_rectangle(list(rows.values()))], list(numbers)

    asked = [(name, _value(name)) for name in rules.solid or ()]
    names = [(value, *(name for name, meant in asked if meant == value != name)) for value in values]
    floor = next((value for value in _FLOORS if value in numbers), None)
    is_open = [not any(map(rules.matches, each)) for each in names]
    counts = np.bincount(grid.ravel(), minlength=len(values))
    if floor or counts[1:][is_open[1:]].sum() > counts[_BLANK]:
        grid = _without_padding(grid, list(rows))
    elif grid.shape[1] > 1 and counts[_BLANK] == len(grid) and not grid[:, -1].any():
        grid = grid[:, :-1]  # a separator ends each line
    _check_no_headings(grid, values)
    left_out = {"", floor} - {meant for _, meant in asked if meant}
    return one_grid("CSV", grid, {n: Label(each) for n, each in enumerate(names) if each[0] not in left_out})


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


def _rectangle(rows: list[_Grid]) -> _Grid:
    checks.whole(len(rows), "the number of rows", least=1, limit=MAX_SIDE)
    grid = np.full((len(rows), max(map(len, rows))), _BLANK, np.uint32)
    for cells, row in zip(grid, rows, strict=True):
        cells[: len(row)] = row
    return grid


def _without_padding(grid: _Grid, lines: list[int]) -> _Grid:
    """Where the floor is written out, blank rows and outer columns are no cells, and no cell may be blank."""
    rows, columns = np.flatnonzero(grid.any(axis=1)), np.flatnonzero(grid.any(axis=0))
    grid = grid[rows, columns[0] : columns[-1] + 1]
    if not grid.all():
        row, column = divmod(int(grid.argmin()), grid.shape[1])
        place = f"line {lines[rows[row]]} must have a value in column {columns[0] + column + 1}"
        raise InputError(f"{place}, as the floor is written out. Fill it, or remove a title or a stray value")
    return grid


def _check_no_headings(grid: _Grid, values: list[str]) -> None:
    """They would shift the whole map: words that are each used once, or the numbers of many columns."""
    for name, first, rest in ("row", grid[0], grid[1:]), ("column", grid[:, 0], grid[:, 1:]):
        headings, is_reused = [values[code] for code in first], np.isin(first, rest)
        are_words = all(isinstance(parsed(heading or "0"), str) for heading in headings)
        are_titles = are_words and len(set(headings)) == len(headings) > 1 and not is_reused.any()
        are_counted = any(headings == [str(n + start) for n in range(len(headings))] for start in (0, 1))
        if rest.size and (are_titles or (are_counted and len(headings) > 4 and not is_reused.all())):
            example = quoted(headings[-1])
            raise InputError(f"the first {name} must be cells, and not headings such as {example}")
