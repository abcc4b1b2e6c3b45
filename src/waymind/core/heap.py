"""A binary heap of nodes. An entry is never changed: a better one is pushed, and the old one skipped."""

from typing import TypeAlias

import numpy as np

from waymind.core.arrays import Record, Table
from waymind.core.jit import inlined


class EntryRow(Record):
    key: float
    node: int


Heap: TypeAlias = Table[EntryRow]


@inlined
def push(heap: Heap, size: int, key: float, node: int) -> None:
    """Add an entry to a heap that has `size` of them, and room for one more."""
    while size > 0:
        parent = heap[np.uint64(size - 1 >> 1)]
        if parent.key <= key:
            break
        entry = heap[np.uint64(size)]
        entry.key, entry.node, size = parent.key, parent.node, size - 1 >> 1
    entry = heap[np.uint64(size)]
    entry.key, entry.node = key, node


@inlined
def pop(heap: Heap, size: int) -> None:
    """Drop the first of `size` entries. The gap sinks to the bottom, which takes no hard-to-guess branch."""
    last, gap = size - 1, 0
    while 2 * gap + 1 < last:
        entry, gap = heap[np.uint64(gap)], 2 * gap + 1
        gap += heap[np.uint64(gap + 1)].key < heap[np.uint64(gap)].key
        child = heap[np.uint64(gap)]
        entry.key, entry.node = child.key, child.node
    if gap != last:
        push(heap, gap, heap[last].key, heap[last].node)
