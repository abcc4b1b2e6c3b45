import math

import numpy as np
import pytest
from hypothesis import given, settings

import waymind as wm
from tests.sight import exact
from tests.sight.scenes import HEIGHTS, random_scene, seeds


@settings(max_examples=40)
@given(seeds)
def test_lines_and_rays_equal_exact_geometry(seed):
    scene = random_scene(seed, side=5)
    boxes = exact.boxes_of(scene)
    for _ in range(12):
        a, b, (height, target_height) = scene.point(), scene.point(), scene.heights()
        share = exact.first_stop(boxes, (*a, height), (*b, target_height))
        hit = wm.raycast(scene.level, a, b, height, target_height)
        assert wm.line_of_sight(scene.level, a, b, height, target_height) is (share is None)
        assert (hit is None) == (share is None)
        if hit:
            assert hit.distance == pytest.approx(share * math.dist(a, b))
            assert hit.point == pytest.approx(wm.Vec2(*a) + (wm.Vec2(*b) - a) * float(share))
            assert np.abs(hit.point - (hit.cell + np.array(0.5))).max() <= 0.5 + 1e-9
            assert any(base - 1e-9 <= hit.height <= top + 1e-9 for base, top in scene.blocks[hit.cell])


@given(seeds)
def test_sight_is_symmetric_even_where_rounding_decides(seed):
    scene = random_scene(seed, side=12)
    size = np.array(scene.level.size)
    # Pairs that lie, as nearly as floats allow or just as nearly as grazing does, in line with a corner.
    a, corners = scene.random.random((2, 500, 2)) * size
    b = corners.round() + (corners.round() - a) * scene.random.random((500, 1))
    b = (b + scene.random.choice([0, 1e-10, -1e-10], (500, 2))).clip(0, size - 1e-9)
    heights = scene.random.choice(HEIGHTS, (2, 500))
    there = wm.line_of_sight(scene.level, a, b, *heights)
    assert np.array_equal(there, wm.line_of_sight(scene.level, b, a, *heights[::-1]))
    for index in range(30):
        assert (wm.raycast(scene.level, a[index], b[index], *heights[:, index]) is None) == there[index]


def test_no_sight_through_a_diagonal_wall():
    level = wm.Level.from_array(np.add.outer(range(8), range(8)) == 7)
    points = np.argwhere(np.ones((32, 32))) / 4
    near, far = points[points.sum(axis=1) < 7], points[points.sum(axis=1) > 9]
    assert not any(wm.line_of_sight(level, point, far).any() for point in near)


@pytest.mark.parametrize(
    ("drawing", "a", "b", "is_clear"),
    [
        (".#.\n...", (0, 1), (2.5, 1), True),  # along a face
        (".#\n..", (0.5, 0.5), (1.5, 1.5), True),  # past a corner
        (".#..\n....\n....\n..#.", (0.5, 0.5), (3.5, 3.5), True),  # past corners on either side
        (".#.\n.#.", (0, 1), (2.5, 1), False),  # between two faces
        (".#\n#.", (0.5, 0.5), (1.5, 1.5), False),  # between two corners
        (".#..\n..#.", (0, 1), (3.5, 1), False),  # along one face and then, with no gap, along another
        (".#.\n...", (0, 0), (2.5, 0), False),  # between a block and the outside
        ("#", (0.5, 0.5), (0.5, 0.5), False),
        (".", (0.5, 0.5), (0.5, 0.5), True),
    ],
)
def test_grazing_passes_and_gaps_of_no_width_do_not(drawing, a, b, is_clear):
    assert wm.line_of_sight(wm.Level.from_text(drawing), a, b) is is_clear


def test_no_gap_between_a_low_wall_and_a_beam_that_meet_edge_to_edge():
    level = wm.Level(4, 1)
    level.add(wm.Box((1.5, 0.5), (1, 1), height=1))
    beam = level.add(wm.Box((2.5, 0.5), (1, 1), base=1))
    for heights in (1, 1), (1.5, 0.5):
        level.set_enabled(beam, True)
        assert not wm.line_of_sight(level, (0.5, 0.5), (3.5, 0.5), *heights)
        level.set_enabled(beam, False)
        assert wm.line_of_sight(level, (0.5, 0.5), (3.5, 0.5), *heights)


def test_a_ray_names_the_obstacle_at_its_height():
    level = wm.Level.from_text("....#.", cell_size=16, origin=(100, 0))
    crate = level.add(wm.Box((140, 8), (16, 16), height=1))
    beam = level.add(wm.Box((140, 8), (16, 16), base=2, height=3))
    level.add(wm.Box((140, 8), (16, 16), blocks_sight=False))
    low, between, high = (wm.raycast(level, (108, 8), (188, 8), z, z) for z in (0.5, 1.5, 2.5))
    assert low == wm.Hit((132, 8), (2, 0), crate, 24, 0.5)
    assert between == wm.Hit((164, 8), (4, 0), None, 56, 1.5)
    assert high.obstacle is beam


def test_one_point_pairs_with_each_of_many():
    level = wm.Level.from_text("..#.")
    points = np.array([(1.5, 0.5), (3.5, 0.5)], np.float32)
    points.flags.writeable = False
    assert wm.line_of_sight(level, (0.5, 0.5), points).tolist() == [True, False]
    assert wm.line_of_sight(level, points, [3.2, 0.5]).tolist() == [False, True]
    assert wm.line_of_sight(level, (0.5, 0.5), np.empty((0, 2))).shape == (0,)


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        (((0, 0), (3, 0)), wm.OffLevelError, "b must be on the level"),
        (((math.nan, 0), (1, 0)), wm.InputError, "a must be finite"),
        (((0, 0), (1, 0), -1), wm.InputError, "height must be zero or more"),
        (([(0, 0)] * 2, [(1, 0)] * 3), wm.InputError, "2 as in a, got 3"),
        (([(0, 0)] * 2, (1, 0), [1, math.nan]), wm.InputError, "height must be finite"),
    ],
)
def test_bad_input_is_named(arguments, error, message):
    with pytest.raises(error, match=message):
        wm.line_of_sight(wm.Level(3, 3), *arguments)
