import copy
import math

import numpy as np
import pytest

import waymind as wm
from tests.paths.twins import clearance, route, walked_legs


def test_every_way_to_build_a_level_gives_the_same_routes(tmp_path):
    text = "..#....\n.......\n......."
    lists = [[character == "#" for character in line] for line in text.split()]
    (tmp_path / "room.map").write_text("type octile\nheight 3\nwidth 7\nmap\n" + text.replace("#", "@"))
    levels = wm.Level.from_text(text), wm.Level.from_array(lists), wm.Level.from_array(np.array(lists))
    for finder in map(wm.Pathfinder, [*levels, wm.load_level(tmp_path / "room.map")]):
        assert finder.find((0.5, 0.5), (6.5, 1.5), smooth=False).cost == pytest.approx(5 + 2**0.5)
        assert finder.find((0.5, 0.5), (2.5, 0.5)).status is wm.PathStatus.GOAL_BLOCKED
        for point in (1.5, 6.5), (-1, 0), (7, 0), (0, 3):
            with pytest.raises(wm.OffLevelError, match="goal"):
                finder.find((0.5, 0.5), point)
            with pytest.raises(wm.OffLevelError, match="start"):
                finder.find(point, (0.5, 0.5))


@pytest.mark.parametrize("smooth", [False, True])
def test_ends_in_walls_and_on_each_other(smooth):
    finder = wm.Pathfinder(wm.Level.from_text("....##."))
    assert finder.find((4.5, 0.5), (0.5, 0.5), smooth=smooth).status is wm.PathStatus.START_BLOCKED
    failed = finder.find((0.5, 0.5), (4.5, 0.5), smooth=smooth)
    assert (failed.status, failed.cost, failed.length) == (wm.PathStatus.GOAL_BLOCKED, math.inf, 0)
    assert (failed.points.shape, failed.cells.shape, failed.crossings) == ((0, 2), (0, 2), ())
    for point in (0.5, 0.5), (3.9, 0.1):
        still = finder.find(point, point, smooth=smooth)
        assert (still.status, still.cost, still.points.tolist()) == (wm.PathStatus.FOUND, 0, [list(point)])
    for goal in (4.5, 0.5), (6.5, 0.5):
        partial = finder.find((0.5, 0.5), goal, smooth=smooth, partial=True)
        assert (partial.status, bool(partial), bool(partial.status)) == (wm.PathStatus.PARTIAL, False, False)
        assert partial.points.tolist() == [[0.5, 0.5], [3.5, 0.5]]


@pytest.mark.parametrize("radius", [0.4, 0.6, 1.3, 3])
@pytest.mark.parametrize("start", [(0.0, 0.0), (0.01, 9.0), (19.99, 19.99), (8.99, 8.99), (11.0, 10.0)])
def test_a_start_closer_to_a_wall_than_the_radius(radius, start):
    level = wm.Level(20, 20)
    level.add(wm.Box((10, 10), (2, 2)))
    path = wm.Pathfinder(level).find(start, (15, 4), wm.Body(radius=radius))
    assert path
    assert tuple(path.points[0]) == start
    assert math.dist(*path.points[:2]) <= radius * 2**0.5 + 1e-6
    assert all(clearance(level.cell_states != 0, a, b) >= radius - 1e-9 for a, b in walked_legs(path)[1:])


@pytest.mark.parametrize("start", [(10.5, 10.5), (290.5, 300.5)])
def test_a_sealed_goal_costs_no_search_of_the_whole_level(start):
    walls = np.random.default_rng(0).random((512, 512)) < 0.1
    walls[5:15, 5:15] = walls[285:315, 285:315] = False
    walls[295:306, 295:306] = True
    walls[296:305, 296:305] = False
    level = wm.Level.from_array(walls)
    finder = wm.Pathfinder(level)
    for _ in range(50):
        path = finder.find(start, (300.5, 300.5))
        assert path.status is wm.PathStatus.UNREACHABLE
        assert path.expanded <= 64
    level.set_cells((305, 300))
    assert finder.find(start, (300.5, 300.5))


@pytest.mark.parametrize("smooth", [False, True])
def test_short_queries_expand_no_more_on_a_large_level(smooth):
    rng = np.random.default_rng(5)
    small = np.zeros((32, 32), bool)
    small[8:24, 8:24] = rng.random((16, 16)) < 0.2
    large = wm.Level.from_array(np.pad(small, (0, 992)))
    starts = rng.integers(8, 19, (1000, 2)) + 0.5
    goals = starts + rng.permuted(np.column_stack([np.full(1000, 5), rng.integers(0, 6, 1000)]), axis=1)
    finder, level = wm.Pathfinder(large), wm.Level.from_array(small)
    for start, goal in zip(starts, goals, strict=True):
        fresh = wm.Pathfinder(level).find(start, goal, smooth=smooth)
        assert route(finder.find(start, goal, smooth=smooth)) == route(fresh)


def test_a_corridor_takes_only_the_body_that_fits():
    level = wm.Level.from_text("...######\n.......##\n...###.##\n######.##\n#####...#\n#####...#\n#####...#")
    finder, ends = wm.Pathfinder(level), ((1.5, 1.5), (6.5, 5.5))
    path = finder.find(*ends, wm.Body(radius=0.45))
    assert min(clearance(level.cell_states != 0, a, b) for a, b in walked_legs(path)) >= 0.45 - 1e-9
    assert finder.find(*ends, wm.Body(radius=0.6)).status is wm.PathStatus.UNREACHABLE
    assert finder.find((5.5, 1.5), (6.5, 2.5), wm.Body(radius=0.6)).status is wm.PathStatus.START_BLOCKED


@pytest.mark.parametrize("width", range(1, 7))
def test_a_body_passes_every_corridor_that_it_fits(width):
    walls = np.zeros((30, 40), bool)
    walls[:, 12:28] = True
    walls[4 : 4 + width, 12:20] = walls[4:24, 17 : 17 + width] = walls[24 - width : 24, 17:28] = False
    finder = wm.Pathfinder(wm.Level.from_array(walls))
    for spare, fits in (0.4, True), (0.01, True), (0, True), (-0.01, False):
        assert bool(finder.find((6, 20), (34, 8), wm.Body(radius=width / 2 - spare))) == fits


@pytest.mark.parametrize("smooth", [False, True])
@pytest.mark.parametrize("other_links", [0, 40])
def test_a_link_behind_the_start_is_taken(smooth, other_links):
    level = wm.Level(40, 5)
    link = level.add(wm.Link((1.5, 2.5), (39.5, 2.5), cost=1))
    for _ in range(other_links):
        level.add(wm.Link((15.5, 0.5), (25.5, 0.5), cost=9))
    path = wm.Pathfinder(level).find((5.5, 2.5), (38.5, 2.5), smooth=smooth)
    assert path.cost == pytest.approx(6)
    assert path.crossings == (wm.Crossing(link, "link", (1.5, 2.5), (39.5, 2.5)),)
    assert path.cells[:, 0].tolist() == [5, 4, 3, 2, 1, 39, 38]


@pytest.mark.parametrize("radius", [0, 0.4])
def test_no_path_slips_through_a_diagonal_wall(radius):
    level = wm.Level.from_array(np.add(*np.indices((8, 8))) == 7)
    finder, body = wm.Pathfinder(level), wm.Body(radius=radius)
    for start, goal in ((3.5, 3.5), (4.5, 4.5)), ((3.999, 3.999), (4.0, 4.0)), ((0.5, 0.5), (7.5, 7.5)):
        for smooth in False, True:
            assert finder.find(start, goal, body, smooth).status is wm.PathStatus.UNREACHABLE
    assert not finder.find_cells((3, 3), (4, 4), cut_corners=True)
    assert finder.flow_field((4.5, 4.5), body).cost_at((3.5, 3.5)) == math.inf
    assert not copy.deepcopy(finder).reachable((3.5, 3.5), (4.5, 4.5))
