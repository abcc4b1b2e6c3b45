"""The solid bodies where they are by now, chained by bin, so that one can be refiled as soon as it moves."""

from typing import NamedTuple

import numpy as np

from waymind.core.arrays import Ints, Record, Table, new_table
from waymind.core.jit import helper, inlined
from waymind.motion.bodies import NOBODY, Bodies, BodyRow
from waymind.motion.spatial_hash import MOST_CANDIDATES, SpatialHash
from waymind.motion.tiers import bin_at, bin_of, bins_round


class LinkRow(Record):
    """A disc, and the slots on either side of it in its bin's chain."""

    x: float
    y: float
    radius: float
    previous: int
    next: int


class LiveBins(NamedTuple):
    heads: Ints  # the first slot in each bin of the spatial hash
    links: Table[LinkRow]  # by slot


def new_live_bins(bins: SpatialHash) -> LiveBins:
    return LiveBins(np.zeros(len(bins.starts), np.int32), new_table(LinkRow, len(bins.peers)))


@helper
def file_all(live: LiveBins, bins: SpatialHash, bodies: Bodies) -> None:
    for index in range(bins.summary[0].bin_count):
        live.heads[index] = NOBODY
    for slot in range(len(bodies)):
        if bodies[slot].alive and bodies[slot].solid:
            file(live, bins, bodies[slot], slot)


@inlined
def file(live: LiveBins, bins: SpatialHash, body: BodyRow, slot: int) -> None:
    link, at = live.links[slot], bin_of(bins.tiers, body)
    link.x, link.y, link.radius = body.x, body.y, body.radius
    link.previous, link.next, live.heads[at] = NOBODY, live.heads[at], slot
    if link.next != NOBODY:
        live.links[link.next].previous = slot


@inlined
def take_out(live: LiveBins, bins: SpatialHash, body: BodyRow, slot: int) -> None:
    """The body must still be where it was filed."""
    link = live.links[slot]
    if link.previous == NOBODY:
        live.heads[bin_of(bins.tiers, body)] = link.next
    else:
        live.links[link.previous].next = link.next
    if link.next != NOBODY:
        live.links[link.next].previous = link.previous


@helper
def find_live(
    live: LiveBins, bins: SpatialHash, x: float, y: float, reach: float, found: Ints
) -> tuple[int, bool]:
    """List the slots of those whose edges are within reach of a point. The flag says whether that is all."""
    count = 0
    for index in range(bins.summary[0].tier_count):
        tier = bins.tiers[index]
        left, top, columns, rows = bins_round(tier, x, y, reach + tier.widest)
        for row in range(top, top + rows):
            for column in range(left, left + columns):
                slot, room = live.heads[bin_at(tier, column, row)] + 0, MOST_CANDIDATES - count
                while slot != NOBODY:
                    if room == 0:
                        return count, False
                    link = live.links[slot]
                    found[count] = slot
                    count += (link.x - x) ** 2 + (link.y - y) ** 2 < (reach + link.radius) ** 2
                    slot, room = link.next, room - 1
    return count, True
