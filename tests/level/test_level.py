import math
import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import waymind as wm


def test_grids_are_indexed_by_row_and_nothing_wraps():
    walls = np.zeros((3, 7), bool)
    walls[0, 2] = True
    for given_walls in walls, walls.tolist(), walls * 0.5, np.asfortranarray(walls * 256):
        level = wm.Level.from_array(given_walls)
        assert (level.columns, level.rows, level.cell_states.dtype) == (7, 3, np.uint8)
        assert np.array_equal(level.cell_states, walls)
        assert level.cell_at((6.5, 1.5)) == (6, 1)
        for point in (1.5, 6.5), (-1, 0), (7, 0), (-1e-9, 0):
            assert not level.contains(point)
            assert not level.is_free(point)
            with pytest.raises(wm.OffLevelError, match="0 <= x < 7 and 0 <= y < 3"):
                level.cell_at(point)


def test_cells_start_at_the_origin_and_include_their_low_edges():
    level = wm.Level(4, 2, 16, (-32, 100))
    assert (level.size, level.tile_size) == ((64, 32), 16)
    assert [level.cell_at(point) for point in [(-32, 100), (-16, 115.9), (31.9, 116)]] == [
        (0, 0),
        (1, 0),
        (3, 1),
    ]
    assert level.center_of_cell((3, 1)) == (24, 124)
    with pytest.raises(wm.OffLevelError, match=r"to \(3, 1\)"):
        level.center_of_cell((4, 0))


def test_arrays_that_go_in_or_come_out_are_not_shared():
    walls = np.zeros((1, 2), np.uint8)
    level = wm.Level.from_array(walls)
    states, costs = level.cell_states, level.cell_costs
    walls[:] = level.cell_states[:] = 1
    assert not level.cell_states.any()
    level.set_cells((0, 0), True)
    level.paint("mud", (1, 0), 2)
    assert (states.tolist(), costs.tolist()) == ([[0, 0]], [[1, 1]])


@given(st.integers(0, 2**32))
def test_nearest_free_is_the_nearest_of_all_free_centres(seed):
    random = np.random.default_rng(seed)
    walls = random.random((30, 40)) > random.choice([0, 0.002, 0.05, 0.5])
    level, point = wm.Level.from_array(walls, 2, (5, 5)), random.uniform(-30, 120, 2)
    centres = np.argwhere(~walls)[:, ::-1] * 2 + 6
    nearest = level.nearest_free(point)
    if not len(centres):
        assert nearest is None
    elif level.is_free(point):
        assert nearest == tuple(point)
    else:
        assert level.is_free(nearest)
        assert nearest.distance_to(point) == pytest.approx(np.hypot(*(centres - point).T).min())


@pytest.mark.parametrize(
    ("make", "error", "message"),
    [
        (lambda: wm.Level(8193, 1), wm.LimitError, "columns must be at most 8192, got 8193"),
        (lambda: wm.Level(1, 10**12), wm.LimitError, "rows"),
        (lambda: wm.Level.from_array(np.broadcast_to(0.0, (10**4, 10**4))), wm.LimitError, "8192"),
        (lambda: wm.Level(0, 1), wm.InputError, "at least 1"),
        (lambda: wm.Level(2.5, 1), wm.InputError, "whole number"),
        (lambda: wm.Level(1, 1, 0), wm.InputError, "cell_size"),
        (lambda: wm.Level(1, 1, 1, (math.inf, 0)), wm.InputError, "origin"),
        (lambda: wm.Level.from_array([1, 0]), wm.InputError, "shape of walls"),
        (lambda: wm.Level.from_array([[1, 0], [1]]), wm.InputError, "rows of one length"),
        (lambda: wm.Level.from_array([["#"]]), wm.InputError, "numbers"),
        (lambda: wm.Level.from_array([[math.nan]]), wm.InputError, "nan"),
    ],
)
def test_a_level_that_cannot_be_is_refused(make, error, message):
    with pytest.raises(error, match=message):
        make()


def test_a_body_is_frozen_data():
    costs = {"mud": 2}
    body = wm.Body(abilities=["jump", "climb"], costs=costs)
    costs["mud"] = 5
    assert body.costs == {"mud": 2}
    assert {body} == {
        wm.Body(abilities=("climb", "jump"), costs={"mud": 2.0}),
        pickle.loads(pickle.dumps(body)),
    }
    assert wm.Body(abilities="jump").abilities == {"jump"}
