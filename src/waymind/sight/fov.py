"""Looks: fields of view in cell units, unchecked, for the public views and for the layers above."""

import functools
import struct
import threading
from collections.abc import Iterator
from dataclasses import dataclass
from math import floor
from typing import NamedTuple

import numpy as np

from waymind.core.arrays import BoolGrid, Flags, Longs
from waymind.core.limits import MAX_SIDE
from waymind.core.threads import run_in_parts
from waymind.level.frame import Frame
from waymind.level.grid import Grid
from waymind.level.raster import Patch, Rect
from waymind.sight.fov_quadrants import EYE, Eyes
from waymind.sight.fov_sweep import scratch_for
from waymind.sight.snapshots import Scenery, Snapshot, grown, overlap, scenery_of, slices_within

NEAR_RADIUS = 96  # cells: up to here a window is the square round the radius, and beyond it is fitted
_CELLS_A_THREAD = 150_000  # of windows, to be worth a hand-off


class _Desk(threading.local):
    """A thread's own scratch, and its table for one eye. Made anew, they would slow a view by a tenth."""

    def __init__(self) -> None:
        self.scratch = scratch_for(MAX_SIDE)
        row = bytearray(EYE.itemsize)
        self.eyes = np.frombuffer(row, EYE)
        self.write_eye = functools.partial(struct.Struct("7d4q").pack_into, row, 0)


_desk = _Desk()


class Eye(NamedTuple):
    """A point on the level in cell units, angles in degrees, and a radius in cells that may be infinite."""

    x: float
    y: float
    height: float
    target_height: float
    facing: float
    fov: float
    radius: float


@dataclass(slots=True)
class Light:
    """What an eye sees. The rectangle holds every visible cell and every lit wall."""

    rect: Rect
    seen: BoolGrid
    rings: int  # no line at the eye's height gets farther than this many cells along x or y


@dataclass(slots=True)
class Look:
    """A light, and enough of the level to work out the rest of the view at any later time."""

    eye: Eye
    light: Light
    snapshot: Snapshot


def look_from(grid: Grid, eye: Eye) -> Look:
    scenery = scenery_of(grid)
    rect = square_round(eye, eye.radius, grid.frame)
    light = _light_within(scenery, eye, rect) if eye.radius <= NEAR_RADIUS else _far_light(scenery, eye)
    return Look(eye, light, scenery.snapshot(rect))


def square_round(eye: Eye, reach: float, frame: Frame) -> Rect:
    """The cells of the level that come within `reach` of an eye along both axes."""
    x, y = eye.x, eye.y
    left, top, right, bottom = x - reach, y - reach, x + reach, y + reach
    return Rect(
        floor(left) if left > 0 else 0,
        floor(top) if top > 0 else 0,
        floor(right) + 1 if right < frame.columns else frame.columns,
        floor(bottom) + 1 if bottom < frame.rows else frame.rows,
    )


def _light_within(scenery: Scenery, eye: Eye, rect: Rect) -> Light:
    left, top, right, bottom = rect
    seen = np.zeros((bottom - top, right - left), np.bool_)
    _desk.write_eye(*eye, *rect)
    rings = scenery.light_windows(_desk.eyes, _desk.scratch, seen.ravel())
    return Light(rect, seen, rings)


def _far_light(scenery: Scenery, eye: Eye) -> Light:
    """Try ever wider windows, so that it costs how far the eye sees and not how far it might."""
    widest, reach = square_round(eye, eye.radius, scenery.frame), NEAR_RADIUS
    while True:
        light = _light_within(scenery, eye, square_round(eye, min(reach, eye.radius), scenery.frame))
        if light.rect == widest or light.rings < reach:
            return _fitted(light, eye, scenery.frame)
        reach *= 8


def _fitted(light: Light, eye: Eye, frame: Frame) -> Light:
    """The same light in the rectangle that just holds it, with a cell to spare for the walls round it."""
    rect = overlap(light.rect, square_round(eye, light.rings + 1, frame))
    lit = Patch(rect, light.seen[slices_within(light.rect, rect)]).trimmed()
    rect = overlap(light.rect, grown(lit.rect if lit.mask.size else square_round(eye, 0, frame), 1))
    return Light(rect, light.seen[slices_within(light.rect, rect)].copy(), light.rings)


class Lights:
    """What many eyes see. The windows of the near-sighted lie end to end in one array."""

    def __init__(self, grid: Grid, eyes: Eyes, threads: int) -> None:
        """The eyes must have been through `frame_windows`. Their table is kept."""
        is_near = eyes["radius"] <= NEAR_RADIUS
        near, far = eyes if is_near.all() else eyes[is_near], np.flatnonzero(~is_near).tolist()
        self._eyes, scenery = eyes, scenery_of(grid)
        self._seen = _light_near(scenery, near, threads)
        self._far: dict[int, Light] = {}
        if far:
            eyes[is_near] = near

            def light_far(_: int, start: int, stop: int) -> None:
                self._far.update(
                    {index: _far_light(scenery, Eye._make(eyes.item(index)[:7])) for index in far[start:stop]}
                )

            run_in_parts(light_far, len(far), threads, grain=4)

    def __getitem__(self, index: int) -> tuple[Eye, Light]:
        row = self._eyes.item(index)
        eye, (left, top, right, bottom, offset, rings) = Eye._make(row[:7]), row[7:]
        if index in self._far:
            return eye, self._far[index]
        seen = np.ndarray((bottom - top, right - left), np.bool_, self._seen, offset)
        return eye, Light(Rect(left, top, right, bottom), seen, rings)

    def __iter__(self) -> Iterator[tuple[Eye, Light]]:
        return map(self.__getitem__, range(len(self._eyes)))


def frame_windows(eyes: Eyes, frame: Frame) -> None:
    """Give each eye in a table the window that `square_round` would."""
    for axis, low, high, side in ("x", "left", "right", frame.columns), ("y", "top", "bottom", frame.rows):
        eyes[low] = np.maximum(eyes[axis] - eyes["radius"], 0)
        eyes[high] = np.minimum(np.floor(eyes[axis] + eyes["radius"]) + 1, side)


def areas_of(eyes: Eyes) -> Longs:
    return np.asarray((eyes["right"] - eyes["left"]) * (eyes["bottom"] - eyes["top"]))


def _light_near(scenery: Scenery, eyes: Eyes, threads: int) -> Flags:
    areas = areas_of(eyes)
    eyes["offset"] = areas.cumsum() - areas
    seen = np.zeros(areas.sum(), np.bool_)

    def light(_: int, start: int, stop: int) -> None:
        scenery.light_windows(eyes[start:stop], _desk.scratch, seen)

    run_in_parts(light, len(eyes), threads, grain=1 + _CELLS_A_THREAD * len(eyes) // (len(seen) + 1))
    return seen
