"""Checks for the arguments of a group's scans and crops, and for the size of any answer."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from waymind.core import checks
from waymind.core.errors import LimitError, bad_input
from waymind.core.limits import MAX_ANSWER
from waymind.level.frame import Frame
from waymind.world.fans import Fan

_SCAN_RADIUS_TILES = 10.0
_ROUNDING = 1e-12  # so that a radius of a whole number of cells reaches the last of them


def check_size(members: int, each: int, name: str) -> None:
    if (size := max(members, 1) * each) > MAX_ANSWER:
        raise bad_input(f"the number of agents times {name}", f"at most {MAX_ANSWER}", size, LimitError)


def checked_scan_radius(radius: Any, frame: Frame) -> float:
    if radius is None:
        return _SCAN_RADIUS_TILES * frame.tile_size
    return checks.non_negative(radius, "radius", infinite=True)


def checked_fan(members: int, rays: Any, fov: Any, radius: float, by: Any) -> Fan:
    count = checks.whole(rays, "rays", least=1)
    check_size(members, count, "rays")
    by_sight = checks.one_of(by, "by", ("movement", "sight")) == "sight"
    return Fan(count, checks.between(fov, "fov", 0, 360), radius, by_sight)


def checked_crop(
    members: int, frame: Frame, grid: Any, radius: Any, fill: Any
) -> tuple[NDArray[Any], int, NDArray[Any]]:
    """The grid, the cells from the middle of a crop to its edge, and the fill in the type of the crops."""
    values = checks.array(grid, "grid")
    if values.shape != frame.shape:
        raise bad_input("the shape of grid", f"{frame.shape}, as (rows, columns)", values.shape)
    reach = math.floor(checks.non_negative(radius, "radius") / frame.cell_size * (1 + _ROUNDING))
    check_size(members, (2 * reach + 1) ** 2, "cells in a crop")
    return values, reach, _filler_for(values, fill)


def _filler_for(values: NDArray[Any], fill: Any) -> NDArray[Any]:
    given = checks.array(fill, "fill")
    if given.ndim:
        raise bad_input("fill", "one number", fill)
    with np.errstate(invalid="ignore", over="ignore"):
        cast = given.astype(values.dtype)
    is_rounded = values.dtype.kind == "f" and np.isfinite(cast) == np.isfinite(given)
    return cast if is_rounded or cast == given else given.astype(np.float64)
