"""Moves a formation along its corridor, by giving each member a station: a point a few steps up its lane.

Members reach their stations by routes of their own, so they cross, queue and make way as anyone does.
"""

import math
from typing import NamedTuple

from waymind.core.arrays import ByteGrid
from waymind.core.jit import helper, inlined, kernel, trusting
from waymind.core.planar import Pair, norm
from waymind.level.clearance import line_is_clear
from waymind.motion.bodies import BodyRow
from waymind.paths.planner import Lattice
from waymind.paths.reachability import can_slide
from waymind.world import lifecycle
from waymind.world.formations.corridor import Shape, along_and_aside, lane_at, offset_at, point_in_lane
from waymind.world.navigation.place_queries import walk_left
from waymind.world.store.formations import NOT_JOINED, OFF_CORRIDOR, Corridor, MemberRow, SectionRow
from waymind.world.store.lives import GO, NO_TURN, is_on_order, is_resting
from waymind.world.store.places import STATION
from waymind.world.store.progress import allow_for_moved_goal
from waymind.world.store.routes import Waypoints
from waymind.world.store.tables import AgentRows, Tables, rows_of

TICK_SECONDS = 0.2
_AHEAD_RADII = 5.0  # how far ahead a station is kept
_AHEAD_SECONDS = 0.8


class March(NamedTuple):
    key: int
    shape: Shape
    corridor: Corridor
    length: float  # of the guide
    lattice: Lattice
    states: ByteGrid


@kernel
@trusting
def move_stations(tables: Tables, waypoints: Waypoints, march: March, now: float) -> bool:
    """Note how far each member has got, and move its station on. Returns whether anyone is on the way."""
    is_anyone = False
    for index in range(len(march.shape.members)):
        agent = rows_of(tables, march.shape.members[index].slot)
        if is_marching(agent, march.key):
            is_anyone = True
            if is_on_order(agent.life) and not agent.body.crossing:
                _move_on(agent, index, waypoints, march, now)
    return is_anyone


@inlined
def is_marching(agent: AgentRows, key: int) -> bool:
    return agent.life.order == GO and agent.order.formation == key and not is_resting(agent.life)


@helper
def _move_on(agent: AgentRows, index: int, waypoints: Waypoints, march: March, now: float) -> None:
    body, route, place, member = agent.body, agent.route, agent.place, march.shape.members[index]
    left = max(walk_left(agent, waypoints), norm(place.x - body.x, place.y - body.y))
    has_no_way = route.count == 0 and not route.wanted and left > 2.0 + 2.0 * body.radius
    if len(march.corridor) == 0 or (place.kind == STATION and has_no_way):
        _leave_corridor(agent, member, now)
    if member.station == OFF_CORRIDOR:
        if not route.wanted:  # one with no way is not waited for
            member.level = march.length - walk_left(agent, waypoints) if route.count > 0 else math.nan
        return
    if member.station == NOT_JOINED or place.kind != STATION:
        member.station, left = _nearest_section(march.corridor, march.states, body), 0.0
    _locate(member, body, march.corridor, left)
    section = march.corridor[member.section]
    forward, aside = offset_at(section, march.shape, index)
    astray = abs(_in_frame_of(section, body)[1] - lane_at(section, aside))
    member.level = member.along - forward - 0.25 * astray
    ahead = max(_AHEAD_RADII * body.radius, _AHEAD_SECONDS * body.top_speed, 1.0)
    if left < ahead and agent.life.turn == NO_TURN:
        _take_next_station(agent, index, march, ahead + 0.5 * astray, now)


@helper
def _nearest_section(corridor: Corridor, states: ByteGrid, body: BodyRow) -> int:
    """The nearest that no wall parts from a body. If there is none, the first."""
    nearest = 0
    for checks_each in (False, True):  # the nearest of all will mostly do
        nearest, least = 0, math.inf
        for index in range(len(corridor)):
            x, y = corridor[index].x, corridor[index].y
            squared = (x - body.x) ** 2 + (y - body.y) ** 2
            if squared < least and (not checks_each or line_is_clear(states, body.x, body.y, x, y)):
                nearest, least = index, squared
        if line_is_clear(states, body.x, body.y, corridor[nearest].x, corridor[nearest].y):
            break
    return nearest


@helper
def _locate(member: MemberRow, body: BodyRow, corridor: Corridor, left: float) -> None:
    """Find the section that a body is in, which is at most `left` cells before its station."""
    index, least = member.station + 0, corridor[member.station].along - left
    while index > 0 and corridor[index].along > least and _in_frame_of(corridor[index], body)[0] < 0.0:
        index -= 1
    past = _in_frame_of(corridor[index], body)[0]
    member.section, member.along = index, corridor[index].along + min(past, 1.0 + body.radius)


@inlined
def _in_frame_of(section: SectionRow, body: BodyRow) -> Pair:
    return along_and_aside(section, body.x - section.x, body.y - section.y)


@helper
def _take_next_station(agent: AgentRows, index: int, march: March, ahead: float, now: float) -> None:
    """The first point of its lane that is far enough ahead and has room, unless its slot comes first."""
    body, place, member = agent.body, agent.place, march.shape.members[index]
    for number in range(member.station, len(march.corridor)):
        section = march.corridor[number]
        forward, aside = offset_at(section, march.shape, index)
        if section.along > march.length + min(forward, member.last_along):
            break
        x, y = point_in_lane(section, lane_at(section, aside))
        is_ahead = section.along > member.along and norm(x - body.x, y - body.y) >= ahead
        if not is_ahead and section.along < member.along + ahead:
            continue
        if not can_slide(march.lattice, body.radius, x, y, x, y):  # in a fence, say
            if section.along < member.along + 3.0 * ahead:
                continue
            x, y = section.x, section.y
        member.station = number
        allow_for_moved_goal(agent.progress, norm(x - place.x, y - place.y))
        lifecycle.take_station(agent, x, y, now)
        return
    _leave_corridor(agent, member, now)


@helper
def _leave_corridor(agent: AgentRows, member: MemberRow, now: float) -> None:
    """Go straight for its slot."""
    member.station = OFF_CORRIDOR
    if agent.place.kind == STATION:
        lifecycle.lose_place(agent, now)
