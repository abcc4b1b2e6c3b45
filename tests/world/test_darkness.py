"""What agents see by the light that there is, and what they only suspect."""

import copy
import math

import numpy as np
import pytest
from hypothesis import given, settings

import waymind as wm
from tests.paths.twins import random_level, seeds
from tests.sight.test_light import add_lamps, slow_light
from tests.world.scenes import Status, of_kind, play
from waymind.events import Lost, Spotted, Suspicious


def sight_radius(level, senses, light):
    if light == 1:
        return senses.radius
    radius = senses.radius if senses.radius < math.inf else level.size.length
    dark = radius / 4 if senses.dark_radius is None else senses.dark_radius
    return dark + (radius - dark) * light


@settings(max_examples=40)
@given(seeds)
def test_sight_and_the_fog_of_war_reach_as_far_as_the_light_on_the_target_allows(seed):
    rng = np.random.default_rng(seed)
    level = random_level(rng, side=16, walls=0.1, fences=3)
    add_lamps(level, rng, lambda: rng.uniform(0, level.size), 4)
    options = {"dark_radius": rng.choice([None, 0, 2]), "near_radius": 0, "notice_time": 0}
    senses, world = wm.Senses(360, rng.choice([6, 12, math.inf]), **options), wm.World(level)
    agents = world.spawn_many(rng.uniform(0, level.size, (12, 2)), senses=senses, kinematic=True)
    for agent in agents:
        agent.team, agent.crouching = agent.id, bool(rng.integers(2))
    world.step(0.01)

    def would_see(agent, point, height):
        is_near = agent.position.distance_to(point) <= sight_radius(
            level, senses, slow_light(level, point, height)
        )
        return is_near and wm.line_of_sight(
            level, agent.position, point, 0.8 if agent.crouching else 1.6, height
        )

    for agent in agents:
        others = [other for other in agents if other is not agent]
        assert set(agent.seen) == {
            o for o in others if would_see(agent, o.position, 0.8 if o.crouching else 1.6)
        }
    expected = [
        [would_see(agents[0], (x + 0.5, y + 0.5), 1.6) for x in range(level.columns)]
        for y in range(level.rows)
    ]
    differences = np.argwhere(world.fog_of_war(0).visible != expected)[:, ::-1].tolist()
    assert differences in ([], [list(level.cell_at(agents[0].position))])


def night_watch(thief_at, **senses):
    level = wm.Level(60, 5)
    level.ambient_light = 0
    world = wm.World(level)
    guard = world.spawn(
        (0.5, 2.5), senses=wm.Senses(**{"radius": 20, "notice_time": 0} | senses), team="watch"
    )
    return world, guard, world.spawn((0.5 + thief_at, 2.5), kinematic=True)


@pytest.mark.parametrize(("senses", "lost_at"), [({}, 6), ({"lose_radius": 40}, 10), ({"near_radius": 8}, 8)])
def test_the_radius_at_which_one_is_lost_shrinks_in_proportion_and_the_near_one_does_not(senses, lost_at):
    world, guard, thief = night_watch(4.9, **senses)
    seen = []
    for distance in 4.9, lost_at - 0.1, lost_at + 0.1, max(5, senses.get("near_radius", 0)) + 0.1:
        thief.position = (0.5 + distance, 2.5)
        world.step(0.1)
        seen.append(guard.sees(thief))
    assert seen == [True, True, False, False]


def test_a_lamp_that_is_put_out_hides_a_thief_but_changes_no_view_and_no_route(monkeypatch):
    world, guard, thief = night_watch(15)
    lamp, view = world.level.add(wm.Lamp(thief.position, 3)), guard.view.visible
    walker = world.spawn((1.5, 0.5), team="watch")
    walker.go_to(wm.Pathfinder(world.level).flow_field((59.5, 0.5)))
    assert of_kind(world.step(0.1), Spotted) == [Spotted(guard, thief)]
    monkeypatch.setattr(world._sim._path_queue, "_serve_batch", lambda *_: pytest.fail("it planned again"))
    world.level.set_enabled(lamp, False)
    assert play(world, 0.5) == [Lost(guard, thief)]
    assert np.array_equal(guard.view.visible, view)


def test_a_carried_torch_adds_to_what_a_standing_team_has_explored():
    world, _, thief = night_watch(15)
    torch = world.level.add(wm.Lamp((40, 2.5), 2))
    assert not world.fog_of_war("watch").explored[2, 15]
    for point in thief.position, (40, 2.5):
        world.level.move(torch, point)
        world.step(0.1)
    fog = world.fog_of_war("watch")
    assert (fog.explored[2, 15], fog.visible[2, 15]) == (True, False)


def test_a_lamp_can_be_walked_up_to_wherever_it_is_carried():
    world, guard, _ = night_watch(50)
    lamp = world.level.add(wm.Lamp((10.5, 1.5), 9))
    guard.go_to(lamp)
    play(world, 1)
    world.level.move(lamp, (14.5, 3.5))
    play(world, 6)
    assert (guard.status, guard.position.distance_to((14.5, 3.5)) < 0.6) == (Status.ARRIVED, True)


@pytest.mark.parametrize("dt", [1 / 20, 1 / 60, 1 / 144])
@pytest.mark.parametrize("suspicion", [0, 0.4, 1])
def test_suspicion_comes_once_at_its_share_of_the_time_to_spot(dt, suspicion):
    world, guard, thief = night_watch(20, notice_time=2, suspicion=suspicion)
    world.level.ambient_light, told = 1, []
    for _ in range(round(5 / dt)):
        told += [(event, world.time) for event in world.step(dt)]
    events, times = zip(*told, strict=True)
    assert events == (Suspicious(guard, thief, thief.position), Spotted(guard, thief))
    assert times == pytest.approx((2 * suspicion, 2), abs=1.01 * dt)
    assert events[0].agent is guard


def test_suspicion_comes_again_only_after_calming_down_and_never_unless_asked_for():
    world, guard, thief = night_watch(5, notice_time=2, calm_time=2, suspicion=0.3)
    plain, counts = world.spawn((0.5, 0.5), senses=wm.Senses(radius=99), team="watch"), []
    for seconds_hidden in 0.1, 3, 0:
        thief.visibility = 1
        twin = copy.deepcopy(world)
        events = play(world, 0.4)
        assert repr(play(twin, 0.4)) == repr(events)
        counts.append([event.observer for event in of_kind(events, Suspicious)])
        thief.visibility = 0
        play(world, seconds_hidden)
    assert counts == [[guard], [], [guard]]
    assert thief in plain.memory


def test_instant_senses_report_suspicion_and_then_the_sighting_in_one_step():
    world, guard, _ = night_watch(3, suspicion=0.5)
    crowd = world.spawn_many([(2.5, 2.5)] * 300, kinematic=True)
    kinds = [type(event) for event in world.step(0.01) if event.agent is guard]
    assert kinds == [Suspicious, Spotted] * (len(crowd) + 1)
