"""Finds who has come to a shut door and who is in an open one, and holds back those who must wait."""

from typing import NamedTuple

from waymind.core.arrays import Ints, Longs
from waymind.core.jit import helper, inlined, kernel, trusting
from waymind.core.planar import Pair, capped, norm, with_length
from waymind.level.doorways import Doorways, list_doors
from waymind.motion import controls
from waymind.motion.bodies import NOBODY, WALKING
from waymind.motion.spatial_hash import SpatialHash, find_within
from waymind.world import lifecycle
from waymind.world.doors.swings import SwingRow, Swings, is_due, keep_open
from waymind.world.navigation.following import regain_route
from waymind.world.store.lives import STEER
from waymind.world.store.routes import Waypoints
from waymind.world.store.tables import AgentRows, Tables, rows_of

_HANDLE_TILES = 0.25  # how far from a door a body stands to open it
_BRAKING_TILES = 1.0  # at most: the door itself stops one that is faster
_PASSING_TILES = 1.5  # one who heads for a doorway from so near is as good as in it
_STRIDES = 8  # in which a stretch is tested


class Scene(NamedTuple):
    doorways: Doorways
    waypoints: Waypoints
    swings: Swings
    tile: float
    found: Ints  # scratch


@kernel
@trusting
def watch_doors(
    tables: Tables, bins: SpatialHash, scene: Scene, now: float, callers: Longs
) -> tuple[int, bool]:
    """Lists in `callers`, and counts, each slot at a door that nobody is opening, followed by that door.

    The flag says whether any swing is due.
    """
    widest, count, is_any_due = 0.0, 0, False
    for slot in range(len(tables.bodies) if len(scene.swings) else 0):
        widest = max(widest, tables.bodies[slot].radius)
        if tables.bodies[slot].crossing:
            _keep_lane_open(rows_of(tables, slot), scene.swings, now)
    for swing in scene.swings:
        if not swing.is_opening and (
            _awaits_another(swing, scene.swings) or _is_in_use(swing, tables, bins, scene, widest)
        ):
            keep_open(scene.swings, swing.obstacle, now)
    for swing in scene.swings:
        is_any_due |= is_due(swing, now)
    for slot in range(len(tables.bodies)):
        agent = rows_of(tables, slot)
        if _may_open(agent) and _finds_door(agent, scene, callers[count + 1 : count + 2]):
            if _is_opening(scene.swings, callers[count + 1]):
                _wait(agent)
            else:
                callers[count] = slot
                count += 2
    return count, is_any_due


@kernel
@trusting
def stand_at_door(tables: Tables, slot: int) -> None:
    """For one at the very start of a crossing, who has no room left to brake."""
    _wait(rows_of(tables, slot))
    controls.halt(tables.bodies[slot])


@kernel
@trusting
def turn_away(tables: Tables, slot: int, now: float) -> None:
    """For one that has come to a door that it cannot open."""
    if tables.routes[slot].count > 0:
        regain_route(rows_of(tables, slot), now)


@helper
def _wait(agent: AgentRows) -> None:
    controls.desire(agent.body, 0.0, 0.0, WALKING)
    lifecycle.excuse_wait(agent)


@inlined
def _may_open(agent: AgentRows) -> bool:
    """A player opens a door only by asking."""
    body, route = agent.body, agent.route
    is_walking = (route.count > 0 and not route.wanted) or agent.life.order == STEER
    return is_walking and route.opens_doors and not (body.crossing or body.kinematic)


@inlined
def _finds_door(agent: AgentRows, scene: Scene, found: Longs) -> bool:
    body = agent.body
    braking = min(0.5 * (body.vx**2 + body.vy**2) / body.acceleration, _BRAKING_TILES * scene.tile)
    dx, dy = _way_ahead(agent, scene.waypoints, _HANDLE_TILES * scene.tile + braking)
    if dx == 0.0 and dy == 0.0:
        return False
    return list_doors(scene.doorways, body.x, body.y, body.x + dx, body.y + dy, body.radius, found) > 0


@inlined
def _way_ahead(agent: AgentRows, waypoints: Waypoints, reach: float) -> Pair:
    """The straight stretch that it is about to walk, which is none if it desires to stand."""
    body = agent.body
    if agent.route.count == 0 or (body.desired_vx == 0.0 and body.desired_vy == 0.0):
        return with_length(body.desired_vx, body.desired_vy, reach)
    point = waypoints[agent.route.first]
    return capped(point.x - body.x, point.y - body.y, reach)


@helper
def _is_opening(swings: Swings, door: int) -> bool:
    for swing in swings:
        if swing.obstacle == door and swing.is_opening:
            return True
    return False


@helper
def _keep_lane_open(agent: AgentRows, swings: Swings, now: float) -> None:
    """What is left of its crossing, or just the exit of a link."""
    body, lane = agent.body, agent.crossing
    x, y = (lane.exit_x, lane.exit_y) if lane.is_link else (body.x, body.y)
    for swing in swings:
        if not swing.is_opening and _passes(swing, body.radius, x, y, lane.exit_x - x, lane.exit_y - y):
            keep_open(swings, swing.obstacle, now)


@helper
def _awaits_another(swing: SwingRow, swings: Swings) -> bool:
    """Whether its opener is opening another door for the same crossing."""
    if swing.is_for_crossing:
        for other in swings:
            if other.is_opening and other.is_for_crossing and other.opener_id == swing.opener_id:
                return True
    return False


@helper
def _is_in_use(swing: SwingRow, tables: Tables, bins: SpatialHash, scene: Scene, widest: float) -> bool:
    """Whether a body is in a part of a doorway, or about to be."""
    passing, width, depth = _PASSING_TILES * scene.tile, swing.right - swing.left, swing.bottom - swing.top
    x, y, reach = (
        swing.left + 0.5 * width,
        swing.top + 0.5 * depth,
        0.5 * norm(width, depth) + widest + passing,
    )
    for index in scene.found[: find_within(bins, NOBODY, x, y, reach, scene.found)]:
        agent = rows_of(tables, bins.peers[index].slot + 0)
        dx, dy = _way_ahead(agent, scene.waypoints, passing)
        if _passes(swing, agent.body.radius, agent.body.x, agent.body.y, dx, dy):
            return True
    return False


@helper
def _passes(swing: SwingRow, radius: float, x: float, y: float, dx: float, dy: float) -> bool:
    """Whether a disc is in a part of a doorway anywhere on a stretch."""
    for stride in range(_STRIDES + 1):
        at_x, at_y = x + dx * stride / _STRIDES, y + dy * stride / _STRIDES
        near_x, near_y = min(max(at_x, swing.left), swing.right), min(max(at_y, swing.top), swing.bottom)
        if norm(at_x - near_x, at_y - near_y) < radius:
            return True
    return False
