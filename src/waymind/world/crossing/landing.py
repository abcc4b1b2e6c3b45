"""Where a body comes out of an instant link: on its exit, or beside whoever stays there."""

import math

import numpy as np

from waymind.core.arrays import ByteGrid, Ints
from waymind.core.jit import helper, kernel, trusting
from waymind.core.planar import Pair, norm, turned, with_length
from waymind.core.vec2 import Vec2
from waymind.level.clearance import disc_fits, line_is_clear
from waymind.motion.bodies import NOBODY, Bodies, BodyRow
from waymind.motion.travel import MOST_TRAVEL_RADII
from waymind.world.store.state import State

_RINGS = 2
_DIRECTIONS = 12
_TOUCHING, _BESIDE = 0.99, 1.05  # distances between two bodies, in their radii together
# Of the wider body: how far from an exit others may matter.
LANDING_RADII = (_RINGS + 1) * (2.0 * _BESIDE + MOST_TRAVEL_RADII)


def landing_for(state: State, slot: int, exit: Vec2, onward: Vec2) -> Vec2 | None:
    """For a player, between two steps. It is `None` if there is no room."""
    bodies = state.tables.bodies
    reach = LANDING_RADII * (bodies["radius"] + bodies["radius"][slot])
    near = np.flatnonzero(bodies["alive"] & (np.hypot(bodies["x"] - exit.x, bodies["y"] - exit.y) < reach))
    x, y = _find_landing(bodies, slot, near.astype(np.int32), state.grid.states, *exit, *onward)
    return None if math.isnan(x) else Vec2(x, y)


@kernel
@trusting
def _find_landing(
    bodies: Bodies,
    slot: int,
    near: Ints,
    states: ByteGrid,
    x: float,
    y: float,
    onward_x: float,
    onward_y: float,
) -> Pair:
    return find_landing(bodies, slot, near, states, x, y, onward_x, onward_y)


@helper
def find_landing(
    bodies: Bodies,
    slot: int,
    near: Ints,
    states: ByteGrid,
    x: float,
    y: float,
    onward_x: float,
    onward_y: float,
) -> Pair:
    """The free spot nearest to an exit, and to the way onward from it, or NaNs. `near` lists slots."""
    body, occupant = bodies[slot], occupant_at(bodies, slot, near, x, y)
    if occupant == NOBODY:
        return x, y
    spacing = _BESIDE * (body.radius + bodies[occupant].radius) + bodies[occupant].travel
    step_x, step_y = with_length(onward_x, onward_y, spacing) if onward_x or onward_y else (spacing, 0.0)
    for ring in range(1, _RINGS + 1):
        for index in range(_DIRECTIONS):
            turn = (index + 1 >> 1) * (1 if index & 1 else -1) * 2.0 * math.pi / _DIRECTIONS
            dx, dy = turned(ring * step_x, ring * step_y, turn)
            if _has_room(body, states, x, y, x + dx, y + dy):
                if occupant_at(bodies, slot, near, x + dx, y + dy) == NOBODY:
                    return x + dx, y + dy
    return math.nan, math.nan


@helper
def occupant_at(bodies: Bodies, slot: int, near: Ints, x: float, y: float) -> int:
    """The slot of one whom a body would touch at a point, by the end of this step."""
    body = bodies[slot]
    for other in near:
        peer = bodies[other]
        if body.solid and peer.solid and other != slot:
            if norm(peer.x - x, peer.y - y) < _TOUCHING * (body.radius + peer.radius) + peer.travel:
                return int(other) + 0
    return NOBODY


@helper
def _has_room(body: BodyRow, states: ByteGrid, x: float, y: float, to_x: float, to_y: float) -> bool:
    return disc_fits(states, to_x, to_y, body.radius) and line_is_clear(states, x, y, to_x, to_y)
