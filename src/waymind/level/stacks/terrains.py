"""The table of the terrains that lie on a level."""

from collections import Counter
from collections.abc import Iterator
from operator import setitem
from typing import Any, NamedTuple

from waymind.core.atomic import atomically
from waymind.core.stateful import Saved, Stateful


class Terrain(NamedTuple):
    name: str
    cost: float
    speed: float


PLAIN = Terrain("", 1.0, 1.0)


class Terrains(Stateful):
    """Terrains by index. One is dropped with the last stack that holds it, and its index is used again.

    The first of each name stays for good, as does the first of that name with a cost other than 1. So a
    level on which some body's costs have once varied never again looks like one on which they cannot.
    """

    _rows: Saved[list[Terrain]]  # `PLAIN` where an index is unused
    _indices: Saved[dict[Terrain, int]]
    _uses: Saved[list[int]]  # by index
    _unused: Saved[list[int]]
    _lasting: Saved[dict[tuple[str, bool], Terrain]]

    def __init__(self) -> None:
        self._rows, self._indices, self._uses, self._unused, self._lasting = [], {}, [], [], {}
        self.index(PLAIN)

    def __len__(self) -> int:
        return len(self._rows)

    def __iter__(self) -> Iterator[Terrain]:
        return iter(self._rows)

    def __getitem__(self, index: int) -> Terrain:
        return self._rows[index]

    @property
    def lasting(self) -> list[Terrain]:
        """Those that stay for good."""
        return list(self._lasting.values())

    def keep_if_first(self, terrain: Terrain) -> None:
        if _kind_of(terrain) not in self._lasting:
            self.index(terrain)

    def index(self, terrain: Terrain) -> int:
        """Find a terrain, or learn a new one."""
        index = self._indices.get(terrain)
        if index is None:
            index, kind = self._unused[-1] if self._unused else len(self._rows), _kind_of(terrain)
            atomically(
                (setitem, self._indices, terrain, index),
                (setitem, self._rows, slice(index, index + 1), [terrain]),
                (setitem, self._uses, slice(index, index + 1), [int(kind not in self._lasting)]),
                (setitem, self._unused, slice(-1, None), []),
                (self._lasting.setdefault, kind, terrain),
            )
        return index

    def counting(self, terrains: list[Terrain], change: int) -> list[tuple[Any, ...]]:
        """The writes that count a stack more or fewer for each of some terrains, to be made `atomically`."""
        writes: list[tuple[Any, ...]] = []
        passing = [terrain for terrain in terrains if terrain != PLAIN]
        for terrain, stacks in Counter(passing).items() if passing else ():
            index = self._indices[terrain]
            if uses := self._uses[index] + change * stacks:
                writes.append((setitem, self._uses, index, uses))
            else:
                writes += (self._indices.pop, terrain), (setitem, self._rows, index, PLAIN)
                writes.append((self._unused.append, index))
        return writes


def _kind_of(terrain: Terrain) -> tuple[str, bool]:
    return terrain.name, terrain.cost == 1.0
