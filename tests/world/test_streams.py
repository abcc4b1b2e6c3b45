"""Those who go one way queue, use the width there is, and keep right of those who come the other way."""

import numpy as np
import pytest

import waymind as wm
from benchmarks.pedestrians import flow_through_door, speed_in_corridor, weidmann
from tests.world.scenes import (
    depth_in_walls,
    divided,
    have_arrived,
    keeps_out_of_walls,
    play,
)


def cells(left, top, right, bottom):
    return np.mgrid[left:right, top:bottom].reshape(2, -1).T + 0.5


def tracks_of(crowd, has_left, seconds, dt=1 / 30):
    """Positions by step and id until all have left, with NaN for those who have."""
    world, tracks, count = crowd.world, [], len(crowd)
    while crowd and world.time < seconds:
        world.step(dt)
        tracks.append(np.full((count, 2), np.nan))
        tracks[-1][crowd.ids] = crowd.positions
        world.remove(crowd[has_left(crowd.ids, *crowd.positions.T)])
    return np.array(tracks)


def bound_for_the_right_edge(level, starts):
    crowd = wm.World(level, planning_budget=10**9).spawn_many(starts)
    rows, columns = level.cell_states.shape
    crowd.go_to(wm.Pathfinder(level).flow_field(cells(columns - 1, 0, columns, rows)))
    return crowd


@pytest.mark.parametrize("rate", [30, 60, 144])
def test_a_queue_at_a_door_is_calm_at_any_frame_rate(rate):
    starts = np.random.default_rng(rate).permutation(cells(0, 0, 14, 15))[:100]
    crowd = bound_for_the_right_edge(divided(30, 15, 15, doors=[7, 8]), starts)
    tracks = tracks_of(crowd, lambda _, x, y: x > 20, 35, 1 / rate)
    assert not crowd
    assert 20 < crowd.world.time < 30
    left = np.where(tracks[..., 0] < 15, np.linalg.norm(tracks - (15, 8), axis=2), 0)
    assert (left - np.minimum.accumulate(left)).max() < 1
    speeds = np.diff(tracks[..., 0], axis=0).T * rate
    reversals = sum(np.count_nonzero(np.diff(np.sign(own[np.abs(own) > 0.3]))) for own in speeds)
    assert reversals / (np.isfinite(speeds).sum() / rate) < 0.2


def test_a_crowd_at_a_door_stays_on_its_axis():
    crowd = bound_for_the_right_edge(divided(36, 60, 30, doors=[29, 30]), cells(14, 20, 29, 40))
    tracks_of(crowd, lambda _, x, y: x > 33, 30, 0.1)
    assert crowd.positions[:, 1].mean() == pytest.approx(30, abs=1)


def test_a_crowd_takes_a_bend_in_its_whole_width():
    walls = np.zeros((38, 38), bool)
    walls[8:, :30] = True
    starts = cells(0, 0, 20, 8)
    crowd = wm.World(wm.Level.from_array(walls), planning_budget=10**9).spawn_many(starts)
    crowd.go_to(np.column_stack([38 - starts[:, 1], np.full(160, 37.5)]))
    tracks = tracks_of(crowd, lambda _, x, y: y > 30, 38)
    assert not crowd
    past_the_corner = tracks[np.argmax(tracks[..., 1] > 8.5, axis=0), np.arange(160), 0] - 30
    assert np.quantile(past_the_corner, 0.8) > 3


@pytest.mark.parametrize("width", [4, 8])
def test_opposing_streams_each_keep_to_one_side(width):
    count, world = 12 * width, wm.World(wm.Level(70, width))
    west = np.random.default_rng(0).permutation(cells(4, 0, 28, width))[:count]
    starts = np.concatenate([west, (70, width) - west])
    crowd, ends = world.spawn_many(starts), np.repeat([69.5, 0.5], count)
    crowd.go_to(np.column_stack([ends, starts[:, 1]]))
    tracks = tracks_of(crowd, lambda ids, x, y: np.abs(x - ends[ids]) < 3, 40)
    assert not crowd
    sides = tracks[np.nanargmin(np.abs(tracks[..., 0] - 35), axis=0), np.arange(2 * count), 1] > width / 2
    assert sides[:count].mean() - sides[count:].mean() > 0.6


def test_a_crowd_that_mills_about_forms_no_streams_and_gets_on():
    starts = 2 * cells(0, 0, 30, 30)
    goals = np.random.default_rng(0).permutation(starts)
    crowd = wm.World(wm.Level(60, 60)).spawn_many(starts, wm.Body(radius=0.5, max_speed=2))
    crowd.go_to(goals)
    play(crowd.world, 5, dt=1 / 30)
    assert np.mean(np.hypot(*(goals - starts).T) - np.hypot(*(goals - crowd.positions).T)) > 5 * 1.1


def test_one_who_walks_against_an_army_does_not_turn_it():
    world, starts = wm.World(wm.Level(70, 40)), 1.2 * cells(2, 12, 17, 21)
    army = world.spawn_many(starts)
    army.go_to(starts + np.array([45, 0]))
    world.spawn((35, 20)).go_to((1, 20))
    world.step(9)
    assert abs((army.positions - starts)[:, 1].mean()) < 0.3


@pytest.mark.parametrize("body", [wm.Body(max_speed=4), wm.Body(max_speed=2.1, mass=10)])
def test_the_faster_overtakes_and_the_heavier_is_not_kept_behind(body):
    world = wm.World(wm.Level(80, 9))
    front, back = world.spawn((3, 4.5), wm.Body(max_speed=2)), world.spawn((2.1, 4.5), body)
    front.go_to((78, 4.5))
    back.go_to((76, 4.5))
    world.step(15)
    assert back.position.x > 2.1 + 14.5 * body.max_speed


@pytest.mark.parametrize("rate", [30, 144])
@pytest.mark.parametrize("time_gap", [0.5, 2])
def test_a_body_keeps_its_time_gap(time_gap, rate):
    world = wm.World(wm.Level(60, 1))
    front, back = (
        world.spawn((4, 0.5), wm.Body(max_speed=2)),
        world.spawn((1, 0.5), wm.Body(time_gap=time_gap)),
    )
    front.go_to((59, 0.5))
    back.go_to((57, 0.5))
    play(world, 15, dt=1 / rate)
    assert front.position.x - back.position.x - 0.8 == pytest.approx(2 * time_gap, abs=0.1)
    play(world, 25)
    assert have_arrived([front, back])()


def test_a_wall_margin_is_kept_where_there_is_room():
    level = wm.Level(40, 20)
    level.add(wm.Box((15, 5), (14, 10)))
    walker, depths = wm.World(level).spawn((4, 3), wm.Body(wall_margin=1)), []
    walker.go_to((26, 3))
    play(walker.world, 20, each=lambda: depths.append(depth_in_walls(level, walker.position, 1.4)[0]))
    assert walker.position == pytest.approx((26, 3))
    assert max(depths) < 0.3


@pytest.mark.parametrize(("rows", "y"), [(9, 1.4), (2, 1)])
def test_a_body_with_a_wall_margin_walks_off_the_wall_or_down_the_middle(rows, y):
    walker = wm.World(wm.Level(40, rows)).spawn((1, 0.4), wm.Body(wall_margin=1))
    walker.go_to((39, 0.4))
    walker.world.step(6)
    assert walker.position.y == pytest.approx(y, abs=0.15)


def test_a_wall_margin_keeps_nobody_from_a_narrow_door_or_a_goal_by_the_wall():
    walker = wm.World(divided(20, 9, 10, doors=[1])).spawn((2, 7), wm.Body(wall_margin=3))
    walker.go_to((11.4, 8.6))
    play(walker.world, 10, each=keeps_out_of_walls(walker.world))
    assert walker.position == pytest.approx((11.4, 8.6))


def test_a_pedestrian_is_a_body_whose_fields_can_be_changed():
    body = wm.Body.pedestrian(max_speed=1, mass=2)
    assert (body.radius, body.max_speed, body.mass) == (0.2, 1, 2)
    assert body.time_gap > 0
    for name in "time_gap", "wall_margin":
        for value in -1, np.nan, np.inf, "far":
            with pytest.raises(wm.InputError, match=name):
                wm.Body.pedestrian(**{name: value})


@pytest.mark.parametrize("density", [1, 2, 3, 4])
def test_pedestrians_walk_as_fast_as_weidmann_found(density):
    found, speed = speed_in_corridor(density)
    assert found == pytest.approx(density, rel=0.25)
    assert speed == pytest.approx(weidmann(found), abs=0.2)


@pytest.mark.parametrize("width", [0.8, 1.2, 2.4])
def test_pedestrians_pass_doors_at_a_measured_rate(width):
    assert 1.1 <= flow_through_door(width) <= 2.2
