"""Random points where a body fits, by dart throwing: draw them evenly, and keep those that will do."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from waymind.core import checks
from waymind.core.arrays import ByteGrid, Flags, Ints, Points
from waymind.core.errors import InputError
from waymind.core.jit import helper, inlined, kernel, trusting
from waymind.level.area_ids import NO_AREA, AreaIds, area_id_at, is_in_area
from waymind.level.clearance import disc_fits
from waymind.level.grid import Grid
from waymind.level.rects import Patch
from waymind.level.shapes import Circle, Polygon, Shape
from waymind.level.stacks import FREE

# Draws so many points in cell units, or fewer if some miss.
Thrower: TypeAlias = Callable[[np.random.Generator, int], Points]

_THROWS_A_POINT, _SPARE_THROWS = 100, 200_000  # with more for so few found, there is taken to be no room
_LEAST_BATCH, _MOST_BATCH = 32, 2**18
_LEAST_BIN_CELLS = 2.0**-20  # so that the number of a bin fits an integer
_END = -1


class _Kept(NamedTuple):
    """The points so far, in a spatial hash whose bins are linked lists."""

    points: Points
    heads: Ints  # by bin. Their number is a power of two
    links: Ints  # by point


class _Room(NamedTuple):
    states: ByteGrid
    area_ids: AreaIds
    area: int  # that the points must be in, if any
    radius: float
    spacing: float


def generator_of(seed: Any) -> np.random.Generator:
    if isinstance(seed, np.random.Generator):
        return seed
    return np.random.default_rng(checks.whole(seed, "seed", least=-(2**64), limit=2**64) % 2**64)


def scatter(
    grid: Grid, count: int, rng: np.random.Generator, inside: Shape | Patch, radius: float, spacing: float
) -> Points:
    """In cell units. If they do not fit, it raises and leaves the generator as it was."""
    if isinstance(inside, Patch):
        throw, area = _thrower_at_cells(grid, inside), NO_AREA
    else:
        center = grid.frame.to_cells(inside.center, "center")
        throw, area = _thrower_at_shape(grid, inside), area_id_at(grid.area_ids, *center)
    room = _Room(grid.states, grid.area_ids, area, radius, spacing)
    heads = np.full(2 << count.bit_length(), _END, np.int32)
    kept = _Kept(np.empty((count, 2)), heads, np.empty(count, np.int32))
    before, found, thrown = rng.bit_generator.state, 0, 0
    while found < count:
        if thrown > _SPARE_THROWS + _THROWS_A_POINT * found:
            rng.bit_generator.state = before
            raise InputError(
                f"n must be a number of points that there is room for, got {count}: "
                f"only {found} were found where the body fits, at that spacing"
            )
        batch = min(max(2 * count, thrown, _LEAST_BATCH), _MOST_BATCH)
        found, thrown = _keep(room, throw(rng, batch), kept, found), thrown + batch
    return kept.points


def _thrower_at_cells(grid: Grid, patch: Patch) -> Thrower:
    cells = np.flatnonzero(patch.mask & (grid.states[patch.rect.slices] == FREE))

    def throw(rng: np.random.Generator, count: int) -> Points:
        if not len(cells):
            return np.zeros((0, 2))
        rows, columns = np.divmod(cells[rng.integers(len(cells), size=count)], patch.mask.shape[1])
        corners = np.column_stack([columns + patch.rect.left, rows + patch.rect.top])
        return np.asarray(corners + rng.random((count, 2)))

    return throw


def _thrower_at_shape(grid: Grid, shape: Shape) -> Thrower:
    """At the part of its bounding box that is on the level, so that a shape smaller than a cell is hit."""
    frame = grid.frame
    if isinstance(shape, Circle):
        corners = np.add(shape.center, [[-shape.radius], [shape.radius]])
    else:
        corners = np.array(shape.points)
    outline = (corners - frame.origin) / frame.cell_size
    low, high = np.clip([outline.min(axis=0), outline.max(axis=0)], 0, (frame.columns, frame.rows))

    def throw(rng: np.random.Generator, count: int) -> Points:
        points = rng.uniform(low, high, (count, 2))
        return points[_are_inside(shape, frame.many_to_world(points))]

    return throw


def _are_inside(shape: Shape, points: Points) -> Flags:
    """For an outline, by the even-odd rule. An open one has no inside."""
    x, y = points.T
    if isinstance(shape, Circle):
        return np.asarray(np.hypot(x - shape.center.x, y - shape.center.y) <= shape.radius)
    is_inside = np.zeros(len(points), np.bool_)
    corners = () if isinstance(shape, Polygon) and not shape.closed else shape.points
    for a, b in zip(corners, corners[1:] + corners[:1], strict=True):
        if a.y != b.y:
            is_inside ^= ((a.y > y) != (b.y > y)) & (x < a.x + (y - a.y) / (b.y - a.y) * (b.x - a.x))
    return is_inside


@kernel
@trusting
def _keep(room: _Room, thrown: Points, kept: _Kept, count: int) -> int:
    """Add those that will do to the `count` that are kept, until there are enough. Returns the new count."""
    side = max(room.spacing, _LEAST_BIN_CELLS)
    for index in range(len(thrown)):
        x, y = thrown[index, 0], thrown[index, 1]
        if count == len(kept.points):
            break
        if is_in_area(room.area_ids, room.area, x, y) and disc_fits(room.states, x, y, room.radius):
            column, row = int(x / side), int(y / side)
            if room.spacing == 0.0 or _is_apart(room, kept, x, y, column, row):
                own = _bin_at(kept, column, row)
                kept.points[count, 0], kept.points[count, 1] = x, y
                kept.links[count], kept.heads[own] = kept.heads[own], count
                count += 1
    return count


@helper
def _is_apart(room: _Room, kept: _Kept, x: float, y: float, column: int, row: int) -> bool:
    """Whether a point in some bin keeps its distance from all the others in its area."""
    area = area_id_at(room.area_ids, x, y)
    for near in range(9):
        other = kept.heads[_bin_at(kept, column + near % 3 - 1, row + near // 3 - 1)]
        while other != _END:
            other_x, other_y = kept.points[other, 0], kept.points[other, 1]
            if (other_x - x) ** 2 + (other_y - y) ** 2 < room.spacing**2:
                if is_in_area(room.area_ids, area, other_x, other_y):
                    return False
            other = kept.links[other]
    return True


@inlined
def _bin_at(kept: _Kept, column: int, row: int) -> int:
    return (column * 73856093 ^ row * 19349663) & (len(kept.heads) - 1)
