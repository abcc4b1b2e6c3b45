"""Sends those who have long been held up at a door round by another, if that is not much farther."""

import numpy as np

from waymind.core.arrays import ByteGrid
from waymind.core.jit import helper
from waymind.core.planar import capped, norm
from waymind.level.rects import Patch, Rect
from waymind.paths.records import FOUND, NO_TRAVERSAL, ResultRow
from waymind.world.navigation.route_queries import has_room_to_pass
from waymind.world.store.detours import DetourRow, avoid_door, schedule_door_check
from waymind.world.store.progress import measure_from
from waymind.world.store.routes import Waypoints, request_again
from waymind.world.store.tables import AgentRows

_JAMMED_SECONDS = 2.5  # without headway
_LONGEST_DETOUR_SECONDS = 8.0  # of extra walking
_AVOIDING_SECONDS = 8.0  # for which the door is then avoided
_SAMPLES = 12  # places along the route, half a cell apart


@helper
def avoid_jammed_door(agent: AgentRows, waypoints: Waypoints, states: ByteGrid, now: float) -> None:
    """If it has long been stalled before a narrow place, ask for a route that avoids that."""
    body, route, detour = agent.body, agent.route, agent.detour
    if agent.progress.stalled_seconds < _JAMMED_SECONDS or now < detour.next_door_check_at or route.wanted:
        return
    schedule_door_check(detour, now + _JAMMED_SECONDS)
    x, y, index = body.x, body.y, route.first
    for _ in range(_SAMPLES):
        point = waypoints[index]
        dx, dy = capped(point.x - x, point.y - y, 0.5)
        x, y = x + dx, y + dy
        if not has_room_to_pass(states, x, y, 2.0 * body.radius):
            if norm(x - body.x, y - body.y) > 1.0 + body.radius:  # one who is in the door goes on through
                avoid_door(detour, int(x), int(y), now + _AVOIDING_SECONDS)
                request_again(route, now)
            return
        if norm(point.x - x, point.y - y) < 1e-9:
            index += 1
            if index == route.first + route.count or point.traversal != NO_TRAVERSAL:
                return


def with_avoided_door(closed: Patch | None, detour: DetourRow) -> Patch:
    column, row = int(detour["door_column"]), int(detour["door_row"])
    door = Patch(Rect(column, row, column + 1, row + 1), np.ones((1, 1), np.bool_))
    return closed.joined(door) if closed else door


@helper
def is_other_door_worth_it(agent: AgentRows, result: ResultRow) -> bool:
    """Whether the path that avoids a door is there, and not too long."""
    longest = agent.progress.least_remaining + _LONGEST_DETOUR_SECONDS * agent.body.max_speed
    return result.status == FOUND and result.cost <= longest


@helper
def take_other_door(agent: AgentRows, result: ResultRow) -> None:
    """Measure headway along the new path, if that is much longer than the old."""
    progress = agent.progress
    is_longer = result.cost > progress.least_remaining + 8.0 * agent.body.radius
    if is_longer and progress.stalled_seconds >= _JAMMED_SECONDS:
        measure_from(progress, result.cost + 1.0)
