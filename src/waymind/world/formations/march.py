"""Keeps a formation in shape on its way, by giving each member a station to walk to, and a pace.

A station lies a few steps ahead of the member, in its own lane beside the guide. Where there is no room for
a lane it closes in on the guide, so the formation files through, and opens out again. Members reach their
stations by routes of their own, so they cross, queue and make way as anyone does.
"""

import math
from typing import NamedTuple

from waymind.core.arrays import ByteGrid
from waymind.core.jit import helper, inlined, kernel, trusting
from waymind.core.planar import Pair, norm, turned
from waymind.level.clearance import disc_fits, line_is_clear
from waymind.motion.bodies import NOBODY, BodyRow
from waymind.paths.planner import Lattice
from waymind.paths.reachability import can_slide
from waymind.world import lifecycle
from waymind.world.formations.guide import heading_between, nearest_along, point_along
from waymind.world.navigation.place_queries import walk_left
from waymind.world.navigation.route_queries import has_room_to_pass
from waymind.world.status import STUCK
from waymind.world.store.formations import Guide, MemberRow, Members
from waymind.world.store.lives import GO, NO_TURN, is_on_order, is_resting
from waymind.world.store.orders import set_offset, set_pace
from waymind.world.store.places import STATION
from waymind.world.store.progress import allow_for_moved_goal
from waymind.world.store.routes import Waypoints
from waymind.world.store.tables import AgentRows, Tables, rows_of

TICK_SECONDS = 0.2
_AHEAD_RADII = 6.0  # how far ahead a station is kept
_AHEAD_SECONDS = 1.0
_IN_LINE_RADII = 0.6  # how far ahead of the last a member may be at full pace
_SLOWING_RADII = 8.0  # and how much farther, before it would stop
_LEAST_PACE, _MOST_PACE = 0.25, 1.25  # none stops to wait, as it might be in the way
_CHOKE_RADII = 3.0  # ground with no room for a disc so wide is a choke
_LANE_SHARES = (1.0, 0.75, 0.5, 0.25)
_TURN_RADIANS = 0.3  # that an escort wheels by in a tick


class March(NamedTuple):
    key: int
    members: Members
    guide: Guide
    lattice: Lattice
    states: ByteGrid
    heading: float  # of the guide's end
    turns: bool  # whether the shape turns with the guide
    extent: float  # from the centre to the farthest slot


@kernel
@trusting
def keep_in_shape(tables: Tables, waypoints: Waypoints, march: March, now: float) -> bool:
    """Move stations on, and set paces. Returns whether anyone is still on the way."""
    pace, rear, front = math.inf, math.inf, -math.inf
    for index in range(len(march.members)):
        member = march.members[index]
        agent = rows_of(tables, member.slot)
        if not _is_marching(agent, march.key):
            continue
        if is_on_order(agent.life) and not agent.body.crossing:
            _move_on(agent, member, waypoints, march, now)
        if agent.life.status != STUCK and agent.body.max_speed > 0.0 and not math.isnan(member.level):
            pace, rear, front = (
                min(pace, agent.body.max_speed),
                min(rear, member.level),
                max(front, member.level),
            )
    is_anyone = False
    for index in range(len(march.members)):
        member = march.members[index]
        agent = rows_of(tables, member.slot)
        if _is_marching(agent, march.key):
            is_anyone = True
            set_pace(agent.order, pace * _share_of_pace(member, agent.body.radius, rear, front))
    return is_anyone


@inlined
def _is_marching(agent: AgentRows, key: int) -> bool:
    return agent.life.order == GO and agent.order.formation == key and not is_resting(agent.life)


@helper
def _share_of_pace(member: MemberRow, radius: float, rear: float, front: float) -> float:
    lead = (member.level - rear) / radius - _IN_LINE_RADII
    if not lead > 0.0:
        return _MOST_PACE if front - member.level > 4.0 * _IN_LINE_RADII * radius else 1.0
    return 1.0 if member.level < member.hurries_until else max(1.0 - lead / _SLOWING_RADII, _LEAST_PACE)


@helper
def _move_on(agent: AgentRows, member: MemberRow, waypoints: Waypoints, march: March, now: float) -> None:
    """Note how far a member has got, and give it a new station if it is near the old one."""
    body, route, place, guide = agent.body, agent.route, agent.place, march.guide
    length = guide[len(guide) - 1].along if len(guide) else 0.0
    if length == 0.0 and member.along != math.inf:
        _leave_guide(agent, member, now)
    if member.along == math.inf:
        if route.count > 0 and not route.wanted:
            member.level = length - walk_left(agent, waypoints)
        return
    left = max(walk_left(agent, waypoints), norm(place.x - body.x, place.y - body.y))
    is_joining = math.isnan(member.along) or place.kind != STATION
    if is_joining:
        member.along, left = nearest_along(guide, march.states, body.x, body.y), 0.0
    elif route.count == 0 and not route.wanted and left > 2.0 + 2.0 * body.radius:
        _leave_guide(agent, member, now)  # it has no way to its station
        return
    forward, aside = _offset_on_march(member, march)
    member.level = member.along - left - forward
    if not has_room_to_pass(march.states, body.x, body.y, _CHOKE_RADII * body.radius):
        member.hurries_until = member.level + 2.0 * march.extent
    ahead = max(_AHEAD_RADII * body.radius, _AHEAD_SECONDS * min(agent.order.pace, body.max_speed), 1.5)
    if left < ahead and agent.life.turn == NO_TURN:
        x, y, member.along = point_along(guide, member.along + ahead - left)
        if member.along >= length + forward or not _is_on_guide(march, member.along, x, y, body.radius):
            if member.along > 0.0:
                _leave_guide(agent, member, now)
                return
            x, y, member.along = point_along(guide, 0.0)
        x, y = _in_lane(march, member.along, x, y, aside, body)
        allow_for_moved_goal(agent.progress, norm(x - place.x, y - place.y))
        lifecycle.take_station(agent, x, y, now)


@helper
def _leave_guide(agent: AgentRows, member: MemberRow, now: float) -> None:
    """Go straight for its slot."""
    member.along = math.inf
    if agent.place.kind == STATION:
        lifecycle.lose_place(agent, now)


@helper
def _offset_on_march(member: MemberRow, march: March) -> Pair:
    """How far forward of the centre, and to the side of it, a member marches."""
    if march.turns:
        return turned(member.x, member.y, -march.heading)
    return turned(member.x, member.y, -_heading_at(march, member.along))


@helper
def _heading_at(march: March, along: float) -> float:
    """The wider the formation, the more gently it wheels."""
    reach = max(0.5 * march.extent, 1.0)
    return heading_between(march.guide, along - reach, along + reach, march.heading)


@helper
def _is_on_guide(march: March, along: float, x: float, y: float, radius: float) -> bool:
    """Whether a point is on the guide, or on a clear line out from one of its ends."""
    first, last = march.guide[0], march.guide[len(march.guide) - 1]
    if along < 0.0:
        return can_slide(march.lattice, radius, first.x, first.y, x, y)
    return along <= last.along or can_slide(march.lattice, radius, last.x, last.y, x, y)


@helper
def _in_lane(march: March, along: float, x: float, y: float, aside: float, body: BodyRow) -> Pair:
    """A point of the guide, moved as far toward a lane as there is room to stay in touch with the guide."""
    across_x, across_y = turned(0.0, aside, _heading_at(march, along))
    next_x, next_y, _ = point_along(
        march.guide, min(along + abs(aside), march.guide[len(march.guide) - 1].along)
    )
    for share in _LANE_SHARES:
        lane_x, lane_y = x + share * across_x, y + share * across_y
        if can_slide(march.lattice, body.radius, x, y, lane_x, lane_y):
            return lane_x, lane_y
        if can_slide(march.lattice, body.radius, body.x, body.y, lane_x, lane_y):  # past a tree, say
            if can_slide(march.lattice, body.radius, lane_x, lane_y, next_x, next_y):
                return lane_x, lane_y
    return x, y


@kernel
@trusting
def escort(
    tables: Tables, key: int, members: Members, states: ByteGrid, heading: float, turns: bool
) -> float:
    """Wheel an escort's slots after its leader. Returns its heading, or NaN if nobody is left in it."""
    new_heading = math.nan
    for index in range(len(members)):
        member = members[index]
        agent = rows_of(tables, member.slot)
        if agent.life.order == GO and agent.order.formation == key and agent.order.target != NOBODY:
            leader = tables.bodies[agent.order.target]
            if math.isnan(new_heading):
                new_heading = _wheeled(heading, leader) if turns else heading
            if not leader.crossing:
                x, y = _escort_offset(member, leader, states, new_heading, agent.body.radius)
                set_offset(agent.order, x, y)
    return new_heading


@helper
def _wheeled(heading: float, leader: BodyRow) -> float:
    if leader.nudged or norm(leader.vx, leader.vy) <= 0.1 * leader.top_speed:
        return heading
    ahead, aside = turned(leader.vx, leader.vy, -heading)
    return heading + min(max(math.atan2(aside, ahead), -_TURN_RADIANS), _TURN_RADIANS)


@helper
def _escort_offset(
    member: MemberRow, leader: BodyRow, states: ByteGrid, heading: float, radius: float
) -> Pair:
    """Its own, or as near as the walls allow: swung round behind the leader, and then drawn in."""
    length, angle = norm(member.x, member.y), math.atan2(member.y, member.x)
    least = min(1.1 * (radius + leader.radius), length)
    for share in (1.0, 0.5, 0.0):
        for swing in range(5):
            behind = angle + 0.25 * swing * (math.copysign(math.pi, angle) - angle)
            x, y = turned(least + share * (length - least), 0.0, heading + behind)
            if disc_fits(states, leader.x + x, leader.y + y, radius):
                if line_is_clear(states, leader.x, leader.y, leader.x + x, leader.y + y):
                    return x, y
    return 0.0, 0.0
