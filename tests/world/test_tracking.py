"""The limit on how many one agent tracks. Most tests lower it, so that a small crowd passes it."""

import copy
import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import waymind as wm
from tests.saves.tools import saved
from waymind.core.arrays import as_table
from waymind.events import Lost, Spotted
from waymind.world.perception.ranks import RankRow, rank_at

GHOST = wm.Body(avoids=False)
INSTANT = wm.Senses(360, 30, notice_time=0)
FEW = 5


@pytest.fixture
def few(monkeypatch):
    monkeypatch.setattr("waymind.world.perception.system.MAX_TRACKED", FEW)
    monkeypatch.setattr("waymind.world.perception.system.MAX_TRACKED_IN_ALL", 0)


@given(st.lists(st.tuples(st.integers(0, 4), st.integers(0, 9)), min_size=1, max_size=40), st.data())
def test_selection_agrees_with_sorting(ranks, data):
    place = data.draw(st.integers(0, len(ranks) - 1))
    assert rank_at(as_table(RankRow, ranks).view(np.recarray), len(ranks), place) == sorted(ranks)[place]


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.usefixtures("few")
def test_each_sees_the_nearest_in_view_and_events_agree(seed):
    random, level, seen = np.random.default_rng(seed), wm.Level(12, 12), set()
    level.add(wm.Box((6, 6), (2, 6), blocks_movement=False))
    world = wm.World(level)
    agents = [world.spawn((1, 1), body=GHOST, senses=INSTANT) for _ in range(16)]
    for _ in range(6):
        for agent in agents:
            agent.teleport(random.integers(1, 11, 2) + 0.5)  # so there are ties
        for event in world.step(0.02):
            assert isinstance(event, Lost) == ((event.observer, event.target) in seen)
            seen ^= {(event.observer, event.target)}
        for agent in agents:
            others = (each for each in agents if each is not agent)
            in_view = [each for each in others if wm.line_of_sight(level, agent.position, each.position)]
            in_view.sort(key=lambda each: (each.position - agent.position).length)
            assert set(agent.seen) == set(in_view[:FEW]) == {other for one, other in seen if one is agent}
            assert len(agent.memory) <= FEW


@pytest.mark.usefixtures("few")
def test_what_is_heard_or_told_never_crowds_out_what_is_seen():
    world = wm.World(wm.Level(40, 3))
    guard = world.spawn((20.5, 1.5), senses=wm.Senses(90, 15, notice_time=0, near_radius=0), facing=0)
    ahead = [world.spawn((x, 1.5)) for x in (30.5, 32.5)]
    behind = [world.spawn((x, 1.5)) for x in range(18, 6, -2)]
    assert world.step(0.02) == [Spotted(guard, each) for each in ahead]
    for each in behind[::-1]:
        world.make_noise(each.position, 30, source=each)
    world.step(0.02)
    assert set(guard.memory) == {*ahead, *behind[:3]}

    friend = world.spawn((17, 0.5))
    scout = world.spawn((2, 0.5), senses=wm.Senses(360, 11, notice_time=0))
    world.step(0.02)
    guard.memory.share([friend])
    scout.memory.share([friend])
    assert set(friend.memory) == set(behind[:FEW])


@pytest.mark.usefixtures("few")
def test_a_crowd_past_the_limit_goes_on_alike_in_a_copy_and_from_a_save():
    world = wm.World(wm.Level(12, 12))
    world.spawn_many(np.full((30, 2), 6.0), senses=wm.Senses(360, notice_time=0.1)).go_to((10, 10))
    world.step(0.1)
    twins = [world, copy.deepcopy(world), wm.load_world(io.BytesIO(saved(world)))]
    stories = [[repr(twin.step(0.05)) for _ in range(10)] for twin in twins]
    assert stories[0] == stories[1] == stories[2]
    assert "Lost" in "".join(stories[0])


@pytest.mark.parametrize(("sensing", "most"), [(800, 1250), (1300, 1000)])
def test_a_watchtower_sees_a_thousand_or_its_share_of_a_million(sensing, most):
    world, points = wm.World(wm.Level(1302, 1)), [(x + 1.5, 0.5) for x in range(1300)]
    tower = world.spawn((0.5, 0.5), senses=wm.Senses(360, np.inf, notice_time=0))
    row = [*world.spawn_many(points[: sensing - 1], senses=wm.Senses(radius=0))]
    row += world.spawn_many(points[sensing - 1 :])
    assert len(world.step(0.02)) == most
    assert set(tower.seen) == set(row[:most])
