"""Where a body can slide and what it can get to, against sampled lines and a plain search."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

import waymind as wm
from tests.paths.twins import center, clearance, dijkstra, free_cells, random_level, seeds
from waymind.core.arrays import BoolGrid, Floats
from waymind.core.jit import kernel
from waymind.level.level import grid_of
from waymind.paths.planner import Lattice, Planner
from waymind.paths.reachability import Reachability, can_slide, is_marked, mark_from


@kernel
def compiled_slide(lattice: Lattice, radius: float, ends: Floats) -> bool:
    return can_slide(lattice, radius, ends[0], ends[1], ends[2], ends[3])


@kernel
def compiled_marks(reachability: Reachability, x: float, y: float, marks: BoolGrid) -> None:
    mark_from(reachability, x, y)
    for row in range(marks.shape[0]):
        for column in range(marks.shape[1]):
            marks[row, column] = is_marked(reachability, column, row)


def marked_from(level, reachability, point):
    marks = np.zeros(level.cell_states.shape, bool)
    compiled_marks(reachability, *point, marks)
    return marks


@settings(max_examples=15)
@given(seeds, st.sampled_from([0.1, 0.4, 0.5, 1.2]), st.sampled_from([16, 90]))
def test_a_disc_slides_where_it_touches_no_wall_fence_or_forbidden_ground(seed, radius, side):
    rng = np.random.default_rng(seed)
    level = random_level(rng, side=side, walls=0.05, terrain=True, fences=1)
    planner, solid = Planner(grid_of(level)), (level.cell_states != 0) | np.isinf(level.cell_costs)
    lattice = planner.lattice(planner.profile(wm.Body(radius=0.4)))
    for start in rng.uniform(0, level.size, (10, 2)):
        end = (start + rng.normal(size=2) * rng.choice([0, 3], 2)).clip(-0.5, np.add(level.size, 0.5))
        room = clearance(solid, start, end)
        if compiled_slide(lattice, radius, np.append(start, end)):
            assert room >= radius - 1e-6
        else:
            assert room < radius + 0.05


@settings(max_examples=15)
@given(seeds, st.sampled_from([0, 1, 8]))
def test_the_marked_cells_are_those_that_a_plain_search_reaches(seed, links):
    rng = np.random.default_rng(seed)
    level = random_level(rng, walls=0.55, terrain=True, links=links)
    planner = Planner(grid_of(level))
    reachability = planner.reachability(planner.profile(wm.Body()), None)
    for start in free_cells(level, rng, 3):  # each marking must wipe out the last
        assert (marked_from(level, reachability, center(start)) == np.isfinite(dijkstra(level, start))).all()


@settings(max_examples=15)
@given(seeds, st.sampled_from([None, (), "jump"]))
def test_a_cell_beyond_a_fence_is_marked_for_a_body_that_finds_a_path_there(seed, abilities):
    rng = np.random.default_rng(seed)
    level, body = random_level(rng, side=16, fences=3), wm.Body(abilities=abilities)
    planner, finder, (start, *goals) = (
        Planner(grid_of(level)),
        wm.Pathfinder(level),
        free_cells(level, rng, 9),
    )
    marks = marked_from(level, planner.reachability(planner.profile(body), None), center(start))
    for goal in goals:
        assert marks[goal[::-1]] == bool(finder.find(center(start), center(goal), body))
