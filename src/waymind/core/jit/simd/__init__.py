"""Eight numbers that a kernel works on at once, with no branch that could be guessed wrong.

Lanes take `+ - * /`, comparisons, `& | ~`, `abs`, `min`, `max`, `math.sqrt` and `math.copysign`, and can be
indexed. A plain number stands for eight of itself. Each lane gets the very bits that plain numbers would,
so one helper can serve both. LLVM uses the widest vectors that the processor has.
"""

from waymind.core.jit.simd.across import (
    bits_of,
    count_of,
    first_lanes,
    flags_of,
    greatest,
    shifted_in,
    swapped,
)
from waymind.core.jit.simd.lanes import LANES, Lanes
from waymind.core.jit.simd.memory import lane_gatherer, lanes_at, lanes_from, list_lanes
from waymind.core.jit.simd.operators import where

__all__ = [
    "LANES",
    "Lanes",
    "bits_of",
    "count_of",
    "first_lanes",
    "flags_of",
    "greatest",
    "lane_gatherer",
    "lanes_at",
    "lanes_from",
    "list_lanes",
    "shifted_in",
    "swapped",
    "where",
]
