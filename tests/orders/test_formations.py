"""Groups that march in a shape."""

import numpy as np
import pytest

import waymind as wm
from tests.orders.test_ranges import assert_rest, block
from tests.real_levels import DATA, needs_real_levels
from tests.world.scenes import (
    Status,
    deepest_overlap,
    divided,
    have_arrived,
    keeps_out_of_walls,
    of_kind,
    play,
)
from waymind.events import Arrived, Reached, Stuck, Unreachable

SHAPES = pytest.mark.parametrize("shape", ["keep", "line", "column", "wedge", "box"])
MIXED = [wm.Body(radius=0.3, max_speed=5), wm.Body(), wm.Body(radius=0.6, max_speed=2, mass=4, strafes=False)]


def squad(level, columns=4, rows=3, at=(4, 14), bodies=(None,)):
    world, points = wm.World(level), 1.4 * block(0, 0, columns, rows) + at
    return world.group([world.spawn(point, bodies[n % len(bodies)]) for n, point in enumerate(points)])


def slots_of(group):
    return np.array([agent.goal for agent in group])


def in_order(points):
    return np.array(sorted(np.round(points, 6).tolist()))


def out_of_shape(group):
    offsets = group.positions - slots_of(group)
    return np.hypot(*(offsets - offsets.mean(axis=0)).T).max()


def march(group, seconds, **options):
    """Play until all have arrived, each once and none stuck, and see that they rest on their slots."""
    events = play(group.world, seconds, have_arrived(group), **options)
    assert have_arrived(group)()
    assert len(of_kind(events, Arrived)) == len(group)
    assert not of_kind(events, Stuck)
    group.world.step(2)
    assert_rest(group.world, 5)
    assert group.positions == pytest.approx(slots_of(group), abs=0.08)
    return events


@pytest.mark.parametrize(
    ("shape", "offsets"),
    [
        ("line", [(0, -3), (0, -1), (0, 1), (0, 3)]),
        ("column", [(-3, 0), (-1, 0), (1, 0), (3, 0)]),
        ("box", [(-1, -1), (-1, 1), (1, -1), (1, 1)]),
        ("wedge", [(4 / 3, 0), (-2 / 3, -1), (-2 / 3, 1)]),
    ],
)
@pytest.mark.parametrize("facing", [None, 90])
def test_a_shape_is_centred_on_the_goal_and_faces_the_way_that_they_came(shape, offsets, facing):
    world = wm.World(wm.Level(40, 30))
    group = world.spawn_many([(4 + number, 15) for number in range(len(offsets))])
    group.go_to((30, 15), formation=shape, spacing=2, facing=facing)
    march(group, 14)
    expected = np.add([wm.Vec2(*offset).rotated(facing or 0) for offset in offsets], (30, 15))
    assert in_order(slots_of(group)) == pytest.approx(in_order(expected))
    assert group.facings == pytest.approx(facing or 0, abs=1e-6)


def test_offsets_belong_to_the_agents_in_order_and_scale_with_nothing():
    world, offsets = wm.World(wm.Level(30, 30, cell_size=16)), np.array([(32, 0), (0, 24), (-32, -24)])
    group = world.spawn_many([(200, 40), (240, 40), (280, 40)])
    group.go_to((240, 400), formation=offsets)
    march(group, 12)
    assert slots_of(group) == pytest.approx(offsets[:, ::-1] * (-1, 1) + (240, 400))


@pytest.mark.parametrize(("facing", "turn"), [(None, 1), (180, -1)])
def test_keep_turns_only_if_it_is_given_a_facing(facing, turn):
    group = squad(wm.Level(40, 40))
    offsets = group.positions - group.positions.mean(axis=0)
    group.go_to((30, 32), formation="keep", facing=facing)
    march(group, 25)
    assert slots_of(group) == pytest.approx(turn * offsets + (30, 32))


@SHAPES
@pytest.mark.parametrize("rate", [20, 60])
def test_mixed_bodies_march_in_shape_at_the_pace_of_the_slowest(shape, rate):
    group = squad(wm.Level(100, 40), at=(12, 18.6), bodies=MIXED)
    group.go_to((84, 20), formation=shape)
    play(group.world, 16, dt=1 / rate)

    def check():
        assert out_of_shape(group) < 0.8
        assert np.hypot(*group.velocities.T) == pytest.approx(2, abs=0.2)

    play(group.world, 12, dt=1 / rate, each=check)
    march(group, 16, dt=1 / rate)


@SHAPES
@pytest.mark.parametrize(("doors", "bodies"), [([15], [None]), ([14, 15, 16], [None]), ([14, 15], MIXED)])
def test_they_file_through_a_choke_and_form_up_again_on_the_march(shape, doors, bodies):
    group = squad(divided(110, 31, 24, doors), bodies=bodies)
    group.go_to((92, 15.5), formation=shape)
    slots = slots_of(group)
    play(group.world, 60, lambda: group.positions[:, 0].mean() > 75, each=keeps_out_of_walls(group.world))
    assert out_of_shape(group) < 1
    march(group, 15)
    assert slots_of(group) == pytest.approx(slots)


@pytest.mark.parametrize("is_link", [False, True])
def test_they_cross_a_fence_or_a_link_and_form_up_again(is_link):
    level = divided(70, 31, 24, [] if is_link else range(31))
    if is_link:
        level.add(wm.Link((23.5, 8.5), (25.5, 8.5), traversal="climb"))
    else:
        level.add(wm.Box((24.5, 15.5), (1, 31), height=1, traversal="jump"))
    group = squad(level)
    group.go_to((60, 24), formation="box")
    march(group, 55 if is_link else 28)


def test_they_keep_together_on_a_way_that_all_can_take():
    level = wm.Level(50, 31)
    level.add(wm.Box((24.5, 12), (1, 24), height=1, traversal="jump"))
    group = squad(level, bodies=[wm.Body(), wm.Body(abilities=())])
    group.go_to((42, 10), formation="box")
    assert not of_kind(march(group, 25), wm.events.PhaseChanged)


@SHAPES
def test_slots_that_fall_in_a_wall_or_beyond_it_move_to_the_goals_side(shape):
    group = squad(divided(40, 31, 30, [0]))
    group.go_to((29, 15), formation=shape, facing=45)
    assert slots_of(group)[:, 0].max() <= 29.6
    assert deepest_overlap(slots_of(group), 0.4) < 0
    march(group, 25)


def test_a_wall_that_is_built_on_the_march_is_gone_round():
    level = wm.Level(70, 31)
    group = squad(level)
    group.go_to((60, 15), formation="box")
    group.world.step(3)
    level.add(wm.Box((30.5, 19), (1, 24)))
    march(group, 25)


def test_with_no_way_they_report_it_and_go_when_one_opens():
    level = divided(50, 31, 24, [])
    group = squad(level)
    group.go_to((40, 15), formation="box")
    assert len(of_kind(group.world.step(3), Unreachable)) == 12
    level.set_cells(wm.Box((24.5, 15), (1, 6)))
    march(group, 30)


def test_the_rest_go_on_without_one_who_is_removed_ordered_away_or_walled_in():
    level = wm.Level(70, 31)
    level.add(wm.Box((3.5, 1.5), (1, 3)))
    level.add(wm.Box((2, 3.5), (4, 1)))
    group = squad(level)
    group.go_to((60, 15), formation="box")
    group.world.step(2)
    group.world.remove(group[0])
    group[0].stop()
    group[1].teleport((1.5, 1.5))
    march(group[2:], 22)


@SHAPES
def test_a_formation_that_is_ordered_in_every_frame_marches_as_one_that_is_ordered_once(shape):
    once, often = (squad(divided(50, 31, 24, [14, 15])) for _ in range(2))
    once.go_to((40, 15), formation=shape)
    for _ in range(800):
        often.go_to((40, 15), formation=shape)
        assert len(once.world.step(1 / 30)) == len(often.world.step(1 / 30))
    assert have_arrived(once)()
    assert (once.positions == often.positions).all()


def test_a_queue_of_formations_is_marched_without_a_halt():
    group = squad(wm.Level(60, 50))
    for goal, shape in ((45, 15), "box"), ((45, 40), "wedge"), ((12, 40), "line"):
        group.go_to(goal, formation=shape, queue=True)
    assert group[0].goals == [(45, 15), (45, 40), (12, 40)]
    assert len(of_kind(march(group, 42), Reached)) == 24
    assert np.ptp(group.positions[:, 0]) < 0.1


def test_a_members_route_ends_on_its_slot():
    group = squad(divided(50, 31, 24, [3, 4]))
    group.go_to((40, 15), formation="box")
    group.world.step(1)
    for agent in group:
        assert agent.route[-1] == pytest.approx(agent.goal)
        assert agent.route[:, 1].min() < 5


def test_a_field_a_shape_or_an_obstacle_may_be_the_goal():
    level = wm.Level(50, 31)
    well = level.add(wm.Box((40.5, 15.5), (1, 1)))
    for goal in wm.Pathfinder(level).flow_field([(40.5, 16.5)]), wm.Circle((40.5, 15.5), 3), well:
        group = squad(level)
        group.go_to(goal, formation="box")
        march(group, 20)
        assert group.positions.mean(axis=0) == pytest.approx((40.5, 15.5), abs=1.5)


@SHAPES
def test_an_escort_keeps_its_shape_round_a_leader_through_a_door_and_rests_when_it_does(shape):
    group = squad(divided(80, 31, 24, [14, 15]), 2, 2)
    leader = group.world.spawn((9, 15), wm.Body(max_speed=2))
    leader.go_to((70, 15))
    group.go_to(leader, formation=shape)
    play(group.world, 40, lambda: leader.position.x > 50)
    offsets = group.positions - leader.position

    def check():
        assert group.positions - leader.position == pytest.approx(offsets, abs=0.4)

    play(group.world, 6, each=check)
    group.world.step(8)
    assert have_arrived([leader, *group])()
    assert deepest_overlap(group.world.agents.positions, 0.4) < -0.1
    assert_rest(group.world)
    group.world.remove(leader)
    group.world.step(0.1)
    assert (group.statuses == Status.IDLE).all()


def test_groups_of_one_and_of_none_take_a_formation():
    group = squad(wm.Level(30, 30), 1, 1)
    group[:0].go_to((20, 20), formation="box")
    group.go_to((20, 20), formation="wedge")
    march(group, 7)
    assert group[0].goal == pytest.approx((20, 20))


@needs_real_levels
@pytest.mark.parametrize(("shape", "bodies"), [("box", [None]), ("wedge", MIXED)])
def test_forty_cross_a_game_map_in_little_more_than_the_walk_of_their_slowest(shape, bodies):
    level, start, goal = wm.load_level(DATA / "movingai/den520d.map"), (72, 38), (175, 174)
    alone = wm.World(level).spawn(start, bodies[-1])
    alone.go_to(goal)
    play(alone.world, 200, have_arrived([alone]), 0.05)
    group = squad(level, 8, 5, start, bodies)
    group.go_to(goal, formation=shape)
    march(group, 1.5 * alone.world.time, dt=0.05)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"formation": "phalanx"}, "wedge, box, got 'phalanx'"),
        ({"formation": [(0, 0), (1, 1)]}, r"\(12, 2\).*\(2, 2\)"),
        ({"formation": np.zeros((12, 3))}, r"\(12, 2\).*\(12, 3\)"),
        ({"formation": np.full((12, 2), np.nan)}, "formation"),
        ({"formation": "box", "spacing": 0}, "spacing"),
        ({"formation": "box", "facing": "north"}, "facing"),
        ({"spacing": 2}, "without a formation"),
        ({"formation": "box", "goal": np.ones((12, 2))}, "number of goals"),
    ],
)
def test_a_wrong_formation_is_refused_and_the_old_order_stands(options, message):
    group = squad(wm.Level(30, 30))
    group.go_to((20, 5))
    with pytest.raises(wm.InputError, match=message):
        group.go_to(**{"goal": (20, 20), **options})
    assert all(agent.goals == [(20, 5)] for agent in group)


def test_a_leader_cannot_be_of_its_own_escort():
    group = squad(wm.Level(30, 30))
    with pytest.raises(wm.InputError, match="outside the group"):
        group.go_to(group[0], formation="wedge")


def test_a_goal_that_trembles_is_marched_to_as_one_that_keeps_still():
    group, rng = squad(divided(50, 31, 24, [14, 15])), np.random.default_rng(0)
    events = play(group.world, 16, each=lambda: group.go_to((40, rng.uniform(15, 15.02)), formation="box"))
    assert len(events) == 12
    assert have_arrived(group)()


def test_slots_are_never_closer_than_the_bodies_allow():
    group = squad(wm.Level(30, 30))
    group.go_to((20, 15), formation="box", spacing=0.01)
    march(group, 15)
