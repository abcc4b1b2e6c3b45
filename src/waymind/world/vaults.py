"""Finds the crossing that lies ahead of a player, among those that the planner would use."""

import math

import numpy as np

from waymind.core.vec2 import Vec2
from waymind.world.crossings import Run
from waymind.world.lanes import can_cross, can_walk
from waymind.world.state import State

_REACH = 1.0  # tiles from the body to the entry
_LEAST_ALIGNMENT = math.cos(math.radians(50))


def crossing_ahead(state: State, slot: int) -> Run | None:
    body, planner = state.tables.bodies[slot], state.ways.planner
    profile = state.ways[int(state.tables.routes[slot]["own_way"])].profile(planner)
    hops = planner.chart(profile).lattice(profile.radius, None, None).hops
    here = Vec2(float(body["x"]), float(body["y"]))
    driven = Vec2(float(body["wish_x"]), float(body["wish_y"])).normalized()
    heading = driven if driven.length else Vec2.from_angle(float(body["facing"]))
    distances = np.hypot(hops["entry_x"] - here.x, hops["entry_y"] - here.y)
    near = np.flatnonzero(hops["outward"] & (distances <= _REACH * state.frame.cells_per_tile + 0.25))
    best, best_score = None, math.inf
    for hop, distance in zip(hops[near], distances[near], strict=True):
        entry, exit = (
            Vec2(float(hop["entry_x"]), float(hop["entry_y"])),
            Vec2(float(hop["exit_x"]), float(hop["exit_y"])),
        )
        alignment = (exit - entry).normalized().dot(heading)
        score = distance + 4 * (1 - alignment)
        if (
            alignment >= _LEAST_ALIGNMENT
            and score < best_score
            and can_walk(state.grid.states, here, entry, profile.radius / 2)
        ):
            traversal = state.grid.stacks.traversals.known[hop["traversal"]]
            what = traversal, int(hop["obstacle"]), float(hop["height"]), bool(hop["is_link"])
            best, best_score = Run(*what, entry, entry, exit), score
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
