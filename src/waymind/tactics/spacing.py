"""Thins a ranked list of places out, so that those left stand apart. In cell units."""

import numpy as np

from waymind.core.arrays import Longs, Points
from waymind.core.jit import helper, inlined, kernel
from waymind.level.area_ids import AreaIds, area_id_at

_NO_PLACE = -1


def spaced(places: Points, area_ids: AreaIds, spacing: float, count: int | None) -> Longs:
    """The indices of the first places that are each `spacing` from all kept before them in their area."""
    kept = np.empty(len(places[:count]), np.int64)
    # A spatial hash of the places kept: a chain for each bucket, with a power of two of buckets.
    heads, nexts = np.full(2 << len(kept).bit_length(), _NO_PLACE, np.int64), np.empty(len(places), np.int64)
    return kept[: _keep_apart(places, area_ids, spacing, heads, nexts, kept)]


@kernel
def _keep_apart(
    places: Points, area_ids: AreaIds, spacing: float, heads: Longs, nexts: Longs, kept: Longs
) -> int:
    count, side = 0, max(spacing, 1.0)
    for place in range(len(places)):
        if count == len(kept):
            break
        column, row = int(places[place, 0] / side), int(places[place, 1] / side)
        is_crowded = False
        for around in range(9):
            first = heads[_bucket(heads, column + around % 3 - 1, row + around // 3 - 1)]
            is_crowded = is_crowded or _is_near_any(places, area_ids, spacing, nexts, first, place)
        if not is_crowded:
            bucket = _bucket(heads, column, row)
            nexts[place], heads[bucket] = heads[bucket], place
            kept[count] = place
            count += 1
    return count


@inlined
def _bucket(heads: Longs, column: int, row: int) -> int:
    return (column * 73856093 ^ row * 19349663) & len(heads) - 1


@helper
def _is_near_any(
    places: Points, area_ids: AreaIds, spacing: float, nexts: Longs, other: int, place: int
) -> bool:
    """Whether a place is too near to any in the chain that starts at `other`."""
    x, y = places[place, 0], places[place, 1]
    while other != _NO_PLACE:
        other_x, other_y = places[other, 0], places[other, 1]
        is_near = (other_x - x) ** 2 + (other_y - y) ** 2 < spacing**2
        if is_near and area_id_at(area_ids, other_x, other_y) == area_id_at(area_ids, x, y):
            return True
        other = nexts[other]
    return False
