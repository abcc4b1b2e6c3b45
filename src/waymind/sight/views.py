"""Fields of view, as users ask for them."""

from collections.abc import Sequence
from functools import cached_property
from typing import overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from waymind.core.errors import LimitError, bad_input
from waymind.core.threads import thread_count
from waymind.core.vec2 import PointLike, Vec2
from waymind.level.body import STANDING_HEIGHT
from waymind.level.grid import Grid
from waymind.level.level import Level, grid_of
from waymind.level.rects import Patch, Rect
from waymind.sight.arguments import checked_eye, checked_eyes
from waymind.sight.fov import RawView, VisibleCellsBatch, areas_of, view_from
from waymind.sight.fov_masks import firing_points, lit_walls, occluded_cells, sector_cells, sector_rect
from waymind.sight.fov_polygon import outline_of
from waymind.sight.fov_quadrants import Eyes
from waymind.sight.snapshots import sight_cache_of

MAX_VIEWED_CELLS = 2**32  # in the squares round the radii of one call's eyes: a byte each, at worst


class View:
    """What one eye sees, from `field_of_view`.

    The grids are boolean, cover the whole level and are indexed `[y, x]`. Each is made when it is first
    read, yet shows the level as it was when the view was taken.
    """

    def __init__(self, look: RawView) -> None:
        self._raw = look
        self._window: NDArray[np.bool_] | None = None

    def __repr__(self) -> str:
        x, y = self.eye
        return f"<View from ({x:g}, {y:g}) of {np.count_nonzero(self._raw.visible.seen)} cells>"

    @property
    def eye(self) -> Vec2:
        """Where the view was taken from."""
        return self._raw.snapshot.frame.to_world(self._raw.eye.x, self._raw.eye.y)

    @property
    def window(self) -> NDArray[np.bool_]:
        """`visible[window_slices]`, at the cost of the view's area and not the level's."""
        if self._window is None:  # by hand, since `cached_property` would add a twentieth to a view's cost
            self._window = self._raw.visible.seen.copy()
        return self._window

    @property
    def window_slices(self) -> tuple[slice, slice]:
        """The rows and the columns of a rectangle that holds every visible cell and every lit wall."""
        return self._raw.visible.rect.slices

    @cached_property
    def in_sector(self) -> NDArray[np.bool_]:
        """The cells whose centres are within the radius and the angle, and the eye's own cell."""
        return self._spread(sector_cells(self._raw, sector_rect(self._raw)))

    @cached_property
    def visible(self) -> NDArray[np.bool_]:
        """The cells in the sector to whose centres `line_of_sight` is true."""
        return self._spread(Patch(self._raw.visible.rect, self._raw.visible.seen))

    @cached_property
    def occluded(self) -> NDArray[np.bool_]:
        """The cells in the sector that are not visible. The insides of walls are among them."""
        return self._spread(occluded_cells(self._raw, sector_rect(self._raw)))

    @cached_property
    def firing_points(self) -> NDArray[np.bool_]:
        """The places right behind cover: free, occluded cells whose line one of their neighbours stops."""
        return self._spread(firing_points(self._raw))

    @cached_property
    def lit_walls(self) -> NDArray[np.bool_]:
        """The sight-blocking cells in the sector that have a visible cell among their eight neighbours."""
        return self._spread(lit_walls(self._raw))

    @cached_property
    def polygon(self) -> NDArray[np.float64]:
        """The outline of what is seen at the eye's own height, as (n, 2) points in order of angle.

        It follows the walls exactly and the radius in steps of two degrees. A cone starts at the eye.
        """
        return self._raw.snapshot.frame.many_to_world(outline_of(self._raw))

    def _spread(self, patch: Patch) -> NDArray[np.bool_]:
        grid = np.zeros(self._raw.snapshot.frame.shape, np.bool_)
        grid[patch.rect.slices] = patch.mask
        return grid


class Views(Sequence[View]):
    """What many eyes see, from `fields_of_view`: a sequence with a `View` for each."""

    def __init__(self, grid: Grid, eyes: Eyes, threads: int) -> None:
        area = int(areas_of(eyes).sum())
        if area > MAX_VIEWED_CELLS:
            expected = f"at most {MAX_VIEWED_CELLS} (give a smaller radius, or fewer eyes at a time)"
            raise bad_input("the cells within reach of all the eyes", expected, area, LimitError)
        self._batch = VisibleCellsBatch(grid, eyes, threads)
        cache = sight_cache_of(grid)
        if shared := cache.shared_snapshot(area):
            self._snapshots = [shared] * len(eyes)
        else:
            self._snapshots = [cache.snapshot(Rect(*rect)) for rect in eyes[list(Rect._fields)].tolist()]
        self._views: dict[int, View] = {}

    def __repr__(self) -> str:
        return f"<Views from {len(self)} eyes>"

    def __len__(self) -> int:
        return len(self._snapshots)

    @overload
    def __getitem__(self, index: int) -> View: ...
    @overload
    def __getitem__(self, index: slice) -> list[View]: ...
    def __getitem__(self, index: int | slice) -> View | list[View]:
        picked = range(len(self._snapshots))[index]
        if isinstance(picked, range):
            return [self[each] for each in picked]
        if picked not in self._views:
            self._views[picked] = View(RawView(*self._batch[picked], self._snapshots[picked]))
        return self._views[picked]


def field_of_view(
    level: Level,
    eye: PointLike,
    facing: float = 0,
    fov: float = 360,
    radius: float | None = None,
    height: float = STANDING_HEIGHT,
    target_height: float = STANDING_HEIGHT,
) -> View:
    """What an eye sees. It agrees with `line_of_sight` to the centre of every cell.

    Args:
        level: The level, as it is now.
        eye: Any point on it.
        facing: The middle of the cone, in degrees from +x toward +y.
        fov: The whole angle of the cone, from 0 to 360 degrees.
        radius: How far it sees, in world units. `None` is unlimited.
        height: How high the eye is.
        target_height: How high the things are that it looks for.
    """
    grid = grid_of(level)
    return View(view_from(grid, checked_eye(grid.frame, eye, facing, fov, radius, height, target_height)))


def fields_of_view(
    level: Level,
    eyes: ArrayLike,
    facing: ArrayLike = 0,
    fov: ArrayLike = 360,
    radius: ArrayLike | None = None,
    height: ArrayLike = STANDING_HEIGHT,
    target_height: ArrayLike = STANDING_HEIGHT,
    *,
    threads: int | None = None,
) -> Views:
    """`field_of_view` for (n, 2) eyes at once. Each option is one number for all, or n numbers.

    By default it uses a thread for each core. The answer is the same with any number.
    """
    grid = grid_of(level)
    table = checked_eyes(grid.frame, eyes, facing, fov, radius, height, target_height)
    return Views(grid, table, thread_count(threads))
