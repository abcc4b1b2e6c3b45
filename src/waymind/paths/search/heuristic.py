"""The heuristic of A*: a lower bound on the cost to the goal, which holds even where links are short cuts."""

import math
from typing import TypeAlias

from waymind.core.arrays import Record, Table
from waymind.core.jit import helper, inlined
from waymind.paths.graph.lattice import Hops
from waymind.paths.search.job import JobRow

MOST_PORTALS = 32


class PortalRow(Record):
    """A link that is cheaper than walking, with the least that a path through it to the goal can cost."""

    column: int
    row: int
    to_column: int
    to_row: int
    toll: float
    rest: float


Portals: TypeAlias = Table[PortalRow]


@inlined
def least_walk(job: JobRow, across: int, down: int) -> float:
    short, long = min(abs(across), abs(down)), max(abs(across), abs(down))
    return float(job.straight_cost * (long - short) + job.diagonal_cost * short)


@inlined
def least_by_portal(job: JobRow, portals: Portals, column: int, row: int) -> float:
    least: float = job.portal_floor
    for index in range(job.portal_count):
        portal = portals[index]
        least = min(least, least_walk(job, portal.column - column, portal.row - row) + portal.rest)
    return least


@helper
def list_portals(job: JobRow, links: Hops, columns: int, portals: Portals) -> None:
    """Find the links that could shorten a path to the goal. Too many for a table share one floor."""
    count, floor = 0, math.inf
    for link in links:
        column, row = link.source % columns, link.source // columns
        to_column, to_row = link.target % columns, link.target // columns
        if link.outward and link.toll < least_walk(job, to_column - column, to_row - row):
            rest = link.toll + least_walk(job, job.goal_column - to_column, job.goal_row - to_row)
            floor = min(floor, rest)
            if count < MOST_PORTALS:
                portal = portals[count]
                portal.column, portal.row, portal.to_column, portal.to_row = column, row, to_column, to_row
                portal.toll, portal.rest = link.toll, rest
            count += 1
    job.portal_count, job.portal_floor = (count, math.inf) if count <= MOST_PORTALS else (0, floor)
    job.spent += len(links) >> 2
    improving = job.portal_count > 1
    while improving:  # one portal may lead to another
        improving = False
        job.spent += count * count >> 4
        for index in range(count):
            portal = portals[index]
            rest = portal.toll + least_by_portal(job, portals, portal.to_column, portal.to_row)
            improving |= rest < portal.rest
            portal.rest = min(portal.rest, rest)
