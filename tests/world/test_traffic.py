"""Narrow passages serve one direction at a time, and routes go round queues and opposing streams."""

import copy

import numpy as np
import pytest

import waymind as wm
from benchmarks import tight_maps
from benchmarks.jams import pibt_seconds, seconds_until_home
from tests.real_levels import DATA, needs_real_levels, scenarios
from tests.world.scenes import deepest_overlap, divided, have_arrived, keeps_out_of_walls, of_kind, play
from tests.world.test_streams import cells
from waymind.events import PhaseChanged, Stuck


def corridors(rows, length=12, subdivide=1):
    """Two rooms of 10 x 11, joined by a corridor one wide in each of some rows."""
    walls = np.zeros((11, length + 20), bool)
    walls[:, 10:-10] = True
    walls[rows] = False
    return wm.Level.from_array(walls.repeat(subdivide, 0).repeat(subdivide, 1), cell_size=1 / subdivide)


def exchange(level, width=32, **options):
    """Twelve in each room, bound for the other."""
    west = cells(1, 2, 4, 6) * (1, 1.5)
    starts = np.concatenate([west, (width, 11) - west])
    crowd = wm.World(level, **options).spawn_many(starts, wm.Body(radius=0.4, max_speed=3))
    crowd.go_to(np.roll(starts, 12, axis=0))
    return crowd


@pytest.mark.parametrize(("rate", "subdivide"), [(30, 1), (60, 3), (144, 1)])
def test_a_corridor_serves_one_direction_at_a_time(rate, subdivide):
    crowd = exchange(corridors([5], subdivide=subdivide), traffic=False)

    def check():
        is_inside = np.abs(crowd.positions[:, 0] - 16) < 5.5
        assert not (is_inside[:12].any() and is_inside[12:].any())
        assert deepest_overlap(crowd.positions, 0.4) <= 0.0041

    assert not of_kind(play(crowd.world, 35, have_arrived(crowd), 1 / rate, check), Stuck)
    assert have_arrived(crowd)()


def test_few_who_queue_long_for_a_corridor_count_as_stuck():
    crowd = exchange(corridors([5], length=40), width=60)
    assert len(of_kind(play(crowd.world, 60, have_arrived(crowd), 0.05), Stuck)) <= 2
    assert have_arrived(crowd)()


def test_an_endless_stream_starves_nobody():
    world = wm.World(corridors([5]))
    loner = world.spawn((30, 1))
    while world.time < 45:
        world.spawn((1, 5.5)).go_to((31, 9))
        if world.time > 6:
            loner.go_to((2, 1))
        world.step(0.7)
        world.remove(world.agents[(world.agents.positions > (28, 7)).all(axis=1)])
    assert loner.status is wm.AgentStatus.ARRIVED


@pytest.mark.parametrize("mishap", [wm.Agent.stop, lambda agent: agent.world.remove(agent)])
def test_one_who_gives_up_in_a_corridor_keeps_nobody_waiting(mishap):
    world = wm.World(corridors([5]))
    first, second = world.spawn((9, 5.5)), world.spawn((28, 5.5))
    first.go_to((30, 9))
    second.go_to((2, 9))
    world.step(2.5)
    assert second.position.x > 22
    assert second.velocity.length < 0.5
    mishap(first)
    world.step(15)
    assert second.status is wm.AgentStatus.ARRIVED


def test_one_who_is_let_in_but_cannot_get_there_loses_its_turn():
    world = wm.World(corridors([5]))
    dawdler, walker = world.spawn((9.2, 4.2)), world.spawn((25, 5.5))
    dawdler.go_to((30, 9))
    walker.go_to((2, 9))

    def hold_back():
        dawdler.velocity = (9.2 - dawdler.position.x) * 30, (4.2 - dawdler.position.y) * 30

    play(world, 20, lambda: walker.position.x < 22, each=hold_back)
    assert 1 < world.time < 11.9  # after 12 seconds, the dawdler would be stuck and hold nothing


@pytest.mark.parametrize("door", [0, 7])
def test_two_crowds_take_turns_at_a_door_even_in_a_corner(door):
    rng, times = np.random.default_rng(0), []
    for _ in range(3):
        west, east = (rng.permutation(cells(left, 0, left + 11, 15))[:60] for left in (0, 20))
        crowd = wm.World(divided(31, 15, 15, [door])).spawn_many(
            [*west[:30], *east[:30]], wm.Body(radius=0.35)
        )
        crowd.go_to([*east[30:], *west[30:]])
        play(crowd.world, 90, have_arrived(crowd), 0.05)
        times.append(crowd.world.time)
    assert np.mean(times) < 50


def test_opposing_streams_take_a_corridor_each():
    crowd, ways = exchange(corridors([3, 7])), set()

    def note_ways():
        inside = crowd[np.abs(crowd.positions[:, 0] - 16) < 1]
        ways.update((int(agent.position.y), agent.velocity.x > 0) for agent in inside)

    play(crowd.world, 20, have_arrived(crowd), each=note_ways)
    assert have_arrived(crowd)()
    assert len(ways) == len(dict(ways)) == 2


def share_of_the_far_door(give_order, each_frame=False, **options):
    level, starts = divided(30, 15, 15, doors=[6, 10]), cells(0, 2, 10, 8)
    crowd, doors = wm.World(level, **options).spawn_many(starts), {}
    goals = starts + np.array([19, 0])

    def note_doors():
        if each_frame:
            give_order(crowd, goals, level)
        doors.update(
            {agent: int(agent.position.y) for agent in crowd[np.abs(crowd.positions[:, 0] - 15.5) < 0.3]}
        )

    give_order(crowd, goals, level)
    play(crowd.world, 15, dt=0.05, each=note_doors)
    assert len(doors) > 15
    return np.mean([row == 10 for row in doors.values()])


def plainly(crowd, goals, _level):
    crowd.go_to(goals)


@pytest.mark.parametrize("each_frame", [False, True])
def test_two_doors_share_a_crowd(each_frame):
    assert 0.3 < share_of_the_far_door(plainly, each_frame) < 0.6


def test_traffic_leaves_alone_a_world_without_it_a_flow_field_and_extra_costs():
    def by_field(crowd, _goals, level):
        crowd.go_to(wm.Pathfinder(level).flow_field([(28.5, 3.5)]))

    def with_costs(crowd, goals, _level):
        crowd.go_to(goals, extra_cost=np.zeros((15, 30)))

    assert share_of_the_far_door(plainly, traffic=False) == 0
    assert share_of_the_far_door(by_field) == 0
    assert share_of_the_far_door(with_costs) == 0
    with pytest.raises(wm.InputError, match="traffic"):
        wm.World(wm.Level(3, 3), traffic="heavy")


@pytest.mark.parametrize("is_link", [True, False])
def test_two_ladders_share_a_squad(is_link):
    level = wm.Level(24, 15)
    for top, bottom in [(0, 15)] if is_link else [(0, 7), (8, 10), (11, 15)]:
        level.add(wm.Box((12, (top + bottom) / 2), (2, bottom - top)))
    for y in 7.5, 10.5:
        ladder = wm.Link((10.5, y), (13.5, y), traversal="climb")
        level.add(ladder if is_link else wm.Box((12, y), (2, 1), height=1, traversal="climb"))
    squad = wm.World(level).spawn_many(cells(2, 6, 6, 9))
    squad.go_to((20, 7.5))
    events = of_kind(play(squad.world, 40, have_arrived(squad)), PhaseChanged)
    ladders = [event.obstacle for event in events if event.phase == "ascend"]
    assert len(ladders) == 12
    assert 4 <= ladders.count(ladders[0]) <= 8


def test_a_route_goes_round_one_who_stands_in_an_aisle():
    world = wm.World(corridors([4, 6]))
    clerk, walker = world.spawn((16, 4.5)), world.spawn((2, 4.5))
    walker.go_to((30, 4.5))
    world.step(11)
    assert walker.status is wm.AgentStatus.ARRIVED
    assert clerk.position == (16, 4.5)


def test_only_the_next_stretch_of_a_long_route_is_replaced():
    walls = np.zeros((11, 400), bool)
    walls[:, [12, 300]] = True
    walls[[4, 6], 12] = walls[10, 300] = False
    world = wm.World(wm.Level.from_array(walls))
    clerk, walker = world.spawn((12.5, 6.5)), world.spawn((2, 6.5), wm.Body(max_speed=10))
    walker.go_to((398, 1))
    play(world, 42, dt=0.05, each=keeps_out_of_walls(world))
    assert walker.position == pytest.approx((398, 1))
    assert clerk.position == (12.5, 6.5)


def test_a_crowd_that_has_stopped_or_gone_leaves_no_traffic_behind():
    level, tracks = divided(30, 15, 15, doors=[6, 10]), []
    for traffic in True, False:
        world = wm.World(level, traffic=traffic)
        walker, crowd = world.spawn((20, 5)), world.spawn_many(cells(0, 0, 5, 6))
        crowd.go_to(crowd.positions + np.array([24, 0]))
        world.step(0.5)
        world.remove(crowd[:15])
        crowd.stop()
        world.step(0.5)
        walker.go_to((12, 5))
        world.step(2)
        tracks.append(walker.position)
    assert tracks[0] == tracks[1]


def test_a_copy_in_heavy_traffic_goes_on_bit_for_bit():
    crowd = exchange(corridors([3, 7]))
    crowd.world.step(2.3)
    twin = copy.deepcopy(crowd.world)
    for world in crowd.world, twin:
        world.step(12)
    assert np.array_equal(twin.agents.positions, crowd.positions)


@needs_real_levels
@pytest.mark.parametrize(("name", "seconds"), [("room-64-64-8", 160), ("den312d", 180)])
def test_five_hundred_get_home_on_the_multi_agent_benchmark(name, seconds):
    folder = DATA / "movingai" / "mapf"
    rows = scenarios(folder / f"{name}-random-1.scen")[:500]
    starts, goals = (np.array([row[end] for row in rows]) for end in (0, 1))
    assert (
        seconds_until_home(wm.load_level(folder / f"{name}.map").cell_states != 0, starts, goals, 0.05)
        <= seconds
    )


@pytest.mark.parametrize(
    ("walls", "count"),
    [(tight_maps.warehouse(), 200), (tight_maps.maze(10, 2), 100), (tight_maps.rooms(4, 8), 150)],
    ids=["warehouse", "maze", "rooms"],
)
def test_tight_maps_clear_nearly_as_soon_as_by_pibt(walls, count):
    runs = [(walls, *tight_maps.trips(walls, count, seed)) for seed in range(5)]
    assert np.median([seconds_until_home(*trips, 0.05) / pibt_seconds(*trips) for trips in runs]) <= 1.6
