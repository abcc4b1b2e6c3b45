"""Pairs walkers with places so that their paths do not cross."""

import numpy as np

from waymind.core.arrays import Longs, Points
from waymind.core.jit import helper

_MOST_PAIRS = 2_000_000  # that are compared in all, which bounds the time


@helper
def uncross(starts: Points, ends: Points, pairing: Longs, count: int) -> None:
    """Improve `pairing`, the end for each start, by swaps that lower the sum of the squared distances.

    That sum is least when the walkers keep their order, so those in front go farthest.
    """
    for _ in range(_MOST_PAIRS // max(count * count // 2, 1)):
        has_swapped = False
        for one in range(count):
            x, y, end_x, end_y = starts[one, 0], starts[one, 1], ends[pairing[one], 0], ends[pairing[one], 1]
            for other in range(np.uint64(one + 1), np.uint64(count)):  # which spares the tests for negatives
                end = np.uint64(pairing[other])
                dx, dy = end_x - ends[end, 0], end_y - ends[end, 1]
                if (x - starts[other, 0]) * dx + (y - starts[other, 1]) * dy < -1e-9:
                    pairing[one], pairing[other], has_swapped = end, pairing[one], True
                    end_x, end_y = ends[end, 0], ends[end, 1]
        if not has_swapped:
            return
