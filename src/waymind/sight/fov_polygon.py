"""The outline of a view: a fan of rays at the eye's height, with a pair to either side of each corner."""

import math

import numpy as np

from waymind.core.arrays import BoolGrid, Floats, Points
from waymind.sight.fov import RawView, square_round
from waymind.sight.fov_masks import eye_point
from waymind.sight.line_batch import Search, stops_of
from waymind.sight.occluders import Occluders

_ARC_STEP = math.radians(2)
_BESIDE = 1e-7  # radians: how far from a corner the rays pass
_SAME = 1e-3  # cells: points that are closer than this are one


def outline_of(view: RawView) -> Points:
    """In cell units and in order of angle. A cone starts at the eye."""
    eye = view.eye
    rect = square_round(eye, min(eye.radius, view.visible.rings + 1), view.snapshot.frame)
    occluders = view.snapshot.occluders_in(rect)
    origin = np.subtract(eye_point(view), (rect.left, rect.top))
    radius = min(eye.radius, math.hypot(*rect.shape) + 1)
    start, sweep = math.radians(eye.facing % 360 - eye.fov / 2), math.radians(eye.fov)

    solid = np.pad(_solid_at(occluders, eye.height), 1, constant_values=True)
    bends = np.concatenate([_corners(solid), _walls_on_rim(solid, origin, radius)]) - origin
    bends = bends[np.hypot(*bends.T) <= radius + _SAME]
    bearings = np.arctan2(bends[:, 1], bends[:, 0]) - start
    turns = np.concatenate([bearings - _BESIDE, bearings + _BESIDE]) % math.tau
    arc = np.linspace(0, sweep, 2 + int(sweep / _ARC_STEP))
    angles = start + np.sort(np.concatenate([arc, turns[turns < sweep]]))

    rays = radius * np.stack([np.cos(angles), np.sin(angles)], axis=1)
    lines = np.full((len(rays), 6), eye.height, np.float64)
    lines[:, 0:2], lines[:, 3:5] = origin, origin + rays
    points = origin + rays * np.minimum(stops_of(occluders, lines, 0.0, Search.FIRST)[:, :1], 1.0)
    if eye.fov < 360:
        points = np.concatenate([[origin], points])
    return np.asarray(_simplified(points) + np.array([rect.left, rect.top]))


def _solid_at(occluders: Occluders, height: float) -> BoolGrid:
    spans = occluders.spans
    is_used = np.arange(spans.shape[1]) < occluders.stacks["span_count"][:, None]
    is_solid = (is_used & (spans[..., 0] < height) & (height < spans[..., 1])).any(axis=1)
    return np.asarray(is_solid.take(occluders.stack_ids))


def _corners(solid: BoolGrid) -> Points:
    """The grid points at which the walls bend. `solid` has a border of one cell."""
    first, second, third, fourth = solid[:-1, :-1], solid[:-1, 1:], solid[1:, :-1], solid[1:, 1:]
    is_straight = ((first == second) & (third == fourth)) | ((first == third) & (second == fourth))
    return np.argwhere(~is_straight)[:, ::-1].astype(np.float64)


def _walls_on_rim(solid: BoolGrid, origin: Floats, radius: float) -> Points:
    """The points at which the faces of the walls cross a circle."""
    found = []
    for axes, grid in ((0, 1), solid), ((1, 0), solid.T):
        x, y = origin[list(axes)]
        columns = np.arange(grid.shape[1] - 1)
        columns = columns[np.abs(columns - x) <= radius]
        half_chords = np.sqrt(radius**2 - (columns - x) ** 2)
        columns, crossings = np.tile(columns, 2), np.concatenate([y - half_chords, y + half_chords])
        rows = (crossings + 1).clip(0, len(grid) - 1).astype(np.intp)
        is_face = grid[rows, columns] != grid[rows, columns + 1]
        found.append(np.stack([columns, crossings], axis=1)[is_face][:, axes])
    return np.concatenate(found)


def _simplified(points: Points) -> Points:
    """Without the points that lie along a wall or repeat the one before, but with at least three."""
    steps = np.abs(np.diff(points, axis=0)) < 1e-9
    fewer = points[np.concatenate([[True], ~(steps[:-1] & steps[1:]).any(axis=1), [True]])]
    fewer = fewer[np.concatenate([[True], np.abs(np.diff(fewer, axis=0)).max(axis=1) > _SAME / 100])]
    return fewer if len(fewer) >= 3 else points[[0, len(points) // 2, -1]]
