"""Keeps an escort's slots round its leader, each as an offset to the agent that its member tracks."""

import math

from waymind.core.arrays import ByteGrid
from waymind.core.jit import helper, kernel, trusting
from waymind.core.planar import Pair, norm, turned
from waymind.level.clearance import disc_fits, line_is_clear
from waymind.motion.bodies import NOBODY, BodyRow
from waymind.world.store.formations import MemberRow, Members
from waymind.world.store.lives import GO
from waymind.world.store.orders import set_offset
from waymind.world.store.tables import Tables, rows_of

_TURN_RADIANS = 0.3  # that it wheels by in a tick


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
