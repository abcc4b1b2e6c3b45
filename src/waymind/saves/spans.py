"""What a number in a save may be, alone or as a column."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from waymind.core.errors import InputError, bad_input
from waymind.core.limits import MAX_FORMATION, MAX_MAGNITUDE
from waymind.level.frame import Frame

Columns: TypeAlias = dict[str, NDArray[Any]]

_DTYPE_KINDS = {bool: "b", int: "iu", float: "f"}
_HUGE = MAX_MAGNITUDE**3  # a speed, on the fastest terrain, in the smallest cells


class Span(NamedTuple):
    """Both ends are in it."""

    kind: type
    low: float = -math.inf
    high: float = math.inf
    has_nan: bool = False

    def one(self, value: Any, name: str) -> Any:
        kind, low, high, has_nan = self
        is_of_kind = type(value) is kind or (type(value) is int and kind is float)
        if is_of_kind and (low <= value <= high or (has_nan and value != value)):
            return kind(value)
        raise bad_input(name, self._wording, value)

    def many(self, values: NDArray[Any], name: str) -> NDArray[Any]:
        """A new array of 64-bit numbers, or of booleans."""
        if values.dtype.kind not in _DTYPE_KINDS[self.kind]:
            raise bad_input(f"the type of {name}", self.kind.__name__, str(values.dtype))
        if self.kind is bool:
            return np.asarray(values.view(np.uint8) != 0, order="C")
        with np.errstate(invalid="ignore", over="ignore"):
            checked: NDArray[Any] = np.array(values, self.kind, order="C")
            is_inside = (checked >= self.low) & (checked <= self.high)
        if not is_inside.all():
            for value in np.unique(checked[~is_inside]).tolist():
                self.one(value, f"each of {name}")
        return checked

    def or_nan(self) -> "Span":
        return self._replace(has_nan=True)

    @property
    def _wording(self) -> str:
        if self.kind is bool:
            return "true or false"
        return f"a {'whole ' * (self.kind is int)}number from {self.low:g} to {self.high:g}"


FLAG = Span(bool)
INTEGER = Span(int, -(2**63), 2**63 - 1)
COUNT = Span(int, 0, 2**62)
ID_OR_NONE = Span(int, -1, 2**62)
ANY_NUMBER = Span(float, has_nan=True)
EXTENDED = Span(float)  # any but NaN
FINITE = Span(float, -_HUGE, _HUGE)
MAGNITUDE = Span(float, 0, _HUGE)
MAGNITUDE_OR_INFINITY = Span(float, 0)
SHARE = Span(float, 0, 1)
TIME = Span(float, 0, MAX_MAGNITUDE)


def index_into(length: int, *, or_none: bool = False) -> Span:
    """None is -1."""
    return Span(int, -or_none, length - 1)


class Codes:
    """Some of this release's constants, by the numbers that a save has for them: their places in a list."""

    def __init__(self, *constants: int) -> None:
        self._constants, self.span = np.array(constants), index_into(len(constants))
        self._codes = np.zeros(max(constants) + 1, np.uint8)
        self._codes[self._constants] = range(len(constants))

    def encode(self, constants: NDArray[Any]) -> NDArray[np.uint8]:
        """Any that is not listed counts as the first."""
        return np.append(self._codes, np.uint8(0)).take(constants, mode="clip")

    def decode(self, codes: NDArray[Any]) -> NDArray[np.int64]:
        return np.asarray(self._constants[codes])


class Extent(NamedTuple):
    """The coordinates of a level, in cell units."""

    x: Span
    y: Span
    far: Span  # on the level or off it, as far as a point that a game gives can be

    @property
    def length(self) -> Span:
        return self.far._replace(low=0)

    def offset(self, prefix: str = "") -> dict[str, Span]:
        """As far as the last of a formation can be from its leader."""
        farthest = self.far.high * MAX_FORMATION
        return dict.fromkeys([f"{prefix}x", f"{prefix}y"], Span(float, -farthest, farthest))

    def on_level(self, prefix: str = "") -> dict[str, Span]:
        return {f"{prefix}x": self.x, f"{prefix}y": self.y}

    def anywhere(self, prefix: str = "") -> dict[str, Span]:
        return {f"{prefix}x": self.far, f"{prefix}y": self.far}


def extent_of(frame: Frame) -> Extent:
    far = 16 * MAX_MAGNITUDE / min(frame.cell_size, 1)
    x, y = (Span(float, 0, math.nextafter(side, 0)) for side in (frame.columns, frame.rows))
    return Extent(x, y, Span(float, -far, far))


def checked_columns(table: Any, spans: Mapping[str, Span], name: str, rows: int | None = None) -> Columns:
    if not isinstance(table, np.ndarray) or table.ndim != 1 or rows not in (None, len(table)):
        raise InputError(f"{name} must be a table" + ("" if rows is None else f" of {rows} rows"))
    for column in spans:
        if column not in (table.dtype.names or ()) or table[column].ndim != 1:
            raise InputError(f"{name} has no column {column}")
    return {column: span.many(table[column], f"{name}.{column}") for column, span in spans.items()}


def table_of(columns: Mapping[str, Any]) -> NDArray[Any]:
    arrays = {name: np.asarray(column) for name, column in columns.items()}
    table = np.empty(len(next(iter(arrays.values()))), [(name, each.dtype) for name, each in arrays.items()])
    for name, column in arrays.items():
        table[name] = column
    return table


def require(condition: Any, rule: str) -> None:
    """Refuse a save unless a condition holds: one, or all of an array."""
    if not (condition.all() if isinstance(condition, np.ndarray) else condition):
        raise InputError(rule)


def rows_of_runs(firsts: NDArray[Any], counts: NDArray[Any]) -> NDArray[np.int64]:
    """The indices of some runs of rows, one after another."""
    return np.asarray(np.repeat(firsts - firsts_of(counts), counts) + np.arange(counts.sum()))


def firsts_of(counts: NDArray[Any]) -> NDArray[np.int64]:
    """Where runs start that lie one after another."""
    return np.asarray(counts.cumsum() - counts)
