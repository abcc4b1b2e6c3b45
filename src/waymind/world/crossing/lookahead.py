"""Finds the crossing that lies ahead of a player, among those that the planner would use."""

import math

import numpy as np

from waymind.core.vec2 import Vec2
from waymind.world.crossing.geometry import can_cross, can_walk
from waymind.world.crossing.phases import Run, point_in, run_of
from waymind.world.store.state import State

_REACH = 1.0  # tiles from the body to the entry
_LEAST_ALIGNMENT = math.cos(math.radians(50))


def crossing_ahead(state: State, slot: int) -> Run | None:
    body, planner = state.tables.bodies[slot], state.ways.planner
    profile = state.ways[int(state.tables.routes[slot]["own_way"])].profile(planner)
    hops = planner.chart(profile).lattice(profile.radius, None, None).hops
    here = point_in(body)
    driven = point_in(body, "wish_").normalized()
    heading = driven if driven.length else Vec2.from_angle(float(body["facing"]))
    distances = np.hypot(hops["entry_x"] - here.x, hops["entry_y"] - here.y)
    near = np.flatnonzero(hops["outward"] & (distances <= _REACH * state.frame.cells_per_tile + 0.25))
    best, best_score = None, math.inf
    for hop, distance in zip(hops[near], distances[near], strict=True):
        entry, exit = point_in(hop, "entry_"), point_in(hop, "exit_")
        alignment = (exit - entry).normalized().dot(heading)
        score = distance + 4 * (1 - alignment)
        if (
            alignment >= _LEAST_ALIGNMENT
            and score < best_score
            and can_walk(state.grid.states, here, entry, profile.radius / 2)
        ):
            best, best_score = run_of(state, hop, entry, entry, exit), score
    return best and _from_here(state, best, here, profile.radius)


def _from_here(state: State, run: Run, here: Vec2, radius: float) -> Run:
    """Start level with the body, and stay in its lane if there is room, so that it does not lurch."""
    if run.is_link:
        return run
    direction = (run.exit - run.entry).normalized()
    run.start = run.entry + direction * direction.dot(here - run.entry)
    exit, states = run.exit + (here - run.start), state.grid.states
    in_lane = here.distance_to(run.start) <= 0.5 and can_cross(states, here, exit, radius)
    if in_lane and can_walk(states, exit, exit, radius):
        run.start, run.exit = here, exit
    elif not can_walk(states, run.start, run.start, radius):
        run.start = run.entry
    run.entry = run.start
    return run
