"""Squad search, as a game uses it."""

import copy
import math
import pickle
import sys
from itertools import combinations

import numpy as np
import pytest

import waymind as wm
from benchmarks.searches import GENERATED, hide_and_seek, rooms, seconds_to_find
from tests.real_levels import DATA, needs_real_levels
from tests.world.scenes import Status, of_kind
from tests.world.test_interrupts import Interrupter
from waymind.events import Arrived, SearchEnded, Stuck, Unreachable

DT = 1 / 30
LEGEND = {
    "c": {"height": 1.2},
    "p": {"height": 0},
    "d": {"traversal": wm.Door(close_after=0.5)},
    "l": {"traversal": wm.Door("iron")},
}
HOUSE = """
    #####################
    #.....#......#......#
    #.....#......#..ccc.#
    #.....d......?......#
    #.....#......#......#
    #####################
"""
POINT = (9.5, 3.5)


def house(door=".", size=1.0):
    return wm.World(wm.Level.from_text(HOUSE.replace("?", door), size, legend=LEGEND))


def guards(world, points=((8.5, 2.5), (8.5, 3.5)), body=None, **senses):
    return world.spawn_many(points, body, wm.Senses(**senses), "guards")


def hide(world, point=(17.5, 1.5)):
    thief = world.spawn(point, team="thieves")
    thief.crouching = True
    return thief


def outcome(world, search, dt=DT, each_frame=lambda: None):
    """Play to the end, and return whom they found."""
    events, deadline = [], world.time + 120
    while not search.ended:
        assert world.time < deadline
        each_frame()
        events += world.step(dt)
    ends = of_kind(events, SearchEnded)
    assert [event.agent.id for event in ends] == search.ids.tolist()
    assert all(event.agent.status in (Status.IDLE, Status.CROSSING) for event in ends)
    assert not [
        event for event in of_kind(events, Arrived | Stuck | Unreachable) if event.agent.id in search.ids
    ]
    (target,) = {event.target for event in ends}
    return target


def empty_rooms(seed=0):
    rng = np.random.default_rng(seed)
    squad, point, thief = hide_and_seek(rooms(rng, crates=0.05, doors=True), rng)
    squad.world.remove(thief)
    return squad.world, squad, point


@pytest.mark.parametrize("kind", GENERATED)
def test_four_find_a_thief_on_room_maps(kind):
    times = [seconds_to_find(GENERATED[kind](rng), rng) for rng in map(np.random.default_rng, range(20))]
    assert np.isfinite(times).mean() >= 0.95


@needs_real_levels
def test_four_find_a_thief_on_a_public_map():
    level = wm.load_level(DATA / "movingai" / "8room_000.map")
    assert (
        np.isfinite([seconds_to_find(level, np.random.default_rng(seed)) for seed in range(20)]).mean()
        >= 0.95
    )


@pytest.mark.parametrize("dt", [1 / 144, 1 / 30, 0.3])
@pytest.mark.parametrize("size", [1.0, 32.0])
@pytest.mark.parametrize("options", [{}, {"strafes": False, "turn_rate": 180}])
def test_they_look_behind_crates(dt, size, options):
    world = house("d", size)
    squad = guards(world, np.array([(8.5, 2.5), (8.5, 3.5)]) * size, wm.Body(**options))
    thief = hide(world, (17.5 * size, 1.5 * size))
    assert outcome(world, squad.search(np.multiply(POINT, size)), dt) is thief


def test_mixed_bodies_search_a_level_with_fine_cells():
    level = wm.Level(60, 30, 1 / 3, tile_size=1)
    level.add(wm.Box((10, 4), (1, 8)))
    level.add(wm.Box((15, 2), (3, 1), height=1.2))
    world = wm.World(level)
    bodies = {2: wm.Body(0.3), 4: wm.Body(), 7: wm.Body(0.9, 2)}
    squad = world.group(world.spawn((3, y), body, wm.Senses(), "guards") for y, body in bodies.items())
    thief = hide(world, (15, 0.8))
    assert outcome(world, squad.search((10, 9))) is thief


def test_in_the_dark_they_walk_into_the_corners():
    world = wm.World(wm.Level(14, 14))
    world.level.ambient_light = 0
    squad, thief = guards(world), hide(world, (13.5, 13.5))
    assert outcome(world, squad.search(POINT)) is thief
    assert np.hypot(*(squad.positions - thief.position).T).min() <= 2.5


def test_one_who_is_slow_to_notice_goes_to_see_what_it_glimpsed():
    world = wm.World(wm.Level(20, 20))
    squad, thief = guards(world, [(8.5, 8.5)], notice_time=4), hide(world, (8.5, 1.5))
    assert outcome(world, squad.search((8.5, 8.5))) is thief


@pytest.mark.parametrize("mud_cost", [1, 4])
def test_the_likelihood_spreads_by_foot_at_the_targets_speed_as_far_as_the_radius(mud_cost):
    world = house()
    world.level.paint("mud", wm.Box((11, 3), (2, 4)), mud_cost)
    search = guards(world, [(1.5, 1.5)], wm.Body(max_speed=0), radius=0).search(
        POINT, radius=6.2, target_speed=2
    )
    walks = wm.Pathfinder(house().level).reach(POINT, 30).costs
    for _ in range(8):
        world.step(0.55)
        expected = (walks <= min(2 * world.time, 6.2)) & (world.level.cell_states == 0)
        assert ((search.likelihood > 0) == expected).all()
        assert search.likelihood.sum() == pytest.approx(1)
    assert search.likelihood[3, 9] > search.likelihood[3, 14] > 0


def test_members_go_to_different_places_and_clear_everything_for_good():
    world, squad, point = empty_rooms()
    search, gaps, masks = squad.search(point, target_speed=math.inf), [], []

    def note():
        goals = [agent.goal for agent in squad if agent.goal]
        gaps.extend(one.distance_to(other) for one, other in combinations(goals, 2))
        masks.append((search.likelihood > 0) | (world.level.cell_states != 0))

    is_floor = world.level.cell_states == 0
    world.step(DT)
    assert outcome(world, search, each_frame=note) is None
    assert np.quantile(gaps, 0.25) > 5
    assert (np.diff(np.array(masks, int)[:, is_floor], axis=0) <= 0).all()
    assert not search.likelihood.any()


@pytest.mark.parametrize(("keys", "is_found"), [((), False), (["iron"], True)])
def test_a_locked_room_is_searched_only_with_its_key(keys, is_found):
    world = house("l")
    squad, thief = guards(world, body=wm.Body(keys=keys)), hide(world)
    assert outcome(world, squad.search(POINT)) is (thief if is_found else None)


def test_they_follow_the_likelihood_upstairs():
    level = wm.Level.join([("hall", wm.Level(12, 6)), ("attic", wm.Level(12, 6))])
    hall, attic = level.areas.values()
    level.add(wm.Link(hall.to_level((10.5, 1.5)), attic.to_level((10.5, 1.5)), instant=True))
    world = wm.World(level)
    squad, thief = (
        guards(world, [hall.to_level((1.5, 1.5))], radius=4),
        hide(world, attic.to_level((2.5, 4.5))),
    )
    assert outcome(world, squad.search(hall.to_level((9.5, 1.5)))) is thief


def test_ground_that_they_cannot_get_to_is_looked_at_from_where_they_can():
    world = house("p")
    squad, thief = guards(world, [(2.5, 1.5)]), hide(world, (18.5, 3.5))
    assert outcome(world, squad.search((15.5, 3.5))) is thief


def test_a_squad_comes_from_afar_to_a_point_in_a_wall():
    world = wm.World(wm.Level(90, 8))
    world.level.add(wm.Box((80.5, 4.5), (1, 3)))
    squad, thief = guards(world), hide(world, (81.5, 4.5))
    assert outcome(world, squad.search((80.5, 4.5), radius=6)) is thief


def test_a_way_that_opens_adds_ground_and_a_wall_takes_none_that_was_reached():
    world = house()
    wall = world.level.add(wm.Box((13.5, 3.5), (1, 1)))
    search = guards(world, [(1.5, 1.5)], wm.Body(max_speed=0)).search(POINT, target_speed=50)
    for is_walled, is_likely in (True, False), (False, True), (True, True):
        world.level.set_enabled(wall, is_walled)
        world.step(0.5)
        assert (search.likelihood[3, 17] > 0) == is_likely


@pytest.mark.parametrize(
    ("body", "senses"),
    [
        (wm.Body(max_speed=0), wm.Senses()),
        (wm.Body(turn_rate=0), wm.Senses()),
        (wm.Body(radius=1.4), wm.Senses()),
        (wm.Body(), wm.Senses(fov=0, radius=0)),
        (wm.Body(), None),
    ],
)
def test_a_search_by_the_unfit_ends(body, senses):
    world = house()
    assert outcome(world, world.spawn(POINT, body, senses).search(POINT)) is None


def test_a_search_ends_though_a_body_blocks_the_door_and_a_wall_comes_and_goes():
    world = house()
    world.spawn((13.5, 3.5), team="guards").hold()
    wall = world.level.add(wm.Box((2.5, 2.5), (1, 1)))
    search = guards(world).search(POINT)
    assert outcome(world, search, each_frame=lambda: world.level.set_enabled(wall, not wall.enabled)) is None
    assert search.likelihood[1, 17] > 0


def test_it_ends_at_its_timeout():
    world, squad, point = empty_rooms()
    assert outcome(world, squad.search(point, timeout=1.5)) is None
    assert world.time == pytest.approx(1.5)


def test_neither_fellows_with_no_team_nor_others_than_its_target_end_it():
    world = house()
    squad = world.spawn_many([(7.5, 3.5), (9.5, 3.5)], senses=wm.Senses())
    assert outcome(world, squad.search(POINT)) is None
    thief, _ = hide(world), world.spawn((11.5, 1.5), team="cooks")
    assert outcome(world, squad.search(POINT, target=thief)) is thief


def test_repeating_it_in_every_frame_changes_nothing_even_after_its_end():
    (world, squad, point), (twin, twins, _) = empty_rooms(), empty_rooms()
    search, _ = squad.search(point, radius=10), twins.search(point, radius=10)
    for _ in range(600):
        assert squad.search(point + 0.3 * math.sin(world.time), radius=10) is search
        assert repr(world.step(DT)) == repr(twin.step(DT))
    assert search.ended
    assert squad.positions.tobytes() == twins.positions.tobytes()
    squad.stop()
    assert not squad.search(point, radius=10).ended


@pytest.mark.parametrize("seconds", [0, 1])
@pytest.mark.parametrize(
    "order",
    [
        lambda agent: agent.stop(),
        lambda agent: agent.go_to(agent.goal or agent.position),
        lambda agent: agent.go_to(agent.position, queue=True),
        lambda agent: agent.drive((0, 0)),
        lambda agent: agent.world.remove(agent),
    ],
)
def test_another_order_or_a_removal_takes_a_member_out(order, seconds):
    world, squad, point = empty_rooms()
    search, (leaver, *rest) = squad.search(point, radius=12), squad
    world.step(seconds)
    order(leaver)
    world.spawn(point, team="guards")  # which may take its slot
    assert search.ids.tolist() == [agent.id for agent in rest]
    assert outcome(world, search) is None


def test_others_join_and_a_search_that_all_have_left_ends_in_silence():
    world, squad, point = empty_rooms()
    search = squad[:2].search(point)
    world.step(0.5)
    assert squad[2].search(search) is squad[1:].search(point) is search
    assert (squad.searches, search.ids.tolist()) == ([search], squad.ids.tolist())
    squad.stop()
    assert not of_kind(world.step(DT), SearchEnded)
    assert search.ended


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda value: pickle.loads(pickle.dumps(value))])
def test_a_copy_goes_on_alike(clone):
    world, squad, point = empty_rooms()
    search = squad.search(point)
    world.step(1.3)
    twin, twin_search = clone((world, search))
    assert twin.agents.search(point) is twin_search
    assert repr(twin.step(4)) == repr(world.step(4))
    assert twin.agents.positions.tobytes() == squad.positions.tobytes()
    assert twin_search.likelihood.tobytes() == search.likelihood.tobytes()


@pytest.mark.parametrize("times", [1, 2])
def test_a_search_may_be_interrupted_at_any_line(times):
    wm.warm_up(progress=False)
    world, interrupter, events = house("d"), Interrupter(times), []
    squad, thief = guards(world), hide(world)
    while (search := interrupter.attempt(lambda: squad.search(POINT))) is None:
        assert len({agent.status for agent in squad}) == 1
    for frame in range(400):
        if frame == 20:
            world.level.add(wm.Box((2.5, 2.5), (1, 1)))
        while (new := interrupter.attempt(lambda: world.step(DT))) is None:
            pass
        events += new
    assert of_kind(events, SearchEnded | Arrived) == [SearchEnded(agent, thief) for agent in squad]
    assert search.ended
    assert (squad.statuses == Status.IDLE).all()


def test_the_python_in_a_step_does_not_grow_with_the_squad():
    def most_calls(count):
        world = wm.World(wm.Level(80, 80))
        points = np.mgrid[30:50, 30:50].reshape(2, -1).T[:count] + 0.5
        guards(world, points, radius=3).search((40, 40), radius=40)
        world.step(1)
        calls = []
        sys.setprofile(lambda *_: calls.append(None))
        world.step(DT)
        sys.setprofile(None)
        return len(calls)

    assert most_calls(400) < 2 * most_calls(40)


def test_the_likelihood_is_a_layer():
    world = house()
    squad = guards(world)

    def picture(*show):
        return wm.draw.image(world, show=show, legend=False).tobytes()

    assert picture("cells", "likelihood") == picture("cells")
    squad.search(POINT, target_speed=50)
    world.step(0.3)
    assert picture("cells", "likelihood") != picture("cells")


@pytest.mark.parametrize(
    "options",
    [
        {"point": (99, 1)},
        {"point": "here"},
        {"radius": -1},
        {"target_speed": math.nan},
        {"timeout": "soon"},
        {"target": 3},
    ],
)
def test_bad_input_is_refused_and_changes_nothing(options):
    squad = guards(house())
    search = squad.search(POINT)
    with pytest.raises(wm.InputError, match=next(iter(options))):
        squad.search(**{"point": (2, 2)} | options)
    assert squad.searches == [search]


def test_a_search_to_join_must_be_of_this_world_and_come_alone():
    squad = guards(house())
    search = squad.search(POINT)
    with pytest.raises(wm.InputError, match="this world"):
        guards(house()).search(search)
    with pytest.raises(wm.InputError, match="has its own"):
        squad.search(search, radius=3)
