"""One lazy pool of threads for kernels that release the GIL.

Numba's `parallel=True` is not used: without TBB, none of its layers is both thread- and fork-safe.
"""

import functools
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from typing import TypeVar

from waymind.core import checks

MAX_THREADS = 256

Result = TypeVar("Result")


def thread_count(threads: int | None) -> int:
    """The checked number of threads. `None` means one for each core."""
    if threads is not None:
        return checks.whole(threads, "threads", least=1, limit=MAX_THREADS)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def run_in_parts(
    work: Callable[[int, int, int], Result], count: int, threads: int, grain: int
) -> list[Result]:
    """Call `work(part, start, stop)` on ranges that cover `count` items, one range to a thread.

    A hand-off takes tens of microseconds, so no thread gets fewer than `grain` items.
    """
    parts = min(threads, count // grain)
    if parts <= 1:
        return [work(0, 0, count)]
    ends = [count * part // parts for part in range(parts + 1)]
    others = [_pool().submit(work, part, ends[part], ends[part + 1]) for part in range(1, parts)]
    try:
        first = work(0, 0, ends[1])
    finally:
        wait(others)
    return [first, *(other.result() for other in others)]


@functools.cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(MAX_THREADS, thread_name_prefix="waymind")


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_pool.cache_clear)  # a child inherits the pool but not its threads
