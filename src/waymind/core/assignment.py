"""Pairs walkers with places so that their paths do not cross."""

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
            for other in range(one + 1, count):
                apart_x, apart_y = starts[one, 0] - starts[other, 0], starts[one, 1] - starts[other, 1]
                end, other_end = pairing[one], pairing[other]
                dx, dy = ends[end, 0] - ends[other_end, 0], ends[end, 1] - ends[other_end, 1]
                if apart_x * dx + apart_y * dy < -1e-9:
                    pairing[one], pairing[other], has_swapped = other_end, end, True
        if not has_swapped:
            return
