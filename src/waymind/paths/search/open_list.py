"""The open list of a search by jumps: a four-way heap in a total order, whatever else is in it.

The least estimate comes first, then the node nearest to the goal, and then the lowest node.
"""

import numpy as np

from waymind.core.heap import Heap
from waymind.core.jit import inlined

NODE_BITS = 26
NODE_MASK = 2**NODE_BITS - 1
_MOST_RANKS = 2.0**36


@inlined
def ranked(node: int, nearness: float) -> int:
    """What an entry holds in place of a node: its rank among equal keys."""
    return int(min(nearness, _MOST_RANKS)) << NODE_BITS | node


@inlined
def _precedes(key: float, rank: int, other_key: float, other_rank: int) -> bool:
    """With no branch to mispredict. The bits of numbers that are not negative are in the same order."""
    bits, other_bits = np.float64(key).view(np.int64), np.float64(other_key).view(np.int64)
    return bool(bits < other_bits + (rank < other_rank))


@inlined
def _is_earlier(heap: Heap, index: int, other: int) -> bool:
    entry, rival = heap[np.uint64(index)], heap[np.uint64(other)]
    return _precedes(entry.key, entry.node, rival.key, rival.node)


@inlined
def _first_of_four(heap: Heap, first: int) -> int:
    left = first + _is_earlier(heap, first + 1, first)
    right = first + 2 + _is_earlier(heap, first + 3, first + 2)
    return left + (right - left) * _is_earlier(heap, right, left)


@inlined
def add_open(heap: Heap, size: int, key: float, rank: int) -> None:
    """Add an entry to `size` others. There must be room."""
    while size > 0:
        parent = heap[np.uint64(size - 1 >> 2)]
        if not _precedes(key, rank, parent.key, parent.node):
            break
        entry = heap[np.uint64(size)]
        entry.key, entry.node, size = parent.key, parent.node, size - 1 >> 2
    entry = heap[np.uint64(size)]
    entry.key, entry.node = key, rank


@inlined
def drop_first(heap: Heap, size: int) -> None:
    """The gap sinks to the bottom, and the last entry rises from there."""
    last, gap = size - 1, 0
    while 4 * gap < last:
        entry, gap = heap[np.uint64(gap)], 4 * gap + 1
        if gap + 3 <= last:
            gap = _first_of_four(heap, gap)
        else:
            for other in range(gap + 1, last + 1):
                gap = other if _is_earlier(heap, other, gap) else gap
        child = heap[np.uint64(gap)]
        entry.key, entry.node = child.key, child.node
    if gap != last:
        add_open(heap, gap, heap[last].key, heap[last].node)
