"""Input checks. Each returns the value in the one form that kernels take, or raises."""

import math
import operator
from collections.abc import Collection, Iterable
from typing import Any, TypeGuard, TypeVar

import numpy as np
from numpy.typing import NDArray

from waymind.core.arrays import BoolGrid, Points
from waymind.core.errors import LimitError, bad_input
from waymind.core.limits import MAX_MAGNITUDE
from waymind.core.vec2 import Cell, Vec2

Kind = TypeVar("Kind")

_FINITE = f"finite and at most {MAX_MAGNITUDE:g} in size"


def number(value: Any, name: str, *, infinite: bool = False) -> float:
    """A real number. With `infinite`, positive infinity passes too."""
    try:
        result = math.fsum((value,))  # unlike float(), it parses no text
    except (TypeError, ValueError, OverflowError):
        raise bad_input(name, "a number", value) from None
    if abs(result) <= MAX_MAGNITUDE or (infinite and result == math.inf):
        return result
    raise bad_input(name, f"infinity, or {_FINITE}" if infinite else _FINITE, value)


def positive(value: Any, name: str, *, infinite: bool = False) -> float:
    result = number(value, name, infinite=infinite)
    if result < 1 / MAX_MAGNITUDE:
        raise bad_input(name, "positive" if result <= 0 else f"at least {1 / MAX_MAGNITUDE:g}", value)
    return result


def non_negative(value: Any, name: str, *, infinite: bool = False) -> float:
    result = number(value, name, infinite=infinite)
    if result < 0:
        raise bad_input(name, "zero or more", value)
    return result


def between(value: Any, name: str, low: float, high: float) -> float:
    result = number(value, name)
    if not low <= result <= high:
        raise bad_input(name, f"from {low:g} to {high:g}", value)
    return result


def whole(value: Any, name: str, *, least: int = 0, limit: int = 2**62) -> int:
    try:
        result = operator.index(value)
    except TypeError:
        raise bad_input(name, "a whole number", value) from None
    if result < least:
        raise bad_input(name, f"at least {least}", value)
    if result > limit:
        raise bad_input(name, f"at most {limit}", value, LimitError)
    return result


def flag(value: Any, name: str) -> bool:
    if isinstance(value, int | np.bool_ | np.integer) and value in (0, 1):
        return bool(value)
    raise bad_input(name, "true or false", value)


def one_of(value: object, name: str, choices: Collection[str]) -> str:
    if not isinstance(value, str) or value not in choices:
        raise bad_input(name, f"one of {', '.join(choices)}", value)
    return value


def instance(value: object, name: str, kind: type[Kind]) -> Kind:
    if not isinstance(value, kind):
        raise bad_input(name, f"of type {kind.__name__}", value)
    return value


def is_collection(value: Any) -> TypeGuard[Iterable[Any]]:
    """Whether a value can be iterated, and is not text. A 0-d array only claims that it can."""
    return (
        isinstance(value, Iterable) and not isinstance(value, str | bytes) and getattr(value, "ndim", 1) != 0
    )


def pair(value: Any, name: str) -> tuple[float, float]:
    """A point as a plain tuple, which is quicker to make than a `Vec2`."""
    try:
        x, y = value
        # `fabs` widens to a float first. In a narrower type, the limit itself would overflow.
        if math.fabs(x) <= MAX_MAGNITUDE and math.fabs(y) <= MAX_MAGNITUDE:
            return float(x), float(y)
    except OverflowError:
        pass
    except (TypeError, ValueError):
        raise bad_input(name, "a pair of numbers (x, y)", value) from None
    raise bad_input(name, _FINITE, value)


def point(value: Any, name: str) -> Vec2:
    return Vec2(*pair(value, name))


def cell(value: Any, name: str) -> Cell:
    try:
        column, row = value
        return operator.index(column), operator.index(row)
    except (TypeError, ValueError):
        raise bad_input(name, "a pair of whole numbers (column, row)", value) from None


def array(value: Any, name: str) -> NDArray[Any]:
    """Numbers or booleans of any shape, not yet copied."""
    try:
        result = np.asarray(value)
    except (TypeError, ValueError):
        raise bad_input(name, "an array of numbers with rows of one length", value) from None
    if result.dtype.kind not in "biuf":
        raise bad_input(name, "an array of numbers", value)
    return result


def finite_array(value: Any, name: str) -> NDArray[np.float64]:
    """A new array of finite floats, of any shape."""
    result = np.array(array(value, name), np.float64, order="C")
    valid = np.abs(result) <= MAX_MAGNITUDE
    if not valid.all():
        raise bad_input(f"every value of {name}", _FINITE, float(result[~valid][0]))
    return result


def points(value: Any, name: str) -> Points:
    """A new (n, 2) array. A single point counts as one row."""
    result = finite_array(value, name)
    if result.shape not in ((0,), (2,)) and (result.ndim != 2 or result.shape[1] != 2):
        raise bad_input(f"the shape of {name}", "(n, 2)", result.shape)
    return result.reshape(-1, 2)


def one_or_each(rows: NDArray[Any], count: int, name: str) -> NDArray[Any]:
    """Values for many: one row that serves all, or a row for each."""
    if len(rows) not in (1, count):
        raise bad_input(f"the number of rows in {name}", "1" if count == 1 else f"1 or {count}", len(rows))
    return rows


def number_or_each(value: Any, count: int, name: str) -> NDArray[np.float64]:
    """One finite number that serves all, or one for each."""
    return one_or_each(finite_array(value, name).reshape(-1), count, name)


def flag_or_each(value: Any, count: int, name: str) -> NDArray[np.bool_]:
    """One truth value that serves all, or one for each."""
    given = array(value, name).reshape(-1)
    flags = given.astype(np.bool_)
    if given.dtype != np.bool_ and (flags != given).any():
        raise bad_input(f"every value of {name}", "true or false", given[flags != given][0].item())
    return one_or_each(flags, count, name)


def is_one_point(value: Any) -> bool:
    """Whether an argument that may be one point or many is a single pair."""
    try:
        return len(value) == 2 and not hasattr(value[0], "__len__")
    except (TypeError, KeyError):
        return False


def grid(value: Any, name: str, shape: tuple[int, int] | None = None) -> NDArray[Any]:
    """A [y, x] array with no NaN, not yet copied."""
    result = array(value, name)
    if result.ndim != 2 or (shape is not None and result.shape != shape):
        expected = "(rows, columns)" if shape is None else f"{shape}, as (rows, columns)"
        raise bad_input(f"the shape of {name}", expected, result.shape)
    if result.dtype.kind == "f" and np.isnan(result).any():
        raise bad_input(f"every value of {name}", "a number", math.nan)
    return result


def mask(value: Any, name: str, shape: tuple[int, int] | None = None) -> BoolGrid:
    """A new boolean [y, x] array."""
    return np.array(grid(value, name, shape), np.bool_, order="C")
