"""When a planner has landmarks (the ALT heuristic of Goldberg and Harrelson), and for which kind of body.

They change how soon a path is found, and never which. The searches that they would have shortened pay for
them, so a level that is seldom searched has none, and one that is always edited spends little on them.
"""

from typing import NamedTuple

from waymind.core.stateful import Derived, Saved, Stateful
from waymind.level.doors import NO_KEYS
from waymind.level.grid import Grid
from waymind.level.rects import Rect
from waymind.paths.graph.cache import LatticeCache
from waymind.paths.graph.profile import Profile, lattice_radius, width_of
from waymind.paths.landmarks.distances import Distances
from waymind.paths.search.heuristic import NO_BOUNDS, Bounds

WORK_A_NODE = 4  # that is expanded
FEW_NODES = 16  # a search of no more would gain nothing, and does not count
_MOST_CELLS = 2048 * 2048
_FEW_CELLS, _PRICE_IF_FEW = 2**15, 2**23  # no path there takes long, so only steady use is worth a table

# In prices. The price is a unit of work for each cell, and a table takes from one to six times that.
_DUE_IF_MENDED, _DUE_IF_DROPPED = 0.25, 2.0
_LOAN = 8
_MOST_LEAD = 8
_WORN_OUT = 64  # mending never takes in that a way has become longer, so the bounds slacken


class Account(NamedTuple):
    """All that decides what is done next. Each number is work."""

    kind: Profile | None = None
    lead: int = 0  # of this kind's searches over all others
    credit: int = 0  # its searches, less what has gone into tables
    done: int = 0  # on the present table


class Landmarks(Stateful):
    """One table, for the kind of body that searches most.

    A table that is mended after edits depends on the level's past, which no save holds. So a world's is
    dropped instead: it then follows from the level and the work done, and a copy makes it again.
    """

    _grid: Saved[Grid]
    _mends: Saved[bool]
    _version: Saved[int]
    _is_mended: Saved[bool]
    _kind: Saved[Profile | None]
    _lead: Saved[int]
    _credit: Saved[int]
    _done: Saved[int]
    _table: Derived[Distances | None]
    _price: Derived[int]
    _latest: Derived[tuple[Profile, int, Profile] | None]  # a body, a version of the level, and its kind

    def __init__(self, grid: Grid, *, mends: bool, account: Account | None = None) -> None:
        self._grid, self._mends, self._version, self._is_mended = grid, mends, grid.version, False
        self._kind, self._lead, self._credit, self._done = account or Account()
        self._make_unsaved()

    def _make_unsaved(self) -> None:
        cells = self._grid.states.size
        self._table, self._latest, self._price = None, None, cells if cells > _FEW_CELLS else _PRICE_IF_FEW

    @property
    def account(self) -> Account:
        """As it will be once the latest edits are noted, if tables are dropped."""
        account = Account(self._kind, self._lead, self._credit, self._done)
        return Account(self._kind, credit=min(self._credit, 0)) if self._edits() else account

    def bounds(self, cache: LatticeCache, profile: Profile, budget: int) -> tuple[Bounds, int]:
        """Those for a body's next searches, after any work on them that is due. Returns that work too."""
        if self._kind is None:
            return NO_BOUNDS, 0
        if self._version != self._grid.version:
            self.note_edits()
        if self._kind_of(profile) != self._kind:
            return NO_BOUNDS, 0
        if self._is_mended and self._credit > _WORN_OUT * self._price:
            self._drop(self._kind)
        if self._table and self._table.is_done:
            return self._table.bounds, 0
        if self._is_due() and self._grid.states.size <= _MOST_CELLS:
            return self._work(cache, profile, min(budget, self._credit + _LOAN * self._price))
        return NO_BOUNDS, 0

    def credit(self, profile: Profile, expanded: list[int]) -> None:
        """Count a body's searches. A kind that outdoes the present one takes its place."""
        few = FEW_NODES + len(self._grid.links) // 2  # a search first goes over the links, landmarks or not
        if not (work := WORK_A_NODE * sum(count for count in expanded if count > few)):
            return
        if (kind := self._kind_of(profile)) == self._kind:
            self._lead += work * (self._lead < _MOST_LEAD * self._price)
            self._credit += work
        elif work > self._lead:
            self._drop(kind)
            self._lead = work
        else:
            self._lead -= work

    def note_edits(self) -> None:
        kind = self._kind
        edits = self._edits() if kind and (self._table or not self._mends) else []
        if edits and not self._mends:
            self._drop(kind)
        elif edits and kind and self._table:
            for rect in edits:
                self._table.forget(rect, width_of(kind.radius) // 2 + 1)
            self._is_mended = True
        self._version = self._grid.version

    def _edits(self) -> list[Rect]:
        return self._grid.changes_since(self._version, self._kind.keys if self._kind else None)

    def _is_due(self) -> bool:
        due = self._price * (_DUE_IF_MENDED if self._mends else _DUE_IF_DROPPED)
        return self._done > 0 or (self._lead >= due and self._credit >= 0)

    def _kind_of(self, profile: Profile) -> Profile:
        """What is common to the bodies for which every edge is the same."""
        grid, latest = self._grid, self._latest
        if latest is None or latest[0] is not profile or latest[1] != grid.version:
            radius, keys = lattice_radius(profile.radius), profile.keys if grid.has_doors else NO_KEYS
            latest = self._latest = profile, grid.version, profile._replace(radius=radius, keys=keys)
        return latest[2]

    def _drop(self, kind: Profile | None) -> None:
        self._kind, self._lead, self._credit, self._done = kind, 0, min(self._credit, 0), 0
        self._table, self._is_mended, self._version = None, False, self._grid.version

    def _work(self, cache: LatticeCache, profile: Profile, budget: int) -> tuple[Bounds, int]:
        lattice = cache.lattice(profile, None, None)
        table, self._table = self._table, None  # it is made anew if an interrupt leaves it half done
        if table is None:
            table = Distances()
            table.work(cache, lattice, self._done)
        spent = table.work(cache, lattice, budget)
        if not self._done:
            self._lead = _MOST_LEAD * self._price  # so that a table is not given up at once
        self._table, self._done, self._credit = table, self._done + spent, self._credit - spent
        return table.bounds if table.is_done else NO_BOUNDS, spent
