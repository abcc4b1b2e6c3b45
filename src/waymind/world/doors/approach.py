"""Finds who has come to a shut door and who is in an open one, and holds back those who must wait."""

from typing import NamedTuple

from waymind.core.arrays import Ints, Longs, Record, Table, UInt8
from waymind.core.jit import helper, inlined, kernel, trusting
from waymind.core.planar import Pair, capped, norm, with_length
from waymind.level.doorways import Doorways, list_doors
from waymind.motion import controls
from waymind.motion.bodies import NOBODY, WALKING, BodyRow
from waymind.motion.spatial_hash import SpatialHash, find_within
from waymind.world import lifecycle
from waymind.world.navigation.following import regain_route
from waymind.world.store.lives import STEER
from waymind.world.store.routes import Waypoints
from waymind.world.store.tables import AgentRows, Tables, rows_of

# What a door is opened for. A crossing may need several, and a player's starts once they are open.
WALKING_ON, CROSSING_ON_ROUTE, CROSSING_AS_PLAYER = range(3)

_HANDLE_TILES = 0.25  # how far from a door a body stands to open it
_BRAKING_TILES = 1.0  # at most: the door itself stops one that is faster
_PASSING_TILES = 1.5  # one who heads for a doorway from so near is as good as in it
_STRIDES = 8  # in which a stretch is tested
_ROUNDING = 1e-9


class SwingRow(Record):
    """A door that is being opened, or is open and will shut."""

    obstacle: int
    opener_id: int
    is_opening: bool
    purpose: UInt8
    due_at: float
    delay: float  # from when its doorway is clear until it shuts
    is_link: bool
    x: float  # the corners of its cells, or the ends of a link
    y: float
    to_x: float
    to_y: float


class Scene(NamedTuple):
    doorways: Doorways
    waypoints: Waypoints
    swings: Table[SwingRow]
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
    widest, count, is_due = 0.0, 0, False
    for slot in range(len(tables.bodies) if len(scene.swings) else 0):
        widest = max(widest, tables.bodies[slot].radius)
        if tables.bodies[slot].crossing:
            _keep_lane_open(rows_of(tables, slot), scene.swings, now)
    for swing in scene.swings:
        if not swing.is_opening and (
            _awaits_another(swing, scene.swings) or _is_in_use(swing, tables, bins, scene, widest)
        ):
            _keep_open(swing, now)
        is_due |= swing.due_at <= now + _ROUNDING
    for slot in range(len(tables.bodies)):
        agent = rows_of(tables, slot)
        if _may_open(agent) and _finds_door(agent, scene, callers[count + 1 : count + 2]):
            if _is_opening(scene.swings, callers[count + 1]):
                _wait(agent)
            else:
                callers[count] = slot
                count += 2
    return count, is_due


def due_among(swings: Table[SwingRow], now: float) -> Table[SwingRow]:
    return swings[swings["due_at"] <= now + _ROUNDING]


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
def _is_opening(swings: Table[SwingRow], door: int) -> bool:
    for swing in swings:
        if swing.obstacle == door and swing.is_opening:
            return True
    return False


@helper
def _keep_open(swing: SwingRow, now: float) -> None:
    swing.due_at = now + swing.delay + 2.0 * _ROUNDING


@helper
def _keep_lane_open(agent: AgentRows, swings: Table[SwingRow], now: float) -> None:
    """What is left of its crossing, or just the exit of a link."""
    body, lane = agent.body, agent.crossing
    x, y = (lane.exit_x, lane.exit_y) if lane.is_link else (body.x, body.y)
    for swing in swings:
        if not swing.is_opening and _passes(swing, body, x, y, lane.exit_x - x, lane.exit_y - y):
            _keep_open(swing, now)


@helper
def _awaits_another(swing: SwingRow, swings: Table[SwingRow]) -> bool:
    """Whether its opener is opening another door for the same crossing."""
    for other in swings[: len(swings) * (swing.purpose != WALKING_ON)]:
        if other.is_opening and (other.opener_id, other.purpose) == (swing.opener_id, swing.purpose):
            return True
    return False


@helper
def _is_in_use(swing: SwingRow, tables: Tables, bins: SpatialHash, scene: Scene, widest: float) -> bool:
    """Whether a body is in a doorway, or about to be."""
    passing = _PASSING_TILES * scene.tile
    for end in range(2 if swing.is_link else 1):
        share, half = float(end), 0.0
        if not swing.is_link:
            share, half = 0.5, 0.5 * norm(swing.to_x - swing.x, swing.to_y - swing.y)
        x, y = swing.x + share * (swing.to_x - swing.x), swing.y + share * (swing.to_y - swing.y)
        for index in scene.found[: find_within(bins, NOBODY, x, y, half + widest + passing, scene.found)]:
            agent = rows_of(tables, bins.peers[index].slot + 0)
            body, (dx, dy) = agent.body, _way_ahead(agent, scene.waypoints, passing)
            if _passes(swing, body, body.x, body.y, dx, dy):
                return True
    return False


@helper
def _passes(swing: SwingRow, body: BodyRow, x: float, y: float, dx: float, dy: float) -> bool:
    for stride in range(_STRIDES + 1):
        if _touches(swing, body, x + dx * stride / _STRIDES, y + dy * stride / _STRIDES):
            return True
    return False


@helper
def _touches(swing: SwingRow, body: BodyRow, x: float, y: float) -> bool:
    """Whether a body would be in the doorway at a point."""
    if swing.is_link:
        return min(norm(x - swing.x, y - swing.y), norm(x - swing.to_x, y - swing.to_y)) < body.radius
    return norm(x - min(max(x, swing.x), swing.to_x), y - min(max(y, swing.y), swing.to_y)) < body.radius
