"""How things are timed, and a row of the table."""

import gc
import math
import time
from typing import NamedTuple

ROUNDS = 7


def seconds_for(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def race(*works, rounds=ROUNDS):
    """The least time of each, taken in turn after a warm-up, so that all meet the same machine."""
    for work in works:
        work()
    gc.collect()
    times = [[seconds_for(work) for work in works] for _ in range(rounds)]
    return [min(column) for column in zip(*times, strict=True)]


def duration(seconds):
    scale, unit = (1e6, "µs") if seconds < 1e-3 else (1e3, "ms") if seconds < 1 else (1, "s")
    return f"{seconds * scale:.3g} {unit}"


class Row(NamedTuple):
    job: str
    ours: str = ""
    beside: str = ""
    result: float = math.nan
    unit: str = "x"
    at_least: float | None = None
    at_most: float | None = None

    def cells(self):
        goal, met, result = "", True, f"{self.result:.3g}" if self.result < 1000 else f"{self.result:.0f}"
        if self.at_least is not None:
            goal, met = f"≥ {self.at_least:g}{self.unit}", self.result >= self.at_least
        if self.at_most is not None:
            goal, met = f"≤ {self.at_most:g}{self.unit}", self.result <= self.at_most
        return (
            self.job,
            self.ours,
            self.beside,
            f"{result}{self.unit}",
            goal,
            "" if met else "missed",
        )


def versus(job, ours, peer, theirs, at_least=None):
    return Row(job, duration(ours), f"{peer} {duration(theirs)}", theirs / ours, at_least=at_least)
