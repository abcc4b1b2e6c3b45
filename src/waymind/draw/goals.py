"""What agents have been ordered to: the goals in their queues, and the places where they will rest."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from waymind.core.vec2 import Vec2
from waymind.draw.agents import SMALLEST_BODY, most_detailed, ring_round
from waymind.draw.canvas import Coordinates
from waymind.draw.links import is_instant
from waymind.draw.palette import VIOLET, WHITE, faded
from waymind.draw.pen import Key, Pen
from waymind.level.level import Level, share_area
from waymind.level.obstacles import Obstacle, footprint_of
from waymind.level.shapes import Link, Shape
from waymind.world.handles.agent import Agent
from waymind.world.handles.group import Group

ORDERED = Key("ordered goal", "diamond", VIOLET)
QUEUE = Key("queued", "line", faded(VIOLET, 0.6))
PLACE = Key("place or slot", "ring", faded(WHITE, 0.6))

_RING_GAP = 4  # pixels between an agent that is a goal and the ring round it


class _Errand(NamedTuple):
    agent: Agent
    goals: list[Any]


def draw_goals(pen: Pen, agents: Group) -> None:
    errands = [_Errand(agent, goals) for agent in most_detailed(pen, agents) if (goals := agent.goals)]
    _draw_queues(pen, agents.world.level, errands)
    # What a whole group shares is drawn once, or the faint marks would add up to bright ones.
    distinct = dict.fromkeys(goal for errand in errands for goal in errand.goals)
    marks = [mark for goal in distinct for mark in _marks_of(agents.world.level, goal)]
    _draw_marks(
        pen, [mark for mark in marks if (point := _point_of(mark)) is not None and pen.holds(point)[0]]
    )
    _draw_places(pen, [errand for errand in errands if len(errand.goals) == 1])


def _draw_queues(pen: Pen, level: Level, errands: Sequence[_Errand]) -> None:
    legs: dict[tuple[Vec2, Vec2], None] = {}
    for _, goals in errands:
        legs |= dict.fromkeys(pairwise(point for goal in goals if (point := _point_of(goal)) is not None))
    if kept := [(a, b) for a, b in legs if share_area(level, a, b) and pen.holds(a)[0]]:
        pen.segments(kept, QUEUE.color, 1.5)
        pen.explain(QUEUE)


def _marks_of(level: Level, goal: Any) -> list[Any]:
    """The goal itself, or the two ends of an instant link, which no line may join."""
    if isinstance(goal, Obstacle) and isinstance(link := goal.shape, Link) and is_instant(level, link):
        return [link.start, link.end]
    return [goal]


def _draw_marks(pen: Pen, goals: Sequence[Any]) -> None:
    points = [goal for goal in goals if isinstance(goal, Vec2)]
    outlines = [_outline_round(pen, goal) for goal in goals if isinstance(goal, Agent | Shape | Obstacle)]
    pen.diamonds(points, 4.5, ORDERED.color)
    pen.lines(outlines, ORDERED.color, 2)
    if points or outlines:
        pen.explain(ORDERED)


def _draw_places(pen: Pen, errands: Sequence[_Errand]) -> None:
    by_radius: dict[float, list[Vec2]] = {}
    for agent, (goal,) in errands:
        place = _end_of_route(agent)
        if place is not None and pen.holds(place)[0] and not _is_on(goal, place):
            by_radius.setdefault(max(agent.radius, pen.pixels(SMALLEST_BODY)), []).append(place)
    for radius, places in by_radius.items():
        pen.stamp(np.unique(places, axis=0), ring_round(pen, radius), PLACE.color)
        pen.explain(PLACE)


def _is_on(goal: Any, point: Vec2) -> bool:
    """Whether a point is under an agent that is tracked, which is where a route ends until it has a place."""
    return isinstance(goal, Agent) and point.distance_to(goal.position) <= goal.radius


def _end_of_route(agent: Agent) -> Vec2 | None:
    return Vec2(*route[-1].tolist()) if len(route := agent.route) else None


def _point_of(goal: Any) -> Vec2 | None:
    """Where a line to it ends. A flow field has no one point."""
    match goal.shape if isinstance(goal, Obstacle) else goal:
        case Vec2() as point:
            return point
        case Agent() as agent:
            return agent.position
        case Link() as link:
            return link.start
        case shape if isinstance(shape, Shape):
            return shape.center
    return None


def _outline_round(pen: Pen, goal: Agent | Shape | Obstacle) -> Coordinates:
    if isinstance(goal, Agent):
        return np.add(goal.position, ring_round(pen, goal.radius, _RING_GAP))
    shape = footprint_of(goal) if isinstance(goal, Obstacle) else goal
    return np.array([shape.start, shape.end]) if isinstance(shape, Link) else pen.outline(shape)
