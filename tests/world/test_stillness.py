"""A world in which all are still leaves motion out, and must end as one that leaves nothing out."""

import copy

import numpy as np
import pytest

import waymind as wm
from tests.world.scenes import DT, play
from waymind.motion.bodies import BodyRow
from waymind.saves.exact.fields import SCRATCH
from waymind.world import locomotion

# Who is who in `still_world`.
PLAIN, HOLDER, OVERLAPPED, HEAVY, CHOOSY, KINEMATIC, ARRIVED = range(7)

POKES = {
    "go": lambda _, agents: agents[PLAIN].go_to((3, 9)),
    "drive": lambda _, agents: agents[PLAIN].drive((1, 0)),
    "stand as a player": lambda _, agents: agents[PLAIN].drive((0, 0)),
    "steer": lambda _, agents: agents[PLAIN].steer(wm.steering.Seek((3, 9))),
    "let go": lambda _, agents: agents[HOLDER].stop(),
    "let go as a player": lambda _, agents: agents[HOLDER].drive((0, 0)),
    "shove": lambda _, agents: setattr(agents[PLAIN], "velocity", (2, 0)),
    "shove a kinematic": lambda _, agents: setattr(agents[KINEMATIC], "velocity", (2, 0)),
    "teleport": lambda _, agents: agents[ARRIVED].teleport((3.2, 3)),
    "move a kinematic": lambda _, agents: agents[KINEMATIC].teleport((3.2, 3)),
    "face": lambda _, agents: agents[PLAIN].face(-90),
    "face and be turned": lambda _, agents: (
        agents[PLAIN].face(0),
        setattr(agents[PLAIN], "facing", 90),
    ),
    "grow": lambda _, agents: setattr(agents[CHOOSY], "body", wm.Body(radius=0.9)),
    "speed up": lambda _, agents: setattr(agents[PLAIN], "max_speed", 9),
    "join a team": lambda _, agents: setattr(agents[CHOOSY], "team", "red"),
    "remove": lambda world, agents: world.remove(agents[HEAVY]),
    "spawn": lambda world, _: world.spawn((3.1, 3)),
    "build": lambda world, _: world.level.add(wm.Box((3.5, 3.5), (1, 1))),
    "paint": lambda world, _: world.level.paint("mud", wm.Box((3, 3), (4, 4)), speed=0.5),
    "step longer": lambda world, _: world.step(0.04),
}


@pytest.fixture
def sorts(monkeypatch):
    """Grows with each substep that fills the spatial hash."""
    calls, sort = [], locomotion.sort_into_bins
    monkeypatch.setattr(locomotion, "sort_into_bins", lambda *given: (calls.append(1), sort(*given))[1])
    return calls


def still_world():
    world = wm.World(wm.Level(16, 12))
    world.spawn((3, 3))
    world.spawn((6, 3)).hold()
    world.spawn((6.3, 3)).hold()
    world.spawn((10, 3), wm.Body(mass=5), team="red").drive((0, 0))
    world.spawn((10.81, 3), wm.Body(yields_to="team"))
    world.spawn((6, 8), kinematic=True)
    world.spawn((12, 8)).go_to((13, 8))
    play(world, 2)
    return world


def motion_of(world):
    bodies = world._sim.state.tables.bodies
    names = set(bodies.dtype.names) - set(SCRATCH[BodyRow].split())
    return {name: bodies[name].tobytes() for name in names}


@pytest.mark.parametrize("poke", POKES)
def test_whatever_is_done_to_a_still_world_takes_hold_at_once(poke, sorts):
    world = still_world()
    twin = copy.deepcopy(world)
    sorts.clear()
    world.step(DT)
    assert not sorts
    twin.step(DT)
    for each in world, twin:
        POKES[poke](each, list(each.agents))
    for _ in range(90):
        twin._sim._locomotion._still_in = None
        world.step(DT)
        twin.step(DT)
        assert motion_of(world) == motion_of(twin)


def test_a_gathering_comes_to_cost_no_motion(sorts):
    world = wm.World(wm.Level(30, 30))
    world.spawn_many(np.argwhere(np.ones((7, 7))) * 1.5 + 2).go_to((20, 20))
    play(world, 30)
    sorts.clear()
    play(world, 1)
    assert not sorts
