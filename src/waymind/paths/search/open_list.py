"""The open list of A*: a heap in a total order, so that what comes out never depends on what else is in it.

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
    return (key < other_key) | (key == other_key) & (rank < other_rank)  # with no branch to mispredict


@inlined
def add_open(heap: Heap, size: int, key: float, rank: int) -> None:
    """Add an entry to `size` others. There must be room."""
    while size > 0:
        parent = heap[np.uint64(size - 1 >> 1)]
        if not _precedes(key, rank, parent.key, parent.node):
            break
        entry = heap[np.uint64(size)]
        entry.key, entry.node, size = parent.key, parent.node, size - 1 >> 1
    entry = heap[np.uint64(size)]
    entry.key, entry.node = key, rank


@inlined
def drop_first(heap: Heap, size: int) -> None:
    last, gap = size - 1, 0
    while 2 * gap + 1 < last:
        entry, gap = heap[np.uint64(gap)], 2 * gap + 1
        left, right = heap[np.uint64(gap)], heap[np.uint64(gap + 1)]
        gap += _precedes(right.key, right.node, left.key, left.node)
        child = heap[np.uint64(gap)]
        entry.key, entry.node = child.key, child.node
    if gap != last:
        add_open(heap, gap, heap[last].key, heap[last].node)
