"""Keeps a body to its own lane. Routes graze the corners, where a crowd on them would go in single file."""

from waymind.core.arrays import ByteGrid
from waymind.core.jit import helper, inlined
from waymind.core.planar import Pair, capped, norm, with_length
from waymind.level.clearance import free_distance
from waymind.motion import controls
from waymind.motion.bodies import BodyRow
from waymind.paths.records import NO_TRAVERSAL
from waymind.world.navigation.route_queries import can_head_for
from waymind.world.status import STUCK
from waymind.world.store.lives import ADMITTED, BARRED, YIELDING
from waymind.world.store.places import OUTSIDE, STATION
from waymind.world.store.routes import WaypointRow, Waypoints, set_berth
from waymind.world.store.tables import AgentRows

_WAY_RADII = 10.0  # how far along its route a body looks, to say which way it is going
_CHECKED_RADII = 24.0  # of the line to a bend
_ONWARD = 0.6  # a cosine


@inlined
def join_stream(agent: AgentRows, waypoints: Waypoints) -> None:
    """Have it queue with those who go its way. Gatherings and formations have rules of their own."""
    life, kind = agent.life, agent.place.kind
    is_placed = kind == STATION or (kind >= OUTSIDE and agent.route.count == 1)
    if life.passage == BARRED or not (is_placed or life.yielding == YIELDING or life.status == STUCK):
        x, y = _way_of(agent, waypoints)
        controls.join_stream(agent.body, x, y, life.passage != ADMITTED and kind != OUTSIDE)


@inlined
def _way_of(agent: AgentRows, waypoints: Waypoints) -> Pair:
    """A unit vector. It agrees for two who come at one door from either side, though they face each other."""
    body, route, point = agent.body, agent.route, waypoints[agent.route.first]
    x, y = point.x - body.x, point.y - body.y
    beyond = _WAY_RADII * body.radius - norm(x, y)
    if beyond > 0.0 and route.count > 1 and not point.is_link:
        after = waypoints[route.first + 1]
        more_x, more_y = with_length(after.x - point.x, after.y - point.y, beyond)
        x, y = x + more_x, y + more_y
    return with_length(x, y, 1.0)


@helper
def choose_berth(agent: AgentRows, waypoints: Waypoints, states: ByteGrid) -> None:
    """Aim wide of the next bend, to leave room for those on the inside and for the body's wall margin."""
    body, route, point = agent.body, agent.route, waypoints[agent.route.first]
    set_berth(route, 0.0, 0.0)
    is_between_bodies = route.is_tight or agent.detour.around_bodies or agent.life.yielding == YIELDING
    if route.count == 1 or point.traversal != NO_TRAVERSAL or is_between_bodies:
        return
    if body.stream_left + body.stream_right + body.wall_margin > 0.0:
        x, y = _berth_at(body, point, waypoints[route.first + 1], states)
        to_x, to_y = point.x + x - body.x, point.y + y - body.y
        is_onward = to_x * point.in_x + to_y * point.in_y > _ONWARD * norm(to_x, to_y)
        if is_onward and can_head_for(body, states, point.x + x, point.y + y, _CHECKED_RADII * body.radius):
            set_berth(route, x, y)


@helper
def _berth_at(body: BodyRow, point: WaypointRow, after: WaypointRow, states: ByteGrid) -> Pair:
    """The body's place across its stream, on the bend's bisector. The stream narrows to the room there is."""
    out_x, out_y = with_length(after.x - point.x, after.y - point.y, 1.0)
    x, y = with_length(point.in_x - out_x, point.in_y - out_y, 1.0)
    side = 1.0 if point.in_x * out_y > point.in_y * out_x else -1.0
    inside = (body.stream_right if side > 0.0 else body.stream_left) + body.wall_margin
    width = body.stream_left + body.stream_right + 2.0 * body.wall_margin
    room = free_distance(states, point.x, point.y, x, y, width + body.radius) - body.radius
    # A door is narrowest just after the bend.
    past_x, past_y = capped(after.x - point.x, after.y - point.y, 2.0 * body.radius)
    across_x, across_y = side * out_y, -side * out_x
    across = free_distance(
        states, point.x + past_x, point.y + past_y, across_x, across_y, width + body.radius
    )
    room = min(room, (across - body.radius) / max(x * across_x + y * across_y, 0.5))
    berth = max(room, 0.0) * inside / width
    return x * berth, y * berth


@helper
def away_from_walls(body: BodyRow, states: ByteGrid, x: float, y: float, remaining: float) -> Pair:
    """Turn a direction toward the side with more room, while a wall is within the body's margin."""
    x, y = with_length(x, y, 1.0)
    margin = min(body.wall_margin, 0.5 * remaining - body.radius)  # its goal may be by the wall
    if margin <= 0.0:
        return x, y
    left = free_distance(states, body.x, body.y, y, -x, body.radius + margin)
    right = free_distance(states, body.x, body.y, -y, x, body.radius + margin)
    turn = min(max((right - left) / body.radius, -0.7), 0.7)
    return x - y * turn, y + x * turn
