"""What a copy holds: all that is declared saved, checked against this version's tables, and no scratch."""

import copy
import inspect
import io
import pickle
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np
import pytest

import waymind as wm
from tests.world.scenes import divided, play
from tests.world.test_interrupts import DT, Campaign, busy_scene
from waymind import steering
from waymind.core.stateful import Stateful


@pytest.fixture(scope="module")
def world():
    """One in which every system has state, and a search is suspended."""
    world, _, walkers, _ = busy_scene()
    world.agents[-1].steer(steering.FollowPath([(15, 2), (16, 2)], "loop"))
    play(world, 3)
    world.spawn((15, 3), senses=wm.Senses(radius=2), team="seekers").search((15, 3), target=world.agents[0])
    walkers[:2].go_to((3, 7), formation="line")
    walkers[:2].go_to(world.level.obstacles()[1], queue=True)
    walkers[2:].go_to((28, 12))
    play(world, 1, until=lambda: world._sim.state.plan_options.planner._suspended)
    assert world._sim.state.plan_options.planner._suspended
    return world


class Census(pickle.Pickler):
    """Lists the stateful objects and the tables in a pickle, and reverses the fields of one of those."""

    def __init__(self, value, spoiled=None):
        self.file, self.objects, self.tables, self.spoiled = io.BytesIO(), [], 0, spoiled
        self.values, self.dtypes = [], set()
        super().__init__(self.file)
        self.dump(value)

    def reducer_override(self, value):
        self.values.append(value)
        if isinstance(value, Stateful):
            self.objects.append(value)
        elif isinstance(value, np.ndarray) and value.dtype.names:
            self.tables += 1
            self.dtypes.add(value.dtype)
            if self.tables - 1 == self.spoiled:
                fields = [(name, value.dtype[name]) for name in reversed(value.dtype.names)]
                fields += [("spare", bool)] * (len(fields) == 1)
                return np.zeros(value.shape, np.dtype(fields, align=True)).__reduce__()
        return NotImplemented


def roles_of(kind):
    hints = inspect.get_annotations(kind).items()
    roles = {"saved", "derived", "scratch"}
    return {name: role for name, hint in hints for role in getattr(hint, "__metadata__", ()) if role in roles}


def test_every_attribute_is_declared_saved_derived_or_scratch(world):
    for each in world, copy.deepcopy(world):
        objects = Census(each).objects
        assert {type(thing) for thing in objects} == set(Stateful.__subclasses__())
        for thing in objects:
            assert vars(thing).keys() == roles_of(type(thing)).keys()


def test_every_system_declares_its_state(world):
    parts = [part for part in vars(world._sim).values() if type(part).__module__.startswith("waymind")]
    assert len(parts) >= 10
    assert all(isinstance(part, Stateful) for part in parts)


def test_a_copy_of_a_jam_holds_no_scratch():
    world = wm.World(wm.Level.from_text("......"))
    pair = world.spawn_many([(0.5, 0.5), (5.5, 0.5)], senses=wm.Senses())
    pair.go_to(pair.positions[::-1])
    assert wm.events.Stuck(pair[0]) in world.step(10)
    assert len(pickle.dumps(world)) < 20_000


def test_every_table_of_another_layout_is_refused(world):
    for value in world, world.level, wm.field_of_view(world.level, (5, 5)):
        count = Census(value).tables
        assert count
        for table in range(count):
            with pytest.raises(wm.InputError, match="opens only in the waymind that made it"):
                pickle.loads(Census(value, table).file.getvalue())


def test_an_object_with_other_attributes_is_refused():
    spoiled = pickle.dumps(wm.World(wm.Level(3, 3))).replace(b"has_kinematic", b"had_kinematic")
    with pytest.raises(wm.InputError, match="the attributes of State"):
        pickle.loads(spoiled)


def course(scene, frames):
    """Play on, and return all that a game sees of it."""
    world, seen = scene.world, []
    for frame in frames:
        scene.play_part(frame)
        seen.append((repr(world.step(DT)), world.agents.positions.tobytes(), world.agents.facings.tobytes()))
    return seen


def test_a_copy_made_at_any_stage_of_queues_and_marches_goes_on_alike():
    scene, end = Campaign(), 300
    expected = course(Campaign(), range(end))
    stages = [0, 21, 31, 70, 121, 160, 220, end]
    for start, stop in pairwise(stages):
        twin = pickle.loads(pickle.dumps(scene)) if start % 2 else copy.deepcopy(scene)
        assert course(twin, range(start, end)) == expected[start:]
        assert course(scene, range(start, stop)) == expected[start:stop]


def test_the_goals_of_a_copy_are_its_own_agents_and_obstacles():
    scene = Campaign()
    twin = copy.deepcopy(scene)
    assert twin.porter.goals[2:4] == [twin.cart, twin.crate]
    assert twin.escort[0].goals == [twin.leader]
    twin.world.level.remove(twin.cart)
    twin.world.remove(twin.leader)
    assert (len(twin.porter.goals), twin.escort[0].goals) == (4, [])
    assert (len(scene.porter.goals), scene.escort[0].goals) == (5, [scene.leader])


def test_an_order_that_is_repeated_in_a_copy_restarts_nothing():
    scene = Campaign()
    course(scene, range(10))
    twin = pickle.loads(pickle.dumps(scene))
    twin.squad.go_to(twin.squad[0].goals[-1], formation="box", queue=True)
    twin.escort.go_to(twin.leader, formation="column")
    twin.porter.go_to((26, 18), queue=True)
    twin.sentry.hold()
    assert course(twin, range(10, 60)) == course(scene, range(10, 60))


@pytest.mark.parametrize("formation", ["keep", "wedge", [(0, 0), (-1, 1), (-1, -1)]])
@pytest.mark.parametrize("kind", ["point", "field", "shape", "obstacle", "agent"])
def test_a_copy_whose_march_is_ordered_in_every_frame_goes_on_alike(kind, formation):
    world = wm.World(divided(24, 9, 9, doors=[4]))
    crate, leader = world.level.add(wm.Box((20.5, 2.5), (1, 1))), world.spawn((20, 6))
    squad, field = world.spawn_many([(2, 2), (2, 4), (2, 6)]), wm.Pathfinder(world.level).flow_field((20, 4))
    goal = {
        "point": (20, 4),
        "field": field,
        "shape": wm.Circle((20, 4), 1),
        "obstacle": crate,
        "agent": leader,
    }
    squad.go_to(goal[kind], formation=formation)
    twins, its_goal = copy.deepcopy((squad, goal[kind]))
    for _ in range(80):
        twins.go_to(its_goal, formation=formation)
        assert repr(twins.world.step(DT)) == repr(world.step(DT))
        assert twins.positions.tolist() == squad.positions.tolist()


def test_a_copy_does_not_grow_with_the_orders_that_are_done():
    world = wm.World(wm.Level(12, 12))
    squad, cart = world.spawn_many([(2, 2), (2, 4), (2, 6)]), world.level.add(wm.Box((9, 9), (1, 1)))
    sizes = []
    for turn in range(60):
        squad.go_to((3 + turn % 5, 3), formation="wedge")
        squad.go_to(wm.Circle((3, 4 + turn / 100), 1), queue=True)
        world.step(0.25)
        squad.go_to(cart, within=1)
        world.level.move(cart, (9, 3 + turn / 20))
        world.step(0.25)
        sizes.append(len(pickle.dumps(world._sim._legs)) + len(pickle.dumps(world._sim.state.formations)))
    assert max(sizes[40:]) < 1.5 * max(sizes[:10])


class Game(wm.World):
    __slots__ = ("score",)


@pytest.mark.parametrize("kind", [wm.World, Game])
def test_a_games_own_attributes_are_copied_with_its_world(kind):
    world = kind(wm.Level(5, 5))
    world.score, world.hero = 7, world.spawn((1, 1))
    world.hero.go_to((3, 3))
    for twin in copy.deepcopy(world), pickle.loads(pickle.dumps(world)):
        assert (type(twin), twin.score, twin.step(3)) == (kind, 7, [wm.events.Arrived(twin.hero)])


@dataclass(frozen=True)
class Team:
    name: str
    members: list = field(default_factory=list, compare=False)


def test_a_copy_may_start_from_an_agent_whose_team_holds_it():
    team = Team("red")
    team.members.extend(wm.World(wm.Level(9, 9)).spawn_many([(2, 2), (5, 5)], team=team))
    twin = copy.deepcopy(team.members[0])
    assert twin.team.members == list(twin.world.agents_within((0, 0), 99, team))
