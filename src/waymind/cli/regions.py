"""The parts of a level within which a body of the default size can go from anywhere to anywhere."""

import numpy as np
from numpy.typing import NDArray

import waymind as wm
from waymind.level.level import grid_of
from waymind.paths.planner import Planner


def regions_of(level: wm.Level) -> tuple[NDArray[np.int32], NDArray[np.int64]]:
    """A `[y, x]` grid that numbers them from 1, the largest first, and the count of cells in each."""
    planner = Planner(grid_of(level))
    labels = planner.regions(planner.profile(wm.Body()))
    sizes = np.bincount(labels.ravel())
    sizes[0] = 0
    order = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]
    ranks = np.zeros(len(sizes), np.int32)
    ranks[order] = np.arange(1, len(order) + 1)
    return ranks[labels], sizes[order]
