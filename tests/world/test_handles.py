import math
import pickle
import subprocess
import sys

import numpy as np
import pytest

import waymind as wm
from tests.world.scenes import Status


@pytest.fixture
def world():
    world = wm.World(wm.Level(10, 10, cell_size=16, origin=(-80, 0)))
    world.spawn_many([(0, 20), (20, 20), (40, 20)], team="red")
    return world


def test_ids_are_never_reused_and_handles_are_keys(world):
    first = world.agent(0)
    world.remove(first)
    new = world.spawn((0, 20))
    assert (first.id, first.removed, new.id, new.removed) == (0, True, 3, False)
    assert {first: "old", new: "new"}[world.agent(3)] == "new"
    assert world.agents.ids.tolist() == [1, 2, 3]
    for use in (lambda: first.position, first.stop, lambda: world.remove(first), lambda: new.go_to(first)):
        with pytest.raises(wm.RemovedError):
            use()


def test_a_group_is_indexed_masked_and_thinned(world):
    group = world.agents
    assert group[-1] is world.agent(2)
    assert group[[2, 0]].ids.tolist() == group[::-2].ids.tolist() == [2, 0]
    assert list(group[group.positions[:, 0] > 10]) == [group[1], group[2]]
    assert group[[]].positions.shape == (0, 2)
    world.remove(group[1])
    assert world.spawn((20, 20)) not in group
    assert group.positions.tolist() == [[0, 20], [40, 20]]
    world.remove(group)
    group.go_to((0, 0))
    group.steer(wm.steering.Wander())
    assert (len(group), len(world.agents), world.step(0.1)) == (0, 1, [])


def test_agents_within_are_nearest_first(world):
    blue = world.spawn((30, 24), team="blue")
    assert world.agents_within((38, 20), 18).ids.tolist() == [2, 3, 1]
    assert list(world.agents_within((38, 20), 18, team="blue")) == [blue]
    assert not world.agents_within((38, 20), 99, team="green")


def test_what_is_set_is_read_back_and_what_is_read_is_a_snapshot(world):
    agent, positions = world.agent(0), world.agents.positions
    agent.velocity, agent.facing, agent.max_speed, agent.crouching, agent.team = (
        (8, 4),
        270,
        32,
        True,
        ("a", 1),
    )
    assert (agent.velocity, agent.facing, agent.max_speed) == ((8, 4), 270, 32)
    assert (agent.crouching, agent.team, agent.radius, agent.status) == (True, ("a", 1), 6.4, Status.IDLE)
    agent.drive((8, 4))
    world.step(1)
    assert positions[0].tolist() == [0, 20] != list(agent.position)


def test_any_array_goes_in(world):
    points = np.asfortranarray(np.array([(0, 90), (20, 90), (40, 90)], np.float32))
    points.flags.writeable = False
    world.agents.go_to(points)
    world.step(3)
    assert world.agents.positions == pytest.approx(points)


@pytest.mark.parametrize(
    "misuse",
    [
        lambda world: world.spawn((200, 0)),
        lambda world: world.spawn((0, math.nan)),
        lambda world: world.spawn((0, 0), wm.Body(abilities=["fly"])),
        lambda world: world.spawn((0, 0), wm.Body(radius=5000)),
        lambda world: world.spawn((0, 0), "big"),
        lambda world: world.spawn((0, 0), team=[]),
        lambda world: world.spawn((0, 0), facing=math.inf),
        lambda world: world.spawn_many([(0, 0), (0, -1)]),
        lambda world: world.spawn_many([(0, 0)] * 2, velocity=[(1, 1)] * 3),
        lambda world: world.spawn_many(np.zeros((999_998, 2))),
        lambda world: world.agents.go_to([(0, 0)] * 2),
        lambda world: world.agents.go_to((0, 0), within=-1),
        lambda world: world.agents.go_to((0, 0), extra_cost=np.ones((3, 3))),
        lambda world: world.agents.go_to(wm.Pathfinder(wm.Level(3, 3)).flow_field((1, 1))),
        lambda world: world.agents.go_to(wm.World(world.level).spawn((0, 0))),
        lambda world: world.agents.go_to(world.agents),
        lambda world: world.agents.steer(wm.steering.Wander(), wm.steering.Seek([(0, 0)] * 2)),
        lambda world: world.agents.steer("wander"),
        lambda world: world.agents.drive((math.inf, 0)),
        lambda world: world.agents.teleport([(0, 0), (0, 0), (0, 999)]),
        lambda world: setattr(world.agent(0), "max_speed", -1),
        lambda world: setattr(world.agent(0), "brain", object()),
        lambda world: setattr(world.agent(0), "velocity", np.array([np.inf, 1], np.float16)),
        lambda world: world.agents[[[0], [1, 2]]],
        lambda world: world.agents[10**30 : "end"],
        lambda world: world.agents[[10**30]],
        lambda world: world.agent(99),
        lambda world: world.step(-1),
        lambda world: world.step(math.nan),
        lambda world: world.step(1e9),
        lambda world: wm.World(world.level, edges="fall"),
        lambda world: wm.World(world.level, threads=0),
    ],
)
def test_misuse_is_refused_and_changes_nothing(world, misuse):
    world.agents.drive((0, 16))
    twin = pickle.loads(pickle.dumps(world))
    with pytest.raises(wm.InputError, match=r"must be .* got"):
        misuse(world)
    for each in world, twin:
        each.spawn((50, 50))
        each.step(1)
    assert repr(list(world.agents)) == repr(list(twin.agents))


def test_a_step_inside_a_step_is_refused(world):
    class Hasty:
        def update(self, agent, events, dt):
            agent.world.step(dt)

    world.agent(0).brain = Hasty()
    with pytest.raises(wm.WaymindError, match="from a brain"):
        world.step(0.1)
    world.agent(0).brain = None
    assert world.step(0.1) == []


def test_importing_the_library_imports_no_window_or_command_line():
    check = "import sys, waymind; assert not {'pygame', 'typer', 'rich', 'PIL'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", check], check=True)


def test_a_list_is_removed_whole_or_not_at_all(world):
    first, second, _ = world.agents
    with pytest.raises(wm.InputError):
        world.remove([first, "second"])
    assert len(world.agents) == 3
    world.remove([first, second, first])
    assert (len(world.agents), first.team) == (1, "red")


def test_the_events_of_a_step_whose_brain_raised_come_with_the_next(world):
    class Broken:
        def update(self, agent, events, dt):
            raise ZeroDivisionError

    world.agent(0).brain = Broken()
    world.agent(1).go_to((20, 60))
    with pytest.raises(ZeroDivisionError):
        world.step(2)
    world.agent(0).brain = None
    assert world.step(0.1) == [wm.events.Arrived(world.agent(1))]


def test_bodies_that_come_and_go_in_every_size_leave_nothing_behind(world):
    def size_after(radii):
        for radius in radii:
            passer_by = world.spawn((-40, 100), wm.Body(radius))
            passer_by.go_to((-40, 120))
            world.step(0.01)
            world.remove(passer_by)
        return len(pickle.dumps(world))

    assert size_after(np.linspace(1, 2, 50)) + 3000 > size_after(np.linspace(3, 4, 500))
    world.agent(0).go_to((0, 60))
    assert world.step(2) == [wm.events.Arrived(world.agent(0))]
