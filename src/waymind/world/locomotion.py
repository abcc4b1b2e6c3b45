"""Runs the passes of `motion`, which write the bodies, over a world's tables and across threads."""

from collections import defaultdict

import numpy as np

from waymind.core.arrays import ByteGrid, Ints
from waymind.core.stateful import Saved, Scratch, Stateful
from waymind.core.threads import run_in_parts, run_on_ranges
from waymind.level.grid import Grid
from waymind.motion import avoidance, movement
from waymind.motion.avoidance import avoid, new_workspace
from waymind.motion.live_bins import LiveBins, new_live_bins
from waymind.motion.movement import move
from waymind.motion.orca import HalfPlanes
from waymind.motion.spatial_hash import QueryScratch, new_scratch, sort_into_bins
from waymind.motion.strides import MOST_COLLIDERS, move_the_late
from waymind.motion.wall_collision import put_out_of_walls
from waymind.world.store.state import State


class Locomotion(Stateful):
    """If all were still before a substep and are so after it, the next would do the same, and is left out."""

    _bounces: Saved[bool]
    _old_states: Saved[ByteGrid]  # the cells as they were when bodies were last put out of walls
    _old_version: Saved[int]
    _workspaces: Scratch[dict[int, tuple[QueryScratch, HalfPlanes]]]  # by part
    _colliders: Scratch[QueryScratch]
    _waiting: Scratch[Ints]  # the slots of those who have yet to move
    _live: Scratch[LiveBins | None]  # made once a body is late
    _count: Scratch[int]  # of the bodies in the spatial hash
    _still_in: Scratch[tuple[float, ...] | None]  # the `_conditions` of the last substep, if all were still

    def __init__(self, grid: Grid, bounces: bool) -> None:
        self._bounces, self._old_states, self._old_version = bounces, grid.states.copy(), grid.version
        self._make_unsaved()

    def _make_unsaved(self) -> None:
        self._workspaces, self._colliders, self._live = (
            defaultdict(new_workspace),
            new_scratch(MOST_COLLIDERS),
            None,
        )
        self._waiting, self._count, self._still_in = np.zeros(0, np.int32), 0, None

    def sort(self, state: State, is_still: bool, dt: float) -> None:
        """Fill the spatial hash. `is_still` says that every body is."""
        if not (is_still and self._still_in == _conditions(state, dt)):
            self._still_in = None
            self._count = sort_into_bins(state.tables.bodies, state.bins, dt, state.threads)

    def advance(self, state: State, is_still: bool, dt: float) -> None:
        """Avoid and move, after `sort`."""
        conditions = _conditions(state, dt) if is_still else None
        if not (conditions and self._still_in == conditions):
            self._still_in = None
            self._avoid(state, self._count, dt)
            self._move(state, dt)
            self._still_in = conditions

    def _avoid(self, state: State, count: int, dt: float) -> None:
        """Turn desired velocities into velocities, for the `count` bodies in the spatial hash."""
        setting, workspaces = (state.tables.bodies, state.bins, state.walls), self._workspaces
        # Bodies that do not avoid are hardly any work.
        if count < 2 * avoidance.GRAIN or state.bins.summary["solid"][0] < avoidance.GRAIN:
            avoid(*setting, *workspaces[0], dt, 0, count)
        else:
            run_in_parts(
                lambda part, start, stop: avoid(*setting, *workspaces[part], dt, start, stop),
                count,
                state.threads,
                avoidance.GRAIN,
            )

    def _move(self, state: State, dt: float) -> None:
        """Move those with room to spare all at once, then the crowded one by one, and then the late."""
        bodies = state.tables.bodies
        if len(self._waiting) != len(bodies):
            self._waiting = np.zeros(len(bodies), np.int32)
        setting = bodies, state.walls, self._bounces, self._colliders.nearest, self._waiting
        is_anyone_late = False
        for start, stop in run_on_ranges(
            move, (*setting, False, dt), len(bodies), state.threads, movement.GRAIN
        ):
            is_anyone_late |= stop > start and move(*setting, True, dt, start, stop)[1] > start
        if is_anyone_late:
            if self._live is None or len(self._live.links) != len(bodies):
                self._live = new_live_bins(state.bins)
            move_the_late(bodies, state.bins, self._live, state.walls, self._bounces, self._colliders, dt)

    def free_the_misplaced(self, state: State) -> None:
        put_out_of_walls(state.tables.bodies, state.walls, self._old_states, state.grid.area_ids)
        for rect in state.grid.changes_since(self._old_version):
            self._old_states[rect.slices] = state.grid.states[rect.slices]
        self._old_version, state.has_misplaced = state.grid.version, False


def _conditions(state: State, dt: float) -> tuple[float, ...]:
    """What motion depends on, and no living body tells of."""
    return dt, state.grid.version, state.removals, len(state.tables.bodies)
