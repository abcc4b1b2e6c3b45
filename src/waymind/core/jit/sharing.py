"""Shares kernels out among processes, so that all end together and few helpers are compiled twice."""

from collections.abc import Mapping, Sequence
from typing import Generic, TypeAlias, TypeVar

Job = TypeVar("Job")
Sizes: TypeAlias = Mapping[object, int]  # the bytecode of a kernel and of all that it calls, by function

# In seconds, fitted to waymind's own kernels. Only their ratios matter.
_TO_START = 2.0  # a process
_FOR_A_KERNEL = 0.05
_TO_TRANSLATE = 15e-5  # a byte, once in each process
_TO_OPTIMISE = 6e-5  # a byte, in each kernel that links it

_THRIFT = 5.0  # how much more it matters what a kernel adds to a share than what the share holds
_WORTHWHILE = 1.15  # how much sooner more processes must be done


class Share(Generic[Job]):
    """What one process is to compile."""

    def __init__(self) -> None:
        self.waiting: dict[Job, Sizes] = {}
        self.seconds: dict[Job, float] = {}  # for each that waits, and for the one in hand
        self._known: set[object] = set()
        self._in_hand: Job | None = None

    @property
    def load(self) -> float:
        return sum(self.seconds.values())

    def seconds_for(self, sizes: Sizes) -> float:
        new = sum(size for function, size in sizes.items() if function not in self._known)
        return _FOR_A_KERNEL + _TO_TRANSLATE * new + _TO_OPTIMISE * sum(sizes.values())

    def add(self, job: Job, sizes: Sizes) -> None:
        self.waiting[job], self.seconds[job] = sizes, self.seconds_for(sizes)
        self._known.update(sizes)

    def take(self, shares: Sequence["Share[Job]"]) -> Job | None:
        """Its next job, once the last is done. With none left, it helps the busiest of the shares."""
        if self._in_hand is not None:
            del self.seconds[self._in_hand]
        if not self.waiting and (others := [share for share in shares if share.waiting]):
            self._relieve(max(others, key=lambda share: share.load))
        self._in_hand = next(iter(self.waiting), None)
        if self._in_hand is not None:
            del self.waiting[self._in_hand]
        return self._in_hand

    def _relieve(self, other: "Share[Job]") -> None:
        job = min(other.waiting, key=lambda job: self.seconds_for(other.waiting[job]) / other.seconds[job])
        if self.seconds_for(other.waiting[job]) <= other.load:
            self.add(job, other.waiting.pop(job))
            del other.seconds[job]


def share_out(jobs: Mapping[Job, Sizes], most: int) -> list[Share[Job]]:
    """A share for each process that pays, or none if the caller would be as quick."""
    largest_first = sorted(jobs.items(), key=lambda item: -sum(item[1].values()))
    best: list[Share[Job]] = []
    least = _dealt(largest_first, 1)[0].load
    for count in range(2, min(most, len(jobs)) + 1):
        shares = _dealt(largest_first, count)
        if (seconds := _TO_START + max(share.load for share in shares)) * _WORTHWHILE < least:
            best, least = [share for share in shares if share.waiting], seconds
    return best


def _dealt(jobs: list[tuple[Job, Sizes]], count: int) -> list[Share[Job]]:
    shares = [Share[Job]() for _ in range(count)]
    for job, sizes in jobs:
        min(shares, key=lambda share: share.load + _THRIFT * share.seconds_for(sizes)).add(job, sizes)
    return shares
