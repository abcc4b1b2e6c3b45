"""Dijkstra's search from many seeds, for flow fields and for all that lies within some cost of a point.

Nodes wait in a ring of buckets, each as wide as the cheapest move. No move then improves a node in its
own bucket, so a bucket needs no sorting. A heap takes what lies beyond the ring or overflows it.
"""

import math
from typing import Annotated, NamedTuple, TypeAlias

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from waymind.core.arrays import Bytes, Floats, Ints, Layout, Longs, Table
from waymind.core.kernels import inlined, long_kernel
from waymind.paths.heap import ENTRY, Heap, pop, push
from waymind.paths.jumps import ONWARD
from waymind.paths.lattice import DX, DY, HAS_HOPS, NO_NODE, ROUGH, Lattice, cell_cost, first_hop, move_cost
from waymind.paths.lines import hop_cost
from waymind.paths.trail import AT_GOAL, BY_HOP, NO_WAY

_BUCKETS = 16
_NO_ROOM = -1
_LENGTHS = np.hypot(DX, DY)

Buckets: TypeAlias = Annotated[Table, Layout(ENTRY, 2)]


class _Queue(NamedTuple):
    buckets: Buckets
    sizes: Longs  # of each bucket, and then of the heap
    heap: Heap


class Flood:
    """The cost of each node that the last run reached, and its heading toward the nearest seed."""

    def __init__(self, columns: int, rows: int) -> None:
        self.costs: Floats = np.full(columns * rows, math.inf)
        self.headings: Bytes = np.full(columns * rows, NO_WAY, np.uint8)
        self._buckets = np.empty((_BUCKETS, 4 * (columns + rows)), ENTRY)
        self._heap_room = 4096

    def run(self, lattice: Lattice, seeds: Longs, limit: float, reached: Ints, taken: Longs) -> int:
        """Flood nodes whose costs are infinite, in one of two ways.

        With room in `reached`, go outward from the seeds, list the other nodes there and return how many.
        Otherwise go toward the seeds, and note in `taken`, at a node's first hop, the row of the one that it
        takes, as seen from the far end.
        """
        while True:
            heap = np.empty(self._heap_room + len(seeds), ENTRY)
            queue = _Queue(self._buckets, np.zeros(_BUCKETS + 1, np.int64), heap)
            count = _flood(lattice, queue, seeds, limit, self.costs, self.headings, reached, taken)
            if count != _NO_ROOM:
                return count
            self._heap_room *= 8
            self.costs.fill(math.inf)


@inlined
def _enqueue(queue: _Queue, turn: int, ahead: float, cost: float, node: int) -> bool:
    """`ahead` is how many buckets after the present one the cost belongs. Returns whether there was room."""
    bucket = turn + int(min(ahead, _BUCKETS)) & _BUCKETS - 1
    size = queue.sizes[bucket]
    if ahead < _BUCKETS and size < queue.buckets.shape[1]:
        entry = queue.buckets[bucket, size]
        entry.key, entry.node, queue.sizes[bucket] = cost, node, size + 1
        return True
    size = queue.sizes[_BUCKETS]
    if size == len(queue.heap):
        return False
    push(queue.heap, size, cost, node)
    queue.sizes[_BUCKETS] += 1
    return True


@inlined
def _dequeue(queue: _Queue, turn: int, before: float) -> tuple[float, int]:
    """Any entry of the present bucket, or else one from the heap that is due, or else `NO_NODE`."""
    bucket = turn & _BUCKETS - 1
    if queue.sizes[bucket]:
        queue.sizes[bucket] -= 1
        entry = queue.buckets[bucket, queue.sizes[bucket]]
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


@long_kernel
def _flood(
    lattice: Lattice,
    queue: _Queue,
    seeds: Longs,
    limit: float,
    costs: Floats,
    headings: Bytes,
    reached: Ints,
    taken: Longs,
) -> int:
    count, width, toward_seeds = 0, lattice.least_cost, len(reached) == 0
    for node in seeds:
        costs[node], headings[node] = 0.0, AT_GOAL
        _enqueue(queue, 0, 0.0, 0.0, node)
    turn, floor, per_cost = 0, 0.0, 1.0 / width
    while True:
        so_far, node = _dequeue(queue, turn, floor + width)
        if node == NO_NODE:
            turn, floor = turn + 1, floor + width
            if _ring_is_empty(queue):
                if queue.sizes[_BUCKETS] == 0:
                    return count
                floor = queue.heap[0].key
            continue
        if so_far > costs[node]:
            continue
        flags, ways = lattice.nodes[node].flags, np.int64(lattice.nodes[node].moves)
        is_even = not flags & ROUGH and len(lattice.extra_costs) == 0
        ground = width if lattice.uniform else cell_cost(lattice, node)
        hop = last_hop = 0
        if flags & HAS_HOPS:
            hop, last_hop = first_hop(lattice.hops, node), first_hop(lattice.hops, node + 1)
        elif is_even and headings[node] < AT_GOAL:
            ways = np.int64(ONWARD[headings[node] ^ 4, ways])  # as in jump point search
        while ways or hop < last_hop:
            if ways:
                direction = trailing_zeros(ways)
                ways &= ways - 1
                target, heading = node + DY[direction] * lattice.columns + DX[direction], direction ^ 4
                mean = ground if is_even else move_cost(lattice, node, direction)
                cost = so_far + mean * _LENGTHS[direction]
            else:
                way, hop = lattice.hops[hop], hop + 1
                if not (way.inward if toward_seeds else way.outward):
                    continue
                target, heading, cost = way.target, BY_HOP, so_far + hop_cost(lattice, way)
            if cost < costs[target] and cost <= limit:
                if not toward_seeds and costs[target] == math.inf:
                    reached[count] = target
                    count += 1
                if toward_seeds and heading == BY_HOP:
                    taken[first_hop(lattice.hops, target)] = hop - 1
                costs[target], headings[target] = cost, heading
                if not _enqueue(queue, turn, max((cost - floor) * per_cost, 0.0), cost, target):
                    return _NO_ROOM
