"""The doors that are being opened, or will shut. A door has a row for each part of its doorway."""

from typing import Any, NamedTuple, TypeAlias

import numpy as np

from waymind.core.arrays import FloatGrid, Record, Table, as_table, joined
from waymind.core.jit import helper
from waymind.level.frame import Frame
from waymind.level.obstacles import Obstacle, cells_of
from waymind.level.shapes import Link

_ROUNDING = 1e-9


class SwingRow(Record):
    obstacle: int
    opener_id: int
    is_for_crossing: bool  # which may need several doors open at once
    is_opening: bool
    due_at: float
    delay: float  # from when its doorway is clear until it shuts
    left: float  # a rectangle of its cells, or an end of its link
    top: float
    right: float
    bottom: float


Swings: TypeAlias = Table[SwingRow]
_SIDES = "left", "top", "right", "bottom"


class Opener(NamedTuple):
    agent_id: int
    is_for_crossing: bool


def opening_rows(door: Obstacle, opener: Opener, due_at: float) -> list[Any]:
    return [(door.id, *opener, True, due_at, 0.0, 0.0, 0.0, 0.0, 0.0)]


def shutting_rows(door: Obstacle, opener: Opener, frame: Frame, now: float, delay: float) -> list[Any]:
    return [(door.id, *opener, False, now + delay, delay, *part) for part in _doorway_of(door, frame)]


def with_rows(swings: Swings, door: int, rows: list[Any]) -> Swings:
    """A new table, with these rows in place of a door's."""
    own = (swings["obstacle"] == door).nonzero()[0].tolist() or [len(swings)]
    return joined(swings[: own[0]], as_table(SwingRow, rows), swings[own[-1] + 1 :])


def doorways_in(swings: Swings) -> FloatGrid:
    """The rectangles of cells in which a door will shut."""
    sides = np.empty((len(swings), 4))
    for index, side in enumerate(_SIDES):
        sides[:, index] = swings[side]
    return sides[sides[:, 0] < sides[:, 2]]


def doors_due(swings: Swings, now: float) -> list[int]:
    return list(dict.fromkeys(swings["obstacle"][swings["due_at"] <= now + _ROUNDING].tolist()))


@helper
def is_due(swing: SwingRow, now: float) -> bool:
    return swing.due_at <= now + _ROUNDING


@helper
def keep_open(swings: Swings, door: int, now: float) -> None:
    for swing in swings:
        if swing.obstacle == door:
            swing.due_at = now + swing.delay + 2.0 * _ROUNDING


def _doorway_of(door: Obstacle, frame: Frame) -> list[tuple[float, ...]]:
    """The ends of a link; or a shape's cells as one rectangle, or else as one for each row of them."""
    shape, patch = door.shape, cells_of(door)
    if isinstance(shape, Link):
        return [frame.to_cells(end, "a link's end") * 2 for end in (shape.start, shape.end)]
    if patch is None or patch.mask.all():
        return [patch.rect] if patch else []
    left, top, right, _ = patch.rect
    return [
        (left + cells.argmax(), row, right - cells[::-1].argmax(), row + 1)
        for row, cells in enumerate(patch.mask, top)
        if cells.any()
    ]
