"""Checked access to the records of a file, whose every value may be missing or of the wrong type."""

import reprlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from waymind.core import checks
from waymind.core.errors import InputError, bad_input
from waymind.core.limits import MAX_SIDE
from waymind.core.vec2 import Vec2

_MOST_NAMES_LISTED = 80
_SHORT = reprlib.Repr()
_SHORT.maxstring = 120


def quoted(name: object) -> str:
    """A user's name for a message: on one line, and of bounded length."""
    return _SHORT.repr(name)


def listed(names: Iterable[object]) -> str:
    every = list(names)
    hidden = len(every) - _MOST_NAMES_LISTED
    shown = ", ".join(map(quoted, every[:_MOST_NAMES_LISTED])) or "none"
    return f"{shown} and {hidden} more" if hidden > 0 else shown


@contextmanager
def within(kind: str, name: object) -> Iterator[None]:
    """Say in which part of the file an error arose."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{kind} {quoted(name)}: {error}") from None


def parsed(value: Any) -> Any:
    """The number that some text spells, as XML holds nothing but text. Anything else is left as it is."""
    if isinstance(value, str):
        with suppress(ValueError):
            return float(value)
    return value


def whole_numbers(values: Any, name: str, rows: int, columns: int) -> NDArray[np.uint32]:
    """A flat list of tile numbers as a grid."""
    flat = checks.array(values, name)
    if flat.shape != (rows * columns,):
        raise InputError(f"{name} must hold {columns} x {rows} = {rows * columns} tiles, got {flat.size}")
    in_range = not flat.size or (flat.min() >= 0 and float(flat.max()) < 2**32)
    if not in_range or (flat.dtype.kind == "f" and (flat % 1).any()):
        raise InputError(f"{name} must hold whole numbers from 0 to {2**32 - 1}")
    return flat.astype(np.uint32, copy=False).reshape(rows, columns)


class Fields:
    """One record. A field with no default must be there, and null counts as absent."""

    def __init__(self, values: Any, name: str) -> None:
        if not isinstance(values, dict):
            raise bad_input(name, "an object with named fields", values)
        self.values: dict[str, Any] = values

    def __contains__(self, key: str) -> bool:
        return self.values.get(key) is not None

    def get(self, key: str, default: Any = None) -> Any:
        if key in self:
            return self.values[key]
        if default is None:
            raise InputError(f"the field {key!r} is missing")
        return default

    def text(self, key: str, default: str | None = None) -> str:
        return checks.instance(self.get(key, default), key, str)

    def number(self, key: str, default: float | None = None) -> float:
        return checks.number(parsed(self.get(key, default)), key)

    def whole(self, key: str, default: int | None = None, *, least: int = 0, limit: int = 2**32) -> int:
        value = self.number(key, default)
        return checks.whole(int(value) if value.is_integer() else value, key, least=least, limit=limit)

    def side(self, key: str, default: int | None = None) -> int:
        """A width or a height in cells."""
        return self.whole(key, default, limit=MAX_SIDE)

    def vector(self, x: str, y: str, default: float | None = None) -> Vec2:
        return Vec2(self.number(x, default), self.number(y, default))

    def pair(self, key: str, default: tuple[float, float] | None = None) -> Vec2:
        return checks.point(checks.instance(self.get(key, default and list(default)), key, list), key)

    def items(self, key: str) -> list[Any]:
        return checks.instance(self.get(key, []), key, list)

    def child(self, key: str) -> "Fields":
        return Fields(self.get(key, {}), key)

    def children(self, key: str) -> list["Fields"]:
        return [Fields(values, f"each of {key}") for values in self.items(key)]
