"""The marks for goals, queues, places and tracks."""

import numpy as np
import pytest

import waymind as wm
from waymind.draw.goals import ORDERED, PLACE, QUEUE

ZOOM = 20


class Marks:
    """A canvas that keeps what is drawn by its colour, in world units."""

    size = (30 * ZOOM, 20 * ZOOM)

    def __init__(self, subject, show="routes"):
        self._segments, self._outlines = {}, {}
        wm.draw.paint(self, subject, camera=wm.draw.Camera(zoom=ZOOM), show=show)

    def polygons(self, outlines, color):
        self._outlines.setdefault(color, []).extend(outline / ZOOM for outline in outlines)

    def lines(self, segments, color, width):
        self._segments.setdefault(color, []).extend(segments / ZOOM)

    def discs(self, centers, radius, color): ...

    def grid(self, colors, box): ...

    def text(self, left, middle, text, color, size): ...

    def segments(self, key):
        return np.reshape(self._segments.get(key.color, []), (-1, 2, 2))

    def middles(self, color):
        return np.reshape([outline.mean(axis=0) for outline in self._outlines.get(color, [])], (-1, 2))

    def has_ring(self, key, center, radius):
        offsets = self.segments(key)[:, 0] - center
        return np.isclose(np.hypot(*offsets.T), radius, atol=1e-6).sum() >= 6


@pytest.fixture
def world():
    return wm.World(wm.Level(30, 20))


@pytest.fixture
def squad(world):
    return world.spawn_many([(2, 8), (2, 10), (2, 12)])


def test_a_queue_joins_goals_of_every_kind_once_for_a_whole_group(world, squad):
    rock, other = world.level.add(wm.Circle((20, 4), 1)), world.spawn((25, 15))
    field = wm.Pathfinder(world.level).flow_field((3, 3))
    for goal in (10, 10), rock, field, other, wm.Box((10, 16), (4, 2)):
        squad.go_to(goal, queue=True)
    marks, stops = Marks(world), np.array([(10, 10), (20, 4), (25, 15), (10, 16)])
    assert marks.segments(QUEUE) == pytest.approx(np.stack([stops[:-1], stops[1:]], axis=1))
    assert marks.middles(ORDERED.color) == pytest.approx(stops[:1])
    assert marks.has_ring(ORDERED, (20, 4), 1)
    assert marks.has_ring(ORDERED, other.position, other.radius + 4 / ZOOM)
    assert {(8, 15), (12, 15), (12, 17), (8, 17)} <= set(map(tuple, marks.segments(ORDERED)[:, 0].round(6)))
    assert not len(marks.segments(PLACE))


def test_a_link_can_be_a_goal(world):
    link = world.level.add(wm.Link((10, 5), (20, 5)))
    world.spawn((2, 2)).go_to(link)
    assert Marks(world).segments(ORDERED) == pytest.approx(np.array([[(10, 5), (20, 5)]]))


def test_marks_go_as_their_goals_are_reached(world):
    agent, counts = world.spawn((2, 2)), []
    for goal in (6, 2), (6, 6):
        agent.go_to(goal, queue=True)
    for _ in range(60):
        counts.append(len(Marks(agent).middles(ORDERED.color)))
        world.step(0.1)
    assert list(dict.fromkeys(counts)) == [2, 1, 0]


def test_each_slot_has_a_ring_even_the_one_on_the_goal(world, squad):
    squad[0].body = wm.Body(0.7)
    squad.go_to((25, 10), formation=[(0, -2), (0, 0), (0, 2)], facing=0)
    world.step(0.2)
    marks = Marks(world)
    assert all(marks.has_ring(PLACE, (25, y), radius) for y, radius in ((8, 0.7), (10, 0.4), (12, 0.4)))


def test_an_escort_has_rings_round_its_leader(world, squad):
    squad.go_to(world.spawn((20, 10)), formation="wedge")
    world.step(0.2)
    marks = Marks(world)
    assert all(marks.has_ring(PLACE, agent.goal, agent.radius) for agent in squad)


@pytest.mark.parametrize("kind", ["point", "agent", "shape"])
def test_the_last_ring_is_where_the_body_comes_to_rest(world, squad, kind):
    goal = {"point": (12, 10), "agent": world.spawn((14, 10)), "shape": wm.Circle((12, 10), 2)}[kind]
    squad.go_to(goal, within=3 if kind == "agent" else 0)
    rings = {}
    for _ in range(200):
        world.step(0.05)
        for agent in squad:
            if len(segments := Marks(agent).segments(PLACE)):
                rings[agent] = segments[:, 0].mean(axis=0)
    assert all(agent.position.distance_to(rings[agent]) < 2 * agent.radius for agent in squad)
    assert not len(Marks(world).segments(PLACE))


def test_no_ring_lies_on_an_agent_that_is_tracked(world):
    tracker, target = world.spawn((2, 2)), world.spawn((28, 18))
    tracker.go_to(target)
    world.step(0.1)
    assert len(tracker.route)
    assert not Marks(world).has_ring(PLACE, target.position, tracker.radius)


@pytest.mark.parametrize(("facing", "aside"), [(0, (0, 1)), (90, (1, 0))])
def test_only_a_body_that_cannot_strafe_has_tracks_at_its_sides(world, facing, aside):
    world.spawn((5, 5), wm.Body(1))
    world.spawn((15, 10), wm.Body(1, strafes=False), facing=facing)
    offsets = Marks(world, "agents").middles(wm.draw.palette.WHITE) - (15, 10)
    assert offsets.sum(axis=0) == pytest.approx((0, 0), abs=1e-9)
    assert np.abs(offsets) == pytest.approx(0.8 * np.array([aside, aside]), abs=0.05)
