"""Dijkstra's search from many seeds, for flow fields and for all that lies within some cost of a point.

Nodes wait in a ring of buckets, each as wide as the cheapest move. No move then improves a node in its
own bucket, so a bucket needs no sorting. A heap takes what lies beyond the ring or overflows it.
"""

import math
from typing import Annotated, Any, NamedTuple, TypeAlias, cast

import numpy as np

from waymind.core.arrays import (
    Bytes,
    Flags,
    Floats,
    Ints,
    Layout,
    Longs,
    Points,
    Record,
    Table,
    dtype_of,
    joined,
    new_table,
    with_room,
)
from waymind.core.heap import EntryRow, Heap, pop, push
from waymind.core.jit import helper, inlined, kernel, release_gil_if, retake_gil, trailing_zeros, trusting
from waymind.level.directions import DX, DY
from waymind.paths.graph.lattice import (
    HAS_HOPS,
    NO_NODE,
    ONWARD,
    UNEVEN,
    Lattice,
    cell_cost,
    first_hop,
    move_cost,
)
from waymind.paths.graph.segments import hop_cost
from waymind.paths.records import AT_GOAL, BY_HOP, NO_HEADING
from waymind.paths.search.astar import CHEAPER, can_prune, is_hop_allowed, moves_allowed
from waymind.paths.search.backtrace import Field
from waymind.paths.search.job import UNLIMITED, Rules

_BUCKETS = 64
_LONGEST_SCAN = 32
_NO_NODES = np.zeros(0, np.int64)

Buckets: TypeAlias = Annotated[Table[EntryRow], Layout(dtype_of(EntryRow), 2)]


class _CursorRow(Record):
    """How far a flood has got."""

    turn: int  # of the ring
    floor: float  # the least cost in the present bucket
    limit: float
    reached: int
    budget: int  # what is left: a unit for each node that is expanded, and a quarter for each scanned


class _Queue(NamedTuple):
    buckets: Buckets
    sizes: Longs  # of each bucket, and then of the heap
    heap: Heap
    cursors: Table[_CursorRow]  # just one


class _Tables(NamedTuple):
    """What a flood fills in. It goes outward if there is room in `reached`, and else toward its seeds."""

    costs: Floats
    headings: Bytes
    reached: Ints
    taken: Longs
    is_end: Flags  # by node, if it goes outward: it goes no farther than the nearest of these


class Spread(NamedTuple):
    """What lies within some cost of a start. The last two hold only until the next flood."""

    nodes: Longs
    costs: Floats
    headings: Bytes  # by node, back toward the start
    taken: Longs  # as in a `Field`


class Flooder:
    """The scratch for floods on a level of one size."""

    def __init__(self, columns: int, rows: int) -> None:
        self._buckets = new_table(EntryRow, (_BUCKETS, columns + rows))
        self._heap = new_table(EntryRow, 4096)
        self._cursors = new_table(_CursorRow, 1)
        self._outward: _Tables | None = None

    def toward(
        self, lattice: Lattice, rules: Rules, goals: Longs, goal_places: Points
    ) -> tuple[Floats, Field]:
        """The cost from each node to its nearest goal, and the headings that lead there."""
        tables = _new_tables(len(lattice.nodes), 0, len(lattice.hops))
        tables.costs[goals], tables.headings[goals] = 0.0, AT_GOAL
        self._run(lattice, rules, goals, tables, (0, 0.0, math.inf, 0, UNLIMITED))
        return tables.costs, Field(tables.headings, tables.taken, goals, goal_places)

    def go_on(
        self, lattice: Lattice, rules: Rules, costs: Floats, field: Field, waiting: Longs, budget: int
    ) -> tuple[Longs, int]:
        """Flood a field on from the nodes that wait. Returns those that then do, and the work done."""
        tables = _new_tables(0, 0, 0)._replace(costs=costs, headings=field.headings, taken=field.taken)
        floor = costs[waiting].min(initial=math.inf)
        sizes = self._run(lattice, rules, waiting, tables, (0, floor, math.inf, 0, budget)).tolist()
        lists = [*self._buckets, self._heap]
        left = joined(self._heap[:0], *(each[:size] for each, size in zip(lists, sizes, strict=True) if size))
        return left["node"][left["key"] == costs[left["node"]]], budget - self._cursors["budget"].item()

    def outward(self, lattice: Lattice, rules: Rules, starts: Longs, limit: float, ends: Longs) -> Spread:
        """The nodes that cost no more than a limit to reach. It stops soon after it reaches any of `ends`."""
        # They are put back only once they are clean, in case of an interrupt.
        tables, self._outward = self._outward or _new_tables(len(lattice.nodes), len(lattice.nodes), 0), None
        tables = tables._replace(taken=with_room(tables.taken, len(lattice.hops)))
        tables.is_end[ends], tables.costs[starts], tables.headings[starts] = True, 0.0, AT_GOAL
        self._run(lattice, rules, starts, tables, (0, 0.0, limit, 0, UNLIMITED))
        nodes = np.concatenate([starts, tables.reached[: self._cursors["reached"].item()]])
        costs = tables.costs[nodes]
        tables.costs[nodes], tables.is_end[ends] = math.inf, False
        self._outward = tables
        return Spread(nodes, costs, tables.headings, tables.taken)

    def _run(
        self, lattice: Lattice, rules: Rules, waiting: Longs, tables: _Tables, cursor: tuple[float, ...]
    ) -> Longs:
        """Returns the sizes of the buckets and of the heap."""
        cast(Any, self._cursors)[0] = cursor
        sizes, room = np.zeros(_BUCKETS + 1, np.int64), len(waiting)
        while True:
            self._heap = with_room(self._heap, room + _most_edges(lattice))
            if _flood(
                lattice, rules, _Queue(self._buckets, sizes, self._heap, self._cursors), waiting, tables
            ):
                return sizes
            waiting, room = _NO_NODES, 4 * len(self._heap)


def _new_tables(nodes: int, reached: int, hops: int) -> _Tables:
    return _Tables(
        np.full(nodes, math.inf),
        np.full(nodes, NO_HEADING, np.uint8),
        np.zeros(reached, np.int32),
        np.zeros(hops, np.int64),
        np.zeros(reached, np.bool_),
    )


@inlined
def _most_edges(lattice: Lattice) -> int:
    return 8 + len(lattice.hops)


@inlined
def _enqueue(queue: _Queue, turn: int, ahead: float, cost: float, node: int) -> None:
    """`ahead` is how many buckets after the present one the cost belongs."""
    bucket = turn + int(min(ahead, _BUCKETS)) & _BUCKETS - 1
    size = queue.sizes[bucket]
    if ahead < _BUCKETS and size < queue.buckets.shape[1]:
        entry = queue.buckets[bucket, np.uint64(size)]
        entry.key, entry.node, queue.sizes[bucket] = cost, node, size + 1
    else:
        push(queue.heap, queue.sizes[_BUCKETS], cost, node)
        queue.sizes[_BUCKETS] += 1


@inlined
def _dequeue(queue: _Queue, turn: int, before: float) -> tuple[float, int]:
    """Any entry of the present bucket, or else one from the heap that is due, or else `NO_NODE`."""
    bucket = turn & _BUCKETS - 1
    if queue.sizes[bucket]:
        queue.sizes[bucket] -= 1
        entry = queue.buckets[bucket, np.uint64(queue.sizes[bucket])]
        return entry.key, entry.node
    cost, node = queue.heap[0].key, queue.heap[0].node
    if queue.sizes[_BUCKETS] == 0 or cost > before:
        return 0.0, NO_NODE
    pop(queue.heap, queue.sizes[_BUCKETS])
    queue.sizes[_BUCKETS] -= 1
    return cost, node


@inlined
def _ring_is_empty(queue: _Queue) -> bool:
    for bucket in range(_BUCKETS):
        if queue.sizes[bucket]:
            return False
    return True


@inlined
def _scan_on(
    lattice: Lattice, flood: _Tables, node: int, direction: int, step_cost: float
) -> tuple[int, int]:
    """Improve nodes straight on while that is the only move. Returns the last, to queue, and how many."""
    costs, headings = flood.costs, flood.headings
    step, cost, steps = DY[direction] * lattice.columns + DX[direction], costs[node], 0
    while steps < _LONGEST_SCAN:
        here = lattice.nodes[np.uint64(node)]
        if here.flags & UNEVEN or ONWARD[np.uint64(direction), here.moves] != 1 << direction:
            break
        node, cost, steps = node + step, cost + step_cost, steps + 1
        if cost >= costs[np.uint64(node)] * CHEAPER:
            return NO_NODE, steps
        costs[np.uint64(node)], headings[np.uint64(node)] = cost, direction ^ 4
    return node, steps


@kernel
@trusting
def _flood(lattice: Lattice, rules: Rules, queue: _Queue, waiting: Longs, flood: _Tables) -> bool:
    """Fill in the tables, as far as the budget goes. Returns false if the heap needs more room first."""
    gil = release_gil_if(True)
    had_room = _expand_all(lattice, rules, queue, waiting, flood)
    retake_gil(gil)
    return had_room


@helper
def _expand_all(lattice: Lattice, rules: Rules, queue: _Queue, waiting: Longs, flood: _Tables) -> bool:
    costs, headings, reached, taken, is_end = flood
    cursor, toward_seeds, prunes = queue.cursors[0], len(reached) == 0, can_prune(lattice, rules)
    turn, floor, limit, count, budget = cursor.turn, cursor.floor, cursor.limit, cursor.reached, cursor.budget
    width = lattice.least_cost * min(rules.diagonal_cost, 1.0)
    per_cost, fullest = 1.0 / width, len(queue.heap) - _most_edges(lattice)
    for node in waiting:
        _enqueue(queue, turn, (costs[node] - floor) * per_cost, costs[node], node)
    while budget > 0 and queue.sizes[_BUCKETS] <= fullest:
        so_far, node = _dequeue(queue, turn, floor + width)
        if node == NO_NODE:
            turn, floor = turn + 1, floor + width
            if _ring_is_empty(queue):
                if queue.sizes[_BUCKETS] == 0:
                    break
                floor = queue.heap[0].key
            continue
        here = np.uint64(node)  # unsigned, an index needs no test for counting from the end
        if so_far > costs[here]:
            continue
        if not toward_seeds and is_end[here]:
            limit = min(limit, so_far)
        budget -= 1
        flags, moves = lattice.nodes[here].flags, moves_allowed(lattice, rules, node)
        is_even = prunes and not flags & UNEVEN
        ground = lattice.least_cost if lattice.uniform else cell_cost(lattice, node)
        hop = last_hop = 0
        if flags & HAS_HOPS:
            hop, last_hop = first_hop(lattice.hops, node), first_hop(lattice.hops, node + 1)
        elif is_even and headings[here] < AT_GOAL:
            moves &= ONWARD[np.uint64(headings[here] ^ 4), np.uint64(moves)]  # as in jump point search
        while moves or hop < last_hop:
            if moves:
                direction = trailing_zeros(moves)
                moves &= moves - 1
                target, heading = node + DY[direction] * lattice.columns + DX[direction], direction ^ 4
                mean = ground if is_even else move_cost(lattice, node, ground, direction)
                cost = so_far + mean * (rules.diagonal_cost if direction & 1 else 1.0)
            else:
                edge, hop = lattice.hops[hop], hop + 1
                if not ((edge.inward if toward_seeds else edge.outward) and is_hop_allowed(rules, edge)):
                    continue
                target, heading, cost = edge.target, BY_HOP, so_far + hop_cost(lattice, edge)
            if cost >= costs[np.uint64(target)] * CHEAPER or cost > limit:
                continue
            if not toward_seeds and costs[target] == math.inf:
                reached[count] = target
                count += 1
            costs[np.uint64(target)], headings[np.uint64(target)] = cost, heading
            if heading == BY_HOP:
                taken[first_hop(lattice.hops, target)] = hop - 1
            elif toward_seeds and is_even and not heading & 1:
                target, steps = _scan_on(lattice, flood, target, heading ^ 4, ground)
                budget -= steps >> 2
                if target == NO_NODE:
                    continue
                cost = costs[np.uint64(target)]
            _enqueue(queue, turn, max((cost - floor) * per_cost, 0.0), cost, target)
    cursor.turn, cursor.floor, cursor.limit, cursor.reached, cursor.budget = turn, floor, limit, count, budget
    return bool(budget <= 0 or queue.sizes[_BUCKETS] <= fullest)
