"""Sets each member's pace, so that the ranks stay level and lanes that merge take turns.

Those who lag go on at full pace. The front waits for them only where the whole formation has room to form
up, or it would block the narrows behind it.
"""

import math

from waymind.core.arrays import Longs
from waymind.core.jit import helper, inlined, kernel, trusting
from waymind.core.planar import norm
from waymind.world.formations.corridor import along_and_aside, lane_at, offset_at
from waymind.world.formations.march import March, is_marching
from waymind.world.status import STUCK
from waymind.world.store.formations import ALL_FILES, MemberRow
from waymind.world.store.lives import NO_TURN, is_on_order
from waymind.world.store.orders import is_held_back, set_pace
from waymind.world.store.progress import HOLD_UP_SECONDS, forget_stall
from waymind.world.store.tables import AgentRows, Tables, rows_of

_IN_LINE_RADII = 0.5  # how far ahead of the last the front may be at full pace
_SLOWING_RADII = 10.0  # and how much farther, before it would stop
_LEAST_SHARE, _MOST_SHARE = 0.2, 1.25  # of the slowest's speed
_CLOSING_SECONDS = 0.6  # in which a gap is put right
_FOLLOWING = 1.15  # the distance in a file, in two radii together
_MERGING_SECTIONS = 6  # ahead, at which two lanes that meet are one


@kernel
@trusting
def set_paces(tables: Tables, march: March, by_along: Longs) -> None:
    """`by_along` lists the members from front to rear."""
    members, slowest, rear, front = march.shape.members, math.inf, math.inf, -math.inf
    for index in range(len(members)):
        agent, level = rows_of(tables, members[index].slot), members[index].level
        if _is_waited_for(agent, march.key) and not math.isnan(level):
            slowest, rear, front = min(slowest, agent.body.max_speed), min(rear, level), max(front, level)
    lead = (front - rear) / march.shape.radius - _IN_LINE_RADII
    waits = lead > 0.0 and _can_form_up(march, front)
    pace = slowest * (max(1.0 - lead / _SLOWING_RADII, _LEAST_SHARE) if waits else 1.0)
    for number in range(len(by_along)):
        member = members[by_along[number]]
        agent = rows_of(tables, member.slot)
        if is_marching(agent, march.key):
            lag = front - member.level if member.level < front else 0.0
            own = min(pace + lag / _CLOSING_SECONDS, _MOST_SHARE * slowest)
            if _is_in_file(agent, member, march.key):
                own = min(own, _following_pace(tables, march, by_along, number))
            set_pace(agent.order, own)
            if is_held_back(agent.order, agent.body.max_speed):
                forget_stall(agent.progress)
        elif agent.order.formation == march.key:  # it is there, and would go back at its own pace
            set_pace(agent.order, math.inf)


@inlined
def _is_waited_for(agent: AgentRows, key: int) -> bool:
    return is_marching(agent, key) and agent.life.status != STUCK and agent.body.max_speed > 0.0


@inlined
def _is_in_file(agent: AgentRows, member: MemberRow, key: int) -> bool:
    """At a crossing, its queue decides who goes first."""
    is_free = is_on_order(agent.life) and agent.life.turn == NO_TURN
    return is_free and member.station >= 0 and _is_waited_for(agent, key)


@helper
def _can_form_up(march: March, level: float) -> bool:
    """Whether the ground is wide for the whole depth of a formation whose centre is so far along."""
    corridor, shape = march.corridor, march.shape
    if len(corridor) < 2:
        return True
    step = corridor[1].along - corridor[0].along
    middle = int(min(max((level - corridor[0].along) / step, 0.0), len(corridor) - 1))
    depth = 0.0
    for index in range(len(shape.members)):
        depth = max(depth, abs(offset_at(corridor[middle], shape, index)[0]))
    reach = int(min(depth / step, len(corridor))) + _MERGING_SECTIONS
    for index in range(max(middle - reach, 0), min(middle + reach, len(corridor))):
        if corridor[index].files != ALL_FILES or corridor[index].is_hop:
            return False
    return True


@helper
def _following_pace(tables: Tables, march: March, by_along: Longs, number: int) -> float:
    """The most that keeps a member behind those ahead whose lanes are its own, or soon will be."""
    members, index = march.shape.members, by_along[number]
    member, body, pace = members[index], tables.bodies[members[index].slot], math.inf
    reach = _FOLLOWING * 2.0 * march.shape.radius + _CLOSING_SECONDS * body.max_speed
    for before in range(number - 1, -1, -1):
        ahead = members[by_along[before]]
        if ahead.along - member.along > reach:
            break
        other = rows_of(tables, ahead.slot)
        if not _is_in_file(other, ahead, march.key):
            continue
        radii, x, y = body.radius + other.body.radius, other.body.x - body.x, other.body.y - body.y
        if norm(x, y) > 3.0 * reach or not _are_in_one_file(march, index, by_along[before], radii):
            continue
        gap, aside = along_and_aside(march.corridor[member.section], x, y)
        is_pushed_out = other.progress.slow_seconds > HOLD_UP_SECONDS and abs(aside) > 0.5 * radii
        if not (is_pushed_out or other.body.blocker == member.slot):  # or each would wait for the other
            speed = min(other.order.pace, norm(other.body.vx, other.body.vy) + 0.3 * other.body.max_speed)
            pace = min(pace, max(speed + (gap - _FOLLOWING * radii) / _CLOSING_SECONDS, 0.0))
    return pace


@inlined
def _are_in_one_file(march: March, index: int, ahead: int, radii: float) -> bool:
    """On wide ground, only those of a rank in front are followed, so that the others are overtaken."""
    corridor, here = march.corridor, march.shape.members[ahead].section
    for further in (0, _MERGING_SECTIONS):
        section = corridor[min(here + further, len(corridor) - 1)]
        forward, aside = offset_at(section, march.shape, index)
        its_forward, its_aside = offset_at(section, march.shape, ahead)
        if abs(lane_at(section, aside) - lane_at(section, its_aside)) < 0.98 * radii:
            if section.files != ALL_FILES or its_forward > forward + 0.5 * radii:
                return True
    return False
