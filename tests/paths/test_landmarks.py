"""Landmarks shorten searches and change no answer."""

import copy
import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import waymind as wm
from tests.paths.test_twins import edit_at_random
from tests.paths.twins import center, dijkstra, free_cells, random_level, route, seeds
from tests.saves.tools import lasting_part, loaded, saved
from waymind.core.jit.simd.rows import LANE_MAX
from waymind.level.level import grid_of
from waymind.paths.landmarks.distances import Distances
from waymind.paths.landmarks.keeping import Account, Landmarks
from waymind.paths.planner import UNLIMITED, Planner


def with_landmarks(level, body):
    """A pathfinder for which they are due at once."""
    finder = wm.Pathfinder(level)
    kind = finder._landmarks._kind_of(finder._profile(body))
    finder._landmarks = Landmarks(grid_of(level), mends=True, account=Account(kind, 2**24, 2**24))
    return finder


def has_table(owner):
    table = (getattr(owner, "_landmarks", None) or owner._sim.state.plan_options.planner.landmarks)._table
    return table is not None and table.is_done


def use_until_made(finder, *query):
    for _ in range(100):
        finder.find_many(*query)
        if has_table(finder):
            return
    pytest.fail("no table is made")


def answers(paths):
    return [route(path)[:-1] for path in paths]


def filled(level, budget=UNLIMITED):
    planner, table = Planner(grid_of(level)), Distances()
    profile, work = planner.profile(wm.Body(abilities=[])), 0
    while not table.is_done:
        work += table.work(planner.lattice_cache(profile), planner.lattice(profile), budget)
    return table.bounds, work


def rooms(side=200):
    walls = np.random.default_rng(0).random((side, side)) < 0.04
    walls[::10] = walls[:, ::10] = True
    gaps = np.random.default_rng(1).random((2, side, side)) < 0.25
    walls[::10] &= ~gaps[0, ::10]
    walls[:, ::10] &= ~gaps[1, :, ::10]
    return wm.Level.from_array(walls)


def trips(level, count, seed=0):
    return np.add(free_cells(level, np.random.default_rng(seed), 2 * count), 0.5).reshape(2, count, 2)


@settings(max_examples=50)
@given(seeds, st.booleans(), st.sampled_from([0, 3]))
def test_a_bound_is_never_more_than_the_cost(seed, terrain, links):
    rng = np.random.default_rng(seed)
    level = random_level(rng, side=40, terrain=terrain, links=links)
    (nearness, unit), _ = filled(level)
    for x, y in free_cells(level, rng, 2):
        gaps = abs(nearness.astype(int) - nearness[y * level.columns + x]).max(axis=1)
        assert (gaps * unit <= dijkstra(level, (x, y)).ravel()).all()


@settings(max_examples=25)
@given(seeds, st.booleans())
def test_each_lane_holds_the_distances_from_its_landmark(seed, terrain):
    level = random_level(np.random.default_rng(seed), side=40, walls=0.2, terrain=terrain)
    (nearness, unit), _ = filled(level)
    for lane in nearness.T[::5]:
        for row, column in np.argwhere(lane.reshape(level.rows, -1) == LANE_MAX).tolist():
            exact = dijkstra(level, (column, row)).ravel()
            is_held = exact < LANE_MAX * unit
            assert (LANE_MAX - lane[is_held]) * unit == pytest.approx(exact[is_held], rel=0.05)


@given(seeds, st.sampled_from([1, 500]))
def test_a_table_made_in_parts_is_the_one_made_at_once(seed, budget):
    level = random_level(np.random.default_rng(seed), side=60, terrain=True, links=3)
    (whole, work), (parts, total) = filled(level), filled(level, budget)
    assert (whole.nearness.tolist(), whole.unit, work) == (parts.nearness.tolist(), parts.unit, total)


def test_a_winding_level_is_counted_in_a_coarser_unit():
    walls = np.zeros((61, 60), bool)
    walls[1::4, 1:] = walls[3::4, :-1] = True
    (nearness, _), _ = filled(wm.Level.from_array(walls))
    assert nearness[~walls.ravel()].all()


@settings(max_examples=60)
@given(seeds, st.sampled_from([0, 0.4, 0.9, 1.4]), st.booleans(), st.booleans())
def test_the_paths_are_the_same_with_landmarks_through_any_edits(seed, radius, terrain, smooth):
    rng = np.random.default_rng(seed)
    walls = 0.3 if radius < 0.5 else 0.04
    level = random_level(rng, side=70, walls=walls, terrain=terrain, links=rng.choice([0, 4]), fences=2)
    if terrain:
        level.paint("grass", rng.random((level.rows, level.columns)) < 0.05, cost=1.1)
    body = wm.Body(radius=radius)
    finder = with_landmarks(level, body)
    for _ in range(4):
        ends = rng.uniform(0, level.size, (2, 20, 2))
        use_until_made(finder, *ends[:, :1], body)
        both = finder, wm.Pathfinder(copy.deepcopy(level))
        kept, fresh = (each.find_many(*ends, body, smooth, partial=True) for each in both)
        assert answers(kept) == answers(fresh)
        for _ in range(rng.integers(1, 4)):
            edit_at_random(level, rng)


@pytest.mark.parametrize("cost", [1e-9, 1e6, 1e9])
def test_they_are_the_same_where_costs_are_too_far_apart_to_be_summed_exactly(cost):
    level = rooms(90)
    level.paint("odd", np.random.default_rng(2).random((90, 90)) < 0.2, cost=cost)
    finder, ends = with_landmarks(level, None), trips(level, 200)
    use_until_made(finder, *ends[:, :1])
    kept, fresh = (each.find_many(*ends, smooth=False) for each in (finder, wm.Pathfinder(level)))
    assert answers(kept) == answers(fresh)


def test_they_come_with_use_and_shorten_searches():
    level = rooms()
    finder, ends = wm.Pathfinder(level), trips(level, 30)
    finder.find(*ends[:, 0])
    assert finder._landmarks._table is None
    first, *_, last = ([finder.find(*pair) for pair in zip(*ends, strict=True)] for _ in range(3))
    assert answers(first) == answers(last)
    assert 2 * sum(path.expanded for path in last) < sum(
        wm.Pathfinder(level).find(*pair).expanded for pair in zip(*ends, strict=True)
    )


@pytest.mark.parametrize(
    "edit",
    [
        lambda level: level.set_cells(wm.Box((100, 100), (200, 3)), False),
        lambda level: level.paint("road", wm.Box((100, 100), (150, 150)), cost=0.25),
        lambda level: level.add(
            wm.Link(*map(center, free_cells(level, np.random.default_rng(5), 2)), cost=1)
        ),
    ],
    ids=["breach", "road", "link"],
)
def test_a_short_cut_is_taken_at_once_and_while_the_table_is_mended(edit):
    level = rooms()
    finder, ends = wm.Pathfinder(level), trips(level, 30)
    before = finder.find_many(*ends)
    use_until_made(finder, *ends)
    edit(level)
    expected = answers(wm.Pathfinder(level).find_many(*ends))
    assert expected != answers(before)
    for _ in range(3):
        assert answers(finder.find(*pair) for pair in zip(*ends, strict=True)) == expected
    assert has_table(finder)


@pytest.mark.parametrize(
    "options",
    [
        {"budget": 300, "partial": True},
        {"body": wm.Body(costs={"mud": 0.2})},
        {"blocked": wm.Box((100, 100), (3, 120))},
        {"extra_cost": np.ones((200, 200))},
    ],
    ids=lambda options: next(iter(options)),
)
def test_queries_that_they_do_not_hold_for_go_without(options):
    level = rooms()
    level.paint("mud", wm.Box((100, 100), (120, 60)), cost=4)
    finder, ends = with_landmarks(level, None), trips(level, 5)
    use_until_made(finder, *ends)
    kept, fresh = (each.find_many(*ends, **options) for each in (finder, wm.Pathfinder(level)))
    assert list(map(route, kept)) == list(map(route, fresh))


def test_searches_that_are_short_anyway_make_none():
    level = wm.Level(200, 200)
    level.add(wm.Box((100, 100), (1, 20)))
    finder = wm.Pathfinder(level)
    for _ in range(3):
        paths = finder.find_many([(90, 100)] * 1000, (110, 100))
    assert sum(path.expanded for path in paths) > 200 * 200 / 16
    assert finder._landmarks._table is None


def test_the_kind_that_searches_most_takes_the_table_over():
    level = rooms()
    level.paint("mud", wm.Box((100, 100), (120, 60)), cost=4)
    finder, ends, wader = wm.Pathfinder(level), trips(level, 20), wm.Body(costs={"mud": 1})
    for body in None, wader:
        plain = sum(path.expanded for path in wm.Pathfinder(level).find_many(*ends, body))
        *_, last = (finder.find_many(*ends, body) for _ in range(25))
        assert 2 * sum(path.expanded for path in last) < plain


def restless_world(**options):
    world = wm.World(rooms(), threads=1, **options)
    world.spawn_many(trips(world.level, 30)[0])
    return world


def stir(world, step):
    """New orders for some, and then what a trace would hold."""
    goals = trips(world.level, 2, step)[0]
    for index, goal in enumerate(goals):
        world.agents[(2 * step + index) % 30].go_to(goal)
    world.step(0.05)
    return world.agents.positions.tolist(), world.agents.status_codes.tolist()


def account_of(world):
    return world._sim.state.plan_options.planner.landmarks.account


def test_a_world_makes_them_within_its_budget_and_its_copies_resume_at_any_point():
    world, copies, moments = restless_world(planning_budget=20_000), [], set()
    for step in range(90):
        if step == 70:
            assert has_table(world)
            for each in world, *copies:
                each.level.set_cells(wm.Box((100, 100), (200, 3)), False)
        before = account_of(world)
        moment = before.done > 0, has_table(world), step >= 70
        if moment not in moments:
            moments.add(moment)
            copies += [loaded(saved(world)), pickle.loads(pickle.dumps(world))]
        trace = stir(world, step)
        assert [(stir(each, step), account_of(each)) for each in copies] == [
            (trace, account_of(world))
        ] * len(copies)
        assert account_of(world).done - before.done <= 20_000
    assert moments >= {(False, False, False), (True, False, False), (True, True, False)}
    assert account_of(loaded(lasting_part(saved(world)))) == Account()


def test_a_world_that_is_always_edited_makes_none():
    world = restless_world()
    crate = world.level.add(wm.Box((5, 5), (1, 1)))
    for step in range(60):
        world.level.move(crate, (5 + step % 2, 5))
        stir(world, step)
        assert account_of(world).done == 0
