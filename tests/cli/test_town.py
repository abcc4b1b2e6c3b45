"""The town keeps its day."""

from collections import defaultdict
from types import SimpleNamespace

import numpy as np
import pygame
import pytest

import waymind as wm
from tests.cli.player import Player
from waymind.cli.demos import DEMOS
from waymind.cli.demos.town.art import is_under_the_bridge, shown_at
from waymind.cli.demos.town.people import Town
from waymind.cli.demos.town.plan import STORE_KEY, build_town
from waymind.cli.scene import STEP

SLACK = 0.02  # tiles


def gap_to_doorway(door, agents):
    """How far the nearest body is from touching a door's cell, or an end of its link."""
    shape = door.shape
    if isinstance(shape, wm.Link):
        offsets = agents.positions - np.array([shape.start, shape.end])[:, None]
    else:
        offsets = np.maximum(np.abs(agents.positions - shape.center) - shape.size / 2, 0)
    return (np.linalg.norm(offsets, axis=-1) - agents.radii).min()


@pytest.fixture(scope="module")
def days():
    """What happened in two days, step by step."""
    town = Town(build_town())
    level, agents = town.world.level, town.world.agents
    log = SimpleNamespace(town=town, openings=[], gaps=[], in_walls=0, strides=[], are_on_and_under=False)
    log.kept, log.areas, log.statuses = defaultdict(set), defaultdict(set), set()
    rim = np.array([wm.Vec2(agents.radii[0] - SLACK, 0).rotated(angle) for angle in range(0, 360, 45)])
    shown = [shown_at(agent) for agent in agents]
    while town.day <= 2:
        for event in town.step(STEP):
            if isinstance(event, wm.events.DoorOpened):
                log.openings.append(event)
            elif isinstance(event, wm.events.DoorClosed):
                log.gaps.append(gap_to_doorway(event.obstacle, agents))
        columns, rows = (agents.positions[:, None] + rim).astype(int).T
        log.in_walls += np.count_nonzero(level.cell_states[rows, columns])
        log.statuses |= set(agents.statuses.tolist())
        last, shown = shown, [shown_at(agent) for agent in agents]
        log.strides.append(max(map(wm.Vec2.distance_to, last, shown)))
        for person in town.people:
            log.areas[person.agent].add(person.agent.area.name)
            if person.is_there and town.hour >= person.errand.hour:
                log.kept[town.day, person.agent].add(person.errand.hour)
        if any(map(is_under_the_bridge, agents)):
            log.are_on_and_under |= any(agent.area.name == "bridge" for agent in agents)
    return log


def test_all_get_to_work_to_market_and_to_bed_every_day(days):
    for person in days.town.people:
        for day in 1, 2:
            assert days.kept[day, person.agent] == {errand.hour for errand in person.schedule}, (
                person.resident
            )
        assert person.is_asleep
        assert person.agent.area.name == person.resident.home
    assert not days.statuses & {wm.AgentStatus.STUCK, wm.AgentStatus.UNREACHABLE}


def test_nobody_is_ever_in_a_wall_or_a_shut_door(days):
    assert days.in_walls == 0


def test_every_door_is_used_and_shuts_again_but_never_on_a_body(days):
    doors = [each for each in days.town.world.level.obstacles() if isinstance(each.shape.traversal, wm.Door)]
    assert {event.obstacle for event in days.openings} == set(doors)
    assert len(days.gaps) == len(days.openings)
    assert min(days.gaps) > 0
    assert all(door.enabled for door in doors)


def test_a_locked_door_is_opened_only_by_those_who_belong_there(days):
    residents = {person.agent: person.resident for person in days.town.people}
    for event in days.openings:
        key, opener = event.obstacle.shape.traversal.key, residents[event.agent]
        assert key in (None, STORE_KEY if opener.trade == "keeper" else None, opener.home)
    for agent, resident in residents.items():
        assert days.areas[agent] <= {"streets", "bridge", "tavern", resident.home}


def test_some_walk_under_the_bridge_while_others_are_on_it(days):
    assert days.are_on_and_under


def test_nobody_seems_to_jump_but_on_the_stairs(days):
    climbs = 2 * 2 * sum(person.resident.home == "upstairs" for person in days.town.people)
    assert np.count_nonzero(np.array(days.strides) > 0.6) == climbs


def test_only_the_keeper_has_a_way_into_the_store():
    town = Town(build_town())
    (counter,) = town.world.level.markers("store")
    for person in town.people:
        person.agent.go_to(counter.position)
    events = town.world.step(20)
    arrived = [person.resident.trade for person in town.people if wm.events.Arrived(person.agent) in events]
    assert arrived == ["keeper"]
    assert sum(isinstance(event, wm.events.Unreachable) for event in events) == len(town.people) - 1


def test_the_window_pauses_hurries_and_shows_routes():
    player = Player(DEMOS["town"]())
    world = player.scene.town.world
    player.hold(pygame.K_f, seconds=1)
    assert world.time == pytest.approx(4)
    player.hold(pygame.K_SPACE, seconds=1)
    assert world.time == pytest.approx(4)
    plain = player.screen()
    player.hold(pygame.K_TAB)
    assert (player.screen() != plain).any()
    pygame.display.quit()
