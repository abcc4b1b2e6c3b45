import math

import numpy as np
import pytest

import waymind as wm


@pytest.mark.parametrize("count", [0, 1, 400])
def test_exposure_counts_the_views_that_hold_each_cell(count):
    random = np.random.default_rng(count)
    level = wm.Level.from_array(random.random((200, 230)) < 0.05, cell_size=4)
    level.set_cells(random.random((200, 230)) < 0.02, True, True, height=1.0)
    eyes, facings = random.random((count, 2)) * level.size, random.uniform(0, 360, count)
    radii = random.choice([40, 350, math.inf], count)
    expected = np.zeros((200, 230), int)
    for eye, facing, radius in zip(eyes, facings, radii, strict=True):
        expected += wm.field_of_view(level, eye, facing, 120, radius, target_height=0.8).visible
    assert np.array_equal(
        wm.exposure(level, eyes, facings, 120, radii, target_height=0.8, threads=2), expected
    )


def test_as_an_extra_cost_it_makes_a_route_sneak_behind_the_guard():
    level, ends = wm.Level(21, 15), ((0.5, 9.5), (20.5, 9.5))
    seen = wm.exposure(level, (10.5, 5.5), facing=90, fov=90)
    finder = wm.Pathfinder(level)
    direct = finder.find(*ends, smooth=False)
    sneaking = finder.find(*ends, smooth=False, extra_cost=50 * seen)
    assert any(seen[row, column] for column, row in direct.cells)
    assert not any(seen[row, column] for column, row in sneaking.cells)


def test_an_eye_off_the_level_is_refused():
    with pytest.raises(wm.OffLevelError, match=r"eyes\[0\]"):
        wm.exposure(wm.Level(3, 3), [(5, 5)])
