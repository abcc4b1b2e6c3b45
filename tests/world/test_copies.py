"""What a copy holds: all that is declared saved, checked against this version's tables, and no scratch."""

import copy
import inspect
import io
import pickle
from dataclasses import dataclass, field

import numpy as np
import pytest

import waymind as wm
from tests.world.scenes import play
from tests.world.test_interrupts import busy_scene
from waymind import steering
from waymind.core.stateful import Stateful


@pytest.fixture(scope="module")
def world():
    """One in which every system has state, and a search is suspended."""
    world, _, walkers, _ = busy_scene()
    world.agents[-1].steer(steering.FollowPath([(15, 2), (16, 2)], "loop"))
    play(world, 3)
    walkers[2:].go_to((28, 12))
    play(world, 1, until=lambda: world._sim.state.plan_options.planner._suspended)
    assert world._sim.state.plan_options.planner._suspended
    return world


class Census(pickle.Pickler):
    """Lists the stateful objects and the tables in a pickle, and reverses the fields of one of those."""

    def __init__(self, value, spoiled=None):
        self.file, self.objects, self.tables, self.spoiled = io.BytesIO(), [], 0, spoiled
        super().__init__(self.file)
        self.dump(value)

    def reducer_override(self, value):
        if isinstance(value, Stateful):
            self.objects.append(value)
        elif isinstance(value, np.ndarray) and value.dtype.names:
            self.tables += 1
            if self.tables - 1 == self.spoiled:
                fields = [(name, value.dtype[name]) for name in reversed(value.dtype.names)]
                return np.zeros(value.shape, np.dtype(fields, align=True)).__reduce__()
        return NotImplemented


def roles_of(kind):
    hints = inspect.get_annotations(kind).items()
    roles = {"saved", "derived", "scratch"}
    return {name: role for name, hint in hints for role in hint.__metadata__ if role in roles}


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
