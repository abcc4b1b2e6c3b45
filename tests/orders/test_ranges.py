"""Where an order is fulfilled, and who gets a place there."""

import numpy as np
import pytest

import waymind as wm
from tests.world.scenes import Status, divided, have_arrived, of_kind, play, ring
from waymind.events import Arrived, Stuck


def block(x, y, columns, rows):
    return np.array([(x + column, y + row) for column in range(columns) for row in range(rows)], float)


def distances(group, point):
    return np.hypot(*(group.positions - point).T)


def assert_rest(world, seconds=20):
    world.step(2)
    before = world.agents.positions
    for _ in range(seconds):
        assert world.step(1) == []
        assert world.agents.positions == pytest.approx(before, abs=1e-6)


def test_those_with_goals_of_their_own_each_end_on_their_own():
    world = wm.World(wm.Level.from_text("............\n.####.#####.\n............"))
    group = world.spawn_many([(7.5, 0.5), (8.5, 2.5), (4.5, 2.5)])
    goals = np.array([(0.5, 2.5), (10.5, 0.5), (0.5, 0.5)])
    group.go_to(goals)
    assert len(play(world, 60, have_arrived(group))) == 3
    assert_rest(world)
    assert group.positions == pytest.approx(goals, abs=0.01)


@pytest.mark.parametrize("rate", [20, 60, 144])
@pytest.mark.parametrize("move", [(20, 0), (14, 17)])
def test_a_block_that_is_moved_over_empty_ground_is_soon_at_rest_on_its_points(move, rate):
    world = wm.World(wm.Level(60, 40))
    group = world.spawn_many(block(5.5, 12.5, 10, 5))
    goals = group.positions + move
    group.go_to(goals)
    assert len(play(world, 10, dt=1 / rate)) == 50
    assert_rest(world)
    assert group.positions == pytest.approx(goals, abs=0.01)


def test_archers_all_get_into_a_range_that_has_room_and_none_arrives_before():
    world, target = wm.World(wm.Level(40, 21)), (30.5, 10.5)
    archers = world.spawn_many(block(3, 8.5, 4, 5))
    archers.go_to(target, within=6)

    def check():
        assert (distances(archers, target)[archers.statuses == Status.ARRIVED] < 6.1).all()

    assert len(play(world, 15, each=check)) == 20
    assert_rest(world)


@pytest.mark.parametrize("count", [4, 6])
def test_a_melee_surrounds_its_target(count):
    world = wm.World(wm.Level(30, 21))
    player, pack = world.spawn((20, 10.5)), world.spawn_many(block(3, 9.5, count // 2, 2))
    player.drive((0, 0))
    pack.go_to(player)
    assert len(play(world, 15)) == count
    assert distances(pack, player.position).max() < 1.01
    assert player.position == (20, 10.5)
    assert_rest(world)


def test_the_second_row_of_a_melee_moves_up_with_no_event():
    world = wm.World(wm.Level(30, 21))
    player, pack = world.spawn((15, 10.5)), world.spawn_many(ring(np.array([15, 10.5]), 6, 10))
    pack.go_to(player)
    world.step(20)
    assert have_arrived(pack)()
    for _ in range(6):
        world.remove(pack[int(distances(pack, player.position).argmin())])
        assert world.step(5) == []
    assert distances(pack, player.position).max() < 1.01


def test_those_round_a_plain_point_move_up_only_when_they_are_ordered_again():
    world, point = wm.World(wm.Level(20, 11)), (14, 5.5)
    group = world.spawn_many(block(2, 4, 2, 3))
    group.go_to(point)
    world.step(15)
    world.remove(group[int(distances(group, point).argmin())])
    assert_rest(world, 5)
    group.go_to(point)
    assert world.step(5) == []
    assert distances(group, point).min() < 1e-6


def test_haulers_that_are_ordered_in_every_frame_all_get_onto_the_dock():
    world, dock = wm.World(wm.Level(30, 15)), (12.5, 7.5)
    homes = {agent: agent.position for agent in world.spawn_many(block(24, 3, 1, 6))}
    unloading = dict.fromkeys(homes, 0.0)
    while world.time < 40:
        for agent, home in homes.items():
            agent.go_to(dock if unloading[agent] < 1 else home)
            unloading[agent] += (agent.position.distance_to(dock) < 0.5) / 30
        world.step(1 / 30)
    assert min(unloading.values()) >= 1


@pytest.mark.parametrize("within", [0, 0.6])
def test_haulers_that_do_not_settle_wait_close_by_and_go_in_turn(within):
    world, dock = wm.World(wm.Level(30, 15)), (12.5, 7.5)
    haulers, served = world.spawn_many(block(22, 3, 2, 5)), []
    haulers.go_to(dock, within, settle=False)
    events = world.step(60)
    waiting = haulers.statuses == Status.WAITING
    assert 7 <= waiting.sum() == 10 - len(events)
    assert distances(haulers, dock).max() < 4
    assert (distances(haulers, dock)[~waiting] <= within + 0.1).all()
    while len(served) < 10 and world.time < 150:
        assert not of_kind(events, Stuck)
        for agent in [event.agent for event in of_kind(events, Arrived) if event.agent not in served]:
            assert agent.position.distance_to(dock) <= within + 0.1
            agent.go_to((2, 2 + len(served)))
            served.append(agent)
        events = world.step(0.1)
    assert len(served) == 10


def test_a_range_has_no_wall_between():
    level = wm.Level(40, 21)
    level.add(wm.Box((27.5, 10.5), (1, 7)))
    world = wm.World(level)
    target, archer = world.spawn((30.5, 10.5)), world.spawn((5, 10.5))
    archer.go_to(target, within=8)
    assert world.step(30) == [Arrived(archer)]
    assert wm.line_of_sight(level, archer.position, target.position)
    assert archer.position.distance_to(target.position) <= 8


def test_a_firing_position_is_out_of_the_smoke_and_is_left_when_it_is_blinded():
    level, target = wm.Level(30, 21), (24, 10.5)
    smoke = level.add(wm.Circle((20, 10.5), 2, blocks_movement=False))
    world = wm.World(level)
    archers = world.spawn_many(block(2, 9, 2, 3))
    archers.go_to(target, within=8, in_sight=True)
    for least in 4, 0:
        world.step(20)
        assert have_arrived(archers)()
        assert least < distances(archers, target).min() < distances(archers, target).max() <= 8.1
        assert all(wm.line_of_sight(level, archer.position, target) for archer in archers)
        bearings = np.degrees(np.arctan2(*(target - archers.positions).T[::-1]))
        assert archers.facings == pytest.approx(bearings, abs=10)
        level.move(smoke, (archers[0].position + target) / 2)


def test_with_the_goal_in_smoke_there_is_no_firing_position_until_it_clears():
    level = wm.Level(30, 21)
    smoke = level.add(wm.Circle((24, 10.5), 2, blocks_movement=False))
    archer = wm.World(level).spawn((2, 10))
    archer.go_to((24, 10.5), within=8, in_sight=True)
    assert archer.world.step(10) == [wm.events.Unreachable(archer)]
    level.remove(smoke)
    assert archer.world.step(10) == [Arrived(archer)]


def test_a_firing_position_may_be_across_what_can_be_seen_over():
    level = wm.Level(30, 21)
    level.add(wm.Box((20.5, 9), (1, 18), height=0.5))
    world = wm.World(level)
    archer = world.spawn((2, 5))
    archer.go_to((24, 5), within=8, in_sight=True)
    assert world.step(7) == [Arrived(archer)]
    assert archer.position.x < 20


@pytest.mark.parametrize(
    "zone",
    [wm.Box((22, 8), (4, 4)), wm.Circle((22, 8), 2), wm.Polygon([(20, 6), (24, 6), (24, 10), (20, 10)])],
)
def test_a_shape_is_filled(zone):
    world = wm.World(divided(30, 16, 12, [7, 8]))
    group = world.spawn_many(block(2, 6, 3, 4))
    group.go_to(zone)
    assert group[0].goals == [zone]
    assert len(world.step(25)) == 12
    assert np.abs(group.positions - (22, 8)).max() <= 2.1
    assert_rest(world)


def test_an_obstacle_is_stood_beside_wherever_it_is_moved_and_given_up_when_it_is_removed():
    level = wm.Level(30, 16)
    cart = level.add(wm.Box((20, 8), (4, 2)))
    world = wm.World(level)
    group = world.spawn_many(block(2, 6, 2, 3))
    group.go_to(cart)
    for center in (20, 8), (8, 3):
        level.move(cart, center)
        assert len(of_kind(world.step(20), Arrived)) == 6
        gaps = np.hypot(*(np.abs(group.positions - center) - (2, 1)).clip(0).T)
        assert gaps.min() >= 0.4 - 1e-6
        assert gaps.max() <= 0.6
    level.remove(cart)
    assert world.step(1) == []
    assert (group.statuses == Status.IDLE).all()


def test_a_field_may_lead_to_goals_that_are_solid():
    level, trees = wm.Level(20, 9), [(10.5, 4.5), (16.5, 2.5)]
    for tree in trees:
        level.add(wm.Box(tree, (1, 1)))
    world = wm.World(level)
    woodcutter = world.spawn((2.5, 4.5))
    woodcutter.go_to(wm.Pathfinder(level).flow_field(trees), within=1.2)
    assert world.step(10) == [Arrived(woodcutter)]
    assert woodcutter.position.distance_to(trees[0]) <= 1.2


def test_one_who_takes_cover_faces_the_threat():
    level = wm.Level(20, 9)
    level.add(wm.Box((8.5, 4.5), (1, 3), height=1.1))
    world = wm.World(level)
    enemy = world.spawn((16.5, 4.5), team="red")
    soldier = world.spawn((10.5, 1.5), team="blue", senses=wm.Senses(radius=20))
    soldier.take_cover(enemy)
    world.step(5)
    soldier.crouching = False
    world.step(3)
    assert soldier.sees(enemy)


def test_a_sentry_that_is_put_elsewhere_goes_back_to_its_post():
    world = wm.World(wm.Level(20, 10))
    sentry = world.spawn((5, 5), senses=wm.Senses(), team="guards")
    sentry.brain = wm.brains.Guard()
    play(world, 1)
    sentry.teleport((9, 5))
    play(world, 5)
    assert sentry.position == pytest.approx((5, 5), abs=0.01)


def test_one_who_is_built_over_stays_in_its_yard():
    level = wm.Level.from_text("............\n.##########.\n" + ".#........#.\n" * 8 + ".##########.")
    world = wm.World(level)
    worker = world.spawn((2.5, 2.5))
    world.step(0.1)
    level.add(wm.Box((3.5, 3.5), (3, 3)))
    world.step(0.5)
    assert min(worker.position) > 2
    assert max(worker.position) > 5


@pytest.mark.parametrize("is_agent", [False, True])
def test_nobody_who_has_arrived_in_a_great_gathering_is_shoved_by_the_rest(is_agent):
    world = wm.World(divided(60, 40, 30, range(18, 22)))
    crowd, target = world.spawn_many(block(2, 8, 12, 25)), (36, 14)
    crowd.go_to(world.spawn(target) if is_agent else target)
    shoved = []

    def count():
        shoved.append((np.hypot(*crowd.velocities.T)[crowd.statuses == Status.ARRIVED] > 0.1).sum())

    assert len(of_kind(play(world, 120, have_arrived(crowd), 0.05, count), Arrived)) == 300
    assert max(shoved) < 15
    assert_rest(world, 5)


@pytest.mark.parametrize(("count", "scatter"), [(12, 1e-6), (12, 0.5), (30, 0.5), (30, 1.5)])
def test_those_whose_goals_are_too_close_to_be_stood_on_at_once_gather_and_rest(count, scatter):
    world = wm.World(wm.Level(30, 20))
    group = world.spawn_many(block(2, 7, count // 6, 6))
    group.go_to(np.random.default_rng(0).uniform(-scatter, scatter, (count, 2)) + np.array([20, 10]))
    assert len(of_kind(world.step(80), Arrived)) == count
    assert_rest(world)
    assert distances(group, (20, 10)).max() < 5
