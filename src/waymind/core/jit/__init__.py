"""The only folder that imports Numba. Read `decorators.py` first.

`linking.py`, `passes.py`, `cache.py` and `compiling.py` lean on Numba's internals. `internals.py` lists
which, and turns each use off where one is missing.
"""

from waymind.core.jit.decorators import helper, inlined, kernel, machine_code, trusting, warm_up
from waymind.core.jit.intrinsics import release_gil_if, retake_gil, row_gatherer, trailing_zeros

__all__ = [
    "helper",
    "inlined",
    "kernel",
    "machine_code",
    "release_gil_if",
    "retake_gil",
    "row_gatherer",
    "trailing_zeros",
    "trusting",
    "warm_up",
]
