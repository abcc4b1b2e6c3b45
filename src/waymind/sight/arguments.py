"""Checks for the arguments of sight, which may be given once for all or once for each of many points."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from waymind.core import checks
from waymind.core.arrays import Floats, new_table
from waymind.core.errors import bad_input
from waymind.core.limits import MAX_AGENTS, MAX_MAGNITUDE
from waymind.level.frame import Frame
from waymind.sight.fov import Eye, frame_windows
from waymind.sight.fov_quadrants import EyeRow, Eyes

_PLAIN = frozenset({int, float})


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


def checked_eye(
    frame: Frame, eye: Any, facing: Any, fov: Any, radius: Any, height: Any, target_height: Any
) -> Eye:
    x, y = frame.locate(eye, "eye")
    reach = math.inf if radius is None else radius
    # Plain numbers in range need no check by name, which would cost a tenth of a view.
    if _PLAIN.issuperset((type(facing), type(fov), type(reach), type(height), type(target_height))) and (
        0 <= height <= MAX_MAGNITUDE
        and 0 <= target_height <= MAX_MAGNITUDE
        and -MAX_MAGNITUDE <= facing <= MAX_MAGNITUDE
        and 0 <= fov <= 360
        and (0 <= reach <= MAX_MAGNITUDE or radius is None)
    ):
        return Eye(x, y, height, target_height, facing, fov, reach / frame.cell_size)
    return Eye(
        x,
        y,
        checks.non_negative(height, "height"),
        checks.non_negative(target_height, "target_height"),
        checks.number(facing, "facing"),
        _checked_fov(fov, "fov"),
        _checked_radius(radius, "radius") / frame.cell_size,
    )


def checked_eyes(
    frame: Frame, eyes: Any, facing: Any, fov: Any, radius: Any, height: Any, target_height: Any
) -> Eyes:
    """A new table of eyes, each with its window."""
    points = frame.locate_many(eyes, "eyes")
    count = checks.whole(len(points), "the number of eyes", limit=MAX_AGENTS)
    table = new_table(EyeRow, count)
    table["x"], table["y"] = points.T
    table["height"] = one_or_each(height, "height", count, checks.non_negative)
    table["target_height"] = one_or_each(target_height, "target_height", count, checks.non_negative)
    table["facing"] = one_or_each(facing, "facing", count, checks.number)
    table["fov"] = one_or_each(fov, "fov", count, _checked_fov)
    table["radius"] = one_or_each(radius, "radius", count, _checked_radius) / frame.cell_size
    frame_windows(table, frame)
    return table


def _checked_fov(value: Any, name: str) -> float:
    return checks.between(value, name, 0, 360)


def _checked_radius(value: Any, name: str) -> float:
    return math.inf if value is None else checks.non_negative(value, name, infinite=True)
