"""A loaded world goes on bit for bit. With no exact part, it looks the same and carries out every order."""

import copy
from collections import Counter

import numpy as np
import pytest

import waymind as wm
from tests.saves.busy import FOGS, busy_world, is_searching
from tests.saves.game import TYPES
from tests.saves.tools import loaded, observed, plain, reloaded, saved, trace
from tests.world.scenes import DT, Status, divided, keeps_out_of_walls, of_kind, play
from tests.world.test_interrupts import Campaign
from waymind.events import Arrived, DoorClosed, DoorOpened, PhaseChanged, Reached, SearchEnded


@pytest.fixture
def world():
    return busy_world()


def test_a_busy_world_that_is_loaded_at_any_time_goes_on_bit_for_bit(world):
    steady = copy.deepcopy(world)
    assert is_searching(world)
    for frames in [1, 1, 2, 3, 5, 8, 13, 21, 34, 55, 89, 144, 233, 377]:
        world = reloaded(world, TYPES)
        assert trace(world, frames) == trace(steady, frames)
    assert observed(world, FOGS) == observed(steady, FOGS)


def test_saving_changes_nothing(world):
    steady = copy.deepcopy(world)
    for _ in range(30):
        assert saved(world, TYPES) == saved(world, TYPES)
        assert trace(world, 2) == trace(steady, 2)


@pytest.mark.parametrize("exact", [True, False])
def test_an_empty_world_comes_back_with_its_settings(exact):
    level = wm.Level(3, 2, 16, (-8, 4), tile_size=32)
    level.paint("ice", np.zeros((2, 3)), speed=2)
    level.define(wm.Traversal("swim", [wm.Phase("stroke")]))
    world = wm.World(level, -5, "wrap", 3, planning_budget=9, traffic=False)
    twin = reloaded(world, exact=exact)
    for each in world, twin:
        each.level.paint("ice", np.ones((2, 3)))
        each.spawn((0, 9), wm.Body(4, abilities=["swim"])).steer(wm.steering.Wander())
    assert trace(twin, 200) == trace(world, 200)
    assert saved(twin) == saved(world) or not exact


def test_a_search_that_edits_have_led_astray_is_taken_up_where_it_was():
    level = wm.Level.from_array(np.random.default_rng(1).random((60, 60)) < 0.25)
    level.add(wm.Link(level.nearest_free((9, 30)), level.nearest_free((30, 9)), cost=2))
    world, block, suspended = wm.World(level, planning_budget=40), level.add(wm.Circle((30, 30), 3)), 0
    for explores in False, True:
        world.spawn(level.nearest_free((1, 1 + explores)), knows_level=not explores).go_to(
            (58, 58), partial=True
        )
    world.data["block"], steady = block, copy.deepcopy(world)
    steady.data["block"] = steady.level.obstacles()[1]
    for frame in range(120):
        suspended += is_searching(world)
        for each in world, steady:
            each.level.move(each.data["block"], (20 + frame % 30, 30 + frame // 5))
        world = reloaded(world)
        assert trace(world, 1) == trace(steady, 1)
    assert suspended > 10


def test_a_loaded_explorer_learns_of_a_new_link_as_any_other():
    world = wm.World(wm.Level(40, 20))
    world.level.add(wm.Box((4.5, 1), (1, 6)))
    world.spawn((1.5, 1.5), wm.Body(max_speed=1), knows_level=False).go_to((30.5, 1.5))
    trace(world, 5)
    both = world, reloaded(world)
    noted = []
    for each in both:
        beliefs = each._sim._explorers.by_slot[0]._beliefs
        version = beliefs.version
        each.level.add(wm.Link((2.5, 18.5), (30.5, 18.5)))
        each.step(0.01)
        noted.append(beliefs.changes_since(version))
    assert noted[0] == noted[1]
    assert trace(both[0], 30) == trace(both[1], 30)


def test_a_jam_that_is_loaded_again_and_again_goes_on_bit_for_bit():
    world = wm.World(divided(21, 12, 10, doors=[3, 8]))
    starts = np.array([(x, y + 0.5) for x in (5.5, 6.5, 7.5, 13.5, 14.5, 15.5) for y in range(1, 11)])
    world.spawn_many(starts).go_to((21, 12) - starts)
    steady = copy.deepcopy(world)
    for _ in range(40):
        world = reloaded(world)
        assert trace(world, 23) == trace(steady, 23)


@pytest.mark.parametrize("frames", [0, 45, 200, 600])
def test_with_no_exact_part_all_that_can_be_seen_is_equal(world, frames):
    trace(world, frames)
    assert observed(reloaded(world, TYPES, exact=False), FOGS) == observed(world, FOGS)


def told(events):
    kinds = Arrived | Reached | SearchEnded | wm.events.Unreachable
    return Counter((type(each).__name__, each.agent.id) for each in of_kind(events, kinds))


def test_with_no_exact_part_every_order_is_carried_out(world):
    later = reloaded(world, TYPES, exact=False)
    events = play(later, 40, dt=0.05, each=keeps_out_of_walls(later))
    expected = play(world, 40, dt=0.05)
    for agent in walkers_of(world):
        twin = later.agent(agent.id)
        assert (twin.status, twin.crouching) == (agent.status, agent.crouching)
        assert twin.position.distance_to(agent.position) < 2
        assert told(e for e in events if e.agent is twin) == told(e for e in expected if e.agent is agent)
    check_the_end(later, events)


def walkers_of(world):
    alone = map(world.data.get, ["leader", "caller", "explorer", "runner", "porter", "hider", "locked out"])
    return [*world.data["squad"], *world.data["waders"], *alone]


def check_the_end(later, events):
    """Of the busy world, some time after it was saved."""
    *walkers, locked_out = walkers_of(later)
    assert ({agent.status for agent in walkers}, locked_out.status) == ({Status.ARRIVED}, Status.UNREACHABLE)
    assert later.data["search"].ended
    assert {*later.data["escort"].statuses, *later.data["crowd"].statuses} == {Status.ARRIVED}
    assert later.level.obstacles("door")[0].enabled
    assert of_kind(events, DoorClosed)
    assert later.data["caller"] in [event.agent for event in of_kind(events, DoorOpened)]
    phases = [e.phase for e in of_kind(events, PhaseChanged) if e.agent is later.data["waders"][0]]
    assert phases == [None]


@pytest.mark.parametrize("every", [7, 60])
def test_a_campaign_that_keeps_losing_its_exact_part_ends_as_it_should(every):
    scene, events = Campaign(), Counter()
    scene.world.data["scene"] = scene
    for frame in range(2400):
        if frame % every == 0 and frame < 900:
            scene = reloaded(scene.world, [Campaign], exact=False).data["scene"]
        scene.play_part(frame) if frame < 900 else None
        events += told(scene.world.step(DT))
    for agent in *scene.squad, scene.porter, scene.leader:
        assert events["Arrived", agent.id] == 1
        assert agent.position == pytest.approx(agent.goal, abs=0.21)
    assert [events["Reached", agent.id] for agent in (scene.porter, *scene.squad)] == [3, 1, 1, 1, 1, 1]
    assert np.abs(scene.squad.positions - (30, 4)).max() < 2
    assert {*scene.escort.statuses, *scene.crowd.statuses} == {Status.ARRIVED}


def test_with_no_exact_part_those_at_rest_stay_so_and_a_repeated_order_restarts_nothing():
    level = divided(30, 14, 20, doors=[])
    crate, world = level.add(wm.Box((12.5, 3.5), (1, 1))), wm.World(level)
    world.data["orders"] = orders = []
    leader = world.spawn((5, 11))
    goals = [
        (5, 5),
        (20.5, 2.5),
        (25, 9),
        crate,
        wm.Circle((14, 10), 1),
        leader,
        wm.Pathfinder(level).flow_field((2, 8)),
    ]
    for row, goal in enumerate(goals):
        orders.append(
            (world.spawn_many([(x + 0.5, row * 2 + 0.5) for x in range(7, 11)]), goal, {"partial": True})
        )
    orders.append((world.spawn_many([(16, 6), (17, 6), (18, 6)]), (17, 6), {"formation": "wedge"}))
    for _ in range(2):
        for squad, goal, options in orders:
            squad.go_to(goal, **options)
        play(world, 30)
    assert set(world.agents[1:].statuses) == {Status.ARRIVED}
    later = reloaded(world, exact=False)
    assert play(later, 3) == []
    for squad, goal, options in later.data["orders"]:
        squad.go_to(goal, **options)
    assert play(later, 3) == []
    assert np.array_equal(later.agents.positions, world.agents.positions)


class Scribe:
    """Saves once, in its turn, and notes what it is told."""

    def __init__(self, due_at=np.inf):
        self.due_at, self.log = due_at, []

    def update(self, agent, events, dt):
        self.log.append((agent.world.time, dt, plain(events)))
        if events and agent.world.time > self.due_at:
            self.due_at = np.inf
            agent.world.data["save"] = saved(agent.world, [Scribe])


@pytest.mark.parametrize("exact", [True, False])
def test_a_world_saved_by_a_brain_first_updates_the_brains_that_were_still_to_come(exact):
    world = wm.World(wm.Level(9, 9))
    agents = world.spawn_many([(1, 1), (1, 4), (1, 7)])
    agents.go_to([(5, 1), (5, 4), (5, 7)])
    for agent, brain in zip(agents, (Scribe(), Scribe(0), Scribe()), strict=True):
        agent.brain = brain
    events = play(world, 9, until=lambda: "save" in world.data)
    twin = loaded(world.data["save"], [Scribe])
    twin = reloaded(twin, [Scribe], exact=exact)
    assert plain(twin.step(DT)) == plain(events + world.step(DT)) != []
    assert [agent.brain.log for agent in twin.agents] == [agent.brain.log for agent in agents]


def test_a_loaded_level_keeps_and_drops_the_terrains_that_the_saved_one_does():
    world = wm.World(wm.Level(4, 4))
    for cost in 1, float("inf"), 2, 3, 4:
        world.level.paint("fire", (1, 1), cost)
    levels = world.level, loaded(saved(world)).level
    for level in levels:
        level.paint("fire", (1, 1), 5)
        assert {terrain.cost for terrain in level._grid.stacks.terrains} == {1, float("inf"), 5}
