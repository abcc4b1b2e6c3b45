"""Orders whose goal is another agent."""

import numpy as np
import pytest

import waymind as wm
from tests.world.scenes import Status, have_arrived, play
from waymind.events import Arrived

RATES = pytest.mark.parametrize("rate", [20, 60, 144])


def test_a_chaser_does_not_arrive_across_a_fence():
    level = wm.Level(24, 11)
    level.add(wm.Box((12.5, 5.5), (1, 11), height=1, traversal="jump"))
    world = wm.World(level)
    quarry, chaser = world.spawn((13.6, 5.5)), world.spawn((3, 5.5))
    quarry.drive((0, 0))
    chaser.go_to(quarry)
    play(world, 30, have_arrived([chaser]))
    assert chaser.position.x > 13
    assert chaser.position.distance_to(quarry.position) < 1


@RATES
def test_a_faster_chaser_with_weak_brakes_catches_its_quarry(rate):
    world = wm.World(wm.Level(140, 9))
    quarry, chaser = world.spawn((8, 4.5)), world.spawn((4, 4.5), wm.Body(max_speed=4.5, max_acceleration=3))
    quarry.drive((3, 0))
    chaser.go_to(quarry)
    assert play(world, 7, have_arrived([chaser]), 1 / rate) == [Arrived(chaser)]
    assert chaser.position.distance_to(quarry.position) < 1


def test_a_chaser_no_faster_than_its_quarry_heads_it_off():
    world = wm.World(wm.Level(60, 30))
    quarry, chaser = world.spawn((2, 2)), world.spawn((14, 12))
    quarry.drive((3, 0))
    chaser.go_to(quarry)
    assert play(world, 6, have_arrived([chaser])) == [Arrived(chaser)]


@RATES
@pytest.mark.parametrize("keep_pace", [False, True])
def test_a_companion_never_stops_dead_behind_one_who_walks_on(keep_pace, rate):
    world = wm.World(wm.Level(60, 9))
    leader, companion = world.spawn((8, 4.5)), world.spawn((5, 4.5), wm.Body(max_speed=4))
    leader.drive((2, 0))
    companion.go_to(leader, within=2, keep_pace=keep_pace)
    world.step(5)

    def check():
        assert 1.5 < companion.velocity.length < 3.3
        assert companion.position.distance_to(leader.position) < 2.2

    play(world, 10, dt=1 / rate, each=check)


def test_one_who_keeps_pace_arrives_once_however_the_leader_turns_and_stops():
    level = wm.Level(40, 30)
    level.add(wm.Box((20, 12), (2, 24)))
    world = wm.World(level)
    leader, dog = world.spawn((6, 4), wm.Body(max_speed=2)), world.spawn((2, 4), wm.Body(max_speed=4))
    dog.go_to(leader, within=2, keep_pace=True)
    events = []
    for point in (34, 4), (30, 26), (8, 26):
        leader.go_to(point)
        events += world.step(35)
        assert dog.status is Status.ARRIVED
        assert dog.position.distance_to(leader.position) <= 2.1
    assert events.count(Arrived(dog)) == 1


def test_a_pack_follows_a_player_who_walks_off_and_surrounds_it_again():
    world = wm.World(wm.Level(60, 21))
    player, pack = world.spawn((10, 10)), world.spawn_many([(2, 8 + row) for row in range(3)])
    pack.go_to(player)
    world.step(8)
    player.drive((3, 0))
    world.step(12)
    assert player.position.x > 40
    player.drive((0, 0))
    world.step(8)
    assert have_arrived(pack)()
    assert np.hypot(*(pack.positions - player.position).T).max() < 1.01
