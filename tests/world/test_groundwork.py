"""Lattices and flow fields are shared by those who can share them, and made within the planning budget."""

import copy
import io
import json
from functools import partial

import numpy as np
import pytest

import waymind as wm
from tests.saves.tools import members_of, packed, reloaded, saved, trace
from tests.world.scenes import DT, Status, divided, have_arrived, keeps_out_of_walls, of_kind, play
from tests.world.test_interrupts import Interrupter
from waymind.events import Unreachable
from waymind.paths import planner
from waymind.paths.graph import cache
from waymind.paths.kept_flows import Flood
from waymind.world.store.plan_options import PlanOptions


@pytest.fixture
def no_level_is_small(monkeypatch):
    monkeypatch.setattr(planner, "_SMALL_LEVEL_CELLS", 0)


def watch(monkeypatch, owner, name, note=lambda result, *arguments: result):
    """A list that gains a note at each call."""
    notes, plain = [], getattr(owner, name)

    def spy(*arguments):
        notes.append(note(result := plain(*arguments), *arguments))
        return result

    monkeypatch.setattr(owner, name, spy)
    return notes


@pytest.fixture
def cells_joined(monkeypatch):
    return watch(monkeypatch, cache, "join_nodes", lambda _, lattice, rect: np.prod(rect.shape))


@pytest.fixture
def flood_work(monkeypatch):
    return watch(monkeypatch, Flood, "advance")


def field_to(world, *goals):
    return wm.Pathfinder(world.level).flow_field(goals)


def flows_of(world):
    return world._sim.state.plan_options.flows.by_key


def test_the_first_route_on_a_large_level_reads_a_part_of_it_in_each_step(cells_joined):
    world = wm.World(wm.Level(600, 600))
    agent = world.spawn((5, 5))
    agent.go_to((9, 9))
    play(world, 0.3, until=lambda: len(agent.route))
    assert len(agent.route)
    assert sum(cells_joined) == 600 * 600
    assert max(cells_joined) < 70_000


@pytest.mark.parametrize(("side", "budget"), [(300, 1), (600, 10**9)])
@pytest.mark.parametrize("by_field", [False, True])
def test_on_a_small_level_or_with_a_great_budget_a_route_comes_in_the_same_step(side, budget, by_field):
    world = wm.World(wm.Level(side, side), planning_budget=budget)
    agent = world.spawn((5, 5))
    agent.go_to(field_to(world, (99, 9)) if by_field else (99, 9))
    world.step(DT)
    assert len(agent.route)


@pytest.mark.usefixtures("no_level_is_small")
def test_a_new_kind_of_body_holds_up_nobody_else():
    world = wm.World(wm.Level(300, 300), planning_budget=3000)
    old, new = world.spawn((5, 5)), world.spawn((20, 20), wm.Body(1.5))
    old.go_to((6, 5))
    play(world, 2)
    new.go_to((30, 30))
    world.step(DT)
    old.go_to((9, 9))
    world.step(DT)
    assert len(old.route)
    assert not len(new.route)
    play(world, 9)
    assert have_arrived([old, new])()


@pytest.mark.parametrize("small", [0, 10**6])
def test_kinds_that_are_in_use_are_kept_and_others_are_not(monkeypatch, small):
    monkeypatch.setattr(planner, "_SMALL_LEVEL_CELLS", small)
    monkeypatch.setattr(planner, "_MOST_CACHES", 4)
    world, built = wm.World(wm.Level(150, 40)), watch(monkeypatch, cache.LatticeCache, "_clear")
    agents = [world.spawn((9 + 14 * i, 20), wm.Body(0.5 + i / 2)) for i in range(9)]
    for way in 1, -1, 1:
        for agent in agents:
            agent.go_to(agent.position + wm.Vec2(0, way))
        play(world, 1.5)
    assert have_arrived(agents)()
    assert len(built) == 9
    world.remove(agents[1:])
    for radius in range(6, 12):
        agents[0].body = wm.Body(radius)
        agents[0].go_to((50 + radius, 20))
        play(world, 0.3)
    assert len(world._sim.state.plan_options.planner._caches) <= 8


@pytest.mark.usefixtures("no_level_is_small")
def test_more_kinds_than_memory_is_allowed_for_take_turns(monkeypatch):
    monkeypatch.setattr(planner, "_MOST_CELLS_IN_USE", 0)
    monkeypatch.setattr(planner, "_MOST_CACHES", 4)
    world = wm.World(wm.Level(150, 40), planning_budget=3000)
    agents = [world.spawn((9 + 14 * i, 9), wm.Body(0.5 + i / 2)) for i in range(9)]
    world.agents.go_to(world.agents.positions + np.array([0, 20]))
    play(world, 12, until=have_arrived(agents))
    assert have_arrived(agents)()
    assert len(world._sim.state.plan_options.planner._owed) == 4


def test_bodies_of_one_kind_share_a_field_and_each_ends_as_near_to_its_goal_as_it_fits(flood_work):
    world = wm.World(wm.Level(30, 30))
    agents = [world.spawn((2 + i, 9), wm.Body(0.1 + i / 50)) for i in range(20)]
    world.agents.go_to(field_to(world, (15, 0.01)))
    play(world, 0.05)
    assert len(flood_work) == 1
    assert [agent.goal.y for agent in agents] == pytest.approx([agent.radius for agent in agents])


def test_fields_that_nobody_follows_are_dropped():
    world = wm.World(wm.Level(30, 30))
    steady, fickle = world.spawn_many([(2, 2), (9, 9)])
    steady.go_to(field := field_to(world, (28, 28)))
    for turn in range(20):
        fickle.body = wm.Body(costs={"mud": 2 + turn})
        fickle.go_to(field if turn > 9 else field_to(world, (20, turn)))
        world.step(DT)
        assert len(flows_of(world)) == 2


def two_exits(**options):
    """A wall with two gaps, and a crowd that follows a field through the nearer."""
    world = wm.World(divided(60, 60, 30, doors=[9, 10, 11, 49, 50, 51]), planning_budget=1500, **options)
    world.level.add(wm.Link((40.5, 40.5), (52.5, 14.5), cost=3))
    crowd = world.spawn_many([(5.5, 5.5 + 2 * i) for i in range(5)])
    crowd.go_to(field_to(world, (55.5, 10.5)))
    return world, crowd


@pytest.mark.usefixtures("no_level_is_small")
def test_a_field_is_made_again_within_the_budget_and_then_shows_the_new_way(flood_work):
    world, crowd = two_exits()
    play(world, 1)
    for is_shut, side in (True, 1), (False, -1):
        world.level.set_cells(wm.Box((30.5, 10.5), (1, 3)), is_shut)
        play(world, 0.5)
        assert all(np.sign(agent.route[:, 1].max() - 30) == side for agent in crowd)
    assert len(flood_work) > 6
    assert max(flood_work) < 1600


@pytest.mark.parametrize("small", [0, 10**6])
def test_edits_in_every_frame_hold_up_nobody(monkeypatch, flood_work, small):
    monkeypatch.setattr(planner, "_SMALL_LEVEL_CELLS", small)
    world, crowd = two_exits()
    crate, rng = world.level.add(wm.Box((5, 55), (2, 2))), np.random.default_rng(0)
    door = world.level.add(wm.Box((30.5, 10.5), (1, 3), traversal=wm.Door()))
    events = play(
        world, 30, have_arrived(crowd), 0.05, each=lambda: world.level.move(crate, (rng.uniform(1, 20), 55))
    )
    assert have_arrived(crowd)()
    assert door in [event.obstacle for event in of_kind(events, wm.events.DoorOpened)]
    assert small or max(flood_work) < 1600


@pytest.mark.usefixtures("no_level_is_small")
def test_edits_that_spoil_every_field_before_it_is_finished_starve_nobody():
    world = wm.World(wm.Level(90, 90), planning_budget=300)
    agent, wall = world.spawn((5.5, 45.5)), wm.Box((70.5, 45), (1, 90))
    agent.go_to(field_to(world, (85.5, 45.5)))
    for frame in range(400):
        world.level.set_cells(wall, True)
        world.level.set_cells((70, frame % 90), False)
        world.step(DT)
        if len(agent.route):
            break
    assert len(agent.route)
    assert np.abs(agent.route[:, 1] - (frame % 90 + 0.5)).min() < 1


@pytest.mark.usefixtures("no_level_is_small")
def test_amid_edits_a_goal_is_called_unreachable_just_while_it_is(flood_work):
    world = wm.World(divided(60, 60, 30, doors=[]), planning_budget=1500)
    crate, rng = world.level.add(wm.Box((5, 55), (2, 2))), np.random.default_rng(0)
    early, late = world.spawn_many([(25.5, 5.5), (25.5, 9.5)])
    fidget = lambda: world.level.move(crate, (rng.uniform(1, 20), 55))  # noqa: E731
    early.go_to(field := field_to(world, (35.5, 9.5)))
    assert play(world, 1, each=fidget) == [Unreachable(early)]
    assert max(flood_work) < 1600
    world.level.set_cells(wm.Box((30.5, 9.5), (1, 5)), False)
    late.go_to(field)
    assert not of_kind(play(world, 9, each=fidget), Unreachable)
    assert have_arrived([early, late])()


@pytest.mark.usefixtures("no_level_is_small")
@pytest.mark.parametrize("radius", [0.4, 1.4])
@pytest.mark.parametrize("period", [1, 12])
def test_a_field_that_the_game_keeps_replacing_is_followed(flood_work, radius, period):
    """The wider body cannot pass the gap that the field is made for, and needs one of its own."""
    world = wm.World(divided(60, 60, 30, doors=[9, *range(15, 21)]), planning_budget=100)
    agent, finder = world.spawn((5.5, 9.5), wm.Body(radius)), wm.Pathfinder(world.level)
    agent.go_to((5.5, 9.5))
    play(world, 1)
    for frame in range(180):
        if frame % period == 0:
            agent.go_to(finder.flow_field([(55.5, 9.5 + frame / 999)]))
        world.step(DT)
        assert len(agent.route) or (radius > 1 and frame < period)
    assert agent.position.x > 12
    assert radius > 1 or max(flood_work) < 200


@pytest.mark.usefixtures("no_level_is_small")
def test_the_games_field_tells_an_explorer_nothing():
    world = wm.World(divided(90, 60, 45, doors=[58]), planning_budget=1500)
    agent = world.spawn((5.5, 9.5), knows_level=False)
    agent.go_to(field_to(world, (85.5, 9.5)))
    play(world, 2, until=lambda: len(agent.route))
    assert agent.route[:, 1].tolist() == [9.5, 9.5]


def stir(world, frame):
    """Edits and orders that follow from the frame alone."""
    rng = np.random.default_rng(frame)
    if frame % 40 < 25:
        world.level.set_cells(wm.Box(rng.uniform(15, 45, 2), (1, 6)), frame % 3 == 0)
    if frame % 25 == 5:
        world.level.paint("mud", wm.Circle(rng.uniform(0, 60, 2), 4), cost=int(rng.integers(1, 4)))
        body = wm.Body(rng.uniform(0.2, 1), costs={"mud": 5}, keys=["brass"] * (frame % 2))
        agent = world.spawn((9, 20 + frame / 9), body, knows_level=frame % 50 == 5)
        agent.go_to(field_to(world, (55.5, 50.5)) if frame % 75 else (50, 30))


@pytest.mark.usefixtures("no_level_is_small")
@pytest.mark.parametrize("duplicate", [reloaded, copy.deepcopy])
def test_a_world_that_is_copied_in_the_midst_of_groundwork_goes_on_bit_for_bit(duplicate):
    (world, _), (steady, _), stages = two_exits(), two_exits(), set()
    for frame in range(150):
        stir(world, frame)
        stir(steady, frame)
        world = duplicate(world) if frame % 3 == 1 or frame < 12 else world
        assert trace(world, 1) == trace(steady, 1)
        stages |= {(bool(kept.last), bool(kept.next)) for kept in flows_of(world).values()}
    assert len(stages) == 4


@pytest.mark.usefixtures("no_level_is_small")
def test_groundwork_may_be_interrupted_at_any_line():
    (world, crowd), interrupter = two_exits(), Interrupter(1)
    for _ in range(2):  # the first time loads the kernels
        (world, crowd), step = two_exits(), interrupter.attempt if _ else lambda call: call()
        for frame in range(90):
            stir(world, frame)
            while step(partial(world.step, DT)) is None:
                pass
    world.level.set_cells(wm.Box((30, 30), (40, 40)), False)
    play(world, 40, have_arrived(crowd), 0.05, keeps_out_of_walls(world))
    assert have_arrived(crowd)()


@pytest.mark.usefixtures("no_level_is_small")
@pytest.mark.parametrize(
    ("part", "name", "value"),
    [
        ("kinds", "radius", 0.7),
        ("kinds", "radius", 1e6),
        ("kinds", "owed", -1),
        ("kinds", "owed", 10**9),
        ("kinds", "abilities", 2**70),
        ("flows", "haste", 99),
        ("flows", "costs", [{"name": "", "cost": -1.0}]),
    ],
)
def test_groundwork_that_cannot_be_is_refused_and_done_again(caplog, part, name, value):
    world, _ = two_exits()
    play(world, 1)
    members = members_of(saved(world))
    index = json.loads(members["exact/index.json"])
    index["systems"]["groundwork"][part][0][name] = value
    world = wm.load_world(io.BytesIO(packed(members | {"exact/index.json": json.dumps(index)})))
    assert "exact part is refused" in caplog.text
    play(world, 30, have_arrived(world.agents), 0.05)
    assert set(world.agents.statuses) == {Status.ARRIVED}


def test_an_order_is_compared_with_few_others_and_unused_costs_are_dropped(monkeypatch):
    world, compared = wm.World(wm.Level(40, 40)), watch(monkeypatch, PlanOptions, "is_like")
    crowd = world.spawn_many(np.random.default_rng(0).uniform(1, 39, (100, 2)))
    table = world._sim.state.plan_options
    sweeps = watch(monkeypatch, table, "_drop_unused")
    for fresh in 0, 0, 1, 2:
        for index, agent in enumerate(crowd):
            danger = np.zeros((40, 40))
            danger.flat[index + 100 * fresh] = 1
            agent.go_to((9, 9), extra_cost=danger)
    assert len(compared) == 100
    assert len(sweeps) < 30
    assert 100 <= len(table._of_orders) < 130


def test_an_explorer_knows_every_link_and_learns_of_each_change():
    level, rng = wm.Level(40, 40), np.random.default_rng(0)
    doors = [None, wm.Door(), wm.Door("brass")]

    def add():
        ends = rng.uniform(0, 40, (2, 2))
        return level.add(
            wm.Link(*ends, instant=True, **({"traversal": d} if (d := doors[rng.integers(3)]) else {}))
        )

    links, world = [add() for _ in range(50)], wm.World(level)
    world.spawn((5, 5), knows_level=False)
    beliefs, grid = world._sim._explorers.by_slot[0]._beliefs, world._sim.state.grid
    for _ in range(40):
        assert beliefs.links.tolist() == grid.links.tolist()
        level.set_enabled(links[rng.integers(len(links))], bool(rng.integers(2)))
        if rng.random() < 0.5:
            level.remove(links.pop(rng.integers(len(links))))
            links.append(add())
        world.step(DT)
