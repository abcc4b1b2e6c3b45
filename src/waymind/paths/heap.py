"""A binary heap of nodes. An entry is never changed: a better one is pushed, and the old one skipped."""

from typing import Annotated, TypeAlias

import numpy as np

from waymind.core.arrays import Layout, Table, record
from waymind.core.kernels import inlined

ENTRY = record(key=np.float64, node=np.int64)
Heap: TypeAlias = Annotated[Table, Layout(ENTRY)]


@inlined
def push(heap: Heap, size: int, key: float, node: int) -> None:
    """Add an entry to a heap that has `size` of them, and room for one more."""
    while size > 0:
        parent = (size - 1) >> 1
        if heap[parent].key <= key:
            break
        heap[size].key, heap[size].node = heap[parent].key, heap[parent].node
        size = parent
    heap[size].key, heap[size].node = key, node


@inlined
def pop(heap: Heap, size: int) -> None:
    """Drop the first of `size` entries. The gap sinks to the bottom, which takes no hard-to-guess branch."""
    last, gap = size - 1, 0
    while 2 * gap + 1 < last:
        child = 2 * gap + 1
        child += heap[child + 1].key < heap[child].key
        heap[gap].key, heap[gap].node = heap[child].key, heap[child].node
        gap = child
    if gap != last:
        push(heap, gap, heap[last].key, heap[last].node)
