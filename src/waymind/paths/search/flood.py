"""A flow field that is flooded a part at a time, on a level that may be edited meanwhile and afterward.

It names nodes alone, never a row of the hops, and no path down it is used until it has been walked on the
lattice as that then is. So one that is out of date, or is read from a file, leads nowhere that it should not.
"""

import math

import numpy as np

from waymind.core.arrays import Bytes, Floats, Longs, Points
from waymind.core.jit import inlined, kernel
from waymind.core.stateful import Saved, Stateful
from waymind.level.directions import DX, DY
from waymind.level.grid import BEFORE_ANY_EDIT
from waymind.paths.graph.lattice import NO_NODE, SOLID_BOARD, Lattice, first_hop, position
from waymind.paths.graph.segments import hop_cost, is_clear
from waymind.paths.graph.snap import snap_points, snap_to_lattice
from waymind.paths.records import AT_GOAL, BY_HOP, NO_HEADING, Requests
from waymind.paths.search.astar import CHEAPER, is_hop_allowed
from waymind.paths.search.backtrace import NO_HOP, Field
from waymind.paths.search.dijkstra import Flooder
from waymind.paths.search.job import Rules
from waymind.paths.search.mending import mend

# What comes of walking down a field.
LEADS_ON, NO_WAY, IS_BROKEN = range(3)
_CLEARED_A_UNIT = 8  # nodes, whose memory is new


class Flood(Stateful):
    version: Saved[int]  # of the level, when it began
    began_at: Saved[float]
    goals: Saved[Longs]  # sorted nodes
    goal_points: Saved[Points]  # as they were given
    headings: Saved[Bytes]
    hop_sources: Saved[Longs]  # sorted: the nodes that have been reached by a hop,
    hop_targets: Saved[Longs]  # and where that leads
    cleared: Saved[int]  # nodes, so far: on a large level even that takes some steps
    waiting: Saved[Longs]  # the nodes that have yet to be expanded
    costs: Saved[Floats]  # by node, and empty once it is finished

    def __init__(self, lattice: Lattice, points: Points, version: int, now: float) -> None:
        """Goals where the body cannot stand are left out."""
        nodes, cells = np.zeros(len(points), np.int64), len(lattice.nodes)
        snap_points(lattice, np.array(points, np.float64, order="C"), False, nodes)
        goals, firsts = np.unique(nodes[nodes != NO_NODE], return_index=True)
        self.version, self.began_at = version, now
        self.goals, self.goal_points, self.waiting = goals, points[nodes != NO_NODE][firsts], goals.copy()
        self.costs, self.headings, self.cleared = np.zeros(cells), np.zeros(cells, np.uint8), 0
        self.hop_sources, self.hop_targets = np.zeros(0, np.int64), np.zeros(0, np.int64)

    @classmethod
    def outdated(
        cls, goals: Longs, goal_points: Points, headings: Bytes, hop_sources: Longs, hop_targets: Longs
    ) -> "Flood":
        """One that was finished at some time, for some body."""
        flood = cls.__new__(cls)
        flood.version, flood.began_at, flood.cleared = BEFORE_ANY_EDIT, -math.inf, len(headings)
        flood.goals, flood.goal_points, flood.headings = goals, goal_points, headings
        flood.hop_sources, flood.hop_targets = hop_sources, hop_targets
        flood.waiting, flood.costs = np.zeros(0, np.int64), np.zeros(0)
        return flood

    @property
    def is_finished(self) -> bool:
        return len(self.costs) == 0

    def advance(self, flooder: Flooder, lattice: Lattice, rules: Rules, budget: int) -> int:
        """Returns the work done. An interrupt spoils it."""
        clearing = self._clear(budget)
        if clearing >= budget:
            return clearing
        taken = np.full(len(lattice.hops), NO_HOP, np.int64)
        field = Field(self.headings, taken, self.goals, self.goal_points)
        self.waiting, spent = flooder.go_on(
            lattice, rules, self.costs, field, self.waiting, budget - clearing
        )
        if len(rows := taken[taken != NO_HOP]):
            sources = np.concatenate([lattice.hops["target"][rows], self.hop_sources])
            self.hop_sources, latest = np.unique(sources, return_index=True)
            self.hop_targets = np.concatenate([lattice.hops["source"][rows], self.hop_targets])[latest]
        if not len(self.waiting):
            self.costs = np.zeros(0)
        return clearing + spent

    def _clear(self, budget: int) -> int:
        """Returns the work done, which is all the budget if any nodes are left."""
        first, stop = self.cleared, min(self.cleared + budget * _CLEARED_A_UNIT, len(self.costs))
        self.costs[first:stop], self.headings[first:stop], self.cleared = math.inf, NO_HEADING, stop
        goals = self.goals[self.goals.searchsorted(first) : self.goals.searchsorted(stop)]
        self.costs[goals], self.headings[goals] = 0.0, AT_GOAL
        return (stop - first) // _CLEARED_A_UNIT

    def walk(
        self, lattice: Lattice, rules: Rules, requests: Requests, budget: int, *, mends: bool = False
    ) -> tuple[Field, Bytes, int]:
        """Try the way from as many starts as the budget allows. If it `mends`, its headings may change.

        Returns a field that holds for those that it `LEADS_ON`, the outcomes, and the work done for the rest.
        """
        field = Field(
            self.headings, np.empty(len(lattice.hops), np.int64), self.goals, np.empty_like(self.goal_points)
        )
        outcomes, ends = np.zeros(len(requests), np.uint8), np.zeros(len(requests), np.int64)
        ways = self.goal_points, self.hop_sources, self.hop_targets
        count, wasted = _walk_all(lattice, rules, field, *ways, requests, budget, outcomes, ends)
        if mends and len(breaks := np.unique(ends[outcomes == IS_BROKEN])):
            is_any, spent = mend(lattice, rules, self.headings, breaks, budget)
            wasted += spent
            if is_any:  # which may have turned the way of any other
                field, outcomes, again = self.walk(lattice, rules, requests[:count], budget)
                return field, outcomes, wasted + again
        return field, outcomes[:count], wasted


@kernel
def _walk_all(
    lattice: Lattice,
    rules: Rules,
    field: Field,
    goal_points: Points,
    hop_sources: Longs,
    hop_targets: Longs,
    requests: Requests,
    budget: int,
    outcomes: Bytes,
    ends: Longs,
) -> tuple[int, int]:
    """Fill in the hops and goals that the paths take. Returns how many were tried, and the work wasted."""
    spent = wasted = 0
    for index in range(len(requests)):
        node = snap_to_lattice(lattice, requests[index].start_x, requests[index].start_y, True)[0]
        steps = 0
        if node != NO_NODE and field.headings[node] == NO_HEADING:
            outcomes[index] = NO_WAY
        elif node != NO_NODE:
            while node != NO_NODE and field.headings[node] != AT_GOAL and steps <= len(field.headings):
                ends[index] = node
                node, steps = _next_node(lattice, rules, field, hop_sources, hop_targets, node), steps + 1
            if not _place_goal(lattice, field, goal_points, node):
                outcomes[index], wasted = IS_BROKEN, wasted + 1 + (steps >> 3)
        spent += steps >> 2  # no more than following it will count
        if spent >= budget:
            return index + 1, wasted
    return len(requests), wasted


@inlined
def _index_of(nodes: Longs, node: int) -> int:
    """In a sorted array, or -1."""
    low, high = 0, len(nodes)
    while low < high:
        middle = (low + high) >> 1
        low, high = (middle + 1, high) if nodes[middle] < node else (low, middle)
    return low if low < len(nodes) and nodes[low] == node else -1


@inlined
def _next_node(
    lattice: Lattice, rules: Rules, field: Field, hop_sources: Longs, hop_targets: Longs, node: int
) -> int:
    """`NO_NODE` if the lattice has no such edge."""
    heading = field.headings[node]
    if heading < AT_GOAL and lattice.nodes[node].moves >> heading & 1:
        return int(node + DY[heading] * lattice.columns + DX[heading])
    at = _index_of(hop_sources, node) if heading == BY_HOP else -1
    if at < 0:
        return NO_NODE
    onward, least = hop_targets[at], math.inf
    for index in range(first_hop(lattice.hops, onward), first_hop(lattice.hops, onward + 1)):
        hop = lattice.hops[index]
        if hop.target == node and hop.inward and is_hop_allowed(rules, hop):
            cost = hop_cost(lattice, hop)
            if cost < least * CHEAPER:
                least, field.taken[first_hop(lattice.hops, node)] = cost, index
    return int(onward) if least < math.inf else NO_NODE


@inlined
def _place_goal(lattice: Lattice, field: Field, goal_points: Points, node: int) -> bool:
    """Note how near to its goal this body gets from a node. Returns whether there is a goal there."""
    at = _index_of(field.goals, node)
    if at < 0 or field.headings[node] != AT_GOAL:
        return False
    own, x, y = snap_to_lattice(lattice, goal_points[at, 0], goal_points[at, 1], False)
    node_x, node_y = position(lattice, node)
    if own == NO_NODE or not (
        own == node or is_clear(lattice, SOLID_BOARD, lattice.radius, x, y, node_x, node_y)
    ):
        x, y = node_x, node_y
    field.goal_places[at, 0], field.goal_places[at, 1] = x, y
    return True
