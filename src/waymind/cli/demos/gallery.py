"""Every steering behaviour, each in a small world of its own."""

from collections.abc import Callable

import numpy as np

import waymind as wm
from waymind.cli.demos.panels import Panel, Panels
from waymind.draw.agents import VELOCITY, draw_bodies, draw_velocities
from waymind.draw.answers import FLOW, draw_flow
from waymind.draw.levels import WALL
from waymind.draw.palette import GREY, ORANGE, WHITE, faded
from waymind.draw.pen import Key, Pen
from waymind.steering import (
    Alignment,
    Arrive,
    AvoidWalls,
    Cohesion,
    Evade,
    Face,
    Flee,
    FollowFlow,
    FollowPath,
    Interpose,
    OffsetPursuit,
    Priority,
    Pursue,
    Seek,
    Separation,
    Wander,
)

_STEERED, _OTHER = "steered", "other"
_MIDDLE = wm.Vec2(105, 75)
_NIMBLE = wm.Body(5, max_speed=55, max_acceleration=170, avoids=False)
_HEAVY = wm.Body(5, max_speed=70, max_acceleration=60, avoids=False)
_SLOW = wm.Body(5, max_speed=34, max_acceleration=120, avoids=False)
_OVAL = _MIDDLE + np.array([wm.Vec2.from_angle(angle) for angle in range(0, 360, 20)]) * (68, 38)
_SECONDS_A_TURN = 4  # of those that start again


class Exhibit(Panel):
    def __init__(self, caption: str, set_up: Callable[["Exhibit"], None], seed: int) -> None:
        super().__init__(caption, wm.World(wm.Level(21, 15, 10), seed, edges="bounce"), 1.2)
        self.random = np.random.default_rng(seed)
        self.mark: wm.Vec2 | None = None
        self.line: list[tuple[int, int]] = []
        self.field: wm.FlowField | None = None
        self.again: Callable[[], None] | None = None
        self._turns = 0
        set_up(self)

    def steered(self, points: object, body: wm.Body = _NIMBLE) -> wm.Group:
        return self.world.spawn_many(np.asarray(points), body, team=_STEERED)

    def circling(self, first: int = 0, way: int = 1) -> wm.Agent:
        """Someone for the others to react to."""
        points = np.roll(_OVAL, -first, axis=0)[::way]
        agent = self.world.spawn(points[0], _SLOW, team=_OTHER)
        agent.steer(FollowPath(points, "loop", reach=10))
        return agent

    def scatter(self, group: wm.Group, spread: float) -> None:
        group.teleport(_MIDDLE + self.random.uniform(-1, 1, (len(group), 2)) * _MIDDLE * spread)
        self.forget_trails()

    def step(self) -> None:
        if self.again and self.world.time >= self._turns * _SECONDS_A_TURN:
            self._turns += 1
            self.again()
        super().step()

    def draw(self, pen: Pen) -> None:
        if self.field:
            draw_flow(pen, self.world.level, self.field)
        pen.lines([self.line], GREY, closed=True)
        everyone = self.world.agents
        is_steered = np.array([agent.team == _STEERED for agent in everyone])
        self.draw_trails(pen, everyone[is_steered], WHITE)
        draw_velocities(pen, everyone[is_steered])
        draw_bodies(pen, everyone[~is_steered], ORANGE)
        draw_bodies(pen, everyone[is_steered], WHITE)
        if self.mark:
            pen.crosses(self.mark, 4, ORANGE)


def _going_to_marks(exhibit: Exhibit, behaviour: type[Seek] | type[Arrive]) -> None:
    agent = exhibit.steered((20, 110), _HEAVY)

    def move_mark() -> None:
        exhibit.mark = wm.Vec2(70, 80) if exhibit.mark and exhibit.mark.x > 100 else wm.Vec2(140, 60)
        agent.steer(behaviour(exhibit.mark))

    exhibit.again = move_mark


def _shying(exhibit: Exhibit, behaviour: type[Flee]) -> None:
    homes = _OVAL[2::3]
    exhibit.steered(homes).steer(behaviour(exhibit.circling(), radius=36, weight=2), Arrive(homes, 30))


def _pursue(exhibit: Exhibit) -> None:
    hunter = exhibit.steered(_MIDDLE)
    hunter.steer(Pursue(exhibit.circling()))
    exhibit.again = lambda: exhibit.scatter(hunter, 0.9)


def _formation(exhibit: Exhibit) -> None:
    offsets = np.array([(-14, -12), (-14, 12), (-28, -22), (-28, 22)])
    exhibit.steered(_OVAL[0] + offsets[:, ::-1]).steer(OffsetPursuit(exhibit.circling(), offsets))


def _interpose(exhibit: Exhibit) -> None:
    exhibit.mark = wm.Vec2(25, 25)
    exhibit.steered(_MIDDLE).steer(Interpose(exhibit.circling(), exhibit.mark))


def _wander(exhibit: Exhibit) -> None:
    exhibit.steered(_OVAL[::6], _SLOW).steer(Wander())


def _follow_path(exhibit: Exhibit) -> None:
    exhibit.line = [(25, 25), (105, 55), (185, 25), (170, 115), (105, 90), (35, 115)]
    exhibit.steered(exhibit.line[0]).steer(FollowPath(exhibit.line, "loop", reach=10))


def _follow_flow(exhibit: Exhibit) -> None:
    level = exhibit.world.level
    level.add(wm.Box((110, 75), (20, 70)))
    exhibit.mark = wm.Vec2(175, 75)
    exhibit.field = wm.Pathfinder(level).flow_field(exhibit.mark, _NIMBLE)
    group = exhibit.steered(np.full((4, 2), 20))
    group.steer(FollowFlow(exhibit.field))

    def start() -> None:
        group.teleport(exhibit.random.uniform((10, 10), (60, 130), (len(group), 2)))
        exhibit.forget_trails()

    exhibit.again = start


def _avoid_walls(exhibit: Exhibit) -> None:
    for center in (60, 50), (150, 90):
        exhibit.world.level.add(wm.Box(center, (20, 40)))
    exhibit.steered([(20, 110), (105, 70), (180, 30)], _SLOW).steer(Priority(AvoidWalls(28), Wander()))


def _social(exhibit: Exhibit, spread: float, *behaviours: wm.steering.Behaviour) -> None:
    group = exhibit.steered(np.full((10, 2), _MIDDLE), _SLOW)
    group.steer(*behaviours)

    def start() -> None:
        exhibit.scatter(group, spread)
        group.velocities = exhibit.random.normal(0, 25, (len(group), 2))

    exhibit.again = start


def _face(exhibit: Exhibit) -> None:
    exhibit.steered([(80, 70), (130, 70)], wm.Body(10)).steer(Face(exhibit.circling()))


def _blend(exhibit: Exhibit) -> None:
    pack = exhibit.steered(_OVAL[6:12])
    pack.steer(Arrive(exhibit.circling(), 60), Separation(24, weight=2))


_EXHIBITS: dict[str, Callable[[Exhibit], None]] = {
    "Seek": lambda exhibit: _going_to_marks(exhibit, Seek),
    "Arrive": lambda exhibit: _going_to_marks(exhibit, Arrive),
    "Flee": lambda exhibit: _shying(exhibit, Flee),
    "Evade": lambda exhibit: _shying(exhibit, Evade),
    "Pursue": _pursue,
    "OffsetPursuit": _formation,
    "Interpose": _interpose,
    "Face": _face,
    "Wander": _wander,
    "AvoidWalls": _avoid_walls,
    "FollowPath": _follow_path,
    "FollowFlow": _follow_flow,
    "Separation": lambda exhibit: _social(exhibit, 0.12, Separation(40)),
    "Alignment": lambda exhibit: _social(exhibit, 0.55, Alignment(90)),
    "Cohesion": lambda exhibit: _social(exhibit, 0.9, Cohesion(200, weight=2), Separation(16)),
    "Arrive + Separation": _blend,
}


class Gallery(Panels):
    title = "Steering behaviours"
    summary = "a gallery of the steering behaviours"
    legend = (
        Key("steered", "disc", WHITE),
        VELOCITY,
        Key("track", "line", faded(WHITE, 0.4)),
        Key("moving target", "disc", ORANGE),
        Key("fixed target", "cross", ORANGE),
        FLOW,
        WALL,
    )

    def __init__(self) -> None:
        super().__init__([Exhibit(*entry, seed) for seed, entry in enumerate(_EXHIBITS.items())], columns=4)
