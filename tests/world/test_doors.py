"""Doors that agents open, and that shut behind them."""

import copy
import math
from dataclasses import replace

import numpy as np
import pytest

import waymind as wm
from tests.world.scenes import (
    Status,
    deepest_overlap,
    divided,
    have_arrived,
    keeps_out_of_walls,
    of_kind,
    play,
)
from waymind import steering
from waymind.events import Arrived, DoorClosed, DoorOpened, Stuck, Unreachable

WEST, EAST = (2.5, 4.5), (14.5, 4.5)
RATES = [1 / 20, 1 / 60, 1 / 144]


def two_rooms(door, *, as_link=False):
    """They meet at column 8, by a door in row 4."""
    level = divided(17, 9, 8, [] if as_link else [4])
    link = wm.Link((7.5, 4.5), (9.5, 4.5), instant=True, traversal=door)
    return wm.World(level), level.add(link if as_link else wm.Box((8.5, 4.5), (1, 1), traversal=door))


@pytest.mark.parametrize("dt", RATES)
@pytest.mark.parametrize("as_link", [False, True])
@pytest.mark.parametrize(("open_time", "close_after"), [(0, 0), (0.3, 0), (0.3, 1), (15, 0.5)])
def test_an_agent_waits_opens_passes_and_the_door_shuts_behind_it(dt, as_link, open_time, close_after):
    world, door = two_rooms(wm.Door(None, open_time, close_after), as_link=as_link)
    agent = world.spawn(WEST)
    agent.go_to(EAST)
    events, opened_at, shut_at, left_at = [], None, None, None
    for _ in range(round((open_time + 9) / dt)):
        agent.go_to(EAST)
        events += world.step(dt)
        keeps_out_of_walls(world)()
        opened_at = opened_at or (not door.enabled and world.time)
        left_at = left_at or (agent.position.x >= (9.9 if as_link else 9.4) and world.time)
        shut_at = shut_at or (opened_at and door.enabled and world.time)
    told = [event for event in events if not isinstance(event, wm.events.PhaseChanged)]
    assert told == [DoorOpened(agent, door), DoorClosed(agent, door), Arrived(agent)]
    assert opened_at - open_time == pytest.approx(1.7, abs=0.2)
    assert shut_at - left_at == pytest.approx(close_after, abs=2.1 * dt)
    assert agent.position == pytest.approx(EAST)


@pytest.mark.parametrize("as_link", [False, True])
def test_picking_up_a_key_is_a_change_of_body(as_link):
    world, door = two_rooms(wm.Door("brass"), as_link=as_link)
    agent = world.spawn(WEST, wm.Body(abilities=[]))
    agent.go_to(EAST)
    assert play(world, 1) == [Unreachable(agent)]
    agent.body = replace(agent.body, keys=["brass"])
    assert of_kind(play(world, 8), DoorOpened | DoorClosed | Arrived) == [
        DoorOpened(agent, door),
        Arrived(agent),
    ]


@pytest.mark.parametrize("as_link", [False, True])
@pytest.mark.parametrize("knows_level", [True, False])
def test_locking_a_door_stops_one_on_its_way_and_unlocking_it_sends_it_on(as_link, knows_level):
    world, door = two_rooms(wm.Door(), as_link=as_link)
    agent = world.spawn(WEST, knows_level=knows_level)
    agent.go_to(EAST)
    play(world, 1)
    world.level.set_door(door, wm.Door("brass"))
    assert not of_kind(play(world, 12), DoorOpened)
    assert (agent.status in (Status.WAITING, Status.UNREACHABLE), agent.position.x < 8) == (True, True)
    agent.teleport((6.5, 4.5))
    world.level.set_door(door, wm.Door())
    play(world, 8)
    assert agent.status is Status.ARRIVED


@pytest.mark.parametrize("change", ["lock", "open", "remove", "kill"])
def test_a_door_that_the_game_changes_while_it_is_being_opened_has_no_event(change):
    world, door = two_rooms(wm.Door(open_time=2, close_after=0))
    agent = world.spawn(WEST)
    agent.go_to(EAST)
    play(world, 2.5)
    {
        "lock": lambda: world.level.set_door(door, wm.Door("brass")),
        "open": lambda: world.level.set_enabled(door, False),
        "remove": lambda: world.level.remove(door),
        "kill": lambda: world.remove(agent),
    }[change]()
    assert not of_kind(play(world, 9), DoorOpened | DoorClosed)
    assert door.enabled == (change in ("lock", "kill"))
    assert door.enabled or agent.status is Status.ARRIVED


def test_a_door_is_opened_for_everyone():
    world, _ = two_rooms(wm.Door("brass", close_after=3))
    keeper, dog = (
        world.spawn(WEST, wm.Body(keys="brass")),
        world.spawn((5.5, 2.5), wm.Body(opens_doors=False)),
    )
    dog.go_to((14.5, 1.5))
    keeper.go_to(EAST)
    play(world, 12, each=keeps_out_of_walls(world))
    assert have_arrived([keeper, dog])()


def test_one_without_the_key_goes_round_once_the_door_has_shut():
    world, _ = two_rooms(wm.Door("brass", close_after=0))
    world.level.set_cells((8, 0))
    keeper, thief = world.spawn((7, 4.5), wm.Body(keys="brass")), world.spawn((0.5, 4.5))
    keeper.go_to((12.5, 7.5))
    events = play(world, 0.6)
    thief.go_to(EAST)
    play(world, 0.05)
    assert len(thief.route) == 2
    events += play(world, 12, each=keeps_out_of_walls(world))
    assert [event.agent for event in of_kind(events, DoorOpened)] == [keeper]
    assert thief.position == pytest.approx(EAST)


@pytest.mark.parametrize("body", [wm.Body(), wm.Body(avoids=False), wm.Body(radius=0)])
def test_a_door_never_shuts_on_one_who_stands_in_it(body):
    world, door = two_rooms(wm.Door(close_after=0.2))
    agent = world.spawn(WEST, body)
    agent.go_to((8.5, 4.5))
    assert not of_kind(play(world, 30), DoorClosed)
    assert agent.position == pytest.approx((8.5, 4.5))
    world.remove(agent)
    assert play(world, 1) == [DoorClosed(agent, door)]


def test_the_opener_is_named_long_after_its_removal():
    world, door = two_rooms(wm.Door(close_after=5))
    agent = world.spawn(WEST)
    agent.go_to(EAST)
    play(world, 4)
    world.remove(agent)
    assert repr(play(copy.deepcopy(world), 6)) == repr(events := play(world, 6))
    assert events == [DoorClosed(agent, door)]
    assert not world._roster._agents


def test_a_door_that_the_game_holds_open_stays_open_even_if_an_agent_opened_it():
    world, door = two_rooms(wm.Door(close_after=2))
    world.spawn(WEST).go_to(EAST)
    play(world, 3)
    world.level.set_enabled(door, False)
    assert not of_kind(play(world, 20), DoorClosed)


def test_an_open_door_that_is_moved_onto_a_body_does_not_shut_on_it():
    world, door = two_rooms(wm.Door(close_after=2))
    world.spawn(WEST).go_to(EAST)
    play(world, 3)
    world.level.move(door, EAST)
    assert not of_kind(play(world, 20), DoorClosed)


@pytest.mark.parametrize("as_link", [False, True])
def test_a_player_opens_a_door_with_cross_and_not_by_walking_into_it(as_link):
    world, door = two_rooms(wm.Door("brass", close_after=0), as_link=as_link)
    player = world.spawn((5.5, 4.5), wm.Body(keys="iron"))
    assert not player.cross()
    player.drive((3, 0))
    play(world, 2)
    assert not player.cross()
    player.body = wm.Body(keys="brass")
    assert play(world, 1) == []
    assert player.cross()
    assert of_kind(play(world, 2), DoorOpened | DoorClosed) == [
        DoorOpened(player, door),
        DoorClosed(player, door),
    ]
    assert player.position.x > 12


def test_one_steered_down_a_flow_field_opens_the_door_on_it():
    world, door = two_rooms(wm.Door(close_after=0))
    agent = world.spawn((2.5, 1.5))
    agent.steer(steering.FollowFlow(wm.Pathfinder(world.level).flow_field(EAST)))
    assert of_kind(play(world, 9), DoorOpened) == [DoorOpened(agent, door)]
    assert agent.position.x > 13


def test_nobody_opens_a_door_that_it_only_walks_past_or_up_to():
    world, door = two_rooms(wm.Door())
    passer, caller = world.spawn((7.6, 0.5)), world.spawn((12.5, 4.5))
    passer.go_to((7.6, 8.5))
    caller.go_to(door)
    assert not of_kind(play(world, 6), DoorOpened)
    assert have_arrived([passer, caller])()


def test_a_shut_door_is_a_wall_to_a_range():
    world, door = two_rooms(wm.Door())
    agent = world.spawn(WEST)
    agent.go_to((9.5, 4.5), within=3)
    assert play(world, 6) == [DoorOpened(agent, door), Arrived(agent)]


@pytest.mark.parametrize("way", ["fence", "zip line"])
def test_a_crossing_that_ends_in_a_doorway_waits_for_the_door(way):
    legend = {"D": {"traversal": wm.Door(close_after=0)}, "f": {"traversal": "jump", "height": 1}}
    level = wm.Level.from_text("...fD..." if way == "fence" else ".###D...", legend=legend)
    if way == "zip line":
        level.add(wm.Link((0.5, 0.5), (4.5, 0.5)))
    world = wm.World(level)
    world.spawn((0.5, 0.5)).go_to((7.5, 0.5))
    events = play(world, 8, each=keeps_out_of_walls(world))
    assert [type(e) for e in events if not hasattr(e, "phase")] == [DoorOpened, DoorClosed, Arrived]


@pytest.mark.parametrize("dt", RATES)
@pytest.mark.parametrize("as_link", [False, True])
def test_two_crowds_of_mixed_bodies_pass_one_door_that_shuts_at_once(dt, as_link):
    world, door = two_rooms(wm.Door(close_after=0), as_link=as_link)
    spots = np.array([(x + 0.5, y + 0.5) for x in (0, 2, 4) for y in (1, 3, 5, 7)])
    starts = np.concatenate([spots, (17, 9) - spots])
    for index, start in enumerate(starts):
        body = wm.Body(radius=0.25 + 0.1 * (index % 3), max_speed=2 + index % 2)
        world.spawn(start, body).go_to(starts[(index + 12) % 24])
    events = play(world, 150, have_arrived(world.agents), dt, keeps_out_of_walls(world))
    assert have_arrived(world.agents)()
    assert not of_kind(events, Stuck | Unreachable)
    swings = [type(event) for event in of_kind(events + play(world, 2), DoorOpened | DoorClosed)]
    assert swings == [DoorOpened, DoorClosed] * (len(swings) // 2)
    assert door.enabled


@pytest.mark.parametrize("as_link", [False, True])
@pytest.mark.parametrize("order", ["gather", "march", "field"])
def test_a_squad_goes_through_a_door_by_any_order(as_link, order):
    world, _ = two_rooms(wm.Door("brass", close_after=0.2), as_link=as_link)
    squad = world.spawn_many([(x + 0.5, y + 0.5) for x in (1, 3) for y in (2, 4, 6)], wm.Body(keys="brass"))
    goal = wm.Pathfinder(world.level).flow_field((13.5, 4.5)) if order == "field" else (13.5, 4.5)
    squad.go_to(goal, **({"formation": "box"} if order == "march" else {}))
    play(world, 30, have_arrived(squad), each=keeps_out_of_walls(world))
    assert have_arrived(squad)()
    assert (squad.positions[:, 0] > 10).all()
    assert deepest_overlap(squad.positions, 0.4) < 0.01


def test_a_door_that_everyone_can_open_swings_without_anyone_planning_again(monkeypatch):
    world, door = two_rooms(wm.Door())
    world.level.set_cells(wm.Box((1.5, 7.5), (3, 3)), True)
    world.level.set_cells((1, 7))
    walker, barred = world.spawn(WEST), world.spawn((5.5, 1.5))
    walker.go_to(wm.Pathfinder(world.level).flow_field(EAST))
    barred.go_to((1.5, 7.5))
    play(world, 0.1)
    served, queue = [], world._sim._path_queue
    monkeypatch.setattr(queue, "_serve_batch", lambda *arguments: served.append(arguments) or 0)
    for _ in range(20):
        world.level.set_enabled(door, not door.enabled)
        play(world, 0.05)
    assert served == []


def heard_at(world, point, ear, loudness=50):
    listener = world.spawn(ear, senses=wm.Senses())
    world.make_noise(point, loudness)
    distances = [event.distance for event in of_kind(world.step(0.01), wm.events.Heard)]
    world.remove(listener)
    return min(distances, default=math.inf)


@pytest.mark.parametrize("as_link", [False, True])
@pytest.mark.parametrize(("muffle", "added"), [(None, 4), (0, 0), (7.5, 7.5), (math.inf, math.inf)])
def test_a_shut_door_muffles_sound(as_link, muffle, added):
    world, door = two_rooms(wm.Door(muffle=muffle), as_link=as_link)
    plain = 11 if as_link else 12
    assert heard_at(world, WEST, EAST) == plain + added
    assert heard_at(world, WEST, EAST, plain + min(added, 99) - 0.1) == math.inf
    world.level.set_enabled(door, False)
    assert heard_at(world, EAST, WEST) == plain


def test_a_thick_door_muffles_once_two_doors_twice_and_sound_takes_the_easier_way():
    legend = {name: {"traversal": wm.Door(muffle=5)} for name in "DE"}
    assert heard_at(wm.World(wm.Level.from_text(".DDD.", legend=legend)), (0.5, 0.5), (4.5, 0.5)) == 9
    assert heard_at(wm.World(wm.Level.from_text(".DE..", legend=legend)), (0.5, 0.5), (4.5, 0.5)) == 14
    assert heard_at(wm.World(wm.Level.from_text(".D.\n...", legend=legend)), (0.5, 0.5), (2.5, 0.5)) == 4


@pytest.mark.parametrize("is_player", [False, True])
def test_a_link_that_ends_in_a_second_door_is_taken_once_both_are_open(is_player):
    world, _ = two_rooms(wm.Door(None, 0.1, 0), as_link=True)
    world.level.add(wm.Box((9.5, 4.5), (1, 1), traversal=wm.Door(None, 0.5, 0)))
    agent = world.spawn((7, 4.5))
    agent.cross() if is_player else agent.go_to(EAST)
    assert len(of_kind(play(world, 5), DoorOpened)) == 2
    assert agent.position.x >= 9.5


@pytest.mark.parametrize("in_sight", [False, True])
def test_one_whose_range_reaches_through_a_door_goes_in_before_it_shuts_and_stays_arrived(in_sight):
    world, door = two_rooms(wm.Door(close_after=1))
    agent = world.spawn(WEST)
    agent.go_to((10.5, 4.5), within=4, in_sight=in_sight)
    assert play(world, 30) == [DoorOpened(agent, door), Arrived(agent), DoorClosed(agent, door)]


def test_a_player_goes_through_a_door_link_that_another_is_opening():
    world, door = two_rooms(wm.Door(open_time=1), as_link=True)
    world.spawn((6.5, 4.5)).go_to(EAST)
    player = world.spawn((7.5, 3.6))
    play(world, 0.8)
    assert (door.enabled, player.cross()) == (True, True)
    play(world, 3)
    assert player.position.x > 9


@pytest.mark.parametrize("open_time", [0.1, 3])
def test_another_order_calls_off_a_crossing_and_a_door_does_not_open_for_one_who_has_left(open_time):
    world, door = two_rooms(wm.Door(open_time=open_time), as_link=True)
    player = world.spawn((7.3, 4.5))
    assert player.cross()
    player.go_to((1, 1))
    assert not of_kind(play(world, 5), wm.events.PhaseChanged)
    assert door.enabled == (open_time == 3)


def test_one_cross_opens_both_leaves_of_a_double_door():
    level = divided(17, 9, 8, [4, 5])
    leaves = [level.add(wm.Box((8.5, y), (1, 1), traversal=wm.Door())) for y in (4.5, 5.5)]
    player = wm.World(level).spawn((7.4, 5))
    assert player.cross()
    assert play(player.world, 1) == [DoorOpened(player, leaf) for leaf in leaves]


def test_a_slanted_gate_shuts_although_someone_stands_in_the_square_round_it():
    level = wm.Level(12, 12)
    gate = level.add(wm.Box((6, 6), (0.4, 18), 45, traversal=wm.Door(close_after=0.5)))
    agent = wm.World(level).spawn((2.5, 2.5))
    agent.go_to((9.5, 9.5))
    events = play(agent.world, 9, each=keeps_out_of_walls(agent.world))
    assert of_kind(events, DoorOpened | DoorClosed) == [DoorOpened(agent, gate), DoorClosed(agent, gate)]


@pytest.mark.parametrize("as_link", [False, True])
@pytest.mark.parametrize(("before", "after"), [(None, 1), (60, 1), (6, None)])
def test_a_new_close_after_holds_for_a_door_that_an_agent_has_left_open(as_link, before, after):
    world, door = two_rooms(wm.Door(close_after=before), as_link=as_link)
    agent = world.spawn(WEST)
    agent.go_to(EAST)
    play(world, 6)
    world.level.set_door(door, wm.Door("brass", close_after=after))
    assert play(world, 1.1 if after else 20) == ([DoorClosed(agent, door)] if after else [])


def test_a_door_that_would_have_to_be_opened_is_no_cover():
    world, _ = two_rooms(wm.Door())
    assert world.spawn((6.5, 4.5)).take_cover((1.5, 4.5)) is None
