"""Layouts, slots and the guide of a formation, against loops, plain searches and interpolation."""

import math
from itertools import combinations, count, islice, pairwise

import numpy as np
import pytest
from hypothesis import assume, example, given, settings
from hypothesis import strategies as st

import waymind as wm
from tests.paths.twins import center, clearance, dijkstra, free_cells, random_level, seeds
from tests.world.scenes import depth_in_walls
from waymind.core.arrays import new_table
from waymind.core.jit import kernel
from waymind.level.level import grid_of
from waymind.paths.planner import Planner
from waymind.world.formations.corridor import Shape, survey_corridor
from waymind.world.formations.guide import is_walkable, mean_heading, plan_guide, point_along
from waymind.world.formations.layouts import escort_layout, layout, paired, rotated
from waymind.world.formations.slots import fit_slots
from waymind.world.store.formations import Guide, MemberRow
from waymind.world.store.plan_options import PlanOptions

SHAPES = ["line", "column", "wedge", "box"]


def distances(points):
    apart = np.linalg.norm(points - points[:, None], axis=2)
    np.fill_diagonal(apart, np.inf)
    return apart


def plain_layout(shape, total):
    """Rank after rank from the front, each in the middle of the one before."""
    places = []
    for rank in count():
        width = {"line": total, "column": 1, "wedge": rank + 1, "box": math.ceil(total**0.5)}[shape]
        width = min(width, total - len(places))
        places += [(-rank, file - (width - 1) / 2) for file in range(width)]
        if len(places) == total:
            return places - np.mean(places, axis=0)
    return None


@pytest.mark.parametrize("shape", SHAPES)
def test_a_layout_is_centred_ranks_with_neighbours_a_spacing_apart(shape):
    for total in [*range(1, 40), 255, 256, 257]:
        offsets = layout(shape, total)
        assert offsets == pytest.approx(plain_layout(shape, total))
        assert distances(offsets).min() >= 1 - 1e-9


@pytest.mark.parametrize("shape", SHAPES)
def test_an_escort_and_its_leader_make_up_the_shape(shape):
    for total in range(1, 30):
        whole, plain = np.vstack([escort_layout(shape, total), (0, 0)]), plain_layout(shape, total + 1)
        centred = (whole - whole.mean(axis=0)).round(6).tolist()
        assert sorted(centred) == sorted(plain.round(6).tolist())
        if shape in ("column", "wedge"):
            assert (whole[:-1, 0] < 0).all()
        else:
            assert np.hypot(*whole.mean(axis=0)) == pytest.approx(np.hypot(*plain.T).min())


@settings(max_examples=15)
@given(seeds, st.sampled_from(SHAPES), st.integers(1, 20))
def test_each_slot_is_given_once_and_no_two_would_gain_by_swapping(seed, shape, total):
    rng = np.random.default_rng(seed)
    positions, offsets = rng.uniform(-4, 4, (total, 2)), rotated(layout(shape, total), rng.choice([0, 0.7]))
    given = paired(positions, offsets)
    assert sorted(given.tolist()) == sorted(offsets.tolist())
    for one, other in combinations(range(total), 2):
        assert (positions[one] - positions[other]) @ (given[one] - given[other]) >= -1e-8


@settings(max_examples=15)
@given(seeds, st.sampled_from(SHAPES), st.integers(1, 12))
def test_those_who_stand_in_a_shape_already_keep_their_slots(seed, shape, total):
    offsets = layout(shape, total)
    positions = np.random.default_rng(seed).permutation(offsets)
    assert paired(1.7 * positions + (3, -8), offsets).tolist() == positions.tolist()


def fitted(level, middle, slots, radii):
    planner, slots = Planner(grid_of(level)), slots.copy()
    fit_slots(planner, planner.profile(wm.Body(radius=radii.max())), middle, slots, radii)
    return slots


@example(903839, "line", 2, 2)
@settings(max_examples=15)
@given(seeds, st.sampled_from(SHAPES), st.integers(1, 12), st.sampled_from([0, 2]))
def test_every_slot_fits_on_the_goals_side_and_clear_of_the_others(seed, shape, total, barriers):
    rng = np.random.default_rng(seed)
    level = random_level(rng, side=18, walls=0.4, terrain=True, fences=barriers)
    (cell,), radii = free_cells(level, rng, 1), rng.choice([0.2, 0.4, 0.45], total)
    walks, solid = dijkstra(level, cell), (level.cell_states != 0) | np.isinf(level.cell_costs)
    for _ in range(barriers):
        level.add(wm.Link(center(cell), rng.uniform(0, level.size), cost=0.1))
    wanted = center(cell) + rotated(layout(shape, total) * 3 * radii.max(), rng.uniform(0, 7))
    slots = fitted(level, center(cell), wanted, radii)
    assert depth_in_walls(level, slots, radii, solid).max() < 1e-6
    assert all(np.isfinite(walks[int(y), int(x)]) for x, y in slots)
    if np.isfinite(walks).sum() >= 5 * total:  # a slot keeps others off four cells at the most
        assert (distances(slots) >= radii + radii[:, None]).all()
    for slot, point, radius in zip(slots, wanted, radii, strict=True):
        if clearance(solid, center(cell), point) > radius + 0.05:
            assert slot.tolist() == point.tolist()


@example(746)
@settings(max_examples=15)
@given(seeds)
def test_a_slot_in_a_wall_moves_to_the_nearest_cell_on_the_goals_side(seed):
    rng, walls = np.random.default_rng(seed), np.zeros((20, 20), bool)
    walls[:, 10:12] = True
    wanted, middle = rng.uniform((10, 4), (16, 16), (1, 2)), tuple(rng.uniform((5, 7), (9, 13)))
    (slot,) = fitted(wm.Level.from_array(walls), middle, wanted, np.array([0.4]))
    assert slot[0] <= 10 - 0.4
    assert math.dist(slot, wanted[0]) <= wanted[0, 0] - 9.5 + 0.5


@settings(max_examples=15)
@given(seeds, st.sampled_from([0.4, 0.9, 1.4]))
def test_slots_of_wide_bodies_fit_and_can_be_walked_to_from_the_goal(seed, radius):
    rng = np.random.default_rng(seed)
    level, body = random_level(rng, side=30, walls=0.06), wm.Body(radius=radius)
    middle, finder = tuple(rng.uniform(0, level.size)), wm.Pathfinder(level)
    assume(depth_in_walls(level, middle, radius) == 0)
    slots = fitted(level, middle, middle + layout("box", 5) * 3 * radius, np.full(5, radius))
    assert depth_in_walls(level, slots, radius).max() < 1e-6
    assert all(finder.reachable(middle, slot, body=body) for slot in slots)


@settings(max_examples=15)
@given(seeds, st.sampled_from(SHAPES))
def test_a_flow_field_gives_the_slots_that_its_point_does_even_with_no_way_there(seed, shape):
    rng = np.random.default_rng(seed)
    level = random_level(rng, side=16, walls=0.5)
    start, goal = map(center, free_cells(level, rng, 2))
    squad, middles = wm.World(level).spawn_many([start]), []
    for target in goal, wm.Pathfinder(level).flow_field(goal):
        squad.go_to(target, formation=shape)
        middles.append(squad[0].goal)
    assert middles == [goal, goal]


@pytest.mark.parametrize("is_enabled", [True, False])
@pytest.mark.parametrize("queue", [False, True])
@pytest.mark.parametrize("formation", [None, "line", [(0, 1), (0, -1), (-1, 0)]])
def test_those_bound_for_an_obstacle_that_is_moved_end_where_it_is(formation, queue, is_enabled):
    level = wm.Level(24, 24)
    cart, world = level.add(wm.Box((20.5, 3.5), (1, 1))), wm.World(level)
    level.set_enabled(cart, is_enabled)
    squad = world.spawn_many([(2, 2), (2, 4), (2, 6)])
    squad.go_to((8, 4))
    squad.go_to(cart, formation=formation, queue=queue)
    world.step(0.5)
    world.remove(squad[0])
    level.move(cart, (12.5, 20.5))
    world.step(20)
    assert set(squad.statuses) == {wm.AgentStatus.ARRIVED}
    assert np.hypot(*(squad.positions - (12.5, 20.5)).T).max() < 2.5


@kernel
def compiled_point(guide: Guide, along: float):
    return point_along(guide, along)


def random_guide(rng, **features):
    """A level, a guide on it, and the pathfinder's path between the same points."""
    level = random_level(rng, side=20, **features)
    planner, (start, goal) = Planner(grid_of(level)), map(center, free_cells(level, rng, 2))
    guide = plan_guide(planner, planner.profile(wm.Body()), PlanOptions(wm.Body()), start, goal, False)
    return level, guide, wm.Pathfinder(level).find(start, goal)


def points_at(guide, alongs):
    return np.column_stack([np.interp(alongs, guide["along"], guide[axis]) for axis in "xy"])


@settings(max_examples=15)
@given(seeds)
def test_the_guide_is_the_pathfinders_path_and_is_walkable_until_it_is_built_on(seed):
    rng = np.random.default_rng(seed)
    level, guide, path = random_guide(rng, terrain=True, fences=2, links=2)
    assert np.column_stack([guide["x"], guide["y"]]).tolist() == path.points.tolist()
    assert guide["is_hop"].sum() == len(path.crossings)
    assert is_walkable(guide, grid_of(level).states, 0.4)
    walked = [(a, b) for a, b in pairwise(guide) if not a["is_hop"]]
    for a, b in walked:
        assert b["along"] - a["along"] == pytest.approx(math.hypot(b["x"] - a["x"], b["y"] - a["y"]))
    for a, b in islice(walked, 1):
        level.set_cells(level.cell_at(((a["x"] + b["x"]) / 2, (a["y"] + b["y"]) / 2)), True)
        assert not is_walkable(guide, grid_of(level).states, 0.4)


@settings(max_examples=15)
@given(seeds)
def test_points_and_headings_on_a_guide_are_those_of_interpolation(seed):
    rng = np.random.default_rng(seed)
    _, guide, _ = random_guide(rng)
    length = guide["along"].max(initial=0)
    assume(length)
    for start, stop in np.sort(rng.uniform(-3, length + 3, (8, 2))):
        alongs = np.array([start, stop])
        inner, beyond = alongs.clip(0, length), (alongs - alongs.clip(0, length))[:, None]
        tangents = (points_at(guide, inner + 1e-3) - points_at(guide, inner - 1e-3)) / 1e-3
        first, last = points_at(guide, inner) + beyond * tangents
        assert compiled_point(guide, start) == pytest.approx((*first, start), abs=1e-6)
        heading = mean_heading(guide, start, stop, math.nan)
        assert wm.Vec2(math.dist(first, last), 0).rotated(math.degrees(heading)) == pytest.approx(
            last - first, abs=1e-6
        )


@settings(max_examples=15)
@given(seeds)
def test_a_point_on_a_guide_is_never_on_a_fence(seed):
    rng = np.random.default_rng(seed)
    level, guide, _ = random_guide(rng, fences=4, links=1)
    assume(guide["along"].max(initial=0))
    for along in rng.uniform(0, guide["along"][-1], 20):
        x, y, moved_to = compiled_point(guide, along)
        assert moved_to >= along
        assert depth_in_walls(level, (x, y), 0.39) == 0


@settings(max_examples=20)
@given(seeds)
def test_a_corridor_is_the_room_that_is_found_by_inching_out_from_the_guide(seed):
    rng = np.random.default_rng(seed)
    level, guide, _ = random_guide(rng, walls=rng.choice([0, 0.02, 0.1]))
    assume(guide["along"].max(initial=0))
    planner, members = Planner(grid_of(level)), new_table(MemberRow, 4)
    members["y"] = -1.8, -0.6, 0.6, 1.8
    corridor = survey_corridor(
        guide, planner.lattice(planner.profile(wm.Body())), Shape(members, 0.4, 1.2, 1.0, 0.0, True)
    )

    def room(section, side):
        steps = np.arange(0, 3.61, 0.02)
        across = side * np.array([-math.sin(section["heading"]), math.cos(section["heading"])])
        points = np.add((section["x"], section["y"]), steps[:, None] * across)
        is_clear = depth_in_walls(level, points.clip(0, (level.columns - 0.1, level.rows - 0.1)), 0.4) < 1e-6
        return steps[np.logical_and.accumulate(is_clear)].max(initial=0)

    # Each section is held to its neighbours: level for two steps, and then by a slope of a half.
    apart = np.abs(corridor["along"] - corridor["along"][:, None])
    low, high = (
        (np.array([room(section, side) for section in corridor]) + 0.5 * (apart - 1).clip(0)).min(axis=1)
        for side in (-1, 1)
    )
    assert (corridor["low"] >= -low - 0.03).all()
    assert (corridor["high"] <= high + 0.03).all()
    widths = corridor["high"] - corridor["low"]
    assert widths == pytest.approx(np.minimum(low + high, 3.6), abs=0.1)
    assert (0.9 * (np.minimum(corridor["files"], 4) - 1) <= widths + 0.03).all()
