import math

import numpy as np
import pytest

import waymind as wm
from tests.paths.twins import clearance

CHEAP_JUMP = wm.Traversal("hop", [wm.Phase("fly")], cost=1e-6, max_span=4)


def drawn(text, traversal="jump"):
    """A level in which `=` is crossed by a traversal."""
    level = wm.Level.from_text(text.replace("=", "."))
    where = np.array([[character == "=" for character in line] for line in text.split()])
    level.set_cells(where, blocks_movement=True, height=1, traversal=traversal)
    return level


def test_a_crossing_costs_the_walk_and_the_traversal():
    level = wm.Level(9, 3, cell_size=16, origin=(100, 0))
    fence = level.add(wm.Box((172, 24), (16, 48), height=1, traversal="climb"))
    path = wm.Pathfinder(level).find((108, 24), (236, 24))
    level.remove(fence)
    assert path.cost == pytest.approx(128 + 4 * 16)
    assert path.crossings == (wm.Crossing(fence, "climb", (156, 24), (188, 24)),)
    assert path.points.tolist() == [[108, 24], [156, 24], [188, 24], [236, 24]]


def test_the_way_round_is_taken_when_it_is_cheaper():
    text = ".....\n..=..\n..=..\n..=.."
    assert wm.Pathfinder(drawn(text, "jump")).find((1.5, 1.5), (3.5, 1.5)).crossings
    assert not wm.Pathfinder(drawn(text, "climb")).find((1.5, 1.5), (3.5, 1.5)).crossings


def test_abilities_limit_crossings_and_links():
    level = drawn("..=..#.")
    level.add(wm.Link((4.5, 0.5), (6.5, 0.5), traversal="climb"))
    finder, start = wm.Pathfinder(level), (0.5, 0.5)
    for abilities, expected in ([], [False, False]), (["jump"], [True, False]), (None, [True, True]):
        reached = finder.reachable(start, [(3.5, 0.5), (6.5, 0.5)], body=wm.Body(abilities=abilities))
        assert reached.tolist() == expected


def test_overlapping_obstacles_need_every_ability():
    level = drawn("..=..")
    level.add(wm.Box((2.5, 0.5), (1, 1), base=1, traversal="crouch"))
    finder, ends = wm.Pathfinder(level), ((0.5, 0.5), (4.5, 0.5))
    assert not finder.find(*ends, wm.Body(abilities=["jump"]))
    assert finder.find(*ends, wm.Body(abilities=["jump", "crouch"])).crossings[0].traversal == "crouch"


@pytest.mark.parametrize(
    ("text", "crossable"),
    [("..=..", True), (".==..", True), (".===.", False), (".=#..", False), (".=.=.", True)],
)
def test_a_pit_that_fills_a_corridor(text, crossable):
    assert bool(wm.Pathfinder(drawn(text)).find((0.5, 0.5), (4.5, 0.5))) == crossable


def test_one_crossing_is_of_one_traversal():
    level = drawn(".=...")
    level.set_cells((2, 0), blocks_movement=True, traversal="climb")
    assert not wm.Pathfinder(level).find((0.5, 0.5), (4.5, 0.5))


@pytest.mark.parametrize("length", [2, 3, 4])
@pytest.mark.parametrize("above", [".", "#"])
@pytest.mark.parametrize("radius", [0.4, 0.7])
def test_nobody_jumps_along_a_fence(length, above, radius):
    fence = "..." + "=" * length + "..."
    level = drawn("\n".join([above * len(fence)] * 2 + [fence] + ["." * len(fence)] * 3), CHEAP_JUMP)
    path = wm.Pathfinder(level).find((1, 3), (length + 5, 2.9), wm.Body(radius=radius), smooth=False)
    assert path
    assert all(crossing.entry.x == crossing.exit.x for crossing in path.crossings)
    path = wm.Pathfinder(level).find((2.5, 2.5), (length + 3.5, 2.5), wm.Body(radius=radius))
    assert all(crossing.entry.x == crossing.exit.x for crossing in path.crossings)


@pytest.mark.parametrize("angle", range(0, 180, 9))
@pytest.mark.parametrize(
    ("subdivide", "radius"), [(1, None), (1, 0.6), (1, 1.4), (2, None), (4, None), (4, 1)]
)
@pytest.mark.parametrize("thickness", [0.1, 1])
def test_a_fence_at_any_angle_can_be_crossed(angle, subdivide, radius, thickness):
    level = wm.Level(16 * subdivide, 16 * subdivide, 1 / subdivide, tile_size=1)
    level.add(wm.Box((8.1, 8.2), (thickness, 40), angle=angle, height=1, traversal="jump"))
    middle, across = wm.Vec2(8, 8), wm.Vec2.from_angle(angle, 5)
    path = wm.Pathfinder(level).find(middle - across, middle + across, wm.Body(radius=radius))
    (crossing,) = path.crossings
    assert (crossing.exit - crossing.entry).normalized().dot(across.normalized()) > 0.6
    assert path.length < 12.5


@pytest.mark.parametrize("thickness", [0.1, 1])
@pytest.mark.parametrize("x", [20, 20.4, 21, 21.6])
def test_a_fence_across_a_slanted_corridor_can_be_crossed(thickness, x):
    level = wm.Level.from_array(np.ones((40, 40)))
    level.set_cells(wm.Box((20, 20), (60, 7), angle=45))
    level.add(wm.Box((x, 20), (thickness, 12), angle=45, height=1, traversal="jump"))
    (crossing,) = wm.Pathfinder(level).find((6, 6), (34, 34), wm.Body(radius=2)).crossings
    assert clearance(level.cell_states == 1, crossing.entry, crossing.exit) >= 2 - 1e-9


def test_a_wide_body_crosses_a_crate_beside_its_middle_but_no_narrow_gate():
    wide, ends = wm.Body(radius=1.3), ((1.5, 1.5), (7.5, 1.5))
    assert wm.Pathfinder(drawn("....=....\n.........\n.........")).find(*ends, wide).crossings
    assert not wm.Pathfinder(drawn("....#....\n....=....\n....=....")).find(*ends, wide)


def test_a_one_way_link_leads_one_way():
    level = wm.Level.from_text("..#..#..")
    level.add(wm.Link((1.4, 0.5), (3.6, 0.5), cost=1, one_way=True))
    level.add(wm.Link((4.5, 0.5), (6.5, 0.5), cost=1, one_way=True))
    finder = wm.Pathfinder(level)
    path = finder.find((0.5, 0.5), (7.5, 0.5))
    assert path.cost == pytest.approx(0.9 + 1 + 0.9 + 1 + 1)
    assert (path.crossings[0].entry, path.crossings[0].exit) == ((1.4, 0.5), (3.6, 0.5))
    assert finder.find((7.5, 0.5), (0.5, 0.5)).status is wm.PathStatus.UNREACHABLE
    assert finder.flow_field((3.5, 0.5)).cost_at((7.5, 0.5)) == math.inf


def test_a_fence_a_link_and_mud_leave_the_rest_of_a_level_on_the_fast_search():
    walls = np.zeros((300, 300), bool)
    walls[20:, 100] = walls[:280, 200] = True
    level = wm.Level.from_array(walls)
    level.add(wm.Box((150, 150), (10, 1), height=1, traversal="jump"))
    level.add(wm.Link((20, 20), (30, 40), cost=1))
    level.paint("mud", wm.Circle((50, 150), 5), cost=3)
    assert wm.Pathfinder(level).find((5, 295), (295, 5)).expanded < 900
