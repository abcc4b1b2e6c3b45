"""Turns a shape or an obstacle that is a goal into edges, in cell units."""

import hashlib

import numpy as np
from numpy.typing import NDArray

from waymind.core.arrays import BoolGrid, FloatGrid, Points, table_over
from waymind.level.frame import Frame
from waymind.level.obstacles import Obstacle, cells_of, footprint_of
from waymind.level.rects import Patch
from waymind.level.shapes import Circle, Link, Polygon, Shape
from waymind.level.stacks import NO_OBSTACLE
from waymind.world.store.ranges import EdgeRow, Outline
from waymind.world.store.state import State


def store_outline(state: State, goal: Shape | Obstacle, beside: bool) -> tuple[Outline, Points]:
    """Keep a goal's edges, and return their outline and a point of the level among them."""
    outline, edges = outline_of(state.frame, goal, beside)
    state.edges.reserve(len(edges), state.tables.ranges)
    first = state.edges.append(table_over(EdgeRow, edges.tobytes()))
    middle = edges.reshape(-1, 2).mean(axis=0, keepdims=True)
    return outline._replace(first=first), middle.clip(0, np.subtract(state.frame.shape[::-1], 1e-6))


def outline_of(frame: Frame, goal: Shape | Obstacle, beside: bool) -> tuple[Outline, FloatGrid]:
    """With `beside`, an obstacle's edges are those of its cells, since they are what a body can touch."""
    shape, patch = (footprint_of(goal), cells_of(goal)) if isinstance(goal, Obstacle) else (goal, None)
    padding, is_closed = 0.0, True
    if beside and patch and patch.mask.any():
        edges = _edges_of_cells(patch)
    elif isinstance(shape, Link):
        ends = frame.many_to_cells([shape.start, shape.end], "goal")
        edges, is_closed = np.hstack([ends, ends]), False
    elif isinstance(shape, Circle):
        edges, padding = np.array([frame.to_cells(shape.center, "goal") * 2]), shape.radius / frame.cell_size
    else:
        points = frame.many_to_cells(shape.points, "goal")
        is_closed = not isinstance(shape, Polygon) or shape.closed
        edges = np.hstack([points, np.roll(points, -1, axis=0)])[: len(points) - (not is_closed)]
    obstacle_id = goal.id if isinstance(goal, Obstacle) else NO_OBSTACLE
    identity = edges.tobytes() + repr((padding, is_closed, obstacle_id)).encode()
    key = int.from_bytes(hashlib.blake2b(identity, digest_size=7).digest()) + 1
    return Outline(key, 0, len(edges), padding, is_closed, obstacle_id != NO_OBSTACLE), edges


def _edges_of_cells(patch: Patch) -> FloatGrid:
    level, upright = _level_edges(patch.mask), _level_edges(patch.mask.T)[:, [1, 0, 3, 2]]
    return np.vstack([level, upright]).astype(np.float64) + patch.rect[:2] * 2


def _level_edges(mask: BoolGrid) -> NDArray[np.intp]:
    """The longest runs along x that part a mask's cells from the rest, as rows of x, y, to_x and to_y."""
    padded = np.pad(mask, 1)
    is_edge = padded[1:] != padded[:-1]
    rows, columns = np.nonzero(is_edge[:, 1:] != is_edge[:, :-1])
    return np.column_stack([columns[::2], rows[::2], columns[1::2], rows[1::2]])
