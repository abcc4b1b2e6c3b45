"""Which cells a shape covers."""

import math
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import waymind as wm

SIDE = 24
randoms = st.integers(0, 2**32).map(np.random.default_rng)


def cells_of(shape, **frame):
    level = wm.Level(SIDE, SIDE, **frame)
    level.add(shape)
    return {(column, row) for row, column in np.argwhere(level.cell_states).tolist()}


def centres_within(points):
    def is_inside(x, y):
        edges = zip(points, [*points[1:], points[0]], strict=True)
        return (
            sum(
                (a[1] > y) != (b[1] > y) and x < np.interp(y, *zip(*sorted([a[::-1], b[::-1]]), strict=True))
                for a, b in edges
            )
            % 2
        )

    return {
        (column, row) for column, row in product(range(SIDE), repeat=2) if is_inside(column + 0.5, row + 0.5)
    }


def reached_from(start, cells, steps):
    reached, pending = {start}, [start]
    while pending:
        column, row = pending.pop()
        found = {(column + dx, row + dy) for dx, dy in steps} & cells - reached
        reached |= found
        pending += found
    return reached


def is_unbroken(cells):
    return reached_from(min(cells), cells, list(product((-1, 0, 1), repeat=2))) == cells


def walked_from(start, walls):
    return reached_from(
        start, set(product(range(SIDE), repeat=2)) - walls, [(1, 0), (-1, 0), (0, 1), (0, -1)]
    )


def distance_to_outline(cell, points):
    starts = np.array(points)
    runs, offsets = np.roll(starts, -1, axis=0) - starts, np.add(cell, 0.5) - starts
    shares = ((offsets * runs).sum(axis=1) / np.maximum((runs**2).sum(axis=1), 1e-30)).clip(0, 1)
    return np.hypot(*(offsets - shares[:, None] * runs).T).min()


@settings(max_examples=50)
@given(randoms)
def test_a_box_covers_the_centres_that_it_contains(random):
    box = wm.Box(random.uniform(-3, SIDE + 3, 2), random.uniform(1.5, 15, 2), random.uniform(-360, 360))
    assert cells_of(box) == centres_within(box.points) or (
        len(cells_of(box)),
        centres_within(box.points),
    ) == (1, set())


@settings(max_examples=200)
@given(randoms, st.sampled_from([1, 0.1, 16]))
def test_an_upright_box_covers_what_its_outline_does(random, cell_size):
    centre, size = random.integers(-12, 4 * SIDE + 12, 2) / 4, random.integers(4, 30, 2) / 4
    frame = {"cell_size": cell_size, "origin": (-3 * cell_size, 0)}
    upright = wm.Box(centre * cell_size, size * cell_size, random.choice([0, 180]))
    turned = wm.Box(upright.center, upright.size[::-1], 90)
    assert cells_of(upright, **frame) == cells_of(turned, **frame)


@given(randoms)
def test_a_circle_covers_the_centres_that_it_contains(random):
    centre, radius = random.uniform(-3, SIDE + 3, 2), random.uniform(0.8, 12)
    cells = product(range(SIDE), repeat=2)
    assert cells_of(wm.Circle(centre, radius)) == {
        cell for cell in cells if math.dist(np.add(cell, 0.5), centre) <= radius
    }


@settings(max_examples=50)
@given(randoms)
def test_a_polygon_covers_its_centres_and_besides_only_cells_on_its_outline(random):
    polygon = wm.Polygon(random.uniform(-3, SIDE + 3, (random.integers(3, 8), 2)))
    covered, inside = cells_of(polygon), centres_within(polygon.points)
    assert covered >= inside
    assert len(covered) == 1 or all(
        distance_to_outline(cell, polygon.points) <= 0.71 for cell in covered - inside
    )


@pytest.mark.parametrize("cell_size", [1, 0.1, 16])
def test_a_box_includes_its_low_edges_and_excludes_its_high_ones(cell_size):
    for angle, size in (0, (2, 1)), (90, (1, 2)), (180, (2, 1)):
        box = wm.Box(wm.Vec2(4.5, 3) * cell_size, wm.Vec2(*size) * cell_size, angle)
        assert cells_of(box, cell_size=cell_size) == {(3, 2), (4, 2)}


@pytest.mark.parametrize(
    "shape",
    [wm.Circle((3.1, 4.9), 0), wm.Box((3.1, 4.9), (0, 0)), wm.Polygon([(3, 4), (3.1, 4), (3, 4.1)])],
    ids=["circle", "box", "polygon"],
)
def test_a_speck_covers_one_cell(shape):
    assert cells_of(shape) == {(3, 4)}


@settings(max_examples=200)
@given(randoms, st.sampled_from([0, 0.01, 0.3, 0.7, 0.99, 1, 1.2]))
def test_a_thin_box_is_unbroken_and_seals(random, thickness):
    angle = random.choice([0, 45, 90, 135, random.uniform(0, 360), random.uniform(0, 360)])
    centre = wm.Vec2(*random.choice([(12, 12), (12.5, 12.5), random.uniform(10, 14, 2)]))
    walls = cells_of(wm.Box(centre, (100, thickness), angle))
    one, other = (tuple(int(at) for at in centre + wm.Vec2.from_angle(angle + 90, side)) for side in (4, -4))
    assert other not in walked_from(one, walls)
    assert is_unbroken(cells_of(wm.Box(centre, (random.uniform(0, 16), thickness), angle)))


@settings(max_examples=200)
@given(randoms, st.booleans())
def test_a_line_of_wall_is_unbroken_and_seals_a_yard(random, is_on_lattice):
    angles = np.arange(0, 360, 60) + random.uniform(0, 40, 6)
    points = np.array([wm.Vec2.from_angle(angle, random.uniform(4, 10)) for angle in angles]) + 12
    points = (points * 2).round() / 2 if is_on_lattice else points
    assert is_unbroken(cells_of(wm.Polygon(points[:4], closed=False)))
    walls = cells_of(wm.Polygon([*points, points[0]], closed=False))
    assert (12, 12) not in walls
    assert (0, 0) not in walked_from((12, 12), walls)


@settings(max_examples=200)
@given(randoms)
def test_the_thin_arm_of_a_thick_polygon_is_unbroken_and_nears_its_end(random):
    half, angle, centre = random.uniform(0.01, 0.4), random.uniform(0, 360), random.uniform(11, 13, 2)
    outline = [(-6, -4), (0, -4), (0, -half), (9, -half), (9, half), (0, half), (0, 4), (-6, 4)]
    cells = cells_of(wm.Polygon([wm.Vec2(*point).rotated(angle) + centre for point in outline]))
    assert is_unbroken(cells)
    end = wm.Vec2.from_angle(angle, 9) + centre
    assert min(end.distance_to(np.add(cell, 0.5)) for cell in cells) < 1.5


@settings(max_examples=200)
@given(randoms)
def test_a_thin_arm_that_meets_a_wall_seals_against_it(random):
    half, angle, centre = random.uniform(0.01, 0.4), random.uniform(0, 360), random.uniform(11, 13, 2)
    outline = [(-30, -4), (0, -4), (0, -half), (7, -half), (7, half), (0, half), (0, 4), (-30, 4)]
    walls = cells_of(wm.Polygon([wm.Vec2(*point).rotated(angle) + centre for point in outline]))
    walls |= cells_of(wm.Box(wm.Vec2.from_angle(angle, 12) + centre, (10, 100), angle))
    one, other = (tuple(map(int, wm.Vec2(3.5, side).rotated(angle) + centre)) for side in (3, -3))
    assert other not in walked_from(one, walls)


def test_a_box_whose_only_centre_is_off_the_level_still_covers_a_cell():
    assert cells_of(wm.Box((0, 0), (1, 1))) == {(0, 0)}


def test_a_shape_may_lie_off_the_level_or_dwarf_it():
    assert cells_of(wm.Box((-50, 5), (3, 3), 20)) == cells_of(wm.Circle((5, 1e9), 3)) == set()
    assert len(cells_of(wm.Box((0, 0), (1e9, 1e9), 20))) == len(cells_of(wm.Circle((0, 0), 1e9))) == SIDE**2


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: wm.Box((0, 0), (-1, 1)), "size"),
        (lambda: wm.Box((0, math.nan), (1, 1)), "center"),
        (lambda: wm.Box((0, 0), (1, 1), base=2, height=1), "at least the base"),
        (lambda: wm.Box((0, 0), (1, 1), traversal=3), "traversal"),
        (lambda: wm.Circle((0, 0), -1), "radius"),
        (lambda: wm.Circle((0, 0), 1, name=5), "name"),
        (lambda: wm.Polygon([(0, 0), (1, 1)]), "at least three"),
        (lambda: wm.Link((1, 1), (1, 1)), "another point"),
        (lambda: wm.Link((1, 1), (2, 1), cost=0), "cost"),
        (lambda: wm.Body(radius=-1), "radius"),
        (lambda: wm.Body(costs={"mud": 0}), "'mud'"),
        (lambda: wm.Body(abilities=[1]), "ability"),
        (lambda: wm.Traversal("swim", []), "at least one Phase"),
        (lambda: wm.Traversal("swim", [wm.Phase("a", to="far"), wm.Phase("b", to="near")]), "order"),
        (lambda: wm.Phase("dive", to="bottom"), "one of entry"),
    ],
)
def test_bad_data_is_refused_as_it_is_made(make, message):
    with pytest.raises(wm.InputError, match=message):
        make()
