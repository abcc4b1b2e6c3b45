"""Which spaces and blank lines of a drawing are cells, and which only surround it."""

from collections import Counter

from waymind.core import checks
from waymind.core.errors import InputError
from waymind.core.limits import MAX_SIDE


def rows_of(lines: list[str], *, is_file: bool, space_is_symbol: bool) -> list[str]:
    """The rows of a drawing. They are of one length, unless one was mistyped."""
    drawn = [number for number, line in enumerate(lines) if line.strip()]
    if not drawn:
        return [line for line in lines if line and space_is_symbol]
    first, last = drawn[0], drawn[-1]
    rows = lines[first : last + 1]
    if not space_is_symbol and any("." in row for row in rows):
        return _padded_if_spaced(_without_margins(rows))

    # A line of spaces above or below is a row if it is as long as one.
    width = _width_of(rows)
    while first and len(lines[first - 1]) == width:
        first -= 1
    while last + 1 < len(lines) and len(lines[last + 1]) == width:
        last += 1
    has_open_edges = last - first + 1 > len(rows) and any(row.strip() and row[-1] == " " for row in rows)
    is_literal = not is_file and not has_open_edges and (first > 0 or any(lines[last + 1 :]))
    if not space_is_symbol and (is_literal or rows[0].startswith("\t")):
        return _padded_if_spaced(_without_margins(rows))
    rows = [row[:width] for row in lines[first : last + 1]]
    return _padded(rows) if is_file or space_is_symbol else _padded_if_spaced(rows)


def _width_of(rows: list[str]) -> int:
    """Spaces at the ends of rows are cells as far as most rows go, or as anything is drawn."""
    lengths = Counter(map(len, rows))
    usual = max(lengths, key=lambda length: (lengths[length], length))
    return max(usual, *(len(row.rstrip()) for row in rows))


def _without_margins(rows: list[str]) -> list[str]:
    left = min(len(row) - len(row.lstrip()) for row in rows if row.strip())
    right = max(len(row.rstrip()) for row in rows)
    return [row[left:right] for row in rows]


def _padded_if_spaced(rows: list[str]) -> list[str]:
    """A short row is a slip if the drawing has no spaces for cells, or if it stops in a floor of dots."""
    width = max(map(len, rows))
    is_slip = not any(" " in row for row in rows) or any(len(row) < width and row[-1:] == "." for row in rows)
    return rows if is_slip else _padded(rows)


def _padded(rows: list[str]) -> list[str]:
    """With the spaces that editors strip from the ends of lines."""
    lengths = set(map(len, rows))
    is_double_spaced = len(rows) > 3 and not any(rows[1::2])
    if 0 in lengths and (len(lengths) == 2 or is_double_spaced):
        raise InputError(f"row {rows.index('') + 1} is an empty line: remove it, or fill it with floor")
    width = checks.whole(max(lengths), "the length of a row", limit=MAX_SIDE)
    return [row.ljust(width) for row in rows]
