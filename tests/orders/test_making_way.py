"""Who steps aside for whom."""

import numpy as np
import pytest

import waymind as wm
from tests.world.scenes import Status, divided, have_arrived, of_kind, play
from waymind.events import Arrived

DOORWAY = "......####......\n" * 3 + "................\n" + "......####......\n" * 3


@pytest.mark.parametrize("rate", [20, 60, 144])
def test_a_player_who_is_driven_in_every_frame_gets_an_idler_out_of_a_doorway(rate):
    world = wm.World(wm.Level.from_text(DOORWAY))
    player, idler = world.spawn((2.5, 3.5)), world.spawn((7.5, 3.5))
    rng = np.random.default_rng(0)
    events = play(world, 7, dt=1 / rate, each=lambda: player.drive((3, rng.uniform(-0.02, 0.02))))
    assert player.position.x > 14
    assert events == []
    assert idler.status is Status.IDLE


@pytest.mark.parametrize("x", [9.5, 12.5])
@pytest.mark.parametrize("is_link", [True, False])
def test_an_idler_at_either_end_of_a_crossing_steps_aside_and_goes_back(is_link, x):
    level = wm.Level.from_text("..........##..........\n" * 9)
    if is_link:
        level.add(wm.Link((9.5, 4.5), (12.5, 4.5), traversal="climb"))
    else:
        level.set_cells(wm.Box((11, 4.5), (2, 1)))
        level.add(wm.Box((11, 4.5), (2, 1), height=1, traversal="climb"))
    world = wm.World(level)
    idler, climber = world.spawn((x, 4.5)), world.spawn((3.5, 4.5))
    climber.go_to((19.5, 4.5))
    assert of_kind(world.step(15), Arrived) == [Arrived(climber)]
    assert idler.position == pytest.approx((x, 4.5), abs=0.1)


@pytest.mark.parametrize("seed", range(20))
def test_a_heavy_body_gets_through_a_gathering_in_a_pass(seed):
    cliff = ("." * 12 + "#" * 14 + "." * 14 + "\n") * 6
    world = wm.World(wm.Level.from_text(cliff + ("." * 40 + "\n") * 3 + cliff))
    points = np.array([(16.5 + x, 6.5 + y) for x in range(4) for y in range(3)])
    crowd = world.spawn_many(points + np.random.default_rng(seed).uniform(-0.08, 0.08, points.shape))
    crowd.go_to((19, 7.5))
    world.step(10)
    heavy = world.spawn((4, 7.5), wm.Body(radius=1.2, mass=10))
    heavy.go_to((36, 7.5))
    play(world, 60, have_arrived([heavy]), 0.5)
    assert heavy.position == pytest.approx((36, 7.5))


@pytest.mark.parametrize("y", [1.6, 1.8, 1.95, 2.1, 2.2])
@pytest.mark.parametrize("holds", [False, True])
def test_a_walker_along_a_wall_goes_round_one_who_stands_near_it(holds, y):
    world = wm.World(wm.Level.from_text("#" * 24 + "\n" + ("." * 24 + "\n") * 10))
    stander, walker = world.spawn((10.1, y)), world.spawn((2.5, 1.5))
    stander.hold() if holds else stander.drive((0, 0))
    walker.go_to((20.5, 1.5))
    assert world.step(10) == [Arrived(walker)]
    assert stander.position == (10.1, y)


def test_one_who_holds_a_gate_is_not_moved_by_anyone_until_it_is_told_to_stop():
    world = wm.World(divided(20, 9, 10, [4]))
    guard, player = world.spawn((10.5, 4.5)), world.spawn((14, 4.5))
    mob = world.spawn_many([(4, 2 + row) for row in range(5)], wm.Body(mass=20))
    guard.hold()
    mob.go_to(np.add(mob.positions, (14, 0)))
    player.drive((-3, 0))
    world.step(20)
    assert guard.position == (10.5, 4.5)
    assert guard.status is Status.IDLE
    assert mob.positions[:, 0].max() < 10
    world.remove(player)
    guard.stop()
    world.step(30)
    assert have_arrived(mob)()


@pytest.mark.parametrize(("team", "passes"), [("blue", True), ("red", False), (None, False)])
def test_one_who_yields_to_its_team_lets_nobody_else_through(team, passes):
    world = wm.World(divided(20, 9, 10, [4]))
    guard = world.spawn((10.5, 4.5), wm.Body(yields_to="team"), team="blue")
    walker = world.spawn((4, 4.5), wm.Body(mass=5), team=team)
    walker.go_to((17, 4.5))
    world.step(20)
    assert walker.status is (Status.ARRIVED if passes else Status.STUCK)
    assert guard.position == pytest.approx((10.5, 4.5), abs=0.06 if passes else 0)
