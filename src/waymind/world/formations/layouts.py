"""The named shapes, as offsets at a spacing of 1 whose +x is forward, and who takes which."""

import math

import numpy as np

from waymind.core.arrays import Longs, Points
from waymind.core.assignment import uncross
from waymind.core.jit import kernel


def layout(shape: str, count: int) -> Points:
    """Offsets rank by rank from the front, centred on their mean."""
    if shape == "wedge":
        numbers = np.arange(count)
        ranks = (np.sqrt(8 * numbers + 1) - 1) // 2
    else:
        files = {"line": count, "column": 1, "box": math.isqrt(count - 1) + 1}[shape]
        ranks = np.arange(count) // files
    _, firsts, rank_of_each, sizes = np.unique(
        ranks, return_index=True, return_inverse=True, return_counts=True
    )
    across = np.arange(count) - firsts[rank_of_each] - (sizes[rank_of_each] - 1) / 2
    offsets = np.column_stack([-rank_of_each, across]).astype(np.float64)
    return np.asarray(offsets - offsets.mean(axis=0))


def escort_layout(shape: str, count: int) -> Points:
    """The same round a leader, who is at the head of a column or a wedge, and else in the middle."""
    offsets = layout(shape, count + 1)
    leader = 0 if shape in ("column", "wedge") else int(np.hypot(*offsets.T).argmin())
    return np.asarray(np.delete(offsets - offsets[leader], leader, axis=0))


def paired(positions: Points, offsets: Points) -> Points:
    """The offsets in the order of some positions, which are in their frame, so that no paths cross."""
    pairing = np.empty(len(offsets), np.int64)
    # A good start: the foremost take the first rank, in the order in which they stand, and so on.
    by_rank = np.argsort(-offsets[:, 0], kind="stable")
    ranks = np.unique(-offsets[by_rank, 0].round(6), return_inverse=True)[1]
    walkers = np.argsort(-positions[:, 0], kind="stable")
    pairing[walkers[np.lexsort((positions[walkers, 1], ranks))]] = by_rank[
        np.lexsort((offsets[by_rank, 1], ranks))
    ]
    _uncross(np.ascontiguousarray(positions), np.ascontiguousarray(offsets), pairing)
    return offsets[pairing]


def rotated(points: Points, radians: float) -> Points:
    cos, sin = math.cos(radians), math.sin(radians)
    return np.column_stack([points[:, 0] * cos - points[:, 1] * sin, points[:, 0] * sin + points[:, 1] * cos])


@kernel
def _uncross(starts: Points, ends: Points, pairing: Longs) -> None:
    uncross(starts, ends, pairing, len(pairing))
