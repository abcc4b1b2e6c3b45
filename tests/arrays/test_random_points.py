"""Random points are where a body fits, evenly, and as far apart as was asked."""

import math

import numpy as np
import pytest
from hypothesis import given, settings

import waymind as wm
from tests.sight.scenes import seeds
from tests.world.scenes import depth_in_walls


def gaps_between(points):
    return np.linalg.norm(points - points[:, None], axis=2)[np.triu_indices(len(points), 1)]


@settings(max_examples=40)
@given(seeds)
def test_a_body_fits_at_each_and_they_keep_apart(seed):
    rng = np.random.default_rng(seed)
    size = float(rng.choice([1, 16]))
    level = wm.Level.from_array(rng.random((20, 24)) < 0.1, size, (-5, 9))
    radius, spacing = rng.choice([0, 0.4, 0.9]) * size, rng.choice([0, 1e-9, 0.5, 2]) * size
    points = level.random_points(25, seed, wm.Body(radius), spacing=spacing)
    assert points.shape == (25, 2)
    assert all(map(level.is_free, points))
    assert depth_in_walls(level, points, radius).max() < 1e-8
    assert gaps_between(points).min() >= spacing
    assert np.array_equal(
        points, level.random_points(25, np.random.default_rng(seed), wm.Body(radius), None, spacing)
    )


MASK = np.arange(100).reshape(10, 10) % 7 == 0
REGIONS = {
    "level": (None, lambda x, y: x >= 0),
    "mask": (MASK, lambda x, y: MASK[y.astype(int), x.astype(int)]),
    "circle": (wm.Circle((1, 4), 3), lambda x, y: np.hypot(x - 1, y - 4) <= 3),
    "box": (wm.Box((5, 5), (18**0.5, 18**0.5), 45), lambda x, y: abs(x - 5) + abs(y - 5) <= 3),
    "concave": (
        wm.Polygon([(1, 1), (9, 1), (9, 9), (5, 5), (1, 9)]),
        lambda x, y: (y >= 1) & (abs(x - 5) <= 4) & (y <= 5 + abs(x - 5)),
    ),
}


@pytest.mark.parametrize("name", REGIONS)
def test_they_are_spread_as_by_plain_rejection(name):
    (inside, holds), level = REGIONS[name], wm.Level.from_array(np.eye(10))
    points = level.random_points(20_000, inside=inside)
    assert holds(*points.T).all()
    darts = np.random.default_rng(1).uniform(0, 10, (200_000, 2))
    darts = darts[holds(*darts.T)]
    darts = darts[depth_in_walls(level, darts, 0.4) == 0]
    ours, twin = (np.histogram2d(*each.T, 10, [(0, 10)] * 2)[0] / len(each) for each in (points, darts))
    assert np.abs(ours - twin).sum() < 0.08


def test_a_shape_may_be_smaller_than_a_cell():
    points = wm.Level(900, 900).random_points(50, inside=wm.Circle((7.5, 7.5), 1e-3))
    assert np.hypot(*(points - 7.5).T).max() <= 1e-3


def test_shapes_and_spacing_stay_in_their_areas():
    level = wm.Level.join({"a": wm.Level(3, 3), "b": wm.Level(3, 3)})
    a, b = level.areas.values()
    assert {level.area_at(point) for point in level.random_points(40, inside=b)} == {b}
    everywhere = wm.Circle(a.to_level((1, 1)), 99)
    assert {level.area_at(point) for point in level.random_points(40, inside=everywhere)} == {a}
    assert {level.area_at(point) for point in level.random_points(2, spacing=99)} == {a, b}


def test_a_generator_goes_on_unless_there_is_no_room():
    level, rng = wm.Level(4, 4), np.random.default_rng(0)
    with pytest.raises(wm.InputError, match="room for, got 2: only 1 were found"):
        level.random_points(2, rng, spacing=9)
    assert np.array_equal(level.random_points(3, rng), level.random_points(3))
    assert not np.array_equal(level.random_points(3, rng), level.random_points(3))
    assert level.random_points(0).shape == (0, 2)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"n": -1}, "n must be at least 0"),
        ({"n": 10**7}, "n must be at most"),
        ({"seed": None}, "seed must be a whole number"),
        ({"body": 0.4}, "body must be of type Body"),
        ({"body": wm.Body(3)}, "only 0 were found"),
        ({"spacing": math.nan}, "spacing must be finite"),
        ({"inside": np.zeros((4, 4))}, "only 0 were found"),
        ({"inside": np.zeros((3, 4))}, "shape of inside"),
        ({"inside": wm.Circle((99, 99), 1), "body": wm.Body(0)}, "only 0 were found"),
        ({"inside": wm.Polygon([(0, 0), (4, 0), (4, 4)], closed=False)}, "only 0 were found"),
        ({"inside": wm.Level.join({"a": wm.Level(4, 4)}).areas["a"]}, "an area of this level"),
    ],
)
def test_misuse_is_named(arguments, message):
    with pytest.raises(wm.InputError, match=message):
        wm.Level(4, 4).random_points(**{"n": 1} | arguments)
