"""What follows from a view: firing points, lit walls and the outline."""

import math

import numpy as np
import pytest
from hypothesis import given, settings

import waymind as wm
from tests.sight import exact
from tests.sight.scenes import WALL, random_scene, seeds
from waymind.level.rects import Rect
from waymind.sight.fov_masks import firing_points


def is_stopped_by_a_neighbour(boxes, cell, a, b):
    """Alone, or as one side of a gap of no width."""
    away = {box: max(abs(box[0][0] - cell[0]), abs(box[1][0] - cell[1])) for box in boxes}
    neighbours, others = [box for box in boxes if away[box] == 1], [box for box in boxes if away[box] == 2]
    return any(stops(neighbours) or not stops(others) for _, stops in exact.stops(neighbours + others, a, b))


@settings(max_examples=40)
@given(seeds)
def test_firing_points_are_those_that_a_neighbour_hides(seed):
    scene = random_scene(seed, spans=[WALL, WALL, (0, 0.93), (1.27, 2.1)])
    boxes, eye, (height, target_height) = exact.boxes_of(scene), scene.point(), scene.heights()
    view = wm.field_of_view(scene.level, eye, 0, 360, scene.random.choice([3, 20]), height, target_height)
    expected = view.occluded & (scene.level.cell_states == 0)
    for row, column in np.argwhere(expected).tolist():
        centre = column + 0.5, row + 0.5, target_height
        expected[row, column] = is_stopped_by_a_neighbour(boxes, (column, row), (*eye, height), centre)
    assert np.array_equal(view.firing_points, expected)


@given(seeds)
def test_firing_points_within_a_rectangle_are_a_part_of_them_all(seed):
    scene = random_scene(seed, side=20)
    view = wm.field_of_view(scene.level, scene.point(), 0, 360, None, *scene.heights())
    left, top = scene.random.integers(-3, 15, 2).tolist()
    rect, mask = firing_points(view._raw, Rect(left, top, left + 6, top + 5))
    assert np.array_equal(mask, view.firing_points[rect.slices])
    assert mask.sum() == view.firing_points[max(top, 0) : top + 5, max(left, 0) : left + 6].sum()


@given(seeds)
def test_lit_walls_have_a_visible_neighbour(seed):
    scene = random_scene(seed, side=14)
    radius = [None, 4.5][seed % 2]
    view = wm.field_of_view(scene.level, scene.point(), seed % 360, 200, radius, *scene.heights())
    expected, visible = np.zeros_like(view.visible), np.pad(view.visible, 1)
    for column, row in scene.blocks:
        beside = visible[row : row + 3, column : column + 3].sum() - view.visible[row, column]
        expected[row, column] = view.in_sector[row, column] and beside > 0
    assert np.array_equal(view.lit_walls, expected)


def is_inside(polygon, points):
    (x, y), (next_x, next_y) = polygon.T[..., None], np.roll(polygon, -1, axis=0).T[..., None]
    with np.errstate(divide="ignore", invalid="ignore"):
        is_left = points[:, 0] < x + (points[:, 1] - y) / (next_y - y) * (next_x - x)
    return (((y > points[:, 1]) != (next_y > points[:, 1])) & is_left).sum(axis=0) % 2 == 1


def distances_to_outline(polygon, points):
    sides, offsets = np.roll(polygon, -1, axis=0) - polygon, points[:, None] - polygon
    shares = ((offsets * sides).sum(axis=2) / (sides**2).sum(axis=1).clip(1e-30)).clip(0, 1)
    return np.linalg.norm(offsets - shares[..., None] * sides, axis=2).min(axis=1)


def polygon_and_samples(seed):
    """The outline of a random view, random points, and which of them are seen."""
    scene = random_scene(seed, side=20, cell_size=8, origin=(-20, 5))
    level, random = scene.level, scene.random
    eye = level.origin + np.multiply(scene.point(), 8)
    facing, fov = random.uniform(-360, 360), random.choice([40, 200, 360])
    radius = random.choice([30, 70, math.inf])
    polygon = wm.field_of_view(level, eye, facing, fov, radius, 1.25, 1.25).polygon
    points = level.origin + random.random((1000, 2)) * level.size
    points = points[np.abs(np.hypot(*(points - eye).T) - radius) > 0.02]  # the rim is drawn in chords
    dx, dy = (points - eye).T
    in_cone = np.abs((np.degrees(np.arctan2(dy, dx)) - facing + 180) % 360 - 180) <= fov / 2
    is_seen = in_cone & (np.hypot(dx, dy) <= radius) & wm.line_of_sight(level, eye, points, 1.25, 1.25)
    return polygon, points, is_seen


SLIVER_SEED = 40427  # one of its points lies between a corner and the ray that passes beside it


@given(seeds.filter(lambda seed: seed != SLIVER_SEED))
def test_the_polygon_holds_just_the_points_that_are_seen(seed):
    polygon, points, is_seen = polygon_and_samples(seed)
    assert len(polygon) >= 3
    assert np.array_equal(is_inside(polygon, points), is_seen)


def test_the_polygon_errs_beside_a_corner_only_within_a_sliver():
    polygon, points, is_seen = polygon_and_samples(SLIVER_SEED)
    assert len(polygon) >= 3
    assert (distances_to_outline(polygon, points[is_inside(polygon, points) != is_seen]) < 1e-5).all()


def test_an_open_cone_is_its_eye_and_an_arc():
    eye, *arc = wm.field_of_view(wm.Level(30, 30), (15, 15), 90, 60, 10).polygon
    assert tuple(eye) == (15, 15)
    assert [wm.Vec2(*point - eye).length for point in arc] == pytest.approx([10] * len(arc))
    assert [wm.Vec2(*point - eye).angle for point in arc] == pytest.approx(np.linspace(60, 120, len(arc)))
    assert len(arc) > 30
