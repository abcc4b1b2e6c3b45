import numpy as np
import pytest

import waymind as wm
from tests.real_levels import DATA, files_like, land_of, needs_real_levels, scenarios

pytestmark = needs_real_levels


def rows_of(file):
    return (np.array(column) for column in zip(*scenarios(file), strict=True))


@pytest.mark.parametrize("file", files_like("movingai/*.scen"), ids=lambda file: file.name)
def test_every_land_row_has_the_published_length(file):
    land = land_of(file.with_suffix(""))
    starts, goals, lengths = rows_of(file)
    on_land = land[starts[:, 1], starts[:, 0]] & land[goals[:, 1], goals[:, 0]]
    finder = wm.Pathfinder(wm.load_level(file.with_suffix("")))
    paths = finder.find_many(starts[on_land] + 0.5, goals[on_land] + 0.5, smooth=False)
    np.testing.assert_allclose([path.length for path in paths], lengths[on_land], rtol=0, atol=0.01)


def test_smoothed_paths_are_nearly_the_shortest_possible():
    file = DATA / "movingai/any-angle/AcrosstheCape.map.scen"
    starts, goals, lengths = rows_of(file)
    paths = wm.Pathfinder(wm.load_level(file.with_suffix(""))).find_many(starts, goals, wm.Body(radius=0))
    assert all(paths)
    ratios = np.array([path.length for path in paths])[lengths > 0] / lengths[lengths > 0]
    assert ratios.min() > 1 - 1e-5
    assert ratios.mean() <= 1.005
