"""Agents on a level of several areas: instant links, and all that must stay in its area."""

import heapq
import math
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings

import waymind as wm
from tests.paths.joined import doors_of, random_body, random_joined_level
from tests.paths.twins import center, free_cells, seeds
from tests.real_levels import DATA, needs_real_levels
from tests.world.scenes import Status, deepest_overlap, have_arrived, keeps_out_of_walls, of_kind, play
from waymind import steering
from waymind.events import Arrived, DoorClosed, DoorOpened, Heard, PhaseChanged, Spotted, Unreachable

ENDS = Status.ARRIVED, Status.UNREACHABLE


def storeys(count=2, **link):
    """Open floors of 12 x 8, each with stairs from its (10.5, 4.5) to the (1.5, 4.5) of the next."""
    level = wm.Level.join({f"floor {n}": wm.Level(12, 8) for n in range(count)})
    floors = list(level.areas.values())
    for low, high in zip(floors, floors[1:], strict=False):  # noqa: RUF007
        level.add(wm.Link(low.to_level((10.5, 4.5)), high.to_level((1.5, 4.5)), **({"instant": True} | link)))
    return wm.World(level), *floors


@pytest.mark.parametrize("dt", [1 / 20, 1 / 60, 1 / 144])
@pytest.mark.parametrize("strafes", [True, False])
def test_on_an_instant_link_a_body_is_never_between_and_keeps_its_pace(dt, strafes):
    world, ground, middle, top = storeys(3)
    agent = world.spawn(ground.to_level((1.5, 4.5)), wm.Body(strafes=strafes))
    agent.go_to(top.to_level((10.5, 4.5)))
    play(world, 0.5, dt=dt)
    areas = [ground]
    while agent.area is not top or top.from_level(agent.position).x < 9:
        before = agent.area.from_level(agent.position)
        events = of_kind(world.step(dt), PhaseChanged)
        assert agent.velocity == pytest.approx((3, 0), abs=0.01)
        assert agent.status is Status.MOVING
        assert [event.phase for event in events] == (["travel", None] if agent.area is not areas[-1] else [])
        if events:
            assert before.x == pytest.approx(10.5, abs=0.1 + 3 * dt)
            assert agent.area.from_level(agent.position) == (1.5, 4.5)
            areas.append(agent.area)
    assert areas == [ground, middle, top]


@pytest.mark.parametrize(
    ("link", "seconds"), [({"instant": False, "cost": 6}, 2), ({"traversal": "climb"}, 1)]
)
def test_a_link_between_areas_may_take_time_but_has_no_between(link, seconds):
    world, ground, top = storeys(**link)
    agent, places = world.spawn(ground.to_level((9.5, 4.5))), []
    agent.go_to(top.to_level((5.5, 4.5)))
    play(world, 6, each=lambda: agent.phase and places.append(agent.area.from_level(agent.position)))
    assert agent.status is Status.ARRIVED
    assert len(places) / 60 == pytest.approx(seconds, abs=0.06)
    assert all(min(abs(x - 10.5), abs(x - 1.5)) < 0.2 for x, _ in places)


def test_nobody_between_the_ends_of_a_teleporter_sees_or_feels_it_used():
    level = wm.Level.from_text("...#...#...")
    level.add(wm.Link((2.5, 0.5), (8.5, 0.5), instant=True))
    world = wm.World(level)
    guard, thief = world.spawn((5.5, 0.5), senses=wm.Senses(360)), world.spawn((0.5, 0.5))
    thief.go_to((10.5, 0.5))
    assert of_kind(play(world, 3), Spotted | Arrived) == [Arrived(thief)]
    assert guard.position == (5.5, 0.5)


@pytest.mark.parametrize("facing", [0, 90, 180, 270])
def test_a_player_takes_an_instant_link_at_any_heading(facing):
    world, ground, top = storeys(one_way=True)
    player = world.spawn(ground.to_level((10, 4.5)), facing=facing)
    assert player.cross()
    world.step(1 / 60)
    assert (player.area, player.phase, player.cross()) == (top, None, False)


@pytest.mark.parametrize("dt", [1 / 20, 1 / 60])
def test_crowds_take_the_stairs_both_ways_and_never_land_on_each_other(dt):
    world, ground, top = storeys()
    spots = [(x + 0.5, y + 0.5) for x in (4, 6, 8) for y in (0, 2, 5, 7)]
    starts = np.concatenate([ground.to_level(spots), top.to_level(spots)])
    crowd, overlaps = world.spawn_many(starts), []
    crowd.go_to(np.roll(starts, 12, axis=0))
    play(world, 90, have_arrived(crowd), dt, lambda: overlaps.append(deepest_overlap(crowd.positions, 0.4)))
    assert have_arrived(crowd)()
    assert max(overlaps) < 0.02


@pytest.mark.parametrize("stays", ["idle", "drives", "holds", "is kinematic"])
@pytest.mark.parametrize("is_player", [False, True])
def test_a_body_comes_out_beside_one_who_stays_at_the_top_of_the_stairs(stays, is_player):
    world, ground, top = storeys()
    other = world.spawn(top.to_level((1.5, 4.5)), kinematic=stays == "is kinematic")
    {"drives": lambda: other.drive((0, 0)), "holds": other.hold}.get(stays, other.stop)()
    agent, overlaps = world.spawn(ground.to_level((10, 4.5))), []
    agent.cross() if is_player else agent.go_to(top.to_level((8.5, 4.5)))
    play(world, 4, each=lambda: overlaps.append(deepest_overlap(world.agents.positions, 0.4)))
    assert max(overlaps) < 0.01
    assert (agent.area, agent.status) == (top, Status.IDLE if is_player else Status.ARRIVED)


@pytest.mark.parametrize("dt", [1 / 20, 1 / 60])
@pytest.mark.parametrize(("length", "width"), [(2, 1), (5, 1), (10, 1), (5, 2), (5, 3)])
@pytest.mark.parametrize("count", [1, 4, 8])
def test_those_who_cross_a_narrow_bridge_from_both_banks_all_get_over(dt, length, width, count):
    banks = wm.Level.from_text("\n".join(["......###......"] * 7))
    level = wm.Level.join({"banks": banks, "deck": wm.Level(length, width)})
    banks, deck = level.areas.values()
    for x, on_deck in (5.5, 0.5), (9.5, length - 0.5):
        level.add(wm.Link(banks.to_level((x, 3.5)), deck.to_level((on_deck, width / 2)), instant=True))
    west = np.array([(x + 0.5, y + 0.5) for x in (0, 2) for y in (0, 2, 4, 6)][:count])
    starts = banks.to_level(np.concatenate([west, (15, 7) - west]))
    crowd = wm.World(level).spawn_many(starts)
    crowd.go_to(np.roll(starts, count, axis=0))
    play(crowd.world, 90, have_arrived(crowd), dt, keeps_out_of_walls(crowd.world))
    assert have_arrived(crowd)()


@pytest.mark.parametrize("order", ["track", "escort", "field", "march", "explore"])
def test_every_kind_of_order_leads_up_two_flights(order):
    world, ground, _, top = storeys(3)
    goal, leader = top.to_level((7.5, 4.5)), world.spawn(ground.to_level((6.5, 4.5)))
    squad = world.spawn_many(
        ground.to_level([(2.5, y) for y in (2.5, 4.5, 6.5)]), knows_level=order != "explore"
    )
    leader.go_to(goal if order in ("track", "escort") else ground.to_level((6.5, 0.5)))
    {
        "track": lambda: squad.go_to(leader, within=2),
        "escort": lambda: squad.go_to(leader, formation="wedge"),
        "field": lambda: squad.go_to(wm.Pathfinder(world.level).flow_field(goal)),
        "march": lambda: squad.go_to(goal, formation="line"),
        "explore": lambda: squad.go_to(goal),
    }[order]()
    assert not of_kind(play(world, 25, each=keeps_out_of_walls(world)), Unreachable)
    assert have_arrived(squad)()
    assert all(agent.area is top and agent.position.distance_to(goal) < 3.5 for agent in squad)


def test_a_guard_follows_a_thief_upstairs_and_comes_back():
    world, ground, top = storeys()
    guard = world.spawn(ground.to_level((1.5, 4.5)), senses=wm.Senses(), team="watch")
    guard.brain = wm.brains.Guard()
    thief = world.spawn(ground.to_level((6.5, 4.5)))
    thief.go_to(top.to_level((8.5, 4.5)))
    play(world, 10, lambda: guard.area is top and guard.brain.state == "chase")
    assert (guard.area, guard.brain.state) == (top, "chase")
    world.remove(thief)
    play(world, 20)
    assert (guard.area, guard.brain.state) == (ground, "patrol")


def neighbours():
    """Two areas with no link, and the points of each that are nearest to the other."""
    level = wm.Level.join({"one": wm.Level(12, 8), "other": wm.Level(12, 8)})
    one, other = level.areas.values()
    near = level.nearest_free
    return wm.World(level), near(one.origin + one.size - (0.5, 0.5)), other.to_level((11.5, 0.5))


def test_agents_within_and_flocks_keep_to_their_area():
    world, here, there = neighbours()
    bird, other = world.spawn(here), world.spawn(there)
    assert here.distance_to(there) < 6
    assert list(world.agents_within(here, 99)) == [bird]
    world.agents.steer(steering.Cohesion(radius=30), steering.Separation(radius=30, weight=0.1))
    play(world, 2)
    assert (bird.position, other.position) == (here, there)


@pytest.mark.parametrize("is_in_a_wall", [False, True])
@pytest.mark.parametrize("by_field", [False, True])
def test_a_range_and_a_partial_order_keep_to_their_area(is_in_a_wall, by_field):
    world, here, there = neighbours()
    world.level.set_cells(world.level.cell_at(there), is_in_a_wall)
    agent = world.spawn(here)
    agent.go_to(wm.Pathfinder(world.level).flow_field(there) if by_field else there, within=9, partial=True)
    assert play(world, 1) == [Unreachable(agent)]


def test_a_body_that_is_built_over_is_freed_in_its_own_area():
    world, here, _ = neighbours()
    agent = world.spawn(here)
    area = agent.area
    world.level.set_cells(wm.Box(area.to_level((7, 4)), (12, 8)), True)
    world.step(0.01)
    assert agent.area is area
    assert world.level.is_free(agent.position)
    assert world.level.area_at(world.level.nearest_free(here)) is area


def test_a_crowd_too_large_for_a_room_is_given_no_places_in_the_next_area():
    level = wm.Level.join({"hall": wm.Level(16, 12), "closet": wm.Level(4, 4)})
    hall, closet = level.areas.values()
    level.add(wm.Link(hall.to_level((1.5, 1.5)), closet.to_level((0.5, 0.5)), instant=True))
    world = wm.World(level)
    crowd = world.spawn_many(hall.to_level([(x + 5.5, y + 4.5) for x in range(3) for y in range(3)]))
    crowd.go_to(closet.to_level((2.5, 2.5)), within=9)
    play(world, 40, have_arrived(crowd))
    assert have_arrived(crowd)()
    assert {agent.area for agent in crowd} == {closet}


def sound_by_cells(level, start):
    """Dijkstra's search over cells and links, for a level whose doors are single cells."""
    muffles = {level.cell_at(o.shape.center): 3 for o in level.obstacles("door") if o.enabled}
    is_open = np.pad(level.cell_states == 0, (0, 1))
    links = [o.shape for o in level.obstacles() if isinstance(o.shape, wm.Link)]
    found, heap = {}, [(0.0, start)]
    while heap:
        cost, (x, y) = heapq.heappop(heap)
        if found.setdefault((x, y), cost) < cost:
            continue
        steps = []
        for dx, dy in product((-1, 0, 1), repeat=2):
            cell = x + dx, y + dy
            if dx and dy and is_open[y, x + dx] and is_open[y + dy, x] and is_open[cell[::-1]]:
                steps.append((cell, 2**0.5))
            elif not (dx and dy) and (is_open[cell[::-1]] or cell in muffles):
                steps.append((cell, 1 + muffles.get(cell, 0)))
        for link in links:
            ends = level.cell_at(link.start), level.cell_at(link.end)
            toll = (link.cost or 1) + 4 * isinstance(link.traversal, wm.Door)
            steps += [(b, toll) for a, b in (ends, ends[::-1]) if a == (x, y)]
        for cell, length in steps:
            if cell not in found:
                heapq.heappush(heap, (cost + length, cell))
    return found


@settings(max_examples=30)
@given(seeds)
def test_sound_goes_by_links_and_doors_as_far_as_a_walk_by_cells_or_a_little_less(seed):
    rng = np.random.default_rng(seed)
    level = random_joined_level(rng, doors=0)
    ends = {
        level.cell_at(p)
        for o in level.obstacles()
        if isinstance(o.shape, wm.Link)
        for p in (o.shape.start, o.shape.end)
    }
    for cell in set(free_cells(level, rng, 6)) - ends:
        level.add(wm.Box(center(cell), (1, 1), traversal=wm.Door(muffle=3), name="door"))
    start, *ears = free_cells(level, rng, 12)
    world, walks, loudness = wm.World(level), sound_by_cells(level, start), rng.uniform(5, 40)
    listeners = world.spawn_many(np.add(ears, 0.5), wm.Body(avoids=False), wm.Senses())
    world.make_noise(center(start), loudness)
    heard = {event.listener: event.distance for event in of_kind(world.step(0.01), Heard)}
    for listener, ear in zip(listeners, ears, strict=True):
        walk = walks.get(ear, math.inf)
        assert listener in heard or walk > loudness
        assert listener not in heard or walk / 1.5 - 1e-9 <= heard[listener] <= min(walk, loudness) + 1e-9


@needs_real_levels
def test_the_people_of_a_real_game_all_get_to_bed_in_other_areas():
    folder = DATA / "tiled" / "stolen_crown" / "resources" / "tmx"
    names = "town", "castle", "dungeon", "overworld"
    level = wm.Level.join({name: wm.load_level(folder / f"{name}.tmx", "blocker") for name in names})
    for (
        area
    ) in level.areas.values():  # a portal names the map that it leads to, where a start point names this
        for portal in (each for each in area.markers("portal") if each.class_ in names):
            starts = level.areas[portal.class_].markers("start point")
            start = next(each for each in starts if each.properties["state"] == area.name)
            door = wm.Door(close_after=1) if "castle" in (area.name, portal.class_) else None
            level.add(wm.Link(portal.position, start.position, one_way=True, instant=True, traversal=door))
    reach = wm.Pathfinder(level).reach(level.areas["town"].markers("start point")[0].position, math.inf)
    points = np.random.default_rng(0).permutation(reach.cells + 0.5) * level.cell_size
    spots = {name: [p for p in points if level.area_at(p).name == name] for name in names}
    world = wm.World(level)
    people = world.spawn_many([spots[names[n % 4]].pop() for n in range(24)])
    beds = np.array([spots[names[(n % 4 + 1 + n // 4 % 3) % 4]].pop() for n in range(24)])
    assert all(agent.area is not level.area_at(bed) for agent, bed in zip(people, beds, strict=True))
    people.go_to(beds)
    events = play(world, 120, have_arrived(people), 1 / 30, keeps_out_of_walls(world))
    events += play(world, 20, dt=1 / 30)
    assert people.positions == pytest.approx(beds, abs=1)
    assert len(of_kind(events, Arrived)) == 24
    assert len(of_kind(events, DoorOpened)) == len(of_kind(events, DoorClosed)) > 0


@settings(max_examples=40)
@given(seeds)
def test_an_agent_gets_to_wherever_a_pathfinder_says_that_it_can(seed):
    rng = np.random.default_rng(seed)
    level = random_joined_level(rng, links=12, doors=6, fences=1)
    for cell in free_cells(level, rng, 3):
        level.add(wm.Box(center(cell), (0.3, 4), rng.uniform(0, 180), traversal=wm.Door()))
    for door in doors_of(level):
        level.set_door(door, wm.Door(door.shape.traversal.key, rng.choice([0, 0.3]), rng.choice([0, 0.5])))
    body = random_body(rng, radius=rng.choice([0.1, 0.4, 0.4, 0.5]), max_speed=rng.choice([3, 3, 20]))
    world, dt = wm.World(level), rng.choice([1 / 20, 1 / 60])
    start, *goals = map(center, free_cells(level, rng, 4))
    agent, finder = world.spawn(start, body), wm.Pathfinder(level)
    for goal in goals:
        play(world, 1, dt=dt)
        path = finder.find(agent.position, goal, body)
        agent.go_to(goal)
        play(world, 10 + 2 * min(path.cost, 99), lambda: agent.status in ENDS, dt, keeps_out_of_walls(world))
        assert agent.status is (Status.ARRIVED if path else Status.UNREACHABLE)
        assert not path or agent.position == pytest.approx(goal, abs=0.02)


@pytest.mark.parametrize("link", [{"instant": True}, {"cost": 3}])
@pytest.mark.parametrize("lag", range(0, 40, 3))
def test_two_who_set_out_from_the_very_ends_of_a_plank_take_turns(link, lag):
    level = wm.Level.join({"west": wm.Level(5, 5), "plank": wm.Level(6, 1), "east": wm.Level(5, 5)})
    west, plank, east = level.areas.values()
    world = wm.World(level)
    for bank, x in (west, 0.5), (east, 5.5):
        level.add(wm.Link(bank.to_level((2.5, 2.5)), plank.to_level((x, 0.5)), **link))
        world.spawn(bank.to_level((2.5, 2.5)))
    for agent, bank in zip(world.agents, (east, west), strict=True):
        agent.go_to(bank.to_level((0.5, 0.5)))
        play(world, lag / 60)
    play(world, 20)
    assert have_arrived(world.agents)()


@pytest.mark.parametrize("taken", ["attic", "cellar"])
def test_a_guard_follows_by_the_right_one_of_two_staircases(taken):
    level = wm.Level.join({name: wm.Level(12, 8) for name in ("hall", "attic", "cellar")})
    hall, attic, cellar = level.areas.values()
    for y, area in (3.5, attic), (5.5, cellar):
        level.add(wm.Link(hall.to_level((10.5, y)), area.to_level((1.5, 4.5)), instant=True))
    world, visited = wm.World(level), set()
    guard = world.spawn(hall.to_level((1.5, 4.5)), senses=wm.Senses(), team="watch")
    guard.brain = wm.brains.Guard()
    world.spawn(hall.to_level((6.5, 4.5))).go_to(level.areas[taken].to_level((8.5, 4.5)))
    play(world, 8, each=lambda: visited.add(guard.area.name))
    assert visited == {"hall", taken}


def test_a_guard_returns_to_a_stop_of_its_round_on_its_own_floor():
    world, ground, top = storeys()
    guard = world.spawn(ground.to_level((11.5, 7.5)), senses=wm.Senses())
    guard.brain = wm.brains.Guard([top.to_level((11.5, 0.5)), ground.to_level((0.5, 0.5))])
    world.step(0.01)
    guard.brain.switch("return")
    world.step(0.01)
    assert guard.goal == ground.to_level((0.5, 0.5))
