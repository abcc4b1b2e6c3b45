"""Leads an outdated flow field round small things that have been put in its way, until it is made again."""

import numpy as np

from waymind.core.arrays import Bytes, Ints, Longs
from waymind.core.jit import inlined, kernel
from waymind.level.directions import DX, DY
from waymind.paths.graph.lattice import NO_NODE, Lattice, cell_of
from waymind.paths.records import AT_GOAL
from waymind.paths.search.astar import moves_allowed
from waymind.paths.search.job import Rules

_REACH = 16  # nodes from a break: the window that a way round must keep to
_SIDE = 2 * _REACH + 1
_LOOKAHEAD = 8 * _REACH
# What the window notes of a node, besides the direction that the search has come by.
_START, _UNSEEN, _DOWNSTREAM = 8, 9, 10
_OUTSIDE = -1


def mend(lattice: Lattice, rules: Rules, headings: Bytes, breaks: Longs, budget: int) -> tuple[bool, int]:
    """`breaks` are nodes whose headings are blocked. Returns whether any is mended, and the work done."""
    window, queue = np.empty(_SIDE * _SIDE, np.uint8), np.empty(_SIDE * _SIDE, np.int32)
    return _mend_all(lattice, rules, headings, breaks, window, queue, budget)


@kernel
def _mend_all(
    lattice: Lattice, rules: Rules, headings: Bytes, breaks: Longs, window: Bytes, queue: Ints, budget: int
) -> tuple[bool, int]:
    is_any, spent = False, 0
    for node in breaks:
        for _ in range(_LOOKAHEAD):  # one obstacle may break a way more than once
            if node == NO_NODE or headings[node] >= AT_GOAL or spent >= budget:
                break
            heading = headings[node]
            if lattice.nodes[node].moves >> heading & 1:
                node += DY[heading] * lattice.columns + DX[heading]
            else:
                _mark_downstream(lattice, headings, node, window)
                node, seen = _lead_round(lattice, rules, headings, node, window, queue)
                is_any, spent = is_any or node != NO_NODE, spent + 8 + (seen >> 1)
        spent += _LOOKAHEAD >> 3
    return is_any, spent


@inlined
def _place_in_window(lattice: Lattice, middle: int, node: int) -> int:
    (middle_column, middle_row), (column, row) = (
        cell_of(middle, lattice.columns),
        cell_of(node, lattice.columns),
    )
    across, down = column - middle_column + _REACH, row - middle_row + _REACH
    return down * _SIDE + across if 0 <= across < _SIDE and 0 <= down < _SIDE else _OUTSIDE


@inlined
def _mark_downstream(lattice: Lattice, headings: Bytes, start: int, window: Bytes) -> None:
    for at in range(len(window)):
        window[at] = _UNSEEN
    node = start
    for _ in range(_LOOKAHEAD):
        heading = headings[node]
        node += DY[heading & 7] * lattice.columns + DX[heading & 7]
        if heading >= AT_GOAL or not 0 <= node < len(headings):
            break
        at = _place_in_window(lattice, start, node)
        if at != _OUTSIDE:
            window[at] = _DOWNSTREAM
    window[len(window) >> 1] = _START


@inlined
def _lead_round(
    lattice: Lattice, rules: Rules, headings: Bytes, start: int, window: Bytes, queue: Ints
) -> tuple[int, int]:
    """Search breadth first for a node downstream. Returns it or `NO_NODE`, and how many were seen."""
    queue[0], done, count = start, 0, 1
    while done < count:
        node, done = queue[done] + 0, done + 1
        moves = moves_allowed(lattice, rules, node)
        for direction in range(8):
            onward = node + DY[direction] * lattice.columns + DX[direction]
            at = _place_in_window(lattice, start, onward) if moves >> direction & 1 else _OUTSIDE
            if at == _OUTSIDE or window[at] < _UNSEEN:
                continue
            is_found, window[at] = window[at] == _DOWNSTREAM or headings[onward] == AT_GOAL, direction
            if is_found:
                _turn_toward(lattice, headings, start, onward, window)
                return onward, count
            queue[count], count = onward, count + 1
    return NO_NODE, count


@inlined
def _turn_toward(lattice: Lattice, headings: Bytes, start: int, end: int, window: Bytes) -> None:
    node = end
    while node != start:
        direction = window[_place_in_window(lattice, start, node)]
        node -= DY[direction] * lattice.columns + DX[direction]
        headings[node] = direction
