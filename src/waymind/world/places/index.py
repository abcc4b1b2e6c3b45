"""Finds claims by where they are, and agents by where they are bound: two spatial hashes of linked lists.

It is scratch, and is filled anew each time that places are dealt.
"""

import math
from typing import NamedTuple

import numpy as np

from waymind.core.arrays import Ints, Record, Table, new_table
from waymind.core.jit import helper, inlined
from waymind.motion.bodies import NOBODY
from waymind.world.navigation.place_queries import claims_places, holds_spot, shares_range, spot_of
from waymind.world.store.places import strength_of
from waymind.world.store.tables import AgentRows, Tables, rows_of

NO_CLAIM = -1
WITHDRAWN = 0  # in place of a claim's kind
CLAIMS_A_SLOT = 4  # its old one, one from a roomy deal, and one each as a taker and as a reserve
_BIN_RADII = 4.0  # the side of a bin, in mean radii
_GIANT_BINS = 2.0  # a claim with a greater radius is kept apart, so that it widens no search


class ClaimRow(Record):
    x: float
    y: float
    radius: float
    kind: int  # see `strength_of`
    next: int  # in its bin
    slot: int  # or `NOBODY`, until it has been dealt
    depth: float  # how far it is from the range, by way of other claims
    visit: int  # the last search that came by


class IndexSummaryRow(Record):
    count: int
    side: int  # in bins: a power of two
    bins_per_cell: float
    widest: float
    visit: int


class ClaimIndex(NamedTuple):
    claims: Table[ClaimRow]
    first_claims: Ints  # by bin; the last holds the giants, wherever they are
    claim_of: Ints  # by slot
    first_bound: Ints  # by bin: a slot whose goal lies in it
    next_bound: Ints  # by slot
    summary: Table[IndexSummaryRow]  # one row


def new_index(slots: int) -> ClaimIndex:
    summary = new_table(IndexSummaryRow, 1)
    side = summary["side"] = 1 << math.isqrt(slots).bit_length()
    by_bin, by_slot = np.zeros((2, side * side + 1), np.int32), np.zeros((2, slots), np.int32)
    return ClaimIndex(
        new_table(ClaimRow, CLAIMS_A_SLOT * slots), by_bin[0], by_slot[0], by_bin[1], by_slot[1], summary
    )


@helper
def fill_index(index: ClaimIndex, tables: Tables) -> None:
    """There must be an agent."""
    summary, agents, radii = index.summary[0], 0, 0.0
    for body in tables.bodies:
        agents, radii = agents + body.alive, radii + body.radius
    summary.count, summary.widest, summary.bins_per_cell = 0, 0.0, agents / (_BIN_RADII * radii)
    for at in range(len(index.first_claims)):
        index.first_claims[at], index.first_bound[at] = NO_CLAIM, NOBODY
    for slot in range(len(tables.bodies) - 1, -1, -1):
        agent = rows_of(tables, slot)
        index.claim_of[slot] = NO_CLAIM
        if holds_spot(agent):
            x, y = spot_of(agent)
            hand_over(index, add_claim(index, x, y, agent.body.radius, strength_of(agent.place)), slot)
        if claims_places(agent):
            at = _bin_of(summary, agent.order.x, agent.order.y)
            index.next_bound[slot], index.first_bound[at] = index.first_bound[at], slot


@inlined
def room_in(index: ClaimIndex) -> int:
    """How many more claims can be added."""
    return len(index.claims) - index.summary[0].count


@helper
def add_claim(index: ClaimIndex, x: float, y: float, radius: float, kind: int) -> int:
    """One that is nobody's yet."""
    summary = index.summary[0]
    is_giant = radius * summary.bins_per_cell > _GIANT_BINS
    claim, at = index.claims[summary.count], summary.side**2 if is_giant else _bin_of(summary, x, y)
    claim.x, claim.y, claim.radius, claim.kind = x, y, radius, kind
    claim.slot, claim.visit = NOBODY, 0
    claim.next, index.first_claims[at] = index.first_claims[at], summary.count
    summary.count, summary.widest = summary.count + 1, max(summary.widest, radius * (not is_giant))
    return summary.count - 1


@helper
def hand_over(index: ClaimIndex, claim: int, slot: int) -> None:
    """Make a claim a slot's, in place of any that it had."""
    withdraw(index, slot)
    index.claims[claim].slot, index.claim_of[slot] = slot, claim


@helper
def withdraw(index: ClaimIndex, slot: int) -> None:
    if index.claim_of[slot] != NO_CLAIM:
        withdraw_claim(index, index.claim_of[slot] + 0)
        index.claim_of[slot] = NO_CLAIM


@inlined
def withdraw_claim(index: ClaimIndex, claim: int) -> None:
    index.claims[claim].kind = WITHDRAWN


@helper
def begin_search(index: ClaimIndex) -> None:
    index.summary[0].visit += 1


@inlined
def is_visited(index: ClaimIndex, claim: int) -> bool:
    return index.claims[claim].visit == index.summary[0].visit


@inlined
def visit(index: ClaimIndex, claim: int, depth: float) -> None:
    index.claims[claim].visit, index.claims[claim].depth = index.summary[0].visit, depth


@helper
def find_claims(index: ClaimIndex, x: float, y: float, radius: float, share: float, found: Ints) -> int:
    """List the claims whose centres are nearer to a disc's than a share of the two radii together."""
    summary, count = index.summary[0], 0
    scale, side = summary.bins_per_cell, summary.side
    reach = min((radius + summary.widest) * share, side / scale)
    left, top = math.floor((x - reach) * scale), math.floor((y - reach) * scale)
    for row in range(top, min(math.floor((y + reach) * scale) + 1, top + side)):
        for column in range(left, min(math.floor((x + reach) * scale) + 1, left + side)):
            at = (row & side - 1) * side + (column & side - 1)
            count = _add_from_bin(index, at, x, y, radius, share, found, count)
    return _add_from_bin(index, side * side, x, y, radius, share, found, count)


@inlined
def _add_from_bin(
    index: ClaimIndex, bin_: int, x: float, y: float, radius: float, share: float, found: Ints, count: int
) -> int:
    at = index.first_claims[bin_] + 0
    while at != NO_CLAIM and count < len(found):
        claim = index.claims[at]
        if (claim.x - x) ** 2 + (claim.y - y) ** 2 < ((radius + claim.radius) * share) ** 2:
            if claim.kind != WITHDRAWN:
                found[count] = at
                count += 1
        at = claim.next
    return count


@helper
def list_gathering(index: ClaimIndex, tables: Tables, agent: AgentRows, members: Ints) -> int:
    """List the slots that share an agent's range, its own among them, as far as there is room."""
    slot, count = index.first_bound[_bin_of(index.summary[0], agent.order.x, agent.order.y)] + 0, 0
    while slot != NOBODY and count < len(members):
        if shares_range(agent, rows_of(tables, slot)):
            members[count] = slot
            count += 1
        slot = index.next_bound[slot] + 0
    return count


@inlined
def _bin_of(summary: IndexSummaryRow, x: float, y: float) -> int:
    wrap = summary.side - 1
    column, row = math.floor(x * summary.bins_per_cell), math.floor(y * summary.bins_per_cell)
    return (row & wrap) * summary.side + (column & wrap)
