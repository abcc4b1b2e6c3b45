"""Looks: fields of view in cell units, unchecked, for the public views and for the layers above."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from waymind.core.arrays import BoolGrid, Flags
from waymind.core.threads import run_in_parts
from waymind.level.frame import Frame
from waymind.level.grid import Grid
from waymind.level.raster import Rect
from waymind.sight.blocks import occluders_of
from waymind.sight.lines import rounding_of
from waymind.sight.snapshots import Snapshot, grown, overlap, slices_within, snapshot_of
from waymind.sight.spiral import EYE, Eyes, light_windows, scratch_for

NEAR_RADIUS = 96  # cells: up to here a window is the square round the radius, and beyond it is fitted
_CELLS_A_THREAD = 150_000  # of windows, to be worth a hand-off


class Eye(NamedTuple):
    """A point on the level in cell units, angles in degrees, and a radius in cells that may be infinite."""

    x: float
    y: float
    height: float
    target_height: float
    facing: float
    fov: float
    radius: float


class Light(NamedTuple):
    """What an eye sees. The rectangle holds every visible cell and every lit wall."""

    rect: Rect
    seen: BoolGrid
    rings: int  # no line at the eye's height gets farther than this many cells along x or y


class Look(NamedTuple):
    """A light, and enough of the level to work out the rest of the view at any later time."""

    eye: Eye
    light: Light
    snapshot: Snapshot


def look_from(grid: Grid, eye: Eye) -> Look:
    light = light_from(grid, eye)
    rect = light.rect if eye.radius <= NEAR_RADIUS else square_round(eye, eye.radius, grid.frame)
    return Look(eye, light, snapshot_of(grid, rect, (rect.right - rect.left) * (rect.bottom - rect.top)))


def square_round(eye: Eye, reach: float, frame: Frame) -> Rect:
    """The cells of the level that come within `reach` of an eye along both axes."""
    left, top, right, bottom = eye.x - reach, eye.y - reach, eye.x + reach, eye.y + reach
    return Rect(
        int(left) if left > 0 else 0,
        int(top) if top > 0 else 0,
        int(right) + 1 if right < frame.columns else frame.columns,
        int(bottom) + 1 if bottom < frame.rows else frame.rows,
    )


def light_from(grid: Grid, eye: Eye) -> Light:
    """What one eye sees, at the cost of how far it sees and not of how far it might."""
    if eye.radius <= NEAR_RADIUS:
        return _light_within(grid, eye, square_round(eye, eye.radius, grid.frame))
    widest, reach = square_round(eye, eye.radius, grid.frame), NEAR_RADIUS
    while True:
        light = _light_within(grid, eye, square_round(eye, min(reach, eye.radius), grid.frame))
        if light.rect == widest or light.rings < reach:
            return _fitted(light, eye, grid.frame)
        reach *= 8


def _light_within(grid: Grid, eye: Eye, rect: Rect) -> Light:
    rows, columns = shape = rect.shape
    eyes, seen = np.array([(*eye, *rect, 0, 0)], EYE), np.zeros(rows * columns, np.bool_)
    light_windows(occluders_of(grid), eyes, rounding_of(grid.frame), scratch_for(rows + columns), seen)
    return Light(rect, seen.reshape(shape), eyes.item(0)[-1])


def _fitted(light: Light, eye: Eye, frame: Frame) -> Light:
    """The same light in the rectangle that just holds it, with a cell to spare for the walls round it."""
    rect = overlap(light.rect, square_round(eye, light.rings + 1, frame))
    seen = light.seen[slices_within(light.rect, rect)]
    rows, columns = np.flatnonzero(seen.any(axis=1)) + rect.top, np.flatnonzero(seen.any(axis=0)) + rect.left
    lit = square_round(eye, 0, frame)
    if len(rows):
        lit = Rect(int(columns[0]), int(rows[0]), int(columns[-1]) + 1, int(rows[-1]) + 1)
    rect = overlap(light.rect, grown(lit, 1))
    return Light(rect, light.seen[slices_within(light.rect, rect)].copy(), light.rings)


class Lights:
    """What many eyes see. The windows of the near-sighted lie end to end in one array."""

    def __init__(self, grid: Grid, eyes: Eyes, threads: int) -> None:
        """The eyes must have been through `frame_windows`. Their table is kept."""
        is_near = eyes["radius"] <= NEAR_RADIUS
        near, far = eyes if is_near.all() else eyes[is_near], np.flatnonzero(~is_near).tolist()
        self.eyes = eyes
        self._seen = _light_near(grid, near, threads)
        self._far: dict[int, Light] = {}
        if far:
            eyes[is_near] = near

            def light_far(_: int, start: int, stop: int) -> None:
                self._far.update({index: light_from(grid, self.eye(index)) for index in far[start:stop]})

            run_in_parts(light_far, len(far), threads, grain=4)

    def __getitem__(self, index: int) -> Light:
        if index in self._far:
            return self._far[index]
        *_, left, top, right, bottom, offset, rings = self.eyes.item(index)
        seen = self._seen[offset : offset + (bottom - top) * (right - left)]
        return Light(Rect(left, top, right, bottom), seen.reshape(bottom - top, right - left), rings)

    def __iter__(self) -> Iterator[Light]:
        return map(self.__getitem__, range(len(self.eyes)))

    def eye(self, index: int) -> Eye:
        return Eye(*self.eyes.item(index)[: len(Eye._fields)])


def frame_windows(eyes: Eyes, frame: Frame) -> None:
    """Give each eye in a table the window that `square_round` would."""
    for axis, low, high, side in ("x", "left", "right", frame.columns), ("y", "top", "bottom", frame.rows):
        eyes[low] = np.maximum(eyes[axis] - eyes["radius"], 0)
        eyes[high] = np.minimum(np.floor(eyes[axis] + eyes["radius"]) + 1, side)


def areas_of(eyes: Eyes) -> np.typing.NDArray[np.int64]:
    return np.asarray((eyes["right"] - eyes["left"]) * (eyes["bottom"] - eyes["top"]))


def _light_near(grid: Grid, eyes: Eyes, threads: int) -> Flags:
    areas = areas_of(eyes)
    eyes["offset"] = areas.cumsum() - areas
    seen = np.zeros(areas.sum(), np.bool_)
    occluders, rounding = occluders_of(grid), rounding_of(grid.frame)

    def light(_: int, start: int, stop: int) -> None:
        light_windows(occluders, eyes[start:stop], rounding, scratch_for(NEAR_RADIUS + 2), seen)

    run_in_parts(light, len(eyes), threads, grain=1 + _CELLS_A_THREAD * len(eyes) // (len(seen) + 1))
    return seen
