import numpy as np
import pytest

import waymind as wm


@pytest.mark.parametrize("collection", [list, set])
def test_a_collection_of_cells_is_blocked_or_built_as_its_grid_would_be(collection):
    level, cells = wm.Level(5, 4), collection([(2, 0), (2, 1), (3, 2)])
    finder = wm.Pathfinder(level)
    assert finder.find_cells((0, 0), (4, 0), blocked=collection()).cost == 4
    detour = finder.find_cells((0, 0), (4, 0), blocked=cells)
    level.set_cells(cells, blocks_movement=True)
    assert np.argwhere(level.cell_states).tolist() == [[0, 2], [1, 2], [2, 3]]
    assert detour.cost == finder.find_cells((0, 0), (4, 0)).cost > 4


def test_a_cell_off_the_level_changes_nothing():
    level = wm.Level(5, 4)
    with pytest.raises(wm.OffLevelError):
        level.set_cells([(1, 1), (5, 1)], blocks_movement=True)
    assert not level.cell_states.any()
