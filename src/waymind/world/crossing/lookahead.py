"""Finds the crossing that lies ahead of a player, among those that the planner would use."""

import math
from typing import NamedTuple

from waymind.core.arrays import ByteGrid
from waymind.core.jit import kernel, trusting
from waymind.core.planar import with_length
from waymind.core.vec2 import Vec2
from waymind.level.clearance import sweep_is_clear
from waymind.motion.controls import heading_of
from waymind.paths.planner import Lattice, hops_by_row
from waymind.world.crossing.geometry import can_cross, can_walk, point_in
from waymind.world.crossing.phases import ActiveCrossing, new_crossing
from waymind.world.store.state import State

_REACH_TILES = 1.0  # from the body to the entry
_LEAST_ALIGNMENT = math.cos(math.radians(50))
_NO_HOP = -1


class _Player(NamedTuple):
    x: float
    y: float
    heading_x: float
    heading_y: float
    reach: float
    radius: float


def crossing_ahead(state: State, slot: int) -> ActiveCrossing | None:
    """The nearest and best aligned with the way that it is driven, or else faces."""
    body, planner = state.tables.bodies[slot], state.plan_options.planner
    profile = state.plan_options[int(state.tables.routes[slot]["body_options_id"])].profile(planner)
    lattice, here = planner.lattice(profile), point_in(body)
    reach = _REACH_TILES * state.frame.cells_per_tile + 0.25
    index = _best_hop(lattice, state.grid.states, _Player(*here, *heading_of(body), reach, profile.radius))
    if index == _NO_HOP:
        return None
    hop = lattice.hops[index]
    entry = point_in(hop, "entry_")
    best = new_crossing(state, hop, entry, entry, point_in(hop, "exit_"))
    return best if best.is_link else _from_here(state.grid.states, best, here, profile.radius)


@kernel
@trusting
def _best_hop(lattice: Lattice, states: ByteGrid, player: _Player) -> int:
    best, best_score = _NO_HOP, math.inf
    first, stop = hops_by_row(lattice, player.y, player.reach)
    for index in range(first, stop):
        hop = lattice.hops[index]
        squared = (hop.entry_x - player.x) ** 2 + (hop.entry_y - player.y) ** 2
        if squared <= player.reach**2 and hop.outward and not hop.is_barred:
            dx, dy = with_length(hop.exit_x - hop.entry_x, hop.exit_y - hop.entry_y, 1.0)
            alignment = 1.0 if hop.is_instant else dx * player.heading_x + dy * player.heading_y
            score = math.sqrt(squared) + 4 * (1 - alignment)
            if alignment >= _LEAST_ALIGNMENT and score < best_score:
                if sweep_is_clear(states, player.x, player.y, hop.entry_x, hop.entry_y, player.radius / 2):
                    best, best_score = index, score
    return best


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
