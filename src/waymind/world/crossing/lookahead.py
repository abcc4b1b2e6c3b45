"""Finds the crossing that lies ahead of a player, among those that the planner would use."""

import math

import numpy as np

from waymind.core.arrays import ByteGrid
from waymind.core.vec2 import Vec2
from waymind.motion.controls import heading_of
from waymind.world.crossing.geometry import can_cross, can_walk, point_in
from waymind.world.crossing.phases import ActiveCrossing, new_crossing
from waymind.world.store.state import State

_REACH_TILES = 1.0  # from the body to the entry
_LEAST_ALIGNMENT = math.cos(math.radians(50))


def crossing_ahead(state: State, slot: int) -> ActiveCrossing | None:
    """The nearest and best aligned with the way that it is driven, or else faces."""
    body, planner = state.tables.bodies[slot], state.plan_options.planner
    profile = state.plan_options[int(state.tables.routes[slot]["body_options_id"])].profile(planner)
    hops, here = planner.lattice(profile).hops, point_in(body)
    heading, is_open = heading_of(body), hops["outward"] & ~hops["is_barred"]
    distances = np.hypot(hops["entry_x"] - here.x, hops["entry_y"] - here.y)
    near = np.flatnonzero(is_open & (distances <= _REACH_TILES * state.frame.cells_per_tile + 0.25))
    best, best_score = None, math.inf
    for hop, distance in zip(hops[near], distances[near], strict=True):
        entry, exit = point_in(hop, "entry_"), point_in(hop, "exit_")
        alignment = 1.0 if hop["is_instant"] else (exit - entry).normalized().dot(heading)
        score = distance + 4 * (1 - alignment)
        if (
            alignment >= _LEAST_ALIGNMENT
            and score < best_score
            and can_walk(state.grid.states, here, entry, profile.radius / 2)
        ):
            best, best_score = new_crossing(state, hop, entry, entry, exit), score
    return best if best is None or best.is_link else _from_here(state.grid.states, best, here, profile.radius)


def _from_here(states: ByteGrid, active: ActiveCrossing, here: Vec2, radius: float) -> ActiveCrossing:
    """One that starts level with the body, and in its own line if there is room, so as not to lurch."""
    direction = (active.exit - active.entry).normalized()
    start = active.entry + direction * direction.dot(here - active.entry)
    exit = active.exit + (here - start)
    if (
        here.distance_to(start) <= 0.5
        and can_cross(states, here, exit, radius)
        and can_walk(states, exit, exit, radius)
    ):
        return active._replace(start=here, entry=here, exit=exit)
    return active._replace(start=start, entry=start) if can_walk(states, start, start, radius) else active
