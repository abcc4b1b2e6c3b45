"""The distance of every node from each of sixteen landmarks, in whole units, all worked out at once.

Each edge counts for its cost rounded down, and goes both ways. Once no two neighbours differ by more than
their edge, the gap between any two nodes is a lower bound on the cost between them. Nothing else is needed of
the table, so after an edit it is enough to sweep on from where the edit lies.
"""

import numpy as np

from waymind.core.arrays import new_table
from waymind.core.jit.simd.rows import LANE_MAX, ROW_LANES
from waymind.level.rects import Rect
from waymind.paths.graph.cache import LatticeCache
from waymind.paths.graph.lattice import Lattice
from waymind.paths.landmarks.sites import best_scale, survey
from waymind.paths.landmarks.sweeps import BLOCK, PassRow, sweep
from waymind.paths.search.heuristic import NO_BOUNDS, Bounds

_NUDGE = 1 + 1e-11  # so that a whole number of units is not rounded down to the one below
_MARGIN = 1 - 1e-9  # so that a bound is strictly less than any cost, whatever the rounding
_SEEDING_WORK = 12_000
_WALKS = 1.25, 6, 30  # the longest that a lane must hold, in turn, as multiples of width plus height


class Distances:
    """A table that is filled in, and mended, a little at a time. `bounds` hold only while it `is_done`."""

    def __init__(self) -> None:
        self.bounds, self.is_done = NO_BOUNDS, False
        self._walks = list(_WALKS)
        self._passes = new_table(PassRow, 1)

    def work(self, cache: LatticeCache, lattice: Lattice, budget: int) -> int:
        """Returns the work done. Two calls come to the same as one whose budget is the sum of their work."""
        spent = 0
        while spent < budget and not self.is_done:
            if self.bounds is NO_BOUNDS:
                self._seed(cache, lattice)
                spent += _SEEDING_WORK
                continue
            nearness = self.bounds.nearness
            spent += sweep(lattice, nearness, self._stale, self._passes, self._scale, budget - spent)
            if not self._passes["is_done"][0]:
                break
            if self._walks and not nearness[self._probes].all():  # a winding level needs a coarser unit
                self.bounds = NO_BOUNDS
            else:
                self.is_done, self._walks = True, []
        return spent

    def forget(self, rect: Rect, margin: int) -> None:
        """Have the edges looked at again, of all nodes within a margin of a rectangle, and of all hops."""
        if self.bounds is not NO_BOUNDS:
            self.is_done, self._passes[0] = False, (self._passes["turn"][0], 0, False, False)
            left, top = (max(side - margin, 0) // BLOCK for side in rect[:2])
            right, bottom = (-(-(side + margin) // BLOCK) for side in rect[2:])
            self._stale[top:bottom, left:right] = True

    def _seed(self, cache: LatticeCache, lattice: Lattice) -> None:
        sites, self._probes = survey(lattice, cache.regions())
        scale = best_scale(lattice, self._probes, self._walks.pop(0) * (lattice.columns + lattice.rows))
        nearness = np.zeros((len(lattice.nodes), ROW_LANES), np.uint16)
        nearness[sites, np.arange(ROW_LANES)] = LANE_MAX
        self.bounds, self._scale = Bounds(nearness, _MARGIN / scale), scale * _NUDGE
        self._stale = np.zeros((-(-lattice.rows // BLOCK), -(-lattice.columns // BLOCK)), np.bool_)
        self._passes[0] = 0, 0, False, False
        for node in sites.ravel().tolist():
            row, column = divmod(node, lattice.columns)
            self.forget(Rect(column, row, column + 1, row + 1), 1)
