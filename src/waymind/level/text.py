"""Levels drawn as text."""

import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import fields
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from waymind.core import checks
from waymind.core.errors import InputError, LimitError, bad_input
from waymind.core.limits import MAX_SIDE
from waymind.level.margins import rows_of
from waymind.level.shapes import Matter
from waymind.level.stacks import WALL, Terrain

Legend: TypeAlias = Mapping[str, str | bool | Mapping[str, Any]]

_MATTER_KEYS = tuple(field.name for field in fields(Matter))
_KEYS = (*_MATTER_KEYS, "terrain", "cost", "speed", "marker")


class Symbol(NamedTuple):
    """What a character stands for. With no field set, it is plain floor."""

    matter: Matter | None = None
    terrain: Terrain | None = None
    marker: str | None = None


class Drawing(NamedTuple):
    codes: NDArray[np.uint32]  # [y, x], each cell's code point
    symbols: dict[int, Symbol]  # of the code points in use

    def markers(self) -> Iterator[tuple[int, int, str]]:
        """The column, row and name of each marker, in reading order."""
        names = {code: symbol.marker for code, symbol in self.symbols.items() if symbol.marker}
        if names:
            for row, column in np.argwhere(np.isin(self.codes, list(names))).tolist():
                yield column, row, names[int(self.codes[row, column])]


def read_legend(legend: Legend | None) -> dict[str, Symbol]:
    if legend is not None and not isinstance(legend, Mapping):
        raise bad_input("legend", "a dictionary from characters to their meanings", legend)
    return {character: _symbol(character, meaning) for character, meaning in (legend or {}).items()}


def read_drawing(text: str, legend: Mapping[str, Symbol], *, is_file: bool = False) -> Drawing:
    if all(unicodedata.is_normalized("NFC", character) for character in legend):
        text = unicodedata.normalize("NFC", text)  # a letter and its accent are one cell
    lines = lines_of(text.removeprefix("\ufeff"))
    codes = code_points(rows_of(lines, is_file=is_file, space_is_symbol=" " in legend))
    known = {"#": Symbol(WALL), ".": Symbol(), " ": Symbol(), **legend}
    check_characters(codes, "".join(known), "in the legend")
    return Drawing(codes, {code: known[chr(code)] for code in np.unique(codes).tolist()})


def lines_of(text: str) -> list[str]:
    """Refuses far too many lines before making a list of them."""
    if max(text.count("\n"), text.count("\r")) > 4 * MAX_SIDE:
        raise LimitError(f"the number of rows must be at most {MAX_SIDE}, got over {4 * MAX_SIDE} lines")
    return text.splitlines()


def code_points(rows: list[str]) -> NDArray[np.uint32]:
    """Rows of one length as a grid."""
    checks.whole(len(rows), "the number of rows", least=1, limit=MAX_SIDE)
    width = checks.whole(len(rows[0]), "the length of a row", least=1, limit=MAX_SIDE)
    for number, row in enumerate(rows, 1):
        if len(row) != width:
            raise InputError(f"row {number} must be {width} characters long, as row 1 is, got {len(row)}")
    return np.array(rows, f"U{width}").view(np.uint32).reshape(len(rows), width)


def check_characters(codes: NDArray[np.uint32], known: str, expected: str) -> None:
    unknown = np.isin(codes, [ord(character) for character in known], invert=True)
    if unknown.any():
        row, column = divmod(int(unknown.argmax()), codes.shape[1])
        place = f"character {column + 1} of row {row + 1}"
        raise bad_input(place, f"{expected} ({', '.join(map(repr, known))})", chr(codes[row, column]))


def _symbol(character: object, meaning: object) -> Symbol:
    if not isinstance(character, str) or len(character) != 1:
        raise bad_input("each key of the legend", "one character", character)
    name = f"legend[{character!r}]"
    if isinstance(meaning, str | bool) and meaning in ("wall", True, "floor", False):
        return Symbol(WALL if meaning in ("wall", True) else None)
    if not isinstance(meaning, Mapping):
        raise bad_input(name, '"wall", "floor" or a dictionary of keywords', meaning)
    for key in meaning:
        if key not in _KEYS:
            raise bad_input(f"each key of {name}", f"one of {', '.join(_KEYS)}", key)
    matter = {key: meaning[key] for key in _MATTER_KEYS if key in meaning}
    try:
        return Symbol(
            Matter(**matter) if matter else None,
            _terrain(character, meaning) if meaning.keys() & {"terrain", "cost", "speed"} else None,
            checks.instance(meaning["marker"], "marker", str) if "marker" in meaning else None,
        )
    except InputError as error:
        raise InputError(f"{name}: {error}") from None


def _terrain(character: str, meaning: Mapping[str, Any]) -> Terrain:
    return Terrain(
        checks.instance(meaning.get("terrain", character), "terrain", str),
        checks.positive(meaning.get("cost", 1), "cost", infinite=True),
        checks.positive(meaning.get("speed", 1), "speed"),
    )
