"""Agents: their bodies, what they see and where they are going."""

from collections.abc import Hashable, Sequence

import numpy as np

from waymind.draw.answers import CONE, ROUTE, draw_crossings, draw_firing_points
from waymind.draw.canvas import Color, Coordinates
from waymind.draw.grids import Mosaic, cells_round, centers_of
from waymind.draw.links import crosses_instantly, instant_legs
from waymind.draw.palette import BLUE, GREY, NIGHT, ORANGE, RED, TEAMS, WHITE, YELLOW, faded
from waymind.draw.pen import Key, Pen, directions, legs_of
from waymind.level.level import Level
from waymind.sight import View, fields_of_view
from waymind.world.handles.agent import Agent
from waymind.world.handles.group import Group
from waymind.world.status import AgentStatus

AGENT = Key("agent", "disc", WHITE)
STUCK = Key("stuck", "cross", RED)
QUEUEING = Key("queueing", "diamond", ORANGE)
VELOCITY = Key("velocity", "line", BLUE)
TRACKED = Key("cannot strafe", "tracks", WHITE)

MOST_DETAILED = 300  # agents on the screen whose cones, routes and status are drawn
MOST_OUTLINED = 40  # cones: more are shown by their cells, which costs a tenth as much
_MOST_OVERLAPS = 5  # of cones that are shown so, past which they get no brighter
SMALLEST_BODY = 2.6  # pixels of radius
_FEW = 12  # cones or routes: past this they are drawn ever more lightly
_MOST_NAMES = 4  # of a running branch, counted from its leaf
_NOSED_FROM = 4.5  # pixels of radius
_VELOCITY_SECONDS = 0.5
_STANDING_SHARE = 0.05  # of its top speed


def draw_bodies(pen: Pen, agents: Group, color: Color | None = None, *, scale: float = 1) -> None:
    """Discs that point the way they face: in one colour, or else in one for each team."""
    if color is not None:
        _draw_discs(pen, agents, color, scale)
        return
    teams: dict[Hashable, int] = {}
    numbers = np.array([teams.setdefault(agent.team, len(teams)) for agent in agents])
    for number, (team, own) in enumerate(zip(teams, TEAMS, strict=False)):
        # Counted over the whole level, so that a team has one colour in every area.
        if len(members := in_area(pen, agents[numbers % len(TEAMS) == number])):
            _draw_discs(pen, members, own, scale)
            pen.explain(Key(AGENT.label if team is None else str(team), "disc", own))


def ring_round(pen: Pen, radius: float, gap: float = 0) -> Coordinates:
    """The offsets of a line `gap` pixels outside a body, in the shape that the body is drawn in."""
    least = pen.pixels(SMALLEST_BODY)
    ring = pen.arc((0, 0), max(radius, least) + pen.pixels(gap))
    return ring if radius > least else pen.lens.upright(ring)


def draw_velocities(pen: Pen, agents: Group) -> None:
    """A line to where each would be in half a second."""
    positions = agents.positions
    tips = positions + agents.velocities * _VELOCITY_SECONDS
    pen.segments(np.stack([positions, tips], axis=1), VELOCITY.color, 2)
    pen.explain(VELOCITY)


def in_area(pen: Pen, agents: Group) -> Group:
    return agents if pen.area is None else agents[pen.holds(agents.positions)]


def most_detailed(pen: Pen, agents: Group) -> Group:
    """Those whose orders are drawn. One that is off the screen may be bound for it, but comes last."""
    return agents[np.argsort(~pen.shows(agents.positions), kind="stable")[:MOST_DETAILED]]


def draw_routes(pen: Pen, agents: Group, color: Color = ROUTE.color) -> None:
    in_sight_first = most_detailed(pen, agents)
    level = agents.world.level
    walks = [(route, agent.radius) for agent in in_sight_first if pen.holds(route := agent.route).any()]
    if walks:
        weight = _weight(len(walks))
        legs = np.concatenate([_walked_legs(pen, level, route, radius) for route, radius in walks])
        pen.segments(legs, faded(color, 0.1 + 0.85 * weight), 1.5 if weight == 1 else 1)
        pen.dots([route[-1] for route, _ in walks], 1 + 2 * weight, faded(color, 0.9))
        pen.explain(ROUTE)
    crossers = in_area(pen, in_sight_first[in_sight_first.statuses == AgentStatus.CROSSING])
    crossings = [
        each for agent in crossers if (each := agent.crossing) and not crosses_instantly(level, each)
    ]
    draw_crossings(pen, np.array([(each.entry, each.exit) for each in crossings]), 1.5)


def draw_sight(pen: Pen, agents: Group, *, cones: bool = True, firing_points: bool = True) -> None:
    watchers = [agent for agent in agents if agent.senses is not None]
    reaches = np.array([_reach_of(agent) for agent in watchers])
    shown = np.flatnonzero(pen.shows([agent.position for agent in watchers], reaches))[:MOST_DETAILED]
    if not len(shown):
        return
    views, level = views_of([watchers[index] for index in shown]), agents.world.level
    if cones:
        _draw_cones(pen, level, views)
    if firing_points:
        points = [
            centers_of(level, view.firing_points, cells_round(level, view.eye, reach))
            for view, reach in zip(views, reaches[shown].tolist(), strict=True)
        ]
        draw_firing_points(pen, level, np.unique(np.concatenate(points), axis=0))


def views_of(watchers: Sequence[Agent]) -> Sequence[View]:
    return fields_of_view(
        watchers[0].world.level,
        [agent.position for agent in watchers],
        [agent.facing for agent in watchers],
        [agent.senses.fov if agent.senses else 0 for agent in watchers],
        [_reach_of(agent) for agent in watchers],
        [agent.eye_height for agent in watchers],
    )


def draw_stuck(pen: Pen, agents: Group) -> None:
    if len(stuck := agents[agents.statuses == AgentStatus.STUCK]):
        pen.crosses(stuck.positions, 5, STUCK.color)
        pen.explain(STUCK)


def draw_statuses(pen: Pen, agents: Group) -> None:
    """A tag over each that is doing anything but walk or stand: its phase, or else its status.

    Under each that has a behaviour tree goes its running branch.
    """
    draw_stuck(pen, agents)
    _draw_queueing(pen, agents)
    pen.forget_labels()
    statuses = agents.statuses
    remarkable = (statuses != AgentStatus.IDLE) & (statuses != AgentStatus.MOVING)
    for agent in agents[remarkable & pen.shows(agents.positions)][:MOST_DETAILED]:
        if agent.radius >= pen.pixels(SMALLEST_BODY) or len(agents) <= _FEW:
            color = GREY if agent.status is AgentStatus.ARRIVED else WHITE
            tag(pen, agent, agent.phase or agent.status.name.lower(), color)
    _draw_branches(pen, agents)


def tag(pen: Pen, agent: Agent, text: str, color: Color = WHITE) -> None:
    pen.label(agent.position, text, color, lift=_clearance_of(pen, agent))


def _clearance_of(pen: Pen, agent: Agent) -> float:
    """Pixels from its centre to a tag above or below it."""
    return max(agent.radius * pen.lens.radii.y, SMALLEST_BODY) + 13


def _walked_legs(pen: Pen, level: Level, route: Coordinates, radius: float) -> Coordinates:
    legs = legs_of(route)
    return np.asarray(legs[pen.holds(legs[:, 0]) & ~instant_legs(level, legs, radius)])


def _draw_branches(pen: Pen, agents: Group) -> None:
    for agent in agents[pen.shows(agents.positions)][:MOST_DETAILED]:
        names = getattr(agent.brain, "active", None)  # a brain of the game's may mean anything by it
        is_legible = agent.radius >= pen.pixels(SMALLEST_BODY) or len(agents) <= _FEW
        if names and isinstance(names, list) and is_legible:
            shown = names if len(names) <= _MOST_NAMES else ["...", *names[-_MOST_NAMES:]]
            pen.label(agent.position, " > ".join(map(str, shown)), YELLOW, lift=-_clearance_of(pen, agent))


def _draw_queueing(pen: Pen, agents: Group) -> None:
    is_standing = np.hypot(*agents.velocities.T) < _STANDING_SHARE * agents.max_speeds
    standing = agents[is_standing & (agents.statuses == AgentStatus.MOVING)]
    if points := [agent.position for agent in most_detailed(pen, standing) if len(agent.route)]:
        pen.diamonds(points, 3, QUEUEING.color)
        pen.explain(QUEUEING)


def _draw_cones(pen: Pen, level: Level, views: Sequence[View]) -> None:
    opacity = 0.08 + 0.14 * _weight(len(views))
    if len(views) > MOST_OUTLINED and level.cell_size >= pen.pixels(0.75):
        counts = np.zeros((level.rows, level.columns), np.uint16)
        for view in views:
            counts[view.window_slices] += view.window
        shades = [faded(YELLOW, 1 - (1 - opacity) ** count) for count in range(_MOST_OVERLAPS + 1)]
        Mosaic(counts, shades).draw(pen, level)
    else:
        outlines = [view.polygon for view in views]
        pen.fill(outlines, faded(YELLOW, opacity))
        if len(views) <= _FEW:
            pen.lines(outlines, faded(YELLOW, 0.4), closed=True)
    pen.explain(CONE)


def _draw_discs(pen: Pen, agents: Group, color: Color, scale: float) -> None:
    agents = agents[pen.shows(agents.positions, agents.radii)]
    positions, noses = agents.positions, directions(agents.facings)
    radii = np.maximum(agents.radii * scale, pen.pixels(SMALLEST_BODY))
    for radius in np.unique(radii).tolist():
        centers, ahead = positions[radii == radius], noses[radii == radius] * radius
        if radius > pen.pixels(SMALLEST_BODY):
            pen.discs(centers, radius + pen.pixels(1), NIGHT)
            pen.discs(centers, radius, color)
        else:  # too small to be drawn to scale
            pen.dots(centers, SMALLEST_BODY + 1, NIGHT)
            pen.dots(centers, SMALLEST_BODY, color)
        if radius >= pen.pixels(_NOSED_FROM):
            tails, side = centers + 0.05 * ahead, 0.45 * ahead[:, ::-1] * (1, -1)
            pen.fill(np.stack([centers + 0.85 * ahead, tails + side, tails - side], axis=1), NIGHT)
            is_tracked = np.array([not agent.body.strafes for agent in agents[radii == radius]])
            if is_tracked.any():
                pen.tracks(centers[is_tracked], ahead[is_tracked], color)
                pen.explain(TRACKED)


def _weight(count: int) -> float:
    return float(min(_FEW / count, 1) ** 0.5)


def _reach_of(agent: Agent) -> float:
    return min(agent.sight_radius, agent.world.level.size.length)
