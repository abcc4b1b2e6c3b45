import copy
import math
import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import waymind as wm
from tests.real_levels import files_like, land_of, needs_real_levels
from tests.sight.scenes import random_scene, seeds

GRIDS = ["in_sector", "occluded", "visible", "firing_points", "lit_walls", "window", "polygon"]


def centres_of(level):
    rows, columns = np.mgrid[: level.rows, : level.columns]
    return np.stack([columns.ravel() + 0.5, rows.ravel() + 0.5], axis=1) * level.cell_size + level.origin


def lines_to_every_cell(level, eye, *heights):
    return wm.line_of_sight(level, eye, centres_of(level), *heights).reshape(level.rows, level.columns)


def sector_by_angles(level, eye, facing, fov, radius):
    dx, dy = (centres_of(level) - eye).T
    off_facing = np.abs((np.degrees(np.arctan2(dy, dx)) - facing + 180) % 360 - 180)
    inside = (off_facing <= fov / 2 + 1e-10) & (np.hypot(dx, dy) <= radius * (1 + 1e-11))
    inside = inside.reshape(level.rows, level.columns)
    inside[level.cell_at(eye)[::-1]] = True
    return inside


def assert_equals_lines(view, level, eye, *heights):
    clear = lines_to_every_cell(level, eye, *heights)
    assert np.argwhere(view.visible != view.in_sector & clear).tolist() == []
    assert np.array_equal(view.occluded, view.in_sector & ~clear)
    assert np.array_equal(view.window, view.visible[view.window_slices])
    assert view.window.sum() == view.visible.sum()


@settings(max_examples=150)
@given(seeds)
def test_the_view_equals_the_sight_line(seed):
    scene = random_scene(seed, side=24)
    for _ in range(8):
        eye, heights = scene.point(), scene.heights()
        facing = scene.random.choice([0, 45, 90, -135, 720, scene.random.uniform(-400, 400)])
        fov = scene.random.choice([360, 360, 360, 0, 90, 180, 270, scene.random.uniform(0, 360)])
        radius = scene.random.choice([math.inf, math.inf, 0, 0.5, 5, 7.5, scene.random.uniform(0, 15)])
        view = wm.field_of_view(scene.level, eye, facing, fov, radius, *heights)
        assert np.array_equal(view.in_sector, sector_by_angles(scene.level, eye, facing, fov, radius))
        assert_equals_lines(view, scene.level, eye, *heights)


@given(seeds)
def test_an_eye_a_hair_from_an_edge_or_a_corner(seed):
    scene = random_scene(seed, side=16)
    for _ in range(12):
        hair = scene.random.choice([-1, 0, 1, 1.5], 2) * 10.0 ** scene.random.integers(-15, -2)
        eye, heights = np.abs(scene.point() + hair), scene.heights()
        assert_equals_lines(
            wm.field_of_view(scene.level, eye, 0, 360, None, *heights), scene.level, eye, *heights
        )


@given(seeds, st.sampled_from([0.1, 0.3, 16, 1 / 3]), st.sampled_from([(0, 0), (-7.7, 0.1), (4e5, 5e6)]))
def test_a_view_is_the_same_in_any_units(seed, cell_size, origin):
    plain, scaled = (
        random_scene(seed, side=16),
        random_scene(seed, side=16, cell_size=cell_size, origin=origin),
    )
    cell = plain.level.cell_at(plain.point())
    eye = scaled.level.center_of_cell(cell)
    view = wm.field_of_view(scaled.level, eye, 45, 180, 5 * cell_size)
    assert_equals_lines(view, scaled.level, eye)
    expected = wm.field_of_view(plain.level, plain.level.center_of_cell(cell), 45, 180, 5)
    assert np.array_equal(view.visible, expected.visible)
    assert np.array_equal(view.firing_points, expected.firing_points)


@needs_real_levels
@pytest.mark.parametrize("path", files_like("movingai/*.map"), ids=lambda path: path.stem)
def test_the_view_equals_the_sight_line_on_real_maps(path):
    land = land_of(path)
    level, random = wm.Level.from_array(~land), np.random.default_rng(0)
    cells = random.permutation(np.argwhere(land)[:, ::-1])
    for eye in cells[0] + 0.5, cells[1], cells[2] + random.random(2):
        assert_equals_lines(wm.field_of_view(level, eye), level, eye)
        assert_equals_lines(wm.field_of_view(level, eye, 20, 200, 32), level, eye)


@pytest.mark.parametrize("fov", [30, 90, 200, 360])
def test_a_cone_is_the_all_round_view_cut_by_its_angle(fov):
    level, eye = wm.Level.from_array(np.random.default_rng(3).random((31, 31)) < 0.05), (15.5, 15.5)
    all_round = wm.field_of_view(level, eye).visible
    assert all_round.sum() > 300
    for facing in range(-360, 361, 5):
        expected = all_round & sector_by_angles(level, eye, facing, fov, math.inf)
        assert np.array_equal(wm.field_of_view(level, eye, facing, fov).visible, expected)


def test_no_view_through_a_diagonal_wall():
    sums = np.add.outer(range(8), range(8))
    level = wm.Level.from_array(sums == 7)
    for row, column in np.argwhere(sums < 7):
        assert not wm.field_of_view(level, (column + 0.5, row + 0.5)).visible[sums >= 7].any()


@pytest.mark.parametrize("thickness", [1, 2, 3, 4])
def test_firing_points_line_the_far_side_of_a_wall(thickness):
    walls = np.zeros((15, 20), bool)
    walls[5:10, 8 : 8 + thickness] = True
    view = wm.field_of_view(wm.Level.from_array(walls), (1.5, 7.5))
    assert view.firing_points[5:10, 8 + thickness].all()
    assert not view.firing_points[:, :8].any()
    assert not view.firing_points[:, 9 + thickness :].any()


def test_a_low_wall_shades_only_where_the_line_meets_it():
    level = wm.Level(12, 1)
    level.add(wm.Box((3.5, 0.5), (1, 1), height=1.2))
    assert wm.field_of_view(level, (0.5, 0.5)).visible.all()
    crouching = wm.field_of_view(level, (0.5, 0.5), target_height=0.8)
    assert np.flatnonzero(crouching.occluded).tolist() == [3, 4, 5, 6]
    assert np.flatnonzero(crouching.firing_points).tolist() == [4]


def test_a_far_sighted_window_is_as_large_as_what_is_seen():
    level = wm.Level(2000, 1500)
    level.set_cells(wm.Box((910.5, 705.5), (21, 11)), True, True)
    level.set_cells(wm.Box((910.5, 705.5), (19, 9)))
    view = wm.field_of_view(level, (910.5, 705.5))
    assert view.window.shape == (11, 21)
    assert view.lit_walls.sum() == view.lit_walls[view.window_slices].sum() == 60
    corridor = wm.Level(2000, 3)
    assert wm.field_of_view(corridor, (3, 1)).visible.all()


@pytest.mark.parametrize("side", [12, 200])
def test_a_view_is_a_snapshot_though_its_grids_are_made_later(side):
    def furnished():
        level = wm.Level(side, side)
        return level, level.add(wm.Box((5, 5), (2, 2), height=1.0))

    def views_of(level):
        options = {"radius": 6, "height": 0.5, "target_height": 0.8}
        return wm.field_of_view(level, (2, 4), **options), wm.fields_of_view(level, [(2, 4)], **options)[0]

    expected, (level, crate) = views_of(furnished()[0])[0], furnished()
    views = views_of(level)
    level.remove(crate)
    level.add(wm.Box((3, 6), (1, 3), base=3))  # takes over the crate's place in the table of stacks
    assert expected.firing_points.any()
    for view in *views, *copy.deepcopy(views), *pickle.loads(pickle.dumps(views)):
        for name in GRIDS:
            assert np.array_equal(getattr(view, name), getattr(expected, name)), name
    assert not views_of(level)[0].firing_points.any()


def test_writing_to_one_grid_spoils_no_other():
    view = wm.field_of_view(wm.Level(5, 5), (2, 2))
    view.window[:] = False
    assert view.visible.all()
    assert not view.occluded.any()


@pytest.mark.parametrize("threads", [1, 3])
def test_many_views_equal_each_alone(threads):
    random = np.random.default_rng(1)
    level = wm.Level.from_array(random.random((150, 220)) < 0.03, cell_size=2, origin=(-5, 9))
    level.set_cells(random.random((150, 220)) < 0.03, True, True, height=1.0)
    eyes = random.random((120, 2)) * level.size + level.origin
    options = random.random((5, 120)) * [[360], [360], [260], [2], [2]]
    options[2, ::20] = math.inf
    views = wm.fields_of_view(level, eyes, *options, threads=threads)
    assert len(views) == 120
    for view, eye, own in zip(pickle.loads(pickle.dumps(views)), eyes, options.T, strict=True):
        alone = wm.field_of_view(level, eye, *own)
        assert view.eye == pytest.approx(eye)
        for name in GRIDS:
            assert np.array_equal(getattr(view, name), getattr(alone, name)), name
    assert views[-1] is views[119] is views[110:][-1]


def test_no_eyes_give_no_views():
    assert list(wm.fields_of_view(wm.Level(3, 3), [])) == []


@pytest.mark.parametrize("look", [wm.field_of_view, wm.fields_of_view])
@pytest.mark.parametrize(
    "wrong",
    [
        {"facing": math.nan},
        {"fov": 361},
        {"fov": -1},
        {"radius": -1},
        {"height": math.inf},
        {"radius": "far"},
    ],
    ids=str,
)
def test_a_bad_option_is_named(look, wrong):
    with pytest.raises(wm.InputError, match=next(iter(wrong))):
        look(wm.Level(3, 3), (1, 1), **wrong)


def test_bad_eyes_are_refused():
    level = wm.Level(3, 3)
    with pytest.raises(wm.OffLevelError, match="eye"):
        wm.field_of_view(level, (3, 1))
    with pytest.raises(wm.OffLevelError, match=r"eyes\[1\]"):
        wm.fields_of_view(level, [(1, 1), (1, -1)])
    with pytest.raises(wm.InputError, match=r"facing.*\(2,\).*\(3,\)"):
        wm.fields_of_view(level, [(1, 1), (2, 2)], facing=[0, 1, 2])
    with pytest.raises(wm.InputError, match="radius"):
        wm.fields_of_view(level, [(1, 1), (2, 2)], radius=[1, math.nan])
    with pytest.raises(wm.LimitError, match="smaller radius"):
        wm.fields_of_view(wm.Level(1024, 1024), np.ones((5000, 2)))


@pytest.mark.parametrize("kind", [int, np.float32, np.int8])
def test_any_type_of_number_gives_the_same_view(kind):
    level, options = random_scene(5, side=20).level, (90, 120, 9, 1, 2)
    expected = wm.field_of_view(level, (0.0, 0.0), *map(float, options))
    view = wm.field_of_view(level, (kind(0), kind(0)), *map(kind, options))
    for name in GRIDS:
        assert np.array_equal(getattr(view, name), getattr(expected, name)), name
