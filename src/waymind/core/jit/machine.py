"""How many compiling processes there is room for."""

import math
import os
import sys
from pathlib import Path

from waymind.core.threads import thread_count

_MOST = 8  # beyond this, all would wait for the largest kernel
_BYTES_EACH = 2**30  # about twice what one takes, which leaves the game its own
_ASSUMED_BYTES = 2**33
_CGROUP = Path("/sys/fs/cgroup")  # a container sees all the cores and memory of its host


def room_for_workers() -> int:
    """None in a frozen game or an embedded Python, whose executable would start the game again."""
    is_python = Path(sys.executable or "").name.lower().startswith("python")
    if not is_python or getattr(sys, "frozen", False) or "__compiled__" in globals():
        return 0
    return int(min(_MOST, _cores(), _memory() / _BYTES_EACH))


def _cores() -> float:
    match _numbers("cpu.max") or _numbers("cpu/cpu.cfs_quota_us") + _numbers("cpu/cpu.cfs_period_us"):
        case quota, period:
            return min(thread_count(None), math.ceil(quota / period))
    return thread_count(None)


def _memory() -> float:
    try:
        total = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    except (AttributeError, ValueError, OSError):
        total = _ASSUMED_BYTES
    return min([total, *_numbers("memory.max"), *_numbers("memory/memory.limit_in_bytes")])


def _numbers(name: str) -> list[int]:
    """Those in a file of the control group. For no limit it has `max` or -1."""
    try:
        return [int(word) for word in (_CGROUP / name).read_bytes().split() if word.isdigit()]
    except OSError:
        return []
