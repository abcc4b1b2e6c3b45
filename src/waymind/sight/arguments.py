"""Checks for the arguments that sight takes once for all, or once for each of many points."""

from collections.abc import Callable
from typing import Any

import numpy as np

from waymind.core import checks
from waymind.core.arrays import Floats
from waymind.core.errors import bad_input


def one_or_each(value: Any, name: str, count: int, check: Callable[[Any, str], float]) -> float | Floats:
    """One checked number, or `count` of them. The check must accept a range with no holes."""
    if not hasattr(value, "__len__"):
        return check(value, name)
    values = checks.array(value, name).astype(np.float64)
    if values.shape not in ((), (count,)):
        raise bad_input(f"the shape of {name}", f"one number, or ({count},)", values.shape)
    if values.size:
        for extreme in values.min(), values.max():
            check(float(extreme), name)
    return values
