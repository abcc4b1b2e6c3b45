"""The rules of orders, on random levels, with random bodies, goals and frame rates."""

import numpy as np
import pytest

import waymind as wm
from tests.orders.rules import KINDS, play_out, random_scene
from tests.world.scenes import keeps_out_of_walls


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("seed", range(15))
def test_all_arrive_none_falsely_and_rest_is_rest(kind, seed):
    scene = random_scene(seed, kind)
    assert play_out(scene) == []
    keeps_out_of_walls(scene.world)()


@pytest.mark.parametrize(("seed", "kind"), [(131072, "formation"), (859, "formation"), (330, "obstacle")])
def test_so_it_is_in_scenes_that_are_known_to_be_hard(seed, kind):
    assert play_out(random_scene(seed, kind)) == []


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("seed", range(2))
def test_repeating_an_order_in_every_frame_changes_nothing(kind, seed):
    once, often = random_scene(seed, kind), random_scene(seed, kind)
    once.give_orders()
    while once.world.time < 12:
        often.give_orders()
        assert len(once.world.step(once.dt)) == len(often.world.step(often.dt))
        assert np.array_equal(once.world.agents.positions, often.world.agents.positions)


@pytest.mark.parametrize(
    "order",
    [
        wm.Agent.stop,
        wm.Agent.hold,
        lambda agent: agent.drive((2, 1)),
        lambda agent: agent.steer(wm.steering.Wander(), wm.steering.Separation()),
        lambda agent: agent.steer(wm.steering.Arrive((6, 6))),
    ],
)
@pytest.mark.parametrize("seed", range(2))
def test_so_it_is_with_the_orders_that_have_no_goal(order, seed):
    once, often = (random_scene(seed, "own points", 8) for _ in range(2))
    for scene in once, often:
        scene.give_orders()
        order(scene.world.agents[0])
    while once.world.time < 8:
        order(often.world.agents[0])
        assert len(once.world.step(once.dt)) == len(often.world.step(often.dt))
        assert np.array_equal(once.world.agents.positions, often.world.agents.positions)
