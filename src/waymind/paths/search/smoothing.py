"""String pulling: from each point, cut straight to the farthest place on the trail that is no dearer.

That place need not be one of the trail's points. So a pull one way leaves legs that graze the corners, and
a pull back moves each bend up to where two such legs meet.
"""

from waymind.core.jit import helper, inlined
from waymind.paths.graph.lattice import SOLID_BOARD, Lattice
from waymind.paths.graph.segments import is_clear, line_cost
from waymind.paths.search.backtrace import NO_HOP, MarkRow, Trail
from waymind.paths.search.job import JobRow

PULLS = 3  # each the other way from the last: an odd number leaves the trail as it ran
_PRECISION = 0.25  # cells
_NO_DEARER = 1 + 1e-13


@inlined
def _place(trail: Trail, at: float) -> tuple[float, float]:
    """The place at an index that need not be whole."""
    before, share = trail[int(at)], at - int(at)
    if share == 0.0:
        return before.x, before.y
    after = trail[int(at) + 1]
    return before.x + share * (after.x - before.x), before.y + share * (after.y - before.y)


@inlined
def _farthest_cut(
    lattice: Lattice, job: JobRow, trail: Trail, anchor: MarkRow, first: int, last: int
) -> float:
    """Stride ahead from `first` in ever longer steps, then halve the gap to the first place that fails."""
    good, bad, stride = float(first), last + 1.0, 1.0
    while good < last:
        if bad > last:
            at, stride = min(good + stride, last), 2.0 * stride
        elif bad - good > 1.0:
            at = float(int(0.5 * (good + bad)))
        else:
            before, after = trail[int(good)], trail[int(good) + 1]
            if (bad - good) * max(abs(after.x - before.x), abs(after.y - before.y)) <= _PRECISION:
                break
            at = 0.5 * (good + bad)
        x, y = _place(trail, at)
        across, down = abs(x - anchor.x), abs(y - anchor.y)
        job.spent += 2 + (int(min(across, down)) >> 3)
        works = is_clear(lattice, SOLID_BOARD, lattice.radius, anchor.x, anchor.y, x, y)
        if works and not lattice.uniform:
            job.spent += 2 + (int(across + down) >> 1)
            before = trail[int(at)]
            old = before.cost + line_cost(lattice, before.x, before.y, x, y)
            works = anchor.cost + line_cost(lattice, anchor.x, anchor.y, x, y) <= old * _NO_DEARER
        good, bad = (at, bad) if works else (good, at)
    return good


@helper
def pull(lattice: Lattice, job: JobRow, trail: Trail, count: int) -> int:
    """Straighten a priced trail in place, leaving the ends of hops where they are. Returns the new count."""
    kept, ahead, pinned = 0, 1, 0
    while ahead < count:
        pinned = max(pinned, ahead)
        while pinned + 1 < count and trail[pinned].hop == NO_HOP:
            pinned += 1
        at = _farthest_cut(lattice, job, trail, trail[kept], ahead, pinned)
        x, y = _place(trail, at)
        before, kept, ahead = trail[int(at)], kept + 1, int(at) + 1
        mark = trail[kept]
        mark.cost = before.cost + line_cost(lattice, before.x, before.y, x, y)
        mark.x, mark.y, mark.hop = x, y, before.hop
    return kept + 1
