import math

import numpy as np
import pytest
from hypothesis import given, settings

import waymind as wm
from tests.real_levels import files_like, needs_real_levels
from tests.sight.scenes import random_scene, seeds


def check(finder, near, threats, body, within):
    """Every claim of every place, against the public queries."""
    level = finder.level
    covers = wm.find_cover(finder, near, threats, body=body, within=within)

    def seen_from(point, height):
        return wm.line_of_sight(level, threats, point, target_height=height)

    assert [cover.cost for cover in covers] == sorted(cover.cost for cover in covers)
    assert len({cover.cell for cover in covers}) == len(covers)
    for cover in covers:
        assert not seen_from(cover.position, body.crouch_height).any()
        assert cover.must_crouch == seen_from(cover.position, body.height).any()
        assert cover.cost <= within
        assert finder.find(near, cover.position, body).points[-1] == pytest.approx(cover.position)
        assert (cover.fire is wm.Fire.STAND_UP) == cover.must_crouch
        if cover.fire:
            assert seen_from(cover.firing_position, body.height).tolist().index(True) == cover.threat
            step = cover.firing_position - cover.position
            assert (step.length == 0) == (cover.fire is wm.Fire.STAND_UP)
            assert max(map(abs, step)) <= level.tile_size * 1.001
            path = finder.find(cover.position, cover.firing_position, body)
            assert path.status
            assert path.length == pytest.approx(step.length)
        else:
            assert cover.firing_position is cover.firing_cell is cover.threat is None
    return covers


@given(seeds)
@settings(max_examples=60)
def test_on_random_levels_the_places_are_the_hidden_reachable_firing_points(seed):
    scene = random_scene(seed, side=12)
    level, finder, near = scene.level, wm.Pathfinder(scene.level), scene.point()
    threats = [scene.point() for _ in range(scene.random.integers(1, 4))]
    covers = check(finder, near, threats, wm.Body(), math.inf)
    views = [wm.field_of_view(level, threat, target_height=0.8) for threat in threats]
    expected = np.any([v.firing_points for v in views], axis=0) & ~np.any([v.visible for v in views], axis=0)
    cells = [(x, y) for y, x in np.argwhere(expected).tolist()]
    assert {cover.cell for cover in covers} == {
        cell for cell in cells if finder.find(near, level.center_of_cell(cell)).status
    }
    for x, y in (cover.cell for cover in covers if not cover.fire):
        for step in (x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1):
            point = wm.Vec2(*step) + (0.5, 0.5)  # noqa: RUF005
            assert not (level.is_free(point) and wm.line_of_sight(level, threats, point).any())


@pytest.mark.parametrize("radius", [3, 10, 20])
def test_wide_bodies_and_fine_cells_find_cover_too(radius):
    level, random = wm.Level(60, 60, 8, (-100, 50), tile_size=16), np.random.default_rng(radius)
    for center in random.uniform(60, 420, (14, 2)):
        level.add(
            wm.Box(level.origin + center, (16, 64), random.uniform(0, 180), height=random.choice([1.2, 3]))
        )
    near, threats = level.origin + np.array([30, 240]), [level.origin + np.array([470, 200])]
    covers = check(wm.Pathfinder(level), near, threats, wm.Body(radius), 400)
    assert {cover.fire for cover in covers} == set(wm.Fire)


@needs_real_levels
def test_every_place_on_the_public_maps():
    random, found = np.random.default_rng(0), 0
    for path in files_like("movingai/**/*.map"):
        level = wm.load_level(path)
        finder, free = wm.Pathfinder(level), np.argwhere(level.cell_states == 0)[:, ::-1] + 0.5
        for near in random.choice(free, 3):
            threats = random.choice(free[np.abs(free - near).max(axis=1) < 20], 2)
            found += len(check(finder, near, threats, wm.Body(), 15))
    assert found > 100


@pytest.fixture
def finder():
    level = wm.Level(20, 12)
    level.add(wm.Box((10.5, 2.5), (1, 1), height=1.2))
    level.add(wm.Box((10.5, 8.5), (1, 5)))
    return wm.Pathfinder(level)


def test_each_place_says_how_to_fire(finder):
    covers = {cover.cell: cover for cover in wm.find_cover(finder, (14.5, 5.5), (2.5, 5.5))}
    assert (covers[11, 2].fire, covers[11, 2].firing_cell) == (wm.Fire.STAND_UP, (11, 2))
    assert (covers[11, 6].fire, covers[11, 6].firing_cell) == (wm.Fire.STEP_OUT, (11, 5))
    assert covers[11, 8].fire is wm.Fire.NONE
    assert covers[11, 6].cost == pytest.approx(2 + 2**0.5)


def test_a_high_threat_sees_over_low_cover(finder):
    assert not any(c.must_crouch for c in wm.find_cover(finder, (14, 5), (2.5, 5.5), threat_height=[30]))


def test_score_count_and_within(finder):
    ask = finder, (14.5, 8.5), (2.5, 5.5)
    everything = wm.find_cover(*ask)
    assert wm.find_cover(*ask, count=2) == everything[:2]
    assert wm.find_cover(*ask, within=3.5) == [cover for cover in everything if cover.cost <= 3.5]
    assert wm.find_cover(*ask, score=lambda _: -math.inf) == everything
    assert wm.find_cover(*ask, score=lambda cover: cover.must_crouch)[0].fire is wm.Fire.STAND_UP


def test_no_threats_no_walls_or_a_start_in_a_wall_give_no_places(finder):
    assert wm.find_cover(finder, (14, 5), []) == []
    assert wm.find_cover(finder, (10.5, 8.5), (2, 5)) == []
    assert wm.find_cover(wm.Pathfinder(wm.Level(5, 5)), (1, 1), (4, 4)) == []


@pytest.mark.parametrize(
    "bad",
    [
        {"finder": None},
        {"near": (-1, 0)},
        {"threats": [(1, math.nan)]},
        {"within": -1},
        {"count": 1.5},
        {"threat_height": [1, 2]},
        {"score": 3},
        {"score": lambda _: math.nan},
    ],
)
def test_bad_input_is_refused(finder, bad):
    with pytest.raises(wm.InputError, match=next(iter(bad))):
        wm.find_cover(**{"finder": finder, "near": (14, 5), "threats": (2, 5)} | bad)
