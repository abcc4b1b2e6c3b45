"""Sorts bodies by size into tiers, each with bins to suit, so that a giant widens no search among the small.

The bins tile the plane over and over, so their number follows the crowd and not the level. Bodies that
share a bin from far apart are told apart by distance.
"""

import math
from typing import TypeAlias

from waymind.core.arrays import Record, Table
from waymind.core.jit import helper, inlined
from waymind.motion.bodies import BodyRow

MOST_TIERS = 4
_FIRST_TIER_RADII = 2.5  # the widest in the first tier, in mean radii
_TIER_RATIO = 4.0  # of the widest in one tier to the widest in the last
_BIN_RADII = 6.0  # the side of a bin, in mean radii of its tier


class TierRow(Record):
    most_radius: float  # anyone wider belongs to a later tier
    count: int
    radii: float  # their sum
    # The extremes among its solid bodies.
    widest: float
    longest_travel: float
    first_bin: int
    side: int  # in bins: a power of two
    bins_per_cell: float


Tiers: TypeAlias = Table[TierRow]


@helper
def empty_tiers(tiers: Tiers, mean_radius: float) -> None:
    """Set the tiers' limits. With an infinite mean, the first takes everyone."""
    most_radius = _FIRST_TIER_RADII * mean_radius
    for index in range(len(tiers)):
        tier = tiers[index]
        tier.most_radius = most_radius if index < len(tiers) - 1 else math.inf
        tier.count, tier.radii, tier.widest, tier.longest_travel = 0, 0.0, 0.0, 0.0
        most_radius *= _TIER_RATIO


@helper
def fits_first_tier(radius: float, mean_radius: float) -> bool:
    return radius <= _FIRST_TIER_RADII * mean_radius


@inlined
def tier_of(tiers: Tiers, radius: float) -> int:
    index = 0
    while radius > tiers[index].most_radius:
        index += 1
    return index


@inlined
def count_in(tier: TierRow, body: BodyRow) -> None:
    tier.count += 1
    tier.radii += body.radius
    if body.solid:
        tier.widest, tier.longest_travel = (
            max(tier.widest, body.radius),
            max(tier.longest_travel, body.travel),
        )


@helper
def lay_out_bins(tiers: Tiers, most_side: int) -> tuple[int, int]:
    """Size each tier's bins. Returns the numbers of tiers and of bins that are in use."""
    used = bins = 0
    for index in range(len(tiers)):
        tier = tiers[index]
        tier.first_bin, tier.side = bins, 1 if index else most_side
        while tier.side < most_side and tier.side**2 < 4 * (tier.count - 1):
            tier.side *= 2
        tier.bins_per_cell = 1.0 / max(_BIN_RADII * tier.radii / max(tier.count, 1), 0.5)
        bins += tier.side**2
        if tier.count:
            used = index + 1
    return used, bins


@inlined
def bin_at(tier: TierRow, column: int, row: int) -> int:
    return tier.first_bin + (row & (tier.side - 1)) * tier.side + (column & (tier.side - 1))


@inlined
def bin_at_point(tier: TierRow, x: float, y: float) -> int:
    return bin_at(tier, int(x * tier.bins_per_cell), int(y * tier.bins_per_cell))


@inlined
def bin_of(tiers: Tiers, body: BodyRow) -> int:
    return bin_at_point(tiers[tier_of(tiers, body.radius)], body.x, body.y)


@inlined
def bins_round(tier: TierRow, x: float, y: float, reach: float) -> tuple[int, int, int, int]:
    """The first column and row, and the numbers of each, of the bins within reach. None comes twice."""
    scale, side = tier.bins_per_cell, tier.side
    extent = min(reach, side / scale)
    left, top = math.floor((x - extent) * scale), math.floor((y - extent) * scale)
    columns = min(math.floor((x + extent) * scale) + 1 - left, side)
    rows = min(math.floor((y + extent) * scale) + 1 - top, side)
    return left, top, columns, rows
