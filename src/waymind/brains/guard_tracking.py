"""What a guard works out from the lie of the land."""

import math

import numpy as np

from waymind.core.arrays import Points
from waymind.core.vec2 import Vec2
from waymind.level.level import share_area
from waymind.level.shapes import Link
from waymind.sight import line_of_sight
from waymind.world.handles.agent import Agent
from waymind.world.status import AgentStatus

_LINK_TILES = 2.0  # how near to a link its target must have been, for it to guess
_SAMPLE_CELLS = 0.25  # between the points of a route that are tested for sight


def exit_of_link_taken(target: Agent, last_seen: Vec2) -> Vec2 | None:
    """If a target has vanished before one's eyes, as up the stairs, where those come out."""
    level = target.world.level
    there, reach = target.position, _LINK_TILES * level.tile_size + target.radius
    links = [shape for obstacle in level.obstacles() if isinstance(shape := obstacle.shape, Link)]
    ways = [(link.start, link.end) for link in links] + [
        (link.end, link.start) for link in links if not link.one_way
    ]
    taken = [
        (last_seen.distance_to(entry) + there.distance_to(exit), exit)
        for entry, exit in ways
        if last_seen.distance_to(entry) <= reach and share_area(level, exit, there)
        if not share_area(level, entry, there) or there.distance_to(exit) < there.distance_to(entry)
    ]
    return min(taken)[1] if taken else None


def nearest_stop(agent: Agent, stops: list[Vec2]) -> int:
    """The index of the nearest in its own area, or else of the first."""
    level, here = agent.world.level, agent.position
    gaps = [here.distance_to(stop) if share_area(level, stop, here) else math.inf for stop in stops]
    return gaps.index(min(gaps))


def is_better_watched(agent: Agent, target: Agent) -> bool:
    """Whether there is no way to a target, and going as near as can be would lose sight of it."""
    if AgentStatus.CROSSING in (agent.status, target.status):
        return False
    level, there, route = agent.world.level, target.position, agent.route_to(target.position)
    if there.distance_to(route[-1]) <= agent.radius + target.radius:
        return False
    points = _points_along(route, _SAMPLE_CELLS * level.cell_size)
    # In the dark, its present distance is the only one at which it is known to see.
    is_near = np.hypot(*(points - there).T) <= there.distance_to(agent.position) + agent.radius
    return not (is_near & line_of_sight(level, points, there, agent.eye_height, target.eye_height)).all()


def _points_along(route: Points, spacing: float) -> Points:
    lengths = np.concatenate([[0.0], np.hypot(*np.diff(route, axis=0).T).cumsum()])
    marks = np.linspace(0.0, lengths[-1], math.ceil(lengths[-1] / spacing) + 1)
    return np.column_stack([np.interp(marks, lengths, axis) for axis in route.T])
