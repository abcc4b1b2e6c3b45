"""The heuristic of A*: a lower bound on the cost to the goal, which holds even where links are short cuts.

A portal is a link that leaves its area, or is cheaper than walking. Dijkstra's search runs back from the goal
over the portals alone, as if no area had walls. It keeps those that lower the bound somewhere, which are few.
"""

import math
from typing import NamedTuple

import numpy as np

from waymind.core.arrays import Floats, Record, Table, new_table, with_room
from waymind.core.heap import EntryRow, Heap, pop, push
from waymind.core.jit import helper, inlined
from waymind.core.jit.simd.rows import ROW_LANES, LaneRows, widest_gap
from waymind.level.area_ids import area_id_at, is_in_area
from waymind.paths.graph.lattice import Lattice, LinkHops, cell_of
from waymind.paths.search.job import JobRow, rounded

_MOST_PORTALS = 32  # in one area: the rest share a floor
_ALWAYS_TRIED = 64  # portals: after so many, those that lead far afield share a floor too
_FAR_AFIELD = 2.0  # times the least that the whole path can cost
_OFFERS_A_LINK = 8  # that the heap has room for
_NO_PORTAL = -1


class PortalRow(Record):
    column: int  # of its entry
    row: int
    rest: float  # the least that a path through it to the goal can cost
    next: int  # in its area


class AreaRow(Record):
    first: int  # of its portals
    count: int
    floor: float


class Portals(NamedTuple):
    kept: Table[PortalRow]
    areas: Table[AreaRow]
    offers: Floats  # the best so far, by row of the links
    heap: Heap


class Bounds(NamedTuple):
    """Distances from landmarks, if it has any rows. See `paths/landmarks`."""

    nearness: LaneRows  # by node: `LANE_MAX` less the distance, so that zero stands for not reached
    unit: float


NO_BOUNDS = Bounds(np.zeros((0, ROW_LANES), np.uint16), 0.0)


def new_portals() -> Portals:
    return Portals(new_table(PortalRow, 0), new_table(AreaRow, 0), np.zeros(0), new_table(EntryRow, 0))


def with_room_for(portals: Portals, links: int, area_count: int) -> Portals:
    kept, areas, offers, heap = portals
    count = len(kept := with_room(kept, links))
    return Portals(
        kept,
        with_room(areas, area_count),
        with_room(offers, count),
        with_room(heap, _OFFERS_A_LINK * count),
    )


@inlined
def least_walk(job: JobRow, across: int, down: int) -> float:
    short, long = min(abs(across), abs(down)), max(abs(across), abs(down))
    return float(job.straight_cost * (long - short) + job.diagonal_cost * short)


@inlined
def least_on_foot(lattice: Lattice, job: JobRow, column: int, row: int) -> float:
    if not is_in_area(lattice.area_ids, job.goal_area, column, row):
        return math.inf
    return least_walk(job, job.goal_column - column, job.goal_row - row)


@inlined
def least_by_portal(lattice: Lattice, job: JobRow, portals: Portals, column: int, row: int) -> float:
    if job.portal_count == 0:
        return job.portal_floor
    area = portals.areas[area_id_at(lattice.area_ids, column, row)]
    least, index = min(job.portal_floor, area.floor), area.first
    while index != _NO_PORTAL:
        portal = portals.kept[index]
        least = min(least, least_walk(job, portal.column - column, portal.row - row) + portal.rest)
        index = portal.next
    return least


@inlined
def least_rest(lattice: Lattice, job: JobRow, portals: Portals, column: int, row: int) -> float:
    return min(least_on_foot(lattice, job, column, row), least_by_portal(lattice, job, portals, column, row))


@inlined
def least_by_landmarks(bounds: Bounds, job: JobRow, node: int) -> float:
    if len(bounds.nearness) == 0 or job.is_inexact:
        return 0.0
    return widest_gap(bounds.nearness, node, job.goal) * bounds.unit


@helper
def list_portals(lattice: Lattice, links: LinkHops, job: JobRow, portals: Portals) -> None:
    """Find the links that could shorten a path to the goal."""
    heap, (start_column, start_row) = portals.heap, cell_of(job.start, lattice.columns)
    _forget_portals(links, portals)
    size, tried = _offer_links(lattice, links, job, portals, 0, job.goal, 0.0, 1.0), 0
    while size > 0:
        rest, node = heap[0].key, links.hops[heap[0].node].target
        is_far = tried > _ALWAYS_TRIED and rest > _FAR_AFIELD * least_rest(
            lattice, job, portals, start_column, start_row
        )
        if is_far or size > (_OFFERS_A_LINK - 1) * len(links.hops):
            job.portal_floor = rest
            return
        pop(heap, size)
        size, tried, job.spent = size - 1, tried + 1, job.spent + 1
        column, row = cell_of(node, lattice.columns)
        if rest < least_rest(lattice, job, portals, column, row):
            is_kept = _keep(lattice, job, portals, column, row, rest)
            size = _offer_links(lattice, links, job, portals, size, node, rest, 1.0 if is_kept else 0.0)


@inlined
def _forget_portals(links: LinkHops, portals: Portals) -> None:
    for index in range(len(links.firsts)):
        area = portals.areas[index]
        area.first, area.count, area.floor = _NO_PORTAL, 0, math.inf
    for index in range(len(links.hops)):
        portals.offers[index] = math.inf


@inlined
def _keep(lattice: Lattice, job: JobRow, portals: Portals, column: int, row: int, rest: float) -> bool:
    """Returns whether its area had room. If not, it sets the floor there."""
    area = portals.areas[area_id_at(lattice.area_ids, column, row)]
    if area.count == _MOST_PORTALS:
        area.floor = rest
        return False
    portal = portals.kept[job.portal_count]
    portal.column, portal.row, portal.rest, portal.next = column, row, rest, area.first
    area.first, area.count = job.portal_count, area.count + 1
    job.portal_count += 1
    return True


@helper
def _offer_links(
    lattice: Lattice,
    links: LinkHops,
    job: JobRow,
    portals: Portals,
    size: int,
    node: int,
    rest: float,
    share: float,
) -> int:
    """Queue the portals that end in a node's area, with a share of the walk to it. Returns the new size."""
    column, row = cell_of(node, lattice.columns)
    area = area_id_at(lattice.area_ids, column, row)
    for index in links.order[links.firsts[area] : links.firsts[area + 1]]:
        link = links.hops[index]
        exit_column, exit_row = cell_of(link.source, lattice.columns)
        entry_column, entry_row = cell_of(link.target, lattice.columns)
        walk = least_walk(job, exit_column - entry_column, exit_row - entry_row)
        toll = rounded(job, link.toll)
        is_portal = toll < walk or area_id_at(lattice.area_ids, entry_column, entry_row) != area
        if is_portal and link.inward and not link.is_barred:
            offer = toll + share * least_walk(job, column - exit_column, row - exit_row) + rest
            if offer < min(portals.offers[index], least_on_foot(lattice, job, entry_column, entry_row)):
                portals.offers[index] = offer
                push(portals.heap, size, offer, index)
                size += 1
    job.spent += links.firsts[area + 1] - links.firsts[area] >> 2
    return size
