"""Runs the passes of `motion`, which write the bodies, over a world's tables and across threads."""

from waymind.core.arrays import ByteGrid
from waymind.core.stateful import Saved, Scratch, Stateful
from waymind.core.threads import run_in_parts
from waymind.level.grid import Grid
from waymind.motion import avoidance, movement
from waymind.motion.avoidance import avoid, new_workspace
from waymind.motion.live_bins import LiveBins, new_live_bins
from waymind.motion.movement import move
from waymind.motion.orca import HalfPlanes
from waymind.motion.spatial_hash import QueryScratch, new_scratch
from waymind.motion.strides import MOST_COLLIDERS, move_the_late
from waymind.motion.wall_collision import put_out_of_walls
from waymind.world.store.state import State


class Locomotion(Stateful):
    _bounces: Saved[bool]
    _old_states: Saved[ByteGrid]  # the cells as they were when bodies were last put out of walls
    _old_version: Saved[int]
    _workspaces: Scratch[dict[int, tuple[QueryScratch, HalfPlanes]]]  # by part
    _colliders: Scratch[QueryScratch]
    _live: Scratch[LiveBins | None]  # made once a body is late

    def __init__(self, grid: Grid, bounces: bool) -> None:
        self._bounces, self._old_states, self._old_version = bounces, grid.states.copy(), grid.version
        self._make_unsaved()

    def _make_unsaved(self) -> None:
        self._workspaces, self._colliders, self._live = {}, new_scratch(MOST_COLLIDERS), None

    def avoid(self, state: State, count: int, dt: float) -> None:
        """Turn desired velocities into velocities, for the `count` bodies in the spatial hash."""

        def work(part: int, start: int, stop: int) -> None:
            if part not in self._workspaces:
                self._workspaces[part] = new_workspace()
            avoid(state.tables.bodies, state.bins, state.walls, *self._workspaces[part], dt, start, stop)

        # Bodies that do not avoid are hardly any work.
        busy = count >= 2 * avoidance.GRAIN and state.bins.summary["solid"][0] >= avoidance.GRAIN
        run_in_parts(work, count, state.threads if busy else 1, avoidance.GRAIN)

    def move(self, state: State, dt: float) -> None:
        """Move those with room to spare all at once, then the crowded one by one, and then the late."""
        bodies = state.tables.bodies
        setting = bodies, state.walls, self._bounces, self._colliders.nearest
        left = run_in_parts(
            lambda _, start, stop: move(*setting, False, dt, start, stop),
            len(bodies),
            state.threads,
            movement.GRAIN,
        )
        if any(left) and move(*setting, True, dt, 0, len(bodies)):
            if self._live is None or len(self._live.links) != len(bodies):
                self._live = new_live_bins(state.bins)
            move_the_late(bodies, state.bins, self._live, state.walls, self._bounces, self._colliders, dt)

    def free_the_misplaced(self, state: State) -> None:
        put_out_of_walls(state.tables.bodies, state.walls, self._old_states, state.grid.area_ids)
        for rect in state.grid.changes_since(self._old_version):
            self._old_states[rect.slices] = state.grid.states[rect.slices]
        self._old_version, state.has_misplaced = state.grid.version, False
