"""Where a body can stand and what it can get to, for the kernels of the layers above."""

from typing import NamedTuple

from waymind.core.arrays import Flags, Longs
from waymind.core.jit import helper, inlined, kernel
from waymind.paths.graph.lattice import BARRIER_BOARD, NO_NODE, OPEN, SOLID_BOARD, Lattice
from waymind.paths.graph.regions import Regions, mark_reachable, region_of
from waymind.paths.graph.segments import is_clear
from waymind.paths.graph.snap import snap_to_lattice
from waymind.paths.records import Requests


class Reachability(NamedTuple):
    lattice: Lattice
    regions: Regions
    marks: Longs  # by region, and last the mark that counts


@helper
def mark_from(reachability: Reachability, x: float, y: float) -> None:
    """Have `is_marked` answer for a body that starts at a point."""
    lattice, regions, marks = reachability
    marks[-1] += 1
    node = snap_to_lattice(lattice, x, y, True)[0]
    if node != NO_NODE:
        mark_reachable(regions, region_of(lattice, regions, node), marks, marks[-1])


@inlined
def is_marked(reachability: Reachability, column: int, row: int) -> bool:
    """Whether the body can get to the node of a cell."""
    lattice, regions, marks = reachability
    node = row * lattice.columns + column
    return lattice.nodes[node].flags & OPEN != 0 and bool(
        marks[region_of(lattice, regions, node)] == marks[-1]
    )


@kernel
def reach_any(reachability: Reachability, requests: Requests, goals: Longs, answers: Flags) -> None:
    """Whether each request's start leads to one of some open nodes, which are overwritten."""
    lattice, regions, marks = reachability
    marks[-1] += 1
    count = 0
    for goal in goals:  # each region once
        region = region_of(lattice, regions, goal)
        if marks[region] != marks[-1]:
            marks[region], goals[count], count = marks[-1], region, count + 1
    for index in range(len(requests)):
        mark_from(reachability, requests[index].start_x, requests[index].start_y)
        answers[index] = False
        for region in goals[:count]:
            answers[index] |= marks[region] == marks[-1]


@inlined
def can_slide(lattice: Lattice, radius: float, x: float, y: float, to_x: float, to_y: float) -> bool:
    """Whether a disc can go straight between two points, on ground that the body's routes may use."""
    return is_clear(lattice, SOLID_BOARD, radius, x, y, to_x, to_y)


@inlined
def can_pass(lattice: Lattice, radius: float, x: float, y: float, to_x: float, to_y: float) -> bool:
    """The same, with all that the body can cross taken as ground."""
    return is_clear(lattice, BARRIER_BOARD, radius, x, y, to_x, to_y)
