import copy
import itertools
import math
import pickle

import numpy as np
import pytest
from hypothesis import given, settings

import waymind as wm
from tests.sight.scenes import random_scene, seeds
from waymind.events import Lost, Spotted

DT = 1 / 60
GHOST = wm.Body(avoids=False)
INSTANT = wm.Senses(360, 10, notice_time=0)


@pytest.fixture
def world():
    return wm.World(wm.Level(40, 20))


def sightings(events):
    return [event for event in events if isinstance(event, Spotted | Lost)]


def run(world, seconds):
    return sightings(event for _ in range(round(seconds / DT)) for event in world.step(DT))


def height_of(agent):
    return agent.elevation + (agent.body.crouch_height if agent.crouching else agent.body.height)


def should_see(observer, target, saw):
    senses, offset = observer.senses, target.position - observer.position
    if senses is None or (observer.team is not None and observer.team == target.team):
        return False
    aside = abs((offset.angle - observer.facing + 180) % 360 - 180)
    in_sector = aside <= senses.fov / 2 + 1e-9 and offset.length <= (
        senses.lose_radius if saw else senses.radius
    )
    ends = observer.position, target.position, height_of(observer), height_of(target)
    is_near = offset.length <= min(senses.near_radius, senses.radius) + 1e-8
    return (in_sector or is_near) and wm.line_of_sight(observer.world.level, *ends)


@given(seeds)
@settings(max_examples=40)
def test_sight_agrees_with_the_sight_line_and_the_sector_and_events_with_sight(seed):
    scene = random_scene(seed, side=14, cell_size=16, origin=(-40, 8))
    world, random, seen = wm.World(scene.level), scene.random, set()

    def point():
        return scene.level.origin + wm.Vec2(*scene.point()) * 16

    for _ in range(10):
        for _ in range(2):
            radius = random.choice([0, 41, 101, math.inf])
            senses = wm.Senses(
                random.choice([0, 60, 200, 360]),
                radius,
                notice_time=0,
                lose_radius=radius * 1.5,
                near_radius=random.choice([0, 21]),
            )
            body, team = wm.Body(height=random.choice([1.25, 2])), [None, "a", "b"][random.integers(3)]
            world.spawn(
                point(), body, senses if random.random() < 0.9 else None, team, random.uniform(-400, 400)
            )
        agents = list(world.agents)
        world.remove(agents.pop(random.integers(len(agents))))
        agents[random.integers(len(agents))].go_to(point(), partial=True)
        agents[random.integers(len(agents))].crouching = True
        events = sightings(world.step(0.05))
        pairs = list(itertools.permutations(agents, 2))
        expected = {pair for pair in pairs if should_see(*pair, pair in seen)}
        assert {(a, b) for a, b in pairs if a.sees(b)} == expected
        assert {(a, b) for a in agents for b in a.seen} == expected
        changes = [Spotted(*pair) for pair in expected - seen]
        changes += [Lost(*pair) for pair in seen - expected if not pair[0].removed]
        assert (set(events), len(events)) == (set(changes), len(changes))
        seen = expected


@given(seeds)
@settings(max_examples=30)
def test_lines_on_and_off_edges_and_corners_follow_the_one_rule(seed):
    scene = random_scene(seed, side=20)
    points = np.array([scene.point() for _ in range(40)])
    points += scene.random.choice([0, 1e-12, 1e-7, 1e-6, 2e-6, 0.001], points.shape)
    world = wm.World(scene.level)
    points = np.minimum(points, np.array(scene.level.size) - 1e-9)
    agents = world.spawn_many(points, GHOST, wm.Senses(360, math.inf, notice_time=0), kinematic=True)
    world.step(DT)
    for agent in agents:
        clear = wm.line_of_sight(scene.level, agent.position, agents.positions)
        assert set(agent.seen) == set(agents[clear]) - {agent}


@pytest.mark.parametrize("notice_time", [0, 0.5])
def test_a_target_jittering_on_the_rim_is_spotted_once(world, notice_time):
    observer = world.spawn((5, 10), senses=wm.Senses(90, 8, notice_time=notice_time))
    target, events = world.spawn((13, 10), kinematic=True), []
    for step in range(300):
        target.position = 13 + 0.2 * (-1) ** step, 10
        events += world.step(DT)
    assert events == [Spotted(observer, target)]
    target.position = 15, 10
    assert world.step(DT) == [Lost(observer, target)]


@pytest.mark.parametrize("body", [None, GHOST])
@pytest.mark.parametrize("facing", range(0, 360, 45))
def test_a_target_that_stands_on_the_observer_is_seen(world, body, facing):
    observer = world.spawn((5, 10), body, wm.Senses(30, 8), facing=facing)
    target = world.spawn((5, 10), body)
    assert run(world, 2) == [Spotted(observer, target)]


@pytest.mark.parametrize("tile", [1, 32])
@pytest.mark.parametrize(("tiles", "visibility", "seconds"), [(10, 1, 0.5), (2, 1, 0.2), (10, 0.25, 2)])
def test_awareness_builds_faster_when_near_and_in_the_light(tile, tiles, visibility, seconds):
    world = wm.World(wm.Level(20, 20, tile))
    observer, target = world.spawn((tile, tile), senses=wm.Senses()), world.spawn((tile + tiles * tile, tile))
    target.visibility = visibility
    assert world.step(seconds / 2) == []
    assert observer.awareness_of(target) == pytest.approx(0.5)
    assert not observer.sees(target)
    assert target not in observer.memory
    assert world.step(seconds * 0.51) == [Spotted(observer, target)]


def test_awareness_falls_out_of_sight_and_the_invisible_are_lost(world):
    observer, target = world.spawn((5, 5), senses=INSTANT), world.spawn((9, 5))
    world.step(DT)
    target.visibility = 0
    assert world.step(1.5) == [Lost(observer, target)]
    assert observer.awareness_of(target) == pytest.approx(0.5)
    world.step(2)
    assert observer.awareness_of(target) == 0


def test_crouching_behind_a_crate_hides_and_climbing_it_exposes():
    level = wm.Level(12, 1)
    level.add(wm.Box((6.5, 0.5), (1, 1), height=1.2, traversal="climb"))
    world = wm.World(level)
    guard, thief = world.spawn((1.5, 0.5), senses=INSTANT), world.spawn((7.5, 0.5))
    assert world.step(DT) == [Spotted(guard, thief)]
    thief.crouching = True
    assert world.step(DT) == [Lost(guard, thief)]
    thief.go_to((4.5, 0.5))
    while not guard.sees(thief):
        world.step(DT)
    assert thief.phase == "ascend"


def test_a_new_team_new_senses_or_a_shut_door_tell_in_the_next_step(world):
    observer, target = world.spawn((5, 5), senses=INSTANT, team=1), world.spawn((9, 5))
    door = world.level.add(wm.Box((7, 5), (1, 4)))
    world.level.set_enabled(door, False)
    for change, shown, hidden in [
        (lambda team: setattr(target, "team", team), 2, 1),
        (lambda senses: setattr(observer, "senses", senses), INSTANT, None),
        (lambda shut: world.level.set_enabled(door, shut), False, True),
    ]:
        change(shown)
        world.step(DT)
        change(hidden)
        assert world.step(DT) == [Lost(observer, target)]
        change(shown)
        assert world.step(DT) == [Spotted(observer, target)]


def test_a_removed_agent_is_lost_and_the_heir_to_its_slot_is_a_stranger(world):
    observer, target = world.spawn((5, 5), senses=wm.Senses()), world.spawn((9, 5), senses=INSTANT)
    world.step(1)
    world.remove(target)
    heir = world.spawn((9, 5))
    assert (observer.sees(target), observer.sees(heir), observer.seen, len(observer.memory)) == (
        False,
        False,
        [],
        0,
    )
    assert (heir.senses, heir.seen) == (None, [])
    assert world.step(DT) == [Lost(observer, target)]
    assert observer.awareness_of(heir) < 0.1


def test_there_is_no_cap_on_how_many_are_seen(world):
    observer = world.spawn((5, 5), GHOST, INSTANT)
    world.spawn_many(np.full((5000, 2), 6.0), GHOST)
    assert len(world.step(DT)) == len(observer.seen) == 5000


def test_a_long_step_senses_as_its_substeps_do(world):
    observer, runner = world.spawn((20, 2), senses=wm.Senses(60, 9), facing=90), world.spawn((10, 7))
    runner.go_to((30, 7))
    twin = copy.deepcopy(world)
    assert sightings(world.step(8)) == [Spotted(observer, runner), Lost(observer, runner)]
    for _ in range(160):
        twin.step(0.05)
    assert twin.agent(0).memory.latest().position == observer.memory[runner].position


def test_threads_and_copies_give_the_same_bits():
    def crowd(threads):
        random = np.random.default_rng(1)
        world = wm.World(wm.Level.from_array(random.random((150, 150)) < 0.05), threads=threads)
        group = world.spawn_many(random.uniform(0, 150, (3000, 2)), senses=wm.Senses(120, 5))
        group.drive(random.uniform(-3, 3, (3000, 2)))
        world.step(0.4)
        world.make_noise((75, 75), 20, group[5])
        world.remove(group[::50])
        return world

    def outcome(world):
        events = [(type(e), e.agent.id, getattr(e, "target", e.agent).id) for e in world.step(0.3)]
        agents = list(world.agents)[::20]
        return events, [
            (o.id, a.awareness_of(o), r.position, r.time) for a in agents for o, r in a.memory.items()
        ]

    world = crowd(1)
    others = crowd(3), copy.deepcopy(world), pickle.loads(pickle.dumps(world))
    expected = outcome(world)
    assert min(map(len, expected)) > 50
    assert all(outcome(other) == expected for other in others)


def test_an_explorer_looks_with_its_own_senses(world):
    scout = world.spawn((20.5, 10.5), senses=wm.Senses(90, 6), knows_level=False)
    assert scout.explored[10, [16, 26, 28]].tolist() == [False, True, False]


def test_fog_of_war_is_the_views_of_a_team_and_keeps_what_was_seen_between_calls(world):
    world.level.add(wm.Box((20.5, 4.5), (5, 1)))
    senses = wm.Senses(100, 5)
    squad = world.spawn_many([(3.5, 8.5), (20.5, 7.5)], senses=senses, team="us", facing=[0, 270])
    world.spawn((35, 15), senses=senses, team="them")

    def views():
        return [wm.field_of_view(world.level, a.position, a.facing, 100, 5).visible for a in squad]

    first = world.fog_of_war("us")
    assert np.array_equal(first.visible, np.any(views(), axis=0))
    assert np.array_equal(first.explored, first.visible)
    assert (first.visible[4, 20], world.fog_of_war("us", walls=True).visible[4, 20]) == (False, True)
    squad[0].go_to((3.5, 18.5))
    world.step(5)
    squad[0].go_to((36.5, 18.5))
    world.step(15)
    visible, explored = world.fog_of_war("us")
    assert np.array_equal(visible, np.any(views(), axis=0))
    assert explored[first.visible].all()
    assert (explored[18, 20], first.explored[18, 20], explored[2, 35]) == (True, False, False)
    assert not world.fog_of_war("nobody").explored.any()


@pytest.mark.parametrize(
    "options",
    [
        {"fov": 361},
        {"radius": -1},
        {"notice_time": math.nan},
        {"hearing": "keen"},
        {"lose_radius": 1, "radius": 2},
    ],
)
def test_bad_senses_are_refused(options):
    with pytest.raises(wm.InputError, match=next(iter(options))):
        wm.Senses(**options)


def test_misuse_changes_nothing(world):
    agent, stranger = world.spawn((5, 5), senses=INSTANT), wm.World(world.level).spawn((5, 5))
    for misuse in (
        lambda: world.spawn((1, 1), senses=wm.Senses),
        lambda: setattr(agent, "senses", 120),
        lambda: setattr(agent, "visibility", -1),
        lambda: agent.sees(stranger),
        lambda: agent.awareness_of((1, 1)),
        lambda: world.fog_of_war([]),
    ):
        with pytest.raises(wm.InputError):
            misuse()
    assert (len(world.agents), agent.senses, agent.visibility) == (1, INSTANT, 1)


def test_an_agents_view_is_the_field_of_view_from_its_eyes():
    level = wm.Level(30, 30, cell_size=8, tile_size=16)
    level.add(wm.Box((120, 100), (8, 64), height=1.2))
    world = wm.World(level)
    agent = world.spawn((100, 100), senses=wm.Senses(fov=90), facing=20)
    agent.crouching = True
    assert (agent.eye_height, agent.sight_radius) == (0.8, 160)
    expected = wm.field_of_view(level, (100, 100), 20, 90, 160, height=0.8)
    assert np.array_equal(agent.view.visible, expected.visible)
    agent.senses = None
    assert (agent.view, agent.sight_radius) == (None, 0)
