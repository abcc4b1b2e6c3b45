"""How far each of many rays gets. Unlike a sight line, a ray may be aimed off the level."""

import math

import numpy as np

from waymind.core.arrays import FloatGrid, Floats
from waymind.core.jit import helper, kernel, release_gil_if, retake_gil, trusting
from waymind.core.threads import run_in_parts
from waymind.sight.lines import ANY_LENGTH, Line, first_stop, nearest_stop, snapped
from waymind.sight.occluders import Occluders

_GRAIN = 2000  # rays that are worth a thread


def distances_of(occluders: Occluders, lines: FloatGrid, rounding: float, threads: int) -> Floats:
    """For (n, 6) rows as `stops_of` takes them: the cells to the first stop, or infinity if there is none."""
    distances = np.empty(len(lines))
    run_in_parts(
        lambda _, start, stop: _cast(occluders, lines[start:stop], rounding, distances[start:stop]),
        len(lines),
        threads,
        _GRAIN,
    )
    return distances


@kernel
@trusting
def _cast(occluders: Occluders, lines: FloatGrid, rounding: float, distances: Floats) -> None:
    gil = release_gil_if(len(lines) >= _GRAIN)
    for i in range(len(lines)):
        line = Line(lines[i, 0], lines[i, 1], lines[i, 2], lines[i, 3], lines[i, 4], lines[i, 5])
        distances[i] = distance_to_stop(occluders, line, rounding)
    retake_gil(gil)


@helper
def distance_to_stop(occluders: Occluders, ray: Line, rounding: float) -> float:
    """Over the ground, from a start on the level. It is infinite if the ray is clear."""
    rows, columns = occluders.opacity.shape
    x, y, height, to_x, to_y, to_height = _cut_short(ray, 2.0 * max(rows, columns))
    x, y, to_x, to_y = (
        snapped(x, rounding),
        snapped(y, rounding),
        snapped(to_x, rounding),
        snapped(to_y, rounding),
    )
    line = Line(x, y, height, to_x, to_y, to_height)
    if 0.0 <= to_x <= columns and 0.0 <= to_y <= rows:
        share = nearest_stop(occluders, line)[0]
    else:  # there is no walking back from outside, and the edge stops it if nothing else does
        share = first_stop(occluders, line, ANY_LENGTH)[0]
    return share if share == math.inf else share * math.hypot(to_x - x, to_y - y)


@helper
def _cut_short(ray: Line, longest: float) -> Line:
    """The start of a ray, so that the number of its last cell fits an integer."""
    dx, dy, rise = ray.to_x - ray.x, ray.to_y - ray.y, ray.to_height - ray.height
    if max(abs(dx), abs(dy)) <= longest:
        return ray
    share = longest / max(abs(dx), abs(dy))
    return Line(ray.x, ray.y, ray.height, ray.x + dx * share, ray.y + dy * share, ray.height + rise * share)
