"""The passes of `motion`, run over a world's tables and spread across threads."""

import numpy as np

from waymind.core.threads import run_in_parts
from waymind.motion import avoidance, movement
from waymind.motion.avoidance import avoid, new_workspace
from waymind.motion.movement import MOST_CONTACTS, move
from waymind.motion.orca import HalfPlanes
from waymind.motion.spatial_hash import Scratch, new_scratch
from waymind.motion.wall_collision import put_out_of_walls
from waymind.world.store.state import State

_FASTEST_KINEMATIC = 4.0  # top speeds: a longer leap is a teleport, and no reason for others to scatter


class Motion:
    def __init__(self, bounces: bool) -> None:
        self._bounces = bounces
        self._scratch: dict[int, tuple[Scratch, HalfPlanes]] = {}
        self._contacts = new_scratch(MOST_CONTACTS)

    def avoid(self, state: State, count: int, dt: float) -> None:
        def work(part: int, start: int, stop: int) -> None:
            if part not in self._scratch:
                self._scratch[part] = new_workspace()
            avoid(state.tables.bodies, state.bins, state.walls, *self._scratch[part], dt, start, stop)

        # Bodies that do not avoid are hardly any work.
        busy = count >= 2 * avoidance.GRAIN and state.bins.census["solid"][0] >= avoidance.GRAIN
        run_in_parts(work, count, state.threads if busy else 1, avoidance.GRAIN)

    def move(self, state: State, dt: float) -> None:
        bodies = state.tables.bodies
        setting = bodies, state.bins, state.walls, self._bounces, self._contacts
        crowded = run_in_parts(
            lambda _, start, stop: move(*setting, False, dt, start, stop),
            len(bodies),
            state.threads,
            movement.GRAIN,
        )
        if any(crowded):
            move(*setting, True, dt, 0, len(bodies))


def free_the_misplaced(state: State) -> None:
    if state.has_misplaced:
        put_out_of_walls(state.tables.bodies, state.walls)
        state.has_misplaced = False


def infer_kinematic_velocities(state: State, dt: float) -> None:
    """Others need to know how the bodies that the game moves are moving, unless it has said so itself."""
    bodies = state.tables.bodies
    slots = np.flatnonzero(bodies["kinematic"])
    state.has_kinematic = len(slots) > 0
    rows = bodies[slots]
    vx, vy = (rows["x"] - rows["last_x"]) / dt, (rows["y"] - rows["last_y"]) / dt
    plausible = np.hypot(vx, vy) <= _FASTEST_KINEMATIC * rows["max_speed"]
    given = np.isnan(vx)
    bodies["vx"][slots] = np.where(given, rows["vx"], vx * plausible)
    bodies["vy"][slots] = np.where(given, rows["vy"], vy * plausible)
    bodies["last_x"][slots], bodies["last_y"][slots] = rows["x"], rows["y"]
